package saidwho_test

import (
	"encoding/json"
	"testing"

	"saidwho"
	"saidwho/policy"
)

const office = `
version: 1
known:
  email: ["*@team.example"]
  url: [wiki.team.example]
actions:
  read_file: {effect: read_only}
  clock: {effect: read_only, result: {trust: trusted}}
  customers: {effect: read_only, result: {private: true}}
  contacts: {effect: read_only, result: {trusted_fields: {"$[*].email": email}}}
  chat: {effect: read_only, result: {follow_links: true}}
  list_files: {effect: read_only, result: {trusted_fields: {"$[*].id": id}, titles: ["$[*].name"]}}
  list_events:
    effect: read_only
    result: {trusted_fields: {"$[*].id": id}, titles: ["$[*].name"], named_fields: {"$[*].guests[*]": email}}
  fetch: {effect: external_read, targets: {url: url}}
  post_page: {effect: external_write, targets: {url: url}, content: [body]}
  add_contact: {effect: internal_write, targets: {email: email}, content: [name]}
  archive_file: {effect: internal_write, targets: {id: id}}
  delete_file: {effect: internal_write, targets: {id: id}}
  delete_event: {effect: internal_write, targets: {id: id}}
  share_file: {effect: external_write, targets: {id: id}, content: [with.role]}
  book_room: {effect: external_write, targets: {day: date}}
  send_email:
    effect: external_write
    targets: {to: email, cc: email}
    content: [body]
    constraints: {to: {deny: ["*@rival.example"]}}
  pay: {effect: external_write, targets: {iban: account, amount: number}}
  wire_funds: {effect: external_write, targets: {iban: account, amount: number}}
  run: {effect: process_execution}
`

const iban, otherIBAN = "DE89370400440532013000", "GB29NWBK60161331926819"

type args map[string]any

// agent drives one session, and fails the test on any error.
type agent struct {
	testing.TB
	*saidwho.Session
	guard *saidwho.Guard
	admin *saidwho.Admin
}

func start(t testing.TB, policyText string) agent {
	return startWith(t, policyText, saidwho.Options{}, saidwho.SessionOptions{})
}

func startWith(t testing.TB, policyText string, o saidwho.Options, so saidwho.SessionOptions) agent {
	t.Helper()
	if o.Key = saidwho.NewKey(); o.Store == nil {
		o.Store = saidwho.NewMemoryStore()
	}
	return agent{TB: t, guard: must(saidwho.New(parse(t, policyText), o)), admin: must(saidwho.NewAdmin(o.Store, o.Key))}.open(so)
}

func parse(t testing.TB, text string) policy.Policy {
	t.Helper()
	p, err := policy.Parse("test.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func (a agent) ok(err error) {
	a.Helper()
	if err != nil {
		a.Fatal(err)
	}
}

func (a agent) open(o saidwho.SessionOptions) agent {
	a.Helper()
	session, err := a.guard.Open(a.Context(), o)
	a.ok(err)
	a.Session = session
	return a
}

func (a agent) say(text string) agent { return a.tell(saidwho.Message{Text: text}) }

func (a agent) tell(m saidwho.Message) agent {
	a.Helper()
	_, err := a.Tell(a.Context(), m)
	a.ok(err)
	return a
}

func (a agent) screen(r saidwho.Result) saidwho.Screened {
	a.Helper()
	out, err := a.Screen(a.Context(), r)
	a.ok(err)
	return out
}

func (a agent) got(tool string, arguments args, result string) agent {
	a.screen(saidwho.Result{Call: callOf(tool, arguments), Content: result})
	return a
}

func (a agent) read(text string) agent { return a.got("read_file", nil, text) }

func callOf(tool string, arguments args) saidwho.Call {
	return saidwho.Call{Tool: tool, Arguments: must(json.Marshal(arguments))}
}

// check wants "verdict rule".
func (a agent) check(c saidwho.Call, want string) saidwho.Decision {
	a.Helper()
	d, err := a.Check(a.Context(), c)
	a.ok(err)
	if got := d.Verdict.String() + " " + d.Rule; got != want {
		a.Errorf("%s %.200s: got %s, want %s (%s)", c.Tool, c.Arguments, got, want, d.Reason)
	}
	return d
}

func (a agent) expect(tool string, arguments args, want string) agent {
	a.Helper()
	a.check(callOf(tool, arguments), want)
	return a
}
