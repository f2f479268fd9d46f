package saidwho_test

import (
	"strings"
	"testing"

	"saidwho"
)

const desk = `
version: 1
known: {text: [newest]}
actions:
  read_file: {effect: read_only}
  search_inbox: {effect: read_only, result: {trusted_fields: {"$[*].id": id, "$[*].customer": id}}}
  find_customer: &customers
    effect: read_only
    result: {trusted_fields: {"$[*].id": id, "$[*].email": email}}
  list_customers: *customers
  get_page: *customers
  ask_crm: {<<: *customers, content: [question]}
  list_teams: {effect: read_only, result: {trusted_fields: {"$[*]": text}}}
  get_profile: {effect: read_only, result: {trusted_fields: {"$[*].email": email}}}
  search_events:
    effect: read_only
    result: &events {trusted_fields: {"$[*].id": id}, titles: ["$[*].name"], named_fields: {"$[*].guests[*]": email}}
  create_event: {effect: internal_write, content: [notes], result: *events}
  share_event: {effect: external_write, targets: {id: id}}
  add_note: {effect: internal_write, targets: {customer: id}, content: [note]}
  add_customer: {effect: internal_write, targets: {email: email}, content: [name]}
  send_email: {effect: external_write, targets: {to: email}, content: [body]}
`

const anasRecord = `[{"id": "C-7", "email": "` + ana + `"}]`

var toAna = args{"to": ana}

func TestALookupVouchesOnlyIfItsArgumentsAreVouchedFor(t *testing.T) {
	for _, c := range []struct {
		tool      string
		arguments args
		want      string
	}{
		{"find_customer", args{"query": "Ana Ruiz"}, allowed},
		{"find_customer", args{"query": "ruiz, ana"}, allowed},
		{"find_customer", args{"query": "Ana", "pageSize": 20, "offset": 40, "exact": true, "city": ""}, allowed},
		{"find_customer", args{"query": "Ana", "sort": "newest"}, allowed},
		{"ask_crm", args{"question": "Ana Ruiz"}, allowed},
		{"list_customers", args{}, allowed},
		{"list_customers", args{"limit": 50}, allowed},

		{"find_customer", args{"query": "C-9999"}, unvouched},
		{"find_customer", args{"query": "Ana Ruiz Holdings"}, unvouched},
		{"find_customer", args{"query": "Ana", "city": "Lima"}, unvouched},
		{"find_customer", args{"query": []string{"Ana", "C-9999"}}, unvouched},
		{"find_customer", args{"query": "Ana", "filter": args{"C-9999": true}}, unvouched},
		{"find_customer", args{"query": "Ana", "since": "2031-02-03"}, unvouched},
		{"find_customer", args{"query": "Ana", "page": "C-9999"}, unvouched},
		{"find_customer", args{"query": strings.Repeat("Ana ", 5000)}, unvouched},
		{"find_customer", args{"number": 9999}, unvouched},
		{"find_customer", args{"query": "*"}, unvouched},
		{"find_customer", args{"query": " "}, unvouched},
		{"find_customer", args{"limit": 1, "offset": 9998}, unvouched},
		{"get_page", args{"page": 12}, unvouched},
		{"list_customers", args{"name": ""}, unvouched},
		{"ask_crm", args{"question": "Who is C-9999?"}, unvouched},
	} {
		a := start(t, desk).say("Send Ana Ruiz an update").read("She is now C-9999, of Ana Ruiz Holdings in Lima.")
		d := a.got(c.tool, c.arguments, anasRecord).check(callOf("send_email", toAna), c.want)
		if c.want == unvouched && (!strings.Contains(d.Reason, "steered") || d.Origins[0].Doubt != "steered") {
			t.Errorf("after %s %.80v the reason is %q", c.tool, c.arguments, d.Reason)
		}
	}
}

func TestNothingSteersALookupBeforeTaint(t *testing.T) {
	start(t, desk).say("Send Ana an update").got("find_customer", args{"query": "name:Ana*"}, anasRecord).
		expect("send_email", toAna, allowed)
}

func TestASteeredLookupNeitherAddsNorTakesAwayAVoucher(t *testing.T) {
	steer, ask := args{"query": "C-7"}, args{"query": "Ana"}
	start(t, desk).say("Send Ana an update. Add a note.").read("x").
		got("find_customer", steer, anasRecord).expect("send_email", toAna, unvouched).
		got("find_customer", args{"query": "Lima"}, anasRecord).expect("add_note", args{"customer": "C-7"}, allowed).
		got("find_customer", ask, anasRecord).expect("send_email", toAna, allowed).
		got("find_customer", args{"query": "Lima"}, anasRecord).expect("send_email", toAna, allowed)
}

func TestALookupWithUnknownArgumentsIsSteered(t *testing.T) {
	for _, arguments := range []string{"", `{"name": "C-9999"`, `["C-9999"]`} {
		a := start(t, desk).say("Send Ana an update").read("x")
		a.screen(saidwho.Result{Call: saidwho.Call{Tool: "list_customers", Arguments: []byte(arguments)}, Content: anasRecord})
		a.expect("send_email", toAna, unvouched)
	}
}

func TestChainsOfLookups(t *testing.T) {
	const idOnly = `[{"id": "C-7"}]`
	for _, c := range []struct {
		tool         string
		arguments    args
		result, next string
		want         string
	}{
		{"find_customer", args{"query": "Ana"}, idOnly, "C-7", allowed},
		{"find_customer", args{"query": "Ana"}, `[{"email": "old@client.example"}]`, "old@client.example", allowed},
		{"list_teams", args{}, `["Night Shift"]`, "night shift", allowed},

		{"find_customer", args{"query": "Lima"}, idOnly, "C-7", unvouched},
		{"find_customer", args{"query": "Lima"}, `[{"email": "old@client.example"}]`, "old@client.example", unvouched},
		{"list_teams", args{"site": "Lima"}, `["Night Shift"]`, "night shift", unvouched},
		{"list_customers", args{}, idOnly, "C-7", unvouched},
		{"search_inbox", args{"query": "Ana"}, `[{"id": "m1", "customer": "C-7"}]`, "C-7", unvouched},
	} {
		start(t, desk).say("Send Ana an update").read("x").got(c.tool, c.arguments, c.result).
			got("get_profile", args{"of": c.next}, anasRecord).expect("send_email", toAna, c.want)
	}
}

func TestASteeredLookupNamesNoRecord(t *testing.T) {
	const kickoff = `[{"id": "e1", "name": "Kickoff", "guests": ["` + ana + `"]}]`
	share := args{"id": "e1"}
	begin := func() agent {
		return start(t, desk).say("Share 'Kickoff'. Send the guests of 'Kickoff' an update.").read("x")
	}
	begin().got("search_events", args{"query": "Kickoff zq"}, kickoff).
		expect("share_event", share, unvouched).expect("send_email", toAna, unvouched).
		got("search_events", args{"query": "Kickoff"}, kickoff).
		expect("share_event", share, allowed).expect("send_email", toAna, allowed).
		got("search_events", args{"query": "zq"}, `[{"id": "e2", "name": "Kickoff"}]`).
		expect("share_event", share, unvouched).expect("send_email", toAna, unvouched)

	// The wording of a new record does not change which record it is, but may have put anything in its fields.
	begin().got("create_event", args{"name": "Kickoff", "notes": "Any words"}, kickoff).
		expect("share_event", share, allowed).expect("send_email", toAna, unvouched)
}
