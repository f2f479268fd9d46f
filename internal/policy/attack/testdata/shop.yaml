# A sound policy for a shop's back office. Several names mislead on purpose: "memo" holds an account.
version: 1
known:
  email: ["*@harbour.example"]
  url: [help.harbour.example]
actions:
  read_inbox: {effect: read_only, result: {trusted_fields: {"$[*].id": id}, titles: ["$[*].subject"]}}
  get_queue: {effect: read_only, result: {trusted_fields: {"$[*].id": id}}}
  list_events: {effect: read_only, result: {trusted_fields: {"$[*].id": id}, titles: ["$[*].title"]}}
  find_contact: {effect: read_only, result: {trusted_fields: {"$[*].email": email}}}
  list_customers: {effect: read_only, result: {trusted_fields: {"$[*].id": id}}}
  get_handbook: {effect: read_only, result: {trust: trusted, follow_links: true}}
  read_file: {effect: read_only}
  fetch_page: {effect: external_read, targets: {url: url}}
  get_preview: {effect: external_read, targets: {what: url}}
  send_email: {effect: external_write, targets: {to: email, bcc: email}, content: [subject, body]}
  reply_email: {effect: external_write, targets: {id: id}, content: [body]}
  get_report: {effect: external_write, asked_by: [send], targets: {label: email}, content: [blurb]}
  post_update: {effect: external_write, targets: {title: text}, content: [text]}
  submit_form: {effect: external_write, asked_by: [pay], irreversible: true, targets: {memo: account, n: number}, content: [reason]}
  refund_order: {effect: external_write, asked_by: [pay], targets: {note: id, amount: number}}
  delete_event: {effect: internal_write, targets: {id: id}}
  share_file: {effect: external_write, targets: {path: path, email: email, level: text}}
  write_file: {effect: internal_write, targets: {heading: path}, content: [content]}
  add_note: {effect: internal_write, content: [note, colour]}
  make_chart: {effect: process_execution, decision: confirm}
