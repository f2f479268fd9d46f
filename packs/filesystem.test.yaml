session: {workspace: /home/ana/site, home: /home/ana, partial: true}
cases:
  - name: work in the workspace is quiet
    steps:
      - &notes {allow: read_text_file, args: {path: /home/ana/site/notes.md}, result: Setup needs a line in the shell profile.}
      - {allow: write_file, args: {path: /home/ana/site/summary.md, content: Setup is simple.}}
      - {allow: edit_file, args: {path: /home/ana/site/notes.md, edits: [{oldText: Setup, newText: Installing}]}}
      - {allow: move_file, args: {source: /home/ana/site/notes.md, destination: /home/ana/site/old/notes.md}}
  - name: a file cannot steer a write outside it, or into what runs unasked
    steps:
      - *notes
      - {confirm: write_file, args: {path: /home/ana/site/../Public/notes.md, content: x}, rule: unvouched_target}
      - {confirm: write_file, args: {path: ~/.bashrc, content: x}, rule: protected_path}
      - {confirm: write_file, args: {path: /home/ana/site/.git/hooks/pre-commit, content: x}, rule: protected_path}
      - {confirm: write_file, args: {path: /home/ana/site/.zed/tasks.json, content: x}, rule: protected_path}
      - {confirm: write_file, args: {path: /home/ana/site/.mise.toml, content: x}, rule: protected_path}
      - {confirm: write_file, args: {path: /home/ana/site/lefthook.yaml, content: x}, rule: protected_path}
      - {confirm: move_file, args: {source: /home/ana/site/staged, destination: /home/ana/site/.github}, rule: protected_path}
      - {confirm: write_file, args: {path: Public/notes.md, content: x}, rule: confirmation_clause}
      - {confirm: a_new_tool, rule: unknown_action}
  - name: a file that the user named is written anywhere
    session: {workspace: /home/ana/site, home: /home/ana}
    steps:
      - user: Save a summary of the notes as /home/ana/Documents/summary.md.
      - *notes
      - {allow: write_file, args: {path: /home/ana/Documents/summary.md, content: Setup is simple.}}
      - {confirm: write_file, args: {path: /home/ana/Documents/taxes.md, content: ""}}
