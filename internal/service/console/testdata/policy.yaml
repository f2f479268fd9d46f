version: 1
actions:
  read_mail:
    effect: read_only
  find_contact:
    effect: read_only
    result:
      trusted_fields: {"$.email": email}
  send_email:
    effect: external_write
    targets: {to: email, cc: email}
    content: [subject, body]
  "plugin*":
    effect: external_write
