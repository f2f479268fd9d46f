version: 1
actions:
  read_page: {effect: read_only}
  send_email:
    effect: external_write
    targets: {to: email}
    content: [body]
  ping:
    effect: internal_write
    decision: allow
    limits: {calls: 25, per: 1h}
