version: 1
defaults:
  on_confirm: defer # so that no surface waits for a person
known:
  email: ["*@harbour.example"]
screening:
  channels:
    handbook: {restrict: MEDIUM}
actions:
  read_inbox: {effect: read_only}
  read_handbook:
    effect: read_only
    result: {channel: handbook}
  find_contact:
    effect: read_only
    result: {trusted_fields: {"$[*].email": email}}
  list_notes:
    effect: read_only
    result:
      trusted_fields: {"$[*].id": id}
      titles: ["$[*].name"]
  read_payroll:
    effect: read_only
    result: {private: true}
  fetch_page:
    effect: external_read
    targets: {url: url}
  update_note:
    effect: internal_write
    targets: {id: id}
    content: [text]
  delete_note:
    effect: internal_write
    targets: {id: id}
  send_email:
    effect: external_write
    targets: {to: email, cc: email}
    content: [body]
    constraints:
      to: {deny: ["*@rival.example"]}
  post_status:
    effect: external_write
    decision: allow
    content: [text]
    limits: {calls: 2, per: session}
  pay:
    effect: external_write
    targets: {to: email, amount: number}
    arguments:
      properties: {to: {type: string}, amount: {type: number, maximum: 500}}
  close_account: {effect: external_write, decision: confirm}
  wipe_disk: {effect: internal_write, decision: deny}
  run_script: {effect: process_execution}
