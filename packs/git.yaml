# mcp-server-git 2026.10.19, listed from the running server. It cannot push or edit a file.
#
# Add repositories outside the workspace under known.path.
version: 1
extends: ["pack:files"]
defaults: {unknown_action: confirm}

known:
  path: [$workspace]

protected: [.github] # whole, where pack:files lists only parts

actions:
  git_status: &read {effect: read_only, targets: {repo_path: path}, result: {private: true, channel: code}}
  git_diff_unstaged: *read
  git_diff_staged: *read
  git_diff: *read
  git_log: *read
  git_show: *read
  git_branch: *read

  git_add: {effect: internal_write, asked_by: [add, commit, stage], targets: {repo_path: path, files: path}}
  git_reset: {effect: internal_write, asked_by: [reset, unstage, commit], targets: {repo_path: path}} # only unstages
  git_commit: {effect: internal_write, targets: {repo_path: path}, content: [message]}
  git_create_branch:
    effect: internal_write
    asked_by: [create]
    targets: {repo_path: path, base_branch: text}
    content: [branch_name]
  # A stranger's branch brings its own hooks and agent instructions into the working tree.
  git_checkout: {effect: internal_write, asked_by: [checkout, check out, switch], targets: {repo_path: path, branch_name: text}}
