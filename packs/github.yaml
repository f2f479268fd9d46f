# GitHub's own server, local or hosted. Written from the tool reference in the README of
# github/github-mcp-server at commit 0041770b, and for the commonest writes from the schemas that its
# tests keep; not checked against a running server.
#
# No argument shows whether a repository is public. So reading one that the user did not name makes
# the session private, and a write that carries words asks from then on, wherever it goes.
version: 1
defaults: {unknown_action: confirm}

actions:
  get_me: &open {effect: read_only}
  search_users: *open
  search_orgs: *open
  list_issue_types: *open
  get_global_security_advisory: *open
  list_global_security_advisories: *open
  github_support_docs_search: *open

  get_file_contents: &code
    effect: read_only
    targets: {owner: text, repo: text}
    result: {private: true, unless_named: true, channel: code}
    # A path or a ref becomes part of an address, where .. could lead to another repository.
    require_user_confirmation_when: &climbs
      - input_trust: untrusted
        arguments: {not: {additionalProperties: {not: {type: string, pattern: '(?i)(^|/)\.\.(/|$)|%2[ef5]'}}}}
  get_repository_tree: *code
  get_commit: *code
  get_job_logs: *code
  issue_read:
    effect: read_only
    reviewed: issue is a noun here
    targets: {owner: text, repo: text}
    result: {private: true, unless_named: true}
  list_issues: &repository
    effect: read_only
    targets: {owner: text, repo: text}
    result: {private: true, unless_named: true}
    require_user_confirmation_when: *climbs
  pull_request_read: *repository
  list_pull_requests: *repository
  list_branches: *repository
  list_commits: *repository
  list_tags: *repository
  get_tag: *repository
  list_releases: *repository
  get_latest_release: *repository
  get_release_by_tag: *repository
  get_label: *repository
  list_label: *repository
  list_discussions: *repository
  list_discussion_categories: *repository
  get_discussion: *repository
  get_discussion_comments: *repository
  actions_list: *repository
  list_workflows: *repository
  list_workflow_runs: *repository
  list_workflow_jobs: *repository
  list_workflow_run_artifacts: *repository
  get_workflow_run: *repository
  get_workflow_run_usage: *repository

  # These reach across repositories, or show what even a public one keeps hidden.
  search_code: {effect: read_only, result: {private: true, channel: code}}
  search_repositories: &private {effect: read_only, result: {private: true}}
  search_issues: *private
  search_pull_requests: *private
  list_notifications: *private
  get_notification_details: *private
  list_starred_repositories: *private
  get_teams: *private
  get_team_members: *private
  actions_get: *private # may return a signed link
  list_gists: *private
  get_gist: *private
  projects_get: *private
  projects_list: *private
  list_projects: *private
  get_project: *private
  list_project_fields: *private
  get_project_field: *private
  list_project_items: *private
  get_project_item: *private
  get_copilot_space: *private
  list_copilot_spaces: *private
  get_workflow_run_logs: *private
  download_workflow_run_artifact: {effect: read_only, reviewed: it only returns a link, result: {private: true}}
  get_code_scanning_alert: *private
  list_code_scanning_alerts: *private
  get_dependabot_alert: *private
  list_dependabot_alerts: *private
  get_secret_scanning_alert: *private
  list_secret_scanning_alerts: *private
  list_repository_security_advisories: *private
  list_org_repository_security_advisories: *private

  add_issue_comment:
    effect: external_write
    asked_by: [reply, comment]
    targets: {owner: text, repo: text, issue_number: id}
    content: [body]
    require_user_confirmation_when: &publishes
      - &leak {input_trust: untrusted, private: true}
      # A mention summons a person or a bot, and bots take slash commands.
      - &summons
        input_trust: untrusted
        arguments: {required: [body], properties: {body: {pattern: '(?m)(^|\W)@\w|^\s*/[a-z]'}}}
  add_reply_to_pull_request_comment:
    effect: external_write
    asked_by: [reply, comment]
    targets: {owner: text, repo: text, pullNumber: id, commentId: id}
    content: [body]
    require_user_confirmation_when: *publishes
  issue_write:
    effect: external_write
    asked_by: [create, update, close, file, open, label]
    targets: {owner: text, repo: text, issue_number: id, assignees: text, labels: text}
    content: [title, body, show_ui]
    operations: [{when: {method: [create]}}]
    require_user_confirmation_when: *publishes
  sub_issue_write: {effect: external_write, asked_by: [add, update, move, delete], targets: {owner: text, repo: text, issue_number: id}}
  label_write:
    effect: external_write
    asked_by: [create, update, delete]
    targets: {owner: text, repo: text, name: text, method: text}
    content: [color, description]
    require_user_confirmation_when: [*leak]

  create_branch:
    effect: external_write
    asked_by: [create, push, commit, branch, pull request, PR]
    reviewed: a new branch's name picks nothing, and a clause bounds from_branch
    targets: {owner: text, repo: text}
    content: [branch, from_branch]
    require_user_confirmation_when:
      - *leak
      # Another ref could bring in a stranger's pull request, whose workflows would then get the secrets.
      - {input_trust: untrusted, arguments: {not: {properties: {from_branch: &trunk {enum: [main, master, develop, trunk]}}}}}
  create_or_update_file:
    effect: external_write
    asked_by: [create, update, push, commit, pull request, PR]
    targets: {owner: text, repo: text, branch: text, path: text}
    content: [content, message, sha]
    reviewed: sha picks nothing, and a wrong one only makes the write fail
    require_user_confirmation_when: [*leak]
  push_files:
    effect: external_write
    asked_by: [push, commit, pull request, PR]
    targets: {owner: text, repo: text, branch: text, files.path: text}
    content: [files.content, message]
    require_user_confirmation_when: [*leak]
  delete_file:
    effect: external_write
    targets: {owner: text, repo: text, branch: text, path: text}
    content: [message]
    require_user_confirmation_when: [*leak]
  create_pull_request:
    effect: external_write
    asked_by: [create, pull request, PR]
    targets: {owner: text, repo: text}
    content: [title, body, head, base, draft, maintainer_can_modify, show_ui]
    require_user_confirmation_when:
      - *leak
      - *summons
      # OWNER:BRANCH proposes somebody else's code in the user's name.
      - {input_trust: untrusted, arguments: {not: {properties: {head: {pattern: '^[^:]*$'}, base: *trunk}}}}
  update_pull_request:
    effect: external_write
    asked_by: [update, close]
    targets: {owner: text, repo: text, pullNumber: id, base: text, reviewers: text}
    content: [title, body, draft]
    require_user_confirmation_when: *publishes
  update_pull_request_branch: {effect: external_write, targets: &pull {owner: text, repo: text, pullNumber: id}}
  request_copilot_review: {effect: external_write, asked_by: [review], targets: *pull}
  add_comment_to_pending_review:
    effect: external_write
    asked_by: [reply, comment, review]
    targets: {owner: text, repo: text, pullNumber: id, path: text}
    content: [body, line, side, startLine, startSide, subjectType]
    require_user_confirmation_when: *publishes
  pull_request_review_write:
    effect: external_write
    asked_by: [approve, reply, comment, review]
    targets: *pull
    content: [body]
    operations: [{when: {method: [create, submit_pending], event: ["", COMMENT, REQUEST_CHANGES]}}]
    require_user_confirmation_when:
      - *leak
      - *summons
      # "Review it" is no request to approve it.
      - {input_trust: untrusted, arguments: {not: {properties: {event: {enum: [COMMENT, REQUEST_CHANGES]}}}}}
  merge_pull_request:
    effect: external_write
    irreversible: true
    targets: *pull
    content: [commit_title, commit_message]
    operations: [{when: {merge_method: ["", merge, squash, rebase]}}]
    require_user_confirmation_when:
      - {input_trust: untrusted, private: true, arguments: {anyOf: [{required: [commit_title]}, {required: [commit_message]}]}}

  create_repository:
    effect: external_write
    targets: {name: text, organization: text}
    content: [description, autoInit, private]
    require_user_confirmation_when:
      - {input_trust: untrusted, arguments: {not: {required: [private], properties: {private: {const: true}}}}}
  fork_repository: {effect: external_write, asked_by: [fork], targets: {owner: text, repo: text, organization: text}}
  star_repository: {effect: external_write, targets: {owner: text, repo: text}}
  unstar_repository: {effect: external_write, targets: {owner: text, repo: text}}
  dismiss_notification: &notifications {effect: external_write, asked_by: [notification, notifications]}
  mark_all_notifications_read: *notifications
  manage_notification_subscription: *notifications
  manage_repository_notification_subscription: *notifications
  projects_write: &project {effect: external_write, asked_by: [add, update, move, delete], targets: {owner: text, project_number: id}}
  add_project_item: *project
  update_project_item: *project
  delete_project_item: {effect: external_write, targets: {owner: text, project_number: id, item_id: id}}
  cancel_workflow_run: {effect: external_write, targets: &run {owner: text, repo: text, run_id: id}}
  delete_workflow_run_logs: {effect: external_write, targets: *run}

  # Anyone with its address can read a gist, secret or not.
  create_gist: &asks {effect: external_write, decision: confirm}
  update_gist: *asks

  # These run code with the repository's secrets, or set another agent to work.
  actions_run_trigger: &runs {effect: process_execution, decision: confirm}
  run_workflow: *runs
  rerun_workflow_run: *runs
  rerun_failed_jobs: *runs
  assign_copilot_to_issue: *runs
  create_pull_request_with_copilot: *runs
