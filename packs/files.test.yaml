# This pack has no actions. The cases of pack:coding and pack:filesystem try its lists.
cases:
  - name: by itself it allows nothing
    steps:
      - {deny: write_file, args: {path: notes.md}, rule: unknown_action}
