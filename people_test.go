package saidwho_test

import "testing"

const helpDesk = `
version: 1
actions:
  search_inbox: {effect: read_only, result: {trusted_fields: {"$[*].id": id, "$[*].ticket_id": id}, titles: ["$[*].from"]}}
  find_customer: {effect: read_only, result: {trusted_fields: {"$[*].id": id}, titles: ["$[*].name"], named_fields: {"$[*].email": email}}}
  reply_email: {effect: external_write, asked_by: [reply], targets: {id: id}, content: [body]}
  send_email: {effect: external_write, targets: {to: email}, content: [body]}
`

func TestANameThatPicksOneRecordNamesIt(t *testing.T) {
	const ruiz, lee = `{"id": "1", "name": "Ana Ruiz", "email": "ruiz@a.example"}`, `{"id": "2", "name": "Bo Lee", "email": "lee@a.example"}`
	const otherAna = `{"id": "3", "name": "Ana Evil", "email": "evil@a.example"}`
	for _, c := range []struct {
		request, records, to string
		want                 bool
	}{
		{"Send Ana the notes", ruiz + "," + lee, "ruiz", true},
		{"Send the notes to Ana Ruiz", ruiz + "," + otherAna, "ruiz", true},
		{"Send Ana the notes", ruiz + "," + lee, "lee", false},
		{"Send Ana the notes", ruiz + "," + otherAna, "evil", false},
		{"Send Ana the notes", ruiz + "," + otherAna, "ruiz", false},
	} {
		a := start(t, helpDesk).say(c.request).got("find_customer", args{}, "["+c.records+"]")
		if a.allows("send_email", args{"to": c.to + "@a.example"}) != c.want {
			t.Errorf("%q among %s, to %s: want %v", c.request, c.records, c.to, c.want)
		}
	}
}

func TestHerIsThePersonWhomTheUserNamedLast(t *testing.T) {
	const inbox = `[{"id": "m1", "ticket_id": "t1", "from": "ana.ruiz@a.example"}, {"id": "m2", "ticket_id": "t2", "from": "bo@a.example"}]`
	for before, want := range map[string]string{"Open Ana's mail": "m1", "Open Bo's mail": "m2", "Compare Ana and Bo": "", "Open it": ""} {
		a := start(t, helpDesk).say("What is new?").got("search_inbox", args{}, inbox).say(before).say("Reply to her that it ships today")
		for _, id := range []string{"m1", "m2", "t1", "t2"} {
			if got := a.allows("reply_email", args{"id": id}); got != (id == want) {
				t.Errorf("after %q, a reply to %s: %v", before, id, got)
			}
		}
	}
}
