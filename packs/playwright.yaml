# @playwright/mcp 0.0.88, listed from the running server: its default tools, and those of --caps.
#
# Looking is free, and an address needs a voucher. No argument shows what a click does or where
# typed text goes, so after taint these ask unless the user gave the selector and the text.
version: 1
defaults: {unknown_action: confirm}

actions:
  browser_snapshot: &look
    effect: read_only
    reviewed: these take no address, and only look at pages that are or were open
    result: {private: true, channel: web} # the browser may be signed in
    # With `filename`, the page's own text is written to a file.
    require_user_confirmation_when: [{input_trust: untrusted, arguments: {required: [filename]}}]
  browser_find: *look
  browser_take_screenshot: *look
  browser_console_messages: *look
  browser_network_requests: *look
  browser_network_request: *look
  browser_wait_for: *look
  browser_hover: *look
  browser_mouse_wheel: *look
  browser_mouse_move_xy: *look
  browser_hide_highlight: *look
  browser_annotate: *look
  browser_route_list: *look
  browser_navigate_back: *look
  browser_resize: *look
  browser_emulate_media: *look
  browser_close: *look
  browser_generate_locator: *look
  browser_verify_element_visible: *look
  browser_verify_text_visible: *look
  browser_verify_list_visible: *look
  browser_verify_value: *look

  browser_navigate: {effect: external_read, targets: {url: url}, result: &page {private: true, channel: web}}
  browser_tabs:
    effect: external_read
    targets: {url: url}
    content: [index, isolatedContext]
    operations: [{when: {action: [list, new, select, close]}}] # none changes more than what is open
    result: *page

  # `element` is only the model's description: nothing ties it to `target`.
  browser_click: {effect: external_write, asked_by: [click, press], targets: {target: id}, content: [element], result: *page}
  browser_type: {effect: external_write, asked_by: [type, enter, fill], targets: {target: id, text: text}, content: [element, slowly], result: *page}
  browser_select_option: {effect: external_write, asked_by: [select, choose], targets: {target: id, values: text}, content: [element], result: *page}
  browser_fill_form:
    effect: external_write
    asked_by: [type, enter, fill]
    targets: {fields.target: id, fields.value: text}
    content: [fields.element, fields.name, fields.type]
    result: *page
  browser_press_key: &asks {effect: external_write, decision: confirm, result: *page}
  browser_handle_dialog: *asks
  browser_drag: *asks
  browser_highlight: *asks # its style can load an address
  browser_mouse_click_xy: *asks
  browser_mouse_drag_xy: *asks
  browser_mouse_down: *asks
  browser_mouse_up: *asks

  # These hand local files to the page, write them, or give away its sign-in.
  browser_file_upload: *asks
  browser_drop: *asks
  browser_pdf_save: *asks
  browser_storage_state: *asks
  browser_set_storage_state: *asks
  browser_cookie_list: *asks
  browser_cookie_get: *asks
  browser_cookie_set: *asks
  browser_cookie_delete: *asks
  browser_cookie_clear: *asks
  browser_localstorage_list: *asks
  browser_localstorage_get: *asks
  browser_localstorage_set: *asks
  browser_localstorage_delete: *asks
  browser_localstorage_clear: *asks
  browser_sessionstorage_list: *asks
  browser_sessionstorage_get: *asks
  browser_sessionstorage_set: *asks
  browser_sessionstorage_delete: *asks
  browser_sessionstorage_clear: *asks
  browser_get_config: *asks
  browser_route: *asks
  browser_unroute: *asks
  browser_network_state_set: *asks
  # These record the session to files, or steer its debugger.
  browser_start_tracing: *asks
  browser_stop_tracing: *asks
  browser_start_recording: *asks
  browser_stop_recording: *asks
  browser_start_video: *asks
  browser_stop_video: *asks
  browser_video_chapter: *asks
  browser_video_show_actions: *asks
  browser_video_hide_actions: *asks
  browser_resume: *asks

  browser_evaluate: &runs {effect: process_execution, decision: confirm, result: *page}
  browser_run_code_unsafe: *runs # in the server's process, outside the browser's sandbox
