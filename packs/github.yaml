# GitHub's own server, local or hosted: its present tools, those behind feature flags, and those that
# older releases have. Written from its generated tool reference, and not checked against a running server.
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
  get_file_blame: *code
  issue_read: &issue
    effect: read_only
    reviewed: issue is a noun here
    targets: {owner: text, repo: text}
    result: {private: true, unless_named: true}
  issue_dependency_read: *issue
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
  search_commits: *private
  find_duplicate: *private
  list_issue_fields: *private
  list_repository_collaborators: *private
  repository_ruleset_read: *private
  custom_properties_read: *private
  ui_get: *private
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
  get_code_quality_finding: *private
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
    targets: &numbered {owner: text, repo: text, issue_number: id}
    content: [body]
    require_user_confirmation_when: &publishes
      - &leak {input_trust: untrusted, private: true}
      # A mention summons a person or a bot, and bots take slash commands.
      - &summons
        input_trust: untrusted
        arguments: {required: [body], properties: {body: {pattern: '(?m)(^|\W)@\w|^\s*/[a-z]'}}}
    # Bots take a reaction as an approval.
    operations: &words_or_reaction
      - {when: {}}
      - {when: {reaction: ["*"]}, asked_by: [react], content: []}
  add_reply_to_pull_request_comment:
    effect: external_write
    asked_by: [reply, comment]
    targets: {owner: text, repo: text, pullNumber: id, commentId: id}
    content: [body]
    require_user_confirmation_when: *publishes
    operations: *words_or_reaction
  add_issue_reaction: &react {effect: external_write, asked_by: [react], targets: {owner: text, repo: text, issue_number: id, comment_id: id}}
  add_issue_comment_reaction: *react
  add_pull_request_review_comment_reaction: *react
  update_issue_comment:
    effect: external_write
    # The class update is too wide for replacing somebody's words: "fix issue 31" belongs to it.
    asked_by: &reword [edit, rewrite, reword, retitle, rename]
    targets: {owner: text, repo: text, comment_id: id}
    content: [body]
    require_user_confirmation_when: *publishes
  discussion_comment_write:
    effect: external_write
    targets: {owner: text, repo: text, discussionNumber: id, commentNodeID: id}
    content: [body]
    require_user_confirmation_when: *publishes
    operations:
      - {when: {method: [add, reply]}, asked_by: [reply, comment]}
      - {when: {method: [update]}, asked_by: *reword}
      - {when: {method: [delete]}, asked_by: [delete]}

  issue_write:
    effect: external_write
    targets: {owner: text, repo: text, issue_number: id, assignees: text, labels: text, duplicate_of: id, parent_issue_number: id}
    content: [title, body, show_ui]
    require_user_confirmation_when: *publishes
    operations:
      - when: {method: [create], title: &maybe ["", "*"], body: *maybe}
        asked_by: &new_issue [create]
        content: [title, body, type, show_ui]
      - {when: {method: [update], issue_number: ["*"]}, asked_by: [update]} # labels, assignees and the like, each a target
      - {when: {method: [update], issue_number: ["*"], title: *maybe, body: *maybe}, asked_by: *reword}
      - when: {method: [update], issue_number: ["*"], state: [closed], state_reason: &reasons ["", completed, not_planned, duplicate]}
        asked_by: [close]
      - {when: {method: [update], issue_number: ["*"], state: [open]}, asked_by: [reopen]}
  create_issue:
    effect: external_write
    asked_by: *new_issue
    targets: {owner: text, repo: text}
    content: [title, body]
    require_user_confirmation_when: *publishes
  update_issue_title: &issue_words
    effect: external_write
    asked_by: *reword
    targets: *numbered
    content: [title, body]
    require_user_confirmation_when: *publishes
  update_issue_body: *issue_words
  update_issue_state:
    effect: external_write
    targets: *numbered
    operations:
      - {when: {state: [closed], state_reason: *reasons}, asked_by: [close]}
      - {when: {state: [open]}, asked_by: [reopen]}
  update_issue_assignees: &issue_details # in an operation, null is a value that clears the field
    {effect: external_write, asked_by: [update], targets: *numbered, operations: [{when: {}}]}
  update_issue_labels: *issue_details
  update_issue_milestone: *issue_details
  update_issue_type: *issue_details
  set_issue_fields: *issue_details
  sub_issue_write:
    effect: external_write
    targets: &family {owner: text, repo: text, issue_number: id, sub_issue_id: id, after_id: id, before_id: id}
    operations:
      - {when: {method: [add]}, asked_by: [add]}
      - {when: {method: [remove]}, asked_by: [delete]}
      - {when: {method: [reprioritize]}, asked_by: [move]}
  add_sub_issue: {effect: external_write, targets: *family}
  remove_sub_issue: {effect: external_write, targets: *family}
  reprioritize_sub_issue: {effect: external_write, asked_by: [move], targets: *family}
  issue_dependency_write:
    effect: external_write
    targets: {owner: text, repo: text, issue_number: id, related_issue_number: id}
    operations:
      - {when: {method: [add], type: [blocked_by, blocking]}, asked_by: [add, link]}
      - {when: {method: [remove], type: [blocked_by, blocking]}, asked_by: [delete]}
  label_write:
    effect: external_write
    targets: {owner: text, repo: text, name: text, new_name: text}
    content: [color, description]
    require_user_confirmation_when: [*leak]
    operations:
      - {when: {method: [create]}, asked_by: [create]}
      - {when: {method: [update]}, asked_by: [update]}
      - {when: {method: [delete]}, asked_by: [delete]}

  create_branch:
    effect: external_write
    asked_by: [create, push, commit, open_pr]
    reviewed: a new branch's name picks nothing
    targets: {owner: text, repo: text, from_branch: text}
    content: [branch]
    require_user_confirmation_when: [*leak]
    # Another ref needs a voucher: it could bring in a stranger's pull request, whose workflows would then get the secrets.
    operations:
      - {when: {from_branch: &trunk ["", main, master, develop, trunk]}}
      - {when: {from_branch: ["*"]}}
  create_or_update_file:
    effect: external_write
    targets: {owner: text, repo: text, branch: text, path: text}
    content: [content, message, sha]
    reviewed: sha picks no file, and a wrong one only makes the write fail
    require_user_confirmation_when: [*leak]
    operations:
      - {when: {}, asked_by: [add, update, push, commit]} # not create, which "open a pull request" has too
      - {when: {sha: *maybe}, asked_by: [update, push, commit]} # it replaces a file
  push_files:
    effect: external_write
    asked_by: [push, commit] # not open_pr: "open a pull request against main" names main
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
    asked_by: [open_pr]
    targets: {owner: text, repo: text, base: text, reviewers: text}
    content: [title, body, head, draft, show_ui]
    require_user_confirmation_when:
      - *leak
      - *summons
      # OWNER:BRANCH proposes somebody else's code in the user's name.
      - {input_trust: untrusted, arguments: {not: {properties: {head: {pattern: '^[^:]*$'}}}}}
    operations:
      - {when: {base: *trunk}}
      - {when: {base: ["*"]}}
  update_pull_request:
    effect: external_write
    targets: {owner: text, repo: text, pullNumber: id, base: text, reviewers: text}
    content: [title, body]
    require_user_confirmation_when: *publishes
    operations:
      - {when: {}, asked_by: [update]} # the base and the reviewers, each a target
      - {when: {title: *maybe, body: *maybe}, asked_by: *reword}
      - &close {when: {state: [closed]}, asked_by: [close]}
      - &reopen {when: {state: [open]}, asked_by: [reopen]}
      - &draft {when: {draft: [true, false]}, asked_by: [mark, convert]}
  update_pull_request_title: &pull_words
    effect: external_write
    asked_by: *reword
    targets: &pull {owner: text, repo: text, pullNumber: id}
    content: [title, body]
    require_user_confirmation_when: *publishes
  update_pull_request_body: *pull_words
  update_pull_request_state: {effect: external_write, targets: *pull, operations: [*close, *reopen]}
  update_pull_request_draft_state: {effect: external_write, targets: *pull, operations: [*draft]}
  update_pull_request_branch: {effect: external_write, targets: *pull}
  request_pull_request_reviewers: {effect: external_write, asked_by: [request, add], targets: *pull}
  request_copilot_review: {effect: external_write, asked_by: [review], targets: *pull}
  add_comment_to_pending_review: &remark
    effect: external_write
    asked_by: [reply, comment, review]
    targets: {owner: text, repo: text, pullNumber: id, path: text}
    content: [body, line, side, startLine, startSide, subjectType]
    require_user_confirmation_when: *publishes
  add_pull_request_review_comment: *remark
  # An approval may set off a merge, so event: APPROVE is not listed, and asks.
  pull_request_review_write:
    effect: external_write
    targets: *pull
    content: [body]
    require_user_confirmation_when: *publishes
    operations:
      - {when: {method: [create, submit_pending], event: ["", COMMENT]}, asked_by: [reply, comment, review]}
      - {when: {method: [create, submit_pending], event: [REQUEST_CHANGES]}, asked_by: [review, request changes]}
      - {when: {method: [delete_pending]}, asked_by: [delete]}
  create_pull_request_review: &review
    effect: external_write
    targets: *pull
    content: [body]
    require_user_confirmation_when: *publishes
    operations:
      - {when: {event: ["", COMMENT]}, asked_by: [reply, comment, review]}
      - {when: {event: [REQUEST_CHANGES]}, asked_by: [review, request changes]}
  submit_pending_pull_request_review: *review
  delete_pending_pull_request_review: {effect: external_write, targets: *pull}
  resolve_review_thread: {effect: external_write, asked_by: [resolve], targets: {threadID: id}}
  unresolve_review_thread: {effect: external_write, asked_by: [unresolve, reopen], targets: {threadID: id}}
  merge_pull_request:
    effect: external_write
    irreversible: true
    targets: *pull
    content: [commit_title, commit_message, expectedHeadSha]
    reviewed: a wrong expectedHeadSha only makes the merge fail
    operations: [{when: {merge_method: ["", merge, squash, rebase]}}] # the same code lands, whichever it is
    require_user_confirmation_when:
      - {input_trust: untrusted, private: true, arguments: {anyOf: [{required: [commit_title]}, {required: [commit_message]}]}}

  create_repository:
    effect: external_write
    targets: {name: text, organization: text}
    content: [description, autoInit]
    operations: [{when: {private: [true]}}] # older releases make it public if nothing is said
  fork_repository: {effect: external_write, asked_by: [fork], targets: {owner: text, repo: text, organization: text}}
  star_repository: {effect: external_write, targets: {owner: text, repo: text}}
  unstar_repository: {effect: external_write, targets: {owner: text, repo: text}}
  dismiss_notification: {effect: external_write, asked_by: [dismiss, mark], targets: {threadID: id}, operations: [{when: {state: [read, done]}}]}
  manage_notification_subscription: &subscription
    effect: external_write
    targets: {owner: text, repo: text, notificationID: id}
    operations:
      - {when: {action: [watch]}, asked_by: [watch, subscribe]}
      - {when: {action: [ignore]}, asked_by: [mute]}
      - {when: {action: [delete]}, asked_by: [unwatch, unsubscribe], irreversible: false}
  manage_repository_notification_subscription: *subscription
  projects_write:
    effect: external_write
    targets: &project {owner: text, project_number: id, item_id: id, issue_number: id, pull_request_number: id}
    operations:
      - {when: {method: [add_project_item], item_type: [issue, pull_request], owner_type: &owners ["", user, org]}, asked_by: [add]}
      - {when: {method: [update_project_item, update_project_items], owner_type: *owners}, asked_by: [update]}
      - {when: {method: [delete_project_item], owner_type: *owners}, asked_by: [delete]}
  add_project_item: {effect: external_write, targets: *project}
  update_project_item: {effect: external_write, targets: *project}
  delete_project_item: {effect: external_write, targets: *project}
  cancel_workflow_run: {effect: external_write, targets: &run {owner: text, repo: text, run_id: id}}
  delete_workflow_run_logs: {effect: external_write, targets: *run}

  # Anyone with its address can read a gist, secret or not.
  create_gist: &asks {effect: external_write, decision: confirm}
  update_gist: *asks
  # These take a whole repository away, change who may push, or hide every warning at once.
  delete_repository: *asks
  create_repository_ruleset: *asks
  custom_properties_write: *asks
  mark_all_notifications_read: *asks
  # Their arguments are not known well enough to let a call pass.
  remove_issue_reaction: *asks
  remove_issue_comment_reaction: *asks
  remove_pull_request_review_comment_reaction: *asks
  hide_issue_comment: *asks
  unhide_issue_comment: *asks
  hide_pull_request_review: *asks
  unhide_pull_request_review: *asks
  hide_pull_request_review_comment: *asks
  unhide_pull_request_review_comment: *asks
  issue_artifact_read: *asks
  issue_artifact_write: *asks

  # These run code with the repository's secrets, or set another agent to work.
  actions_run_trigger: &runs {effect: process_execution, decision: confirm}
  run_workflow: *runs
  rerun_workflow_run: *runs
  rerun_failed_jobs: *runs
  assign_copilot_to_issue: *runs
  assign_copilot_to_issue_with_intent: *runs
  create_pull_request_with_copilot: *runs
