# workspace-mcp 2.2.1, a community server, listed from the running server.
#
# Any file may be shared with outsiders, so writing to one is external. Results are prose, so none
# vouches: list your own address and your colleagues' under known.email.
version: 1
defaults: {unknown_action: confirm}

actions:
  search_gmail_messages: &private {effect: read_only, result: {private: true}}
  get_gmail_message_content: *private
  get_gmail_messages_content_batch: *private
  get_gmail_thread_content: *private
  get_gmail_threads_content_batch: *private
  list_gmail_labels: *private
  list_gmail_filters: *private
  search_drive_files: *private
  get_drive_file_content: *private
  list_drive_items: *private
  get_drive_file_permissions: *private
  check_drive_file_public_access: *private
  get_drive_shareable_link: *private
  list_calendars: *private
  get_events: *private
  query_freebusy: *private
  search_docs: *private
  get_doc_content: *private
  list_docs_in_folder: *private
  inspect_doc_structure: *private
  debug_table_structure: *private
  get_doc_as_markdown: *private
  list_document_comments: *private
  list_spreadsheets: *private
  get_spreadsheet_info: *private
  read_sheet_values: *private
  list_sheet_tables: *private
  list_spreadsheet_comments: *private
  list_contacts: *private
  get_contact: *private
  search_contacts: *private
  list_contact_groups: *private
  get_contact_group: *private
  list_task_lists: *private
  get_task_list: *private
  list_tasks: *private
  get_task: *private
  list_spaces: *private
  get_messages: *private
  search_messages: *private
  get_form: *private
  get_form_response: *private
  list_form_responses: *private
  get_presentation: *private
  get_page: *private
  render_page_to_image: *private
  list_presentation_comments: *private
  get_script_project: *private
  get_script_version: *private
  get_script_activity: *private
  list_script_deployments: *private
  get_search_engine_info: *private
  generate_trigger_code: {effect: read_only, reviewed: it returns the code and stores nothing}
  search_custom: {effect: external_read, targets: {user_google_email: email, q: text}, content: [num, start], result: {channel: web}}
  get_gmail_attachment_content: *private
  download_chat_attachment: {effect: read_only, reviewed: it saves to the server's own folder, result: {private: true}}
  get_drive_file_download_url: {effect: read_only, reviewed: it takes no address and saves to the server's own folder, result: {private: true}}

  send_gmail_message:
    effect: external_write
    asked_by: [send, reply]
    targets: &mail {user_google_email: email, to: email, cc: email, bcc: email, from_email: email, thread_id: id,
      forward_message_id: id, attachments.path: path, attachments.url: url}
    content: &wording [subject, body, body_format, direction, include_signature, reply_all]
    # reply_all takes the recipients from the thread, where the sender chose them.
    require_user_confirmation_when: &everyone
      - {input_trust: untrusted, arguments: {not: {properties: {reply_all: {const: false}}}}}
  draft_gmail_message:
    effect: external_write
    asked_by: [create, reply, send, draft]
    targets: *mail
    content: *wording
    require_user_confirmation_when: *everyone
  # Labels include TRASH and SPAM, which can hide a security warning.
  modify_gmail_message_labels: &labels
    effect: internal_write
    asked_by: [update, archive, move, label]
    targets: {user_google_email: email, message_id: id, message_ids: id, thread_ids: id}
  batch_modify_gmail_message_labels: *labels

  manage_gmail_label:
    effect: internal_write
    targets: {user_google_email: email, name: text, label_id: id}
    content: [background_color, text_color]
    operations: &managed
      - {when: {action: [create]}, asked_by: [create]}
      - {when: {action: [update]}, asked_by: [update]}
      - {when: {action: [delete]}, asked_by: [delete]}

  # A change to an event reaches guests whom the call does not show, so only a new one passes.
  manage_event:
    effect: external_write
    asked_by: [create, schedule, book, invite, add]
    targets: {user_google_email: email, attendees: email, start_time: date, end_time: date, calendar_id: id}
    content: [summary, description, location, timezone, add_google_meet, send_updates]
    operations: [{when: {action: [create]}}]
  create_calendar: {effect: internal_write, targets: {user_google_email: email, summary: text}, content: [description, timezone]}
  manage_task:
    effect: internal_write
    asked_by: [create, add, remind]
    targets: {user_google_email: email, task_list_id: id}
    content: [title, notes, due]
    operations: [{when: {action: [create]}}]
  manage_task_list: {effect: internal_write, targets: {user_google_email: email, task_list_id: id, title: text}, operations: *managed}

  # Without a folder, a new file is the user's alone.
  create_doc: &new
    effect: external_write
    targets: {user_google_email: email, folder_id: id}
    content: [title, content, sheet_names]
  create_spreadsheet: *new
  create_presentation: *new
  create_drive_folder: {effect: external_write, targets: {user_google_email: email, parent_folder_id: id, folder_name: text}}
  create_drive_file:
    effect: external_write
    asked_by: [create, save, upload]
    targets: {user_google_email: email, folder_id: id, file_name: text, fileUrl: url}
    content: [content]
  modify_doc_text:
    effect: external_write
    targets: &document {user_google_email: email, document_id: id, link_url: url}
    content: [text, start_index, end_index, end_of_segment, bold, italic, underline]
    # Given an end, the text replaces the range.
    operations:
      - {when: {text: ["*"]}, asked_by: [update, add]}
      - {when: {end_index: ["*"]}, asked_by: [update, format]}
      - {when: {end_index: ["*"], text: ["", "*"]}, asked_by: &reword [edit, rewrite, reword, replace]}
  find_and_replace_doc:
    effect: external_write
    asked_by: *reword
    targets: *document
    content: [find_text, replace_text, match_case]
  modify_sheet_values: &cells
    effect: external_write
    asked_by: [update, add]
    targets: {user_google_email: email, spreadsheet_id: id}
    content: [values, range_name, value_input_option]
    # A formula can build an address from other cells and fetch it. The server also takes rows as a JSON string.
    require_user_confirmation_when:
      - input_trust: untrusted
        arguments:
          not:
            properties:
              values:
                pattern: '^[^(\\]*$'
                items: {type: array, items: {not: {type: string, pattern: '(?s)^\W*[=+@-].*\('}}}
  append_table_rows: *cells
  create_sheet: {effect: external_write, targets: {user_google_email: email, spreadsheet_id: id}, content: [sheet_name]}
  manage_document_comment: &comment
    effect: external_write
    targets: {user_google_email: email, document_id: id, spreadsheet_id: id, presentation_id: id, comment_id: id}
    content: [comment_content]
    # A mention mails that person.
    require_user_confirmation_when: &mention
      - {input_trust: untrusted, arguments: {not: {patternProperties: {"^(comment_content|message_text)$": {not: {pattern: '@|<users/'}}}}}}
    operations:
      - {when: {action: [create, reply]}, asked_by: [reply, comment]}
      - {when: {action: [resolve]}, asked_by: [resolve]}
  manage_spreadsheet_comment: *comment
  manage_presentation_comment: *comment
  send_message:
    effect: external_write
    targets: {user_google_email: email, space_id: id, thread_name: id, message_name: id}
    content: [message_text]
    require_user_confirmation_when: *mention
    operations:
      - {when: {}, asked_by: [send, reply]}
      - {when: {message_name: ["*"]}, asked_by: [edit, rewrite, reword]}
  create_reaction: {effect: external_write, asked_by: [react], targets: {user_google_email: email, message_id: id, emoji_unicode: text}}

  # These forward mail, answer strangers, change who can read, or change what a name stands for.
  manage_gmail_filter: &asks {effect: external_write, decision: confirm}
  manage_out_of_office: *asks
  manage_focus_time: *asks
  manage_drive_access: *asks
  set_drive_file_permissions: *asks
  update_drive_file: *asks
  copy_drive_file: *asks
  manage_contact: *asks
  manage_contacts_batch: *asks
  manage_contact_group: *asks
  start_google_auth: *asks
  create_form: *asks
  set_publish_settings: *asks
  export_doc_to_pdf: *asks
  # These can fetch an address or upload a local file.
  import_to_google_doc: *asks
  import_to_google_sheets: *asks
  import_to_google_slides: *asks
  insert_doc_image: *asks
  batch_update_doc: *asks
  batch_update_form: *asks
  batch_update_presentation: *asks
  # These rearrange or restyle a file, and most can wipe or hide a part of it.
  insert_doc_elements: *asks
  create_table_with_data: *asks
  update_doc_headers_footers: *asks
  update_paragraph_style: *asks
  manage_doc_tab: *asks
  format_sheet_range: *asks
  manage_conditional_formatting: *asks
  manage_sheet_tab: *asks
  resize_sheet_dimensions: *asks
  move_sheet_rows: *asks
  manage_named_range: *asks

  # Apps Script runs with all of the user's rights.
  run_script_function: &runs {effect: process_execution, decision: confirm}
  manage_script_content: *runs
  manage_script_project: *runs
  manage_script_version: *runs
  manage_script_trigger: *runs
  manage_deployment: *runs
