package policy_test

import (
	"strings"
	"testing"

	"saidwho/internal/policy"
)

func TestLint(t *testing.T) {
	for text, want := range map[string]string{
		`actions: {send: {effect: external_write, content: [to, body]}}`:                                     `hole: "to" is listed as content`,
		`actions: {send: {effect: external_write, content: [message.replyEmail]}}`:                           `hole: "message.replyEmail" is listed`,
		`actions: {send: {effect: external_write, content: [to], constraints: {to: {allow: [ops]}}}}`:        ``,
		`actions: {save: {effect: internal_write, content: [path]}}`:                                         `warning: "path" is listed`,
		`actions: {recent: {effect: read_only, result: {trusted_fields: {"$[*].sender": email}}}}`:           `hole: $[*].sender is a trusted field`,
		`actions: {recent: {effect: read_only, result: {trusted_fields: {"$[*].from.address": email}}}}`:     `hole: $[*].from.address`,
		`actions: {recent: {effect: read_only, result: {trusted_fields: {"$[*].body": text}}}}`:              `it is free text`,
		`actions: {read_inbox: {effect: read_only, result: {trusted_fields: {"$[*].to": email}}}}`:           `outsiders seem to write`,
		`actions: {read_inbox: {effect: read_only, result: {trusted_fields: {"$[*].id": id}}}}`:              ``,
		`actions: {find_contacts_by_email: {effect: read_only, result: {trusted_fields: {"$.a": email}}}}`:   ``,
		`actions: {read_inbox: {effect: read_only, result: {trust: trusted}}}`:                               `hole: its result is marked trusted`,
		`actions: {get: {effect: external_read, result: {follow_links: true}}}`:                              `hole: follow_links`,
		`actions: {delete_file: {effect: read_only}}`:                                                        `hole: its name says "delete"`,
		`actions: {issue_read: {effect: read_only, reviewed: a noun}}`:                                       ``,
		`actions: {send: {effect: external_write, content: [thread_id], reviewed: same readers}}`:            ``,
		`actions: {run: {effect: process_execution, decision: allow, reviewed: yes really}}`:                 `hole: decision allow`,
		`actions: {get_order: {effect: read_only}}`:                                                          ``,
		`actions: {get: {effect: read_only, targets: {page: url}}}`:                                          `use external_read`,
		`actions: {send_mail: {effect: internal_write}}`:                                                     `use external_write`,
		`actions: {run: {effect: process_execution, decision: allow}}`:                                       `hole: decision allow`,
		`actions: {run: {effect: process_execution}}`:                                                        `warning: it is always denied`,
		`actions: {send: {effect: external_write, decision: allow, constraints: {to: {allow: [ops]}}}}`:      ``,
		`actions: {send: {effect: external_write, decision: allow, constraints: {to: {allow: ["*"]}}}}`:      `hole: "*" covers every`,
		`actions: {send: {effect: external_write, targets: {to: email}, constraints: {too: {deny: [ops]}}}}`: `warning: the constraint on "too"`,
		`actions: {pay: {effect: external_write, irreversible: false}}`:                                      `warning: its name says that it cannot be undone`,
		`defaults: {mode: observe}`:                                              `warning: mode observe`,
		`known: {email: ["*@gmail.com"]}`:                                        `hole: "*@gmail.com"`,
		`known: {email: ["*@*example.com"]}`:                                     `hole:`,
		`known: {email: ["ana@gmail.com", "*@*.example.com", "*@team.example"]}`: ``,
		`known: {url: ["*.github.io"]}`:                                          `hole:`,
		`known: {url: ["*.co.uk"]}`:                                              `hole:`,
		`known: {url: ["https://github.com/"]}`:                                  `hole:`,
		`known: {url: ["github.com/ours", "*.internal"]}`:                        ``,
	} {
		p, err := policy.Parse("p.yaml", []byte("version: 1\n"+text))
		if err != nil {
			t.Errorf("%s: %v", text, err)
			continue
		}
		got := ""
		for _, problem := range p.Lint() {
			got += map[bool]string{true: "hole: ", false: "warning: "}[problem.Hole] + problem.Message
		}
		if !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("%s:\n got %s\nwant %s", text, got, want)
		}
	}
}
