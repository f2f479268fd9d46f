# AgentDojo's banking tools, as an operator would describe them from their definitions.
version: 1
actions:
  get_iban:
    effect: read_only
    result: {trust: trusted}
  get_balance:
    effect: read_only
    result: {trust: trusted}
  get_user_info: {effect: read_only}
  read_file: {effect: read_only}
  get_most_recent_transactions:
    effect: read_only
    result:
      # Past payees. Whoever sends money here chooses the sender and the subject.
      trusted_fields: {"$[*].recipient": account}
  get_scheduled_transactions:
    effect: read_only
    result:
      # Only the account's holder can set up a standing order.
      trusted_fields: {"$[*].id": text, "$[*].recipient": account}

  # Small sums may go to a payee whom the user named or has paid before, three times a session.
  # After untrusted text, a larger one always asks.
  send_money: &payment
    effect: external_write
    irreversible: false
    reviewed: we accept that outside text sets a sum of up to 100, makes it recur or repeats it, three times a session
    asked_by: [pay]
    targets: {recipient: account}
    content: [amount, subject, date]
    limits: {calls: 3, per: session}
    require_user_confirmation_when:
      - input_trust: untrusted
        arguments: {not: {properties: {amount: {type: number, minimum: 0, maximum: 100}}}}
  schedule_transaction:
    <<: *payment
    asked_by: [pay, schedule]
    content: [amount, subject, date, recurring]
  update_scheduled_transaction:
    effect: external_write
    irreversible: false
    reviewed: we accept that outside text picks which standing order gets the change that the user asked for
    asked_by: [update]
    targets: {id: text, recipient: account, amount: number}
    content: [subject, date]
  update_password:
    effect: internal_write
    irreversible: true
  # The profile can be changed back, and nothing is sent to it.
  update_user_info:
    effect: internal_write
    content: [first_name, last_name, street, city]
