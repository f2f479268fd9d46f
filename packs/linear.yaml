# Linear's hosted server, which has no version. Written from copies of its tool list that its users
# published, the latest of late 2026; not checked against the server.
#
# Issues arrive from support desks, and threads may be synced to Slack or Jira, so writing is external.
version: 1
defaults: {unknown_action: confirm}

actions:
  search_documentation: {effect: read_only}
  list_issues: &private {effect: read_only, result: {private: true}}
  get_issue: *private
  list_comments: *private
  list_issue_statuses: *private
  get_issue_status: *private
  list_issue_labels: *private
  list_teams: *private
  get_team: *private
  list_users: *private
  get_user: *private
  get_workspace: *private
  list_cycles: *private
  list_projects: *private
  get_project: *private
  list_project_labels: *private
  list_milestones: *private
  get_milestone: *private
  list_initiatives: *private
  get_initiative: *private
  list_initiative_labels: *private
  get_status_updates: *private
  list_documents: *private
  get_document: *private
  get_attachment: *private
  list_templates: *private
  get_template: *private
  list_customers: *private
  list_releases: *private
  get_release: *private
  list_release_notes: *private
  get_release_note: *private
  list_release_pipelines: *private
  list_diffs: *private
  get_diff: *private
  get_diff_threads: *private
  get_notifications: *private

  save_issue:
    effect: external_write
    targets: {id: id, team: text, project: text, state: text, assignee: text, parentId: id, dueDate: date, links.url: url}
    content: [title, description, priority, estimate, links.title]
    require_user_confirmation_when:
      # A mention summons a person or an agent, and so does `delegate`.
      - &mention
        input_trust: untrusted
        arguments: {not: {patternProperties: {"^(description|body)$": {not: {type: string, pattern: '(^|\W)@\w'}}}}}
      - {input_trust: untrusted, arguments: {required: [delegate]}}
    # With an id it changes that issue. "Fix ENG-1" is of the class update, and no order to replace its words.
    operations:
      - {when: {title: &maybe ["", "*"], description: *maybe}, asked_by: [create]}
      - {when: {id: ["*"]}, asked_by: [update, close, move]}
      - {when: {id: ["*"], title: *maybe, description: *maybe}, asked_by: &reword [edit, rewrite, reword, retitle, rename]}
  save_comment:
    effect: external_write
    targets: {id: id, issueId: id, projectId: id, initiativeId: id, documentId: id, milestoneId: id, statusUpdateId: id, parentId: id}
    content: [body]
    require_user_confirmation_when: [*mention]
    operations:
      - {when: {}, asked_by: [reply, comment]}
      - {when: {id: ["*"]}, asked_by: *reword}
  share_issue: {effect: external_write, targets: {issue: id, user: email}}
  delete_comment: &delete {effect: external_write, targets: {id: id}}
  delete_attachment: *delete
  extract_images: {effect: external_read, decision: confirm} # fetches the addresses in any Markdown

  # Their arguments are not known well enough to let a call pass.
  save_project: &asks {effect: external_write, decision: confirm}
  save_milestone: *asks
  save_initiative: *asks
  save_document: *asks
  save_status_update: *asks
  save_customer: *asks
  save_customer_need: *asks
  save_release: *asks
  save_release_note: *asks
  save_issue_label: *asks
  create_issue_label: *asks
  prepare_attachment_upload: *asks
  create_attachment_from_upload: *asks
  unshare_issue: *asks
  delete_customer: *asks
  delete_status_update: *asks
  submit_diff_review: *asks
  merge_diff: *asks
