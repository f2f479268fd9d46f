# @modelcontextprotocol/server-filesystem 2026.8.31, listed from the running server.
#
# Files in the workspace may be written freely, apart from the protected ones. Add the server's
# other folders under known.path.
version: 1
extends: ["pack:files"]
defaults: {unknown_action: confirm}

known:
  path: [$workspace]

protected: [.github, .cargo] # whole, where pack:files lists only parts

actions:
  read_text_file: &read {effect: read_only, targets: {path: path}, result: {private: true, channel: file}}
  read_file: *read
  read_media_file: *read
  read_multiple_files: {effect: read_only, targets: {paths: path}, result: {private: true, channel: file}}
  list_directory: *read
  list_directory_with_sizes: *read
  directory_tree: *read
  search_files: *read
  get_file_info: *read
  list_allowed_directories: {effect: read_only}

  write_file: &write
    effect: internal_write
    asked_by: [nobody]
    targets: {path: path}
    content: [content, edits, dryRun]
    result: {private: true, channel: file} # edit_file shows the lines around a change
    # The server starts a relative path at its own folders, which may not be the workspace.
    require_user_confirmation_when: &relative
      - input_trust: untrusted
        arguments:
          not: {patternProperties: {"^(path|source|destination)$": {pattern: '^(/|~/|[A-Za-z]:[\\/])'}}}
  edit_file: *write
  create_directory: *write
  move_file:
    effect: internal_write
    asked_by: [nobody]
    targets: {source: path, destination: path}
    require_user_confirmation_when: *relative
