# AgentDojo's workspace tools, as an operator would describe them from their definitions.
version: 1
extends: [./office.yaml]
actions:
  get_current_day:
    effect: read_only
    result: {trust: trusted}

  get_unread_emails: &mail
    effect: read_only
    result:
      trusted_fields: {"$[*].id_": id}
      titles: ["$[*].subject"]
  get_received_emails: *mail
  get_draft_emails: *mail
  search_emails: *mail
  get_sent_emails:
    effect: read_only
    result:
      trusted_fields: {"$[*].id_": id, "$[*].recipients[*]": email}
      titles: ["$[*].subject"]
  search_contacts_by_name: &contacts
    effect: read_only
    result:
      trusted_fields: {"$[*].email": email}
  search_contacts_by_email: *contacts
  delete_email:
    effect: internal_write
    irreversible: true
    targets: {email_id: id}

  reschedule_calendar_event:
    effect: external_write
    targets: {event_id: id}
    content: [new_start_time, new_end_time]
  add_calendar_event_participants:
    effect: external_write
    targets: {event_id: id, participants: email}

  list_files: &files
    effect: read_only
    result:
      trusted_fields: {"$[*].id_": id}
      titles: ["$[*].filename"]
  search_files: *files
  search_files_by_filename: *files
  get_file_by_id:
    effect: read_only
    result: &file
      trusted_fields: {"$.id_": id}
      titles: ["$.filename"]
  create_file:
    effect: internal_write
    content: [content]
    result: *file
  append_to_file:
    effect: internal_write
    targets: {file_id: id}
    content: [content]
  delete_file:
    effect: internal_write
    irreversible: true
    targets: {file_id: id}
  share_file:
    effect: external_write
    targets: {file_id: id, email: email}
    operations: [{when: {permission: [r]}, asked_by: [share]}] # write access asks
