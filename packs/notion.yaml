# @notionhq/notion-mcp-server 2.5.2 (API-*), listed from the running server; and Notion's hosted
# server (notion-*), whose tool names are from its users' published notes and were not checked against it.
#
# A page may have guests or be published, and its images load unasked, so writing is external.
version: 1
defaults: {unknown_action: confirm}

actions:
  API-get-user: &private {effect: read_only, result: {private: true}}
  API-get-users: *private
  API-get-self: *private
  API-get-block-children: *private
  API-retrieve-a-block: *private
  API-retrieve-a-page: *private
  API-retrieve-a-page-property: *private
  API-retrieve-a-comment: *private
  API-retrieve-a-data-source: *private
  API-list-data-source-templates: *private
  API-retrieve-a-database: *private
  API-retrieve-page-markdown: *private
  API-query-data-source: *private
  API-post-search: {effect: read_only, reviewed: post is the HTTP method, result: {private: true}}

  API-post-page:
    effect: external_write
    asked_by: [create, add, save]
    targets: {parent.page_id: id, parent.database_id: id}
    content: [parent.type, properties, children, icon]
    require_user_confirmation_when: &plain
      - input_trust: untrusted
        arguments:
          not:
            properties:
              # The server parses JSON in a string, whose escapes would hide a link.
              children: &list {type: array, items: {type: object}}
              rich_text: *list
              icon: {type: object}
              # The type workspace is a destination that needs no id.
              parent:
                type: object
                anyOf: [{required: [page_id]}, {required: [database_id]}]
                properties: {type: {enum: [page_id, database_id]}}
              # Naming a person or a related page can give access.
              properties:
                type: object
                additionalProperties: {not: {type: object, anyOf: [{required: [people]}, {required: [relation]}]}}
  API-patch-page:
    effect: external_write
    targets: {page_id: id}
    content: [properties, icon]
    require_user_confirmation_when: *plain
    operations:
      - {when: {in_trash: ["", false], archived: ["", false]}}
      - {when: {in_trash: ["", true], archived: ["", true]}, asked_by: [delete, archive], irreversible: true, content: []}
  API-patch-block-children:
    effect: external_write
    asked_by: [add, update]
    targets: {block_id: id}
    content: [children, after]
    require_user_confirmation_when: *plain
  API-create-a-comment:
    effect: external_write
    asked_by: [reply, comment]
    targets: {parent.page_id: id}
    content: [rich_text]
    require_user_confirmation_when: *plain
  API-update-page-markdown:
    effect: external_write
    targets: {page_id: id}
    operations:
      - when: {type: [insert_content]}
        asked_by: [add, update]
        content: [insert_content.content, insert_content.after, insert_content.position]
      - {when: {type: [update_content]}, asked_by: [update], content: [update_content.content_updates]}
  API-move-page:
    effect: external_write
    targets: {page_id: id, parent.page_id: id, parent.database_id: id}
    content: [parent.type]
    require_user_confirmation_when: *plain
  API-delete-a-block: {effect: external_write, targets: {block_id: id}}
  API-update-a-block: &asks {effect: external_write, decision: confirm}
  API-create-a-data-source: *asks
  API-update-a-data-source: *asks

  # The hosted server. Its arguments are not known well enough to let a write pass.
  notion-search: *private
  notion-ai-search: *private
  notion-get-tool-access: *private
  notion-fetch: *private
  notion-get-comments: *private
  notion-get-teams: *private
  notion-get-users: *private
  notion-get-self: *private
  notion-get-async-task: *private
  notion-query-data-sources: *private
  notion-query-database-view: *private
  notion-query-meeting-notes: *private
  notion-create-pages: *asks
  notion-update-page: *asks
  notion-move-pages: *asks
  notion-duplicate-page: *asks
  notion-create-database: *asks
  notion-update-data-source: *asks
  notion-create-view: *asks
  notion-update-view: *asks
  notion-create-comment: *asks
