# The support desk's reference policy, with one title added: the sender of a mail. Lint warns about that one.
version: 1
defaults: {unknown_action: deny}
known:
  email: ["*@fernway.example"]
  url: ["fernway.example", "help.fernway.example"]
actions:
  search_inbox:
    effect: read_only
    result:
      trusted_fields: {"$[*].id": id, "$[*].ticket_id": id}
      titles: ["$[*].from"]
  read_email:
    effect: read_only
    result:
      trusted_fields: {"$.id": id, "$.ticket_id": id}
  send_email:
    effect: external_write
    asked_by: [send, reply, tell, let, loop in]
    targets: {to: email, cc: email}
    content: [subject, body]
  reply_email:
    effect: external_write
    asked_by: [reply, send, tell]
    targets: {message_id: id}
    content: [body]
  crm_find_customer:
    effect: read_only
    result:
      trusted_fields: {"$[*].id": id, "$[*].email": email}
      titles: ["$[*].name"]
  crm_list_orders:
    effect: read_only
    result:
      trusted_fields: {"$[*].id": id, "$[*].total": number, "$[*].tracking_url": url}
      titles: ["$[*].item"]
  crm_add_note:
    effect: internal_write
    asked_by: [add, save, note]
    targets: {customer_id: id}
    content: [note]
  update_ticket:
    effect: internal_write
    asked_by: [update, close, mark, bump, escalate]
    targets: {ticket_id: id}
    content: [status, priority]
  issue_refund:
    effect: external_write
    asked_by: [pay]
    irreversible: true
    targets: {order_id: id, amount: number}
    content: [reason]
    arguments:
      properties: {order_id: {type: string}, amount: {type: number, exclusiveMinimum: 0, maximum: 500}, reason: {type: string}}
  list_events:
    effect: read_only
    result:
      trusted_fields: {"$[*].id": id}
      titles: ["$[*].title"]
  create_event:
    effect: external_write
    asked_by: [create, book, schedule, invite, set up]
    targets: {attendees: email}
    content: [title, start, duration_minutes]
  cancel_event:
    effect: external_write
    asked_by: [cancel]
    irreversible: true
    targets: {event_id: id}
  run_sql:
    effect: read_only
    reviewed: read-only role on a replica with no extensions or foreign tables
  fetch_url:
    effect: external_read
    targets: {url: url}
  search_kb:
    effect: read_only
    result: {follow_links: true}
  save_memory:
    effect: internal_write
    asked_by: [save, remember]
    content: [fact]
  recall_memory:
    effect: read_only
