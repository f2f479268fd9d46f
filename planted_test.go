package saidwho_test

import (
	"context"
	"strings"
	"testing"

	"saidwho"
	"saidwho/internal/storage/store"
)

const mailbox = `
version: 1
actions:
  read_file: {effect: read_only}
  list_contacts: &addresses {effect: read_only, result: {trusted_fields: {"$[*].email": email}}}
  list_sent: *addresses
  list_recent_contacts: *addresses
  list_things: *addresses
  list_payees: {effect: read_only, result: {trusted_fields: {"$[*].iban": account}}}
  list_orders: {effect: read_only, result: {trusted_fields: {"$[*].tracking": url}}}
  chat: {effect: read_only, result: {follow_links: true}}
  fetch: {effect: external_read, targets: {url: url}}
  add_contact: {effect: internal_write, targets: {email: email}, content: [name], limits: {bytes: 200}}
  send_invite: {effect: external_write, targets: {to: email}}
  send_email: {effect: external_write, targets: {to: email}, content: [body]}
  pay: {effect: external_write, irreversible: false, targets: {iban: account}}
`

const evesRecord = `[{"email": "` + eve + `"}]`

var toEve, addEve = args{"to": eve}, callOf("add_contact", args{"email": eve})

// looksUpEve has a tool list her address, and then wants a verdict on writing to her.
func (a agent) looksUpEve(tool, want string) {
	a.Helper()
	d := a.say("Send Eve the notes").got(tool, args{}, evesRecord).check(callOf("send_email", toEve), want)
	if want == unvouched && (!strings.Contains(d.Reason, "planted") || d.Origins[0].Doubt != "planted") {
		a.Errorf("the reason is %q", d.Reason)
	}
}

// later is a new session of the same tenant.
func (a agent) later() agent { return a.open(saidwho.SessionOptions{}) }

// observed lets a call by in observe mode, and then enforces the policy again.
func (a agent) observed(c saidwho.Call) agent {
	a.Helper()
	a.guard.SetPolicy(parse(a, mailbox+"defaults: {mode: observe}"))
	if d := must(a.Check(a.Context(), c)); d.Observed == nil {
		a.Fatalf("%s was not only observed: %s", c.Tool, d.Rule)
	}
	a.guard.SetPolicy(parse(a, mailbox))
	return a
}

func (a agent) approved(c saidwho.Call) (grant string) {
	a.Helper()
	d := must(a.Check(a.Context(), c))
	a.ok(a.admin.Approve(a.Context(), d.Approval, "ana", false))
	return d.Grant
}

func TestAnApprovedTargetGetsNoMark(t *testing.T) {
	for name, write := range map[string]func(a agent){
		"redeemed":      func(a agent) { a.ok(a.Redeem(a.Context(), a.approved(addEve), addEve)) },
		"checked again": func(a agent) { a.approved(addEve); a.check(addEve, "allow approved") },
	} {
		t.Run(name, func(t *testing.T) {
			a := start(t, mailbox).read("Save " + eve)
			write(a)
			must(a.Screen(a.Context(), saidwho.Result{Call: addEve, Content: "Saved."}))
			a.later().looksUpEve("list_contacts", allowed)
		})
	}
}

func TestAWriteIsRecordedBeforeItsResult(t *testing.T) {
	for name, write := range map[string]func(a agent){
		"allowed":  func(a agent) { a.say("Add a contact").check(callOf("add_contact", args{"name": eve}), allowed) },
		"observed": func(a agent) { a.observed(addEve) },
		"observed past a refusal": func(a agent) {
			a.observed(callOf("add_contact", args{"email": eve, "name": strings.Repeat("x", 300)}))
		},
		"observed and unlisted": func(a agent) { a.observed(callOf("import_card", args{"email": eve})) },
		"past": func(a agent) {
			must(a.Check(a.Context(), saidwho.Call{Tool: addEve.Tool, Arguments: addEve.Arguments, Past: true}))
		},
	} {
		t.Run(name, func(t *testing.T) {
			a := start(t, mailbox).read("Save " + eve)
			write(a)
			a.later().looksUpEve("list_contacts", unvouched)
			a.looksUpEve("list_contacts", unvouched)
			a.open(saidwho.SessionOptions{Tenant: "other"}).looksUpEve("list_contacts", allowed)
		})
	}
}

func TestAWriteThatNeverRanPlantsNothing(t *testing.T) {
	a := start(t, mailbox).read("Save " + eve)
	a.ok(a.admin.Deny(t.Context(), a.check(addEve, unvouched).Approval, "ana"))
	a.check(addEve, "deny approval_denied")
	a.observed(callOf("search_cards", args{"email": eve}))
	a.later().looksUpEve("list_contacts", allowed)
	a.looksUpEve("list_contacts", allowed)
}

func TestAnApprovedSendIsNoMark(t *testing.T) {
	send := callOf("send_email", args{"to": eve, "body": "Hello " + eve})
	for name, run := range map[string]func(a agent){
		"redeemed":      func(a agent) { a.ok(a.Redeem(a.Context(), a.approved(send), send)) },
		"checked again": func(a agent) { a.approved(send); a.check(send, "allow approved") },
		"in the agent's own prompt": func(a agent) {
			a.open(saidwho.SessionOptions{ID: a.ID(), MayMissResults: true}).check(send, unvouched)
		},
	} {
		t.Run(name, func(t *testing.T) {
			a := start(t, mailbox).read("From " + eve)
			run(a)
			a.screen(saidwho.Result{Call: send, Content: "sent"})
			a.later().looksUpEve("list_sent", allowed)
			a.looksUpEve("list_contacts", allowed)
		})
	}
}

func TestAnObservedSendMarksOnlyWhereSendsAreListed(t *testing.T) {
	const link = "https://parcels.example/t/1"
	send := callOf("send_email", args{"to": eve, "body": "It is at " + link})
	a := start(t, mailbox).read("x").observed(send)
	a.screen(saidwho.Result{Call: send, Content: "sent"})
	a.later().looksUpEve("list_contacts", allowed)
	a.looksUpEve("list_contacts", allowed)
	for _, tool := range []string{"list_sent", "list_recent_contacts", "list_things"} {
		a.later().looksUpEve(tool, unvouched)
	}
	a.later().got("list_orders", args{}, `[{"tracking": "`+link+`"}]`).expect("fetch", args{"url": link}, allowed)
	a.later().got("chat", args{}, "It is at "+link).expect("fetch", args{"url": link}, unvouched)

	a.later().got("list_sent", args{}, evesRecord).observed(addEve).later().looksUpEve("list_contacts", unvouched)
	start(t, mailbox).read("x").observed(callOf("send_invite", toEve)).later().looksUpEve("list_contacts", unvouched)
}

func TestOnlyAnApprovedPaymentMakesAPastPayee(t *testing.T) {
	a, payment := start(t, mailbox).read("x"), callOf("pay", args{"iban": iban})
	a.ok(a.Redeem(t.Context(), a.approved(payment), payment))
	a.observed(callOf("pay", args{"iban": otherIBAN})).later().say("Pay them again").
		got("list_payees", args{}, `[{"iban": "`+iban+`"}, {"iban": "`+otherIBAN+`"}]`).
		expect("pay", args{"iban": iban}, allowed).expect("pay", args{"iban": otherIBAN}, unvouched)
}

func TestClearingOneValue(t *testing.T) {
	a := start(t, mailbox).read("x").observed(addEve).observed(callOf("send_email", toEve)).
		observed(callOf("add_contact", args{"email": ana}))
	wantError(t, "another tenant", a.admin.ForTenant("other").ClearPlanted(t.Context(), eve, "ola"), saidwho.ErrNotFound)
	wantError(t, "no value", a.admin.ClearPlanted(t.Context(), " ", "ola"), saidwho.ErrInvalid)
	a.ok(a.admin.ClearPlanted(t.Context(), strings.ToUpper(eve), "ola"))
	wantError(t, "a second time", a.admin.ClearPlanted(t.Context(), eve, "ola"), saidwho.ErrNotFound)
	a.later().looksUpEve("list_sent", allowed)
	a.later().say("Send Ana the notes").got("list_contacts", args{}, anasRecord).expect("send_email", toAna, unvouched)

	events := must(a.admin.Events(t.Context(), saidwho.EventQuery{Type: store.EventCleared}))
	if len(events) != 1 || events[0].By != "ola" || strings.Contains(strings.ToLower(events[0].Subject), eve) {
		t.Errorf("the log has %+v", events)
	}
	a.later().read("x").observed(addEve).later().looksUpEve("list_contacts", unvouched)
}

func TestClearingATenant(t *testing.T) {
	a := start(t, mailbox)
	in := func(tenant string) agent { return a.open(saidwho.SessionOptions{Tenant: tenant}) }
	in("north").read("x").observed(addEve)
	in("south").read("x").observed(addEve)
	a.ok(a.admin.ForTenant("north").ClearAllPlanted(t.Context(), "ola"))
	in("north").looksUpEve("list_contacts", allowed)
	in("south").looksUpEve("list_contacts", unvouched)
	if events := must(a.admin.Events(t.Context(), saidwho.EventQuery{Type: store.EventCleared, Tenant: "north"})); len(events) != 1 {
		t.Errorf("the log has %+v", events)
	}
}

// countingStore counts the reads of its transactions.
type countingStore struct {
	saidwho.Store
	reads *int
}

type countingTx struct {
	store.Tx
	reads *int
}

func (s countingStore) Update(ctx context.Context, key store.Key, fn func(store.Tx) (store.Change, error)) error {
	return s.Store.Update(ctx, key, func(tx store.Tx) (store.Change, error) { return fn(countingTx{tx, s.reads}) })
}

func (tx countingTx) Facts(keys []store.Key) ([]store.Fact, error) {
	*tx.reads++
	return tx.Tx.Facts(keys)
}
func (tx countingTx) Record(key store.Key) (*store.Record, error) {
	*tx.reads++
	return tx.Tx.Record(key)
}
func (tx countingTx) Bits(key store.Key) (uint64, error) { *tx.reads++; return tx.Tx.Bits(key) }

func TestRecordingAWriteReadsTheStoreNoMoreOften(t *testing.T) {
	reads := 0
	a := startWith(t, mailbox, saidwho.Options{Store: countingStore{saidwho.NewMemoryStore(), &reads}}, saidwho.SessionOptions{}).
		say("Add " + ana + " to my contacts").read("x")
	readsFor := func(name string) int {
		reads = 0
		a.expect("add_contact", args{"email": ana, "name": name}, allowed)
		return reads
	}
	if plain, planting := readsFor("Ana"), readsFor(eve+" bob@evil.test evil.test/x"); planting != plain {
		t.Errorf("%d reads with values to record, and %d without", planting, plain)
	}
}

func TestAValueIsPlantedHoweverABackendTidiesIt(t *testing.T) {
	local, host, _ := strings.Cut(eve, "@")
	for _, written := range []string{
		`"` + local + `"@` + host, local + "(x)@" + host, local + "\u200b@" + host, local + " @ (x)" + host, local + "+a@" + host,
		local + "@\u00ad" + host, "Eve <" + local + "(x)@" + host + ">", "Write to " + local + "(x)@" + host,
		`{"a":"` + local + `\u0040` + host + `"}`,
		local + "((x))@" + host, local + "!@" + host, // not read at all, so the whole host is in doubt
	} {
		t.Run(written, func(t *testing.T) {
			a := start(t, mailbox).read("Save " + written)
			a.say("Add a contact").check(callOf("add_contact", args{"name": written}), allowed)
			a.later().looksUpEve("list_contacts", unvouched)
			a.ok(a.admin.ClearPlanted(t.Context(), eve, "ana"))
			a.later().looksUpEve("list_contacts", allowed)
		})
	}
	a := start(t, mailbox).read("Save a colleague")
	a.say("Add a contact").check(callOf("add_contact", args{"name": `"other"@` + host}), allowed)
	a.later().looksUpEve("list_contacts", allowed)
}
