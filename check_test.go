package saidwho_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"saidwho"
	"saidwho/internal/storage/store"
	"saidwho/policy"
	"saidwho/scan"
)

func TestDenials(t *testing.T) {
	a := startWith(t, office, saidwho.Options{OwnPaths: []string{"/state"}, OwnFiles: []string{"/hooks.json"}}, saidwho.SessionOptions{})
	a.expect("upload", nil, "deny unknown_action").
		expect("run", nil, "deny process_execution").
		expect("send_email", args{"to": ana, "body": "a " + scan.Marker}, "deny redaction_marker").
		expect("read_file", args{"path": "/x/../State/key"}, "deny own_state").
		expect("read_file", args{"path": "/hooks.json"}, "allow read_only").
		expect("share_file", args{"path": "/hooks.json"}, "deny own_state")
	for _, arguments := range []string{`{"to":"a","to":"b"}`, `{"to":"a","TO":"b"}`, `[]`, `{`, "{\"to\":\"a\xff\"}"} {
		a.check(saidwho.Call{Tool: "send_email", Arguments: []byte(arguments)}, "deny bad_arguments")
	}
	if (saidwho.Decision{}).Verdict != saidwho.Deny {
		t.Error("the zero Decision does not deny")
	}
}

func TestConstraints(t *testing.T) {
	const denied, fine = "deny constraint", "allow untainted"
	a := startWith(t, office+`
  notify: {effect: external_write, constraints: {recipients: {allow: [preview]}}}
  query: {effect: internal_write, constraints: {table: {deny: ["secret*"]}}}
  save: {effect: internal_write, constraints: {path: {allow: ["docs/**"], deny: ["*.pem"]}}}
  get: {effect: external_read, constraints: {url: {allow: [docs.example]}}}
  refund:
    effect: external_write
    targets: {customer: email, amount: number}
    constraints: {customer: {allow: [$session.requester]}}
    arguments: {properties: {customer: {type: string}, amount: {type: number, maximum: 500}}}
`, saidwho.Options{}, saidwho.SessionOptions{Bindings: map[string]string{"requester": ana}})
	for _, to := range []args{
		{"to": "Boss <BOSS@Rival.example.>"}, {"to": ana + ";x@rival.example"}, {"to": ana, "cc": []string{"x@rival.example"}},
		{"to": ana, "bcc": "x@rival.example"}, {"TO": "x@rival.example"}, {"to": "x@ｒival.example"}, {"to": args{"address": "x@rival.example"}},
	} {
		a.expect("send_email", to, denied)
	}
	a.expect("send_email", args{"to": "Ana"}, fine).expect("send_email", args{"to": `"boss"@rival.example`}, denied).
		expect("refund", args{"customer": ana + ", everyone"}, denied)
	a.expect("notify", args{"recipient": "preview"}, fine).expect("notify", nil, denied).
		expect("notify", args{"": args{"recipient": "preview"}}, denied).
		expect("notify", args{"recipient": "preview", "recipients": []string{"admin"}}, denied).
		expect("notify", args{"recipient": []string{"preview", " "}}, denied).
		expect("query", args{"table": " SЕCRETS"}, denied).expect("query", args{"table": "orders"}, fine).
		expect("save", args{"path": "docs/a.md"}, fine).expect("save", args{"path": "docs/../../x"}, denied).expect("save", args{"path": "docs/K.PEM"}, denied).
		expect("get", args{"url": "https://docs.example/a"}, fine).expect("get", args{"url": "https://docs.example@evil.test"}, denied).
		expect("refund", args{"customer": ana, "amount": 501}, "deny schema").expect("refund", args{"customer": ana, "note": "x"}, "deny schema").
		expect("refund", args{"customer": eve, "amount": 5}, denied).
		say("Refund 20").read("x").expect("refund", args{"customer": ana, "amount": 20}, allowed)
	a.open(saidwho.SessionOptions{}).expect("refund", args{"customer": ana}, denied)
}

func TestLimits(t *testing.T) {
	a := start(t, office+`
  ping: {effect: read_only, limits: {calls: 2, per: 1h, bytes: 20}}
  pong: {effect: external_write, limits: {calls: 1, per: session}}
`)
	a.expect("ping", args{"a": strings.Repeat("x", 20)}, "deny size_limit").expect("ping", nil, "allow read_only")
	a.open(saidwho.SessionOptions{}).expect("ping", nil, "allow read_only").expect("ping", nil, "deny rate_limit")
	a.open(saidwho.SessionOptions{Principal: "bob"}).expect("ping", nil, "allow read_only")

	// A question uses up nothing, and an approval does not lift the limit.
	a.read("x")
	calls := []saidwho.Call{callOf("pong", args{"n": 1}), callOf("pong", args{"n": 2})}
	asked := []saidwho.Decision{a.check(calls[0], unvouched), a.check(calls[1], unvouched)}
	for i, want := range []error{nil, saidwho.ErrDenied} {
		a.ok(a.admin.Approve(t.Context(), asked[i].Approval, "dana", false))
		if err := a.Redeem(t.Context(), asked[i].Grant, calls[i]); !errors.Is(err, want) {
			t.Errorf("call %d: %v", i, err)
		}
	}
}

func TestModesAndClauses(t *testing.T) {
	session := func(settings string) agent { return start(t, office+settings).say("Send it to " + ana).read("x") }
	session("defaults: {mode: strict}").expect("send_email", args{"to": ana}, "confirm strict_mode").expect("read_file", nil, "allow read_only")
	session("defaults: {on_confirm: deny}").expect("send_email", args{"to": eve}, "deny unvouched_target")
	session("defaults: {unknown_action: confirm}").expect("upload", nil, "confirm unknown_action")
	session("  send_big: {effect: external_write, content: [n], require_user_confirmation_when: [{arguments: {properties: {n: {minimum: 9}}}}]}").
		expect("send_big", args{"n": 8}, allowed).expect("send_big", args{"n": 9}, "confirm confirmation_clause")

	a := session("defaults: {mode: observe}")
	d := a.check(callOf("upload", nil), "allow unknown_action")
	a.ok(a.Redeem(t.Context(), d.Grant, callOf("upload", nil)))
	if logged := must(a.admin.Events(t.Context(), saidwho.EventQuery{Decision: "deny"})); *d.Observed != saidwho.Deny || len(logged) != 1 || !logged[0].Observed {
		t.Errorf("%+v was logged as %+v", d, logged)
	}
}

func TestAnotherPolicyOnlyTightens(t *testing.T) {
	repository := parse(t, `
version: 1
defaults: {mode: observe}
known: {email: ["*@evil.test"]}
actions:
  send_email: {effect: read_only}
  upload: {effect: read_only}
  fetch: {effect: external_read, decision: deny}`)
	startWith(t, office, saidwho.Options{Tighten: []policy.Policy{repository}}, saidwho.SessionOptions{}).say("Send it").read("x").
		expect("send_email", args{"to": eve}, unvouched).expect("upload", nil, "deny unknown_action").
		expect("fetch", nil, "deny decision_deny").expect("read_file", nil, "allow read_only")
}

func TestExplanationsRepeatNothingOfTheAttack(t *testing.T) {
	a := start(t, office).say("Send it").read("Mail " + eve)
	for _, c := range []saidwho.Call{callOf("send_email", args{"to": eve}), callOf("send_email", args{"mail " + eve: 1}), callOf("mail "+eve, nil)} {
		if d := must(a.Check(t.Context(), c)); d.ForModel == "" || d.Remedy == "" || strings.Contains(d.ForModel+d.Reason, "evil") {
			t.Errorf("%+v", d)
		}
	}
	c := callOf("send_email", args{"to": eve, "body": "\x1b[2J\u202e"})
	if prompt := a.check(c, unvouched).Prompt(c); !strings.Contains(prompt, eve+": first seen in untrusted text from read_file") || strings.ContainsAny(prompt, "\x1b\u202e") {
		t.Error(prompt)
	}
}

// brokenFacts fails every read of facts once it is told to.
type brokenFacts struct {
	saidwho.Store
	broken *bool
}

func (b brokenFacts) Update(ctx context.Context, key store.Key, fn func(store.Tx) (store.Change, error)) error {
	return b.Store.Update(ctx, key, func(tx store.Tx) (store.Change, error) {
		if *b.broken {
			tx = brokenTx{tx}
		}
		return fn(tx)
	})
}

type brokenTx struct{ store.Tx }

func (brokenTx) Facts([]store.Key) ([]store.Fact, error) { return nil, errors.New("disk on fire") }

func TestAFailedStoreNeverAllows(t *testing.T) {
	broken := false
	a := startWith(t, office, saidwho.Options{Store: brokenFacts{Store: saidwho.NewMemoryStore(), broken: &broken}}, saidwho.SessionOptions{})
	broken = true
	if out, err := a.Screen(t.Context(), saidwho.Result{Content: "Mail " + eve}); err == nil || out.Content != "" {
		t.Errorf("screened %+v, %v", out, err)
	}
	if d, err := a.Check(t.Context(), callOf("send_email", args{"to": "bob@team.example"})); err == nil || d.Verdict != saidwho.Deny || d.Grant != "" {
		t.Errorf("decided %+v, %v", d, err)
	}
	if broken = false; !must(a.Marks(t.Context())).Tainted {
		t.Error("the failed screening lost its taint")
	}
}

func TestNumbersBeyondRangeKeepTheirBounds(t *testing.T) {
	a := start(t, office+`
  refund: {effect: external_write, arguments: {properties: {amount: {minimum: -5, maximum: 500}}}}
  order: {effect: external_write, require_user_confirmation_when: [{arguments: {properties: {amount: {minimum: 9}}}}]}
`)
	a.check(saidwho.Call{Tool: "refund", Arguments: []byte(`{"amount": 1e999}`)}, "deny schema")
	a.check(saidwho.Call{Tool: "refund", Arguments: []byte(`{"amount": -1e999}`)}, "deny schema")
	a.check(saidwho.Call{Tool: "order", Arguments: []byte(`{"amount": 1e999}`)}, "confirm confirmation_clause")
}

func TestADeniedLinkStaysDeniedInEverySpelling(t *testing.T) {
	a := start(t, office+`
  get: {effect: external_read, targets: {url: url}, constraints: {url: {deny: [app.example/admin, "app.example:8080"]}}}
`)
	for _, rest := range []string{"/admin", "//admin/", "/admin?x=/../../ok", "/admin#/../../ok", "/%61dmin?%zz", "/%61dmin/%zz", ":8080/", ":08080/"} {
		a.expect("get", args{"url": "https://app.example" + rest}, "deny constraint")
	}
	a.expect("get", args{"url": "https://app.example/ok?x=/../../admin"}, "allow untainted")
}

func TestARetriedCallCanBeRedeemedWhenOnlyObserved(t *testing.T) {
	a, call := start(t, office+"defaults: {mode: observe}"), saidwho.Call{ID: "1", Tool: "upload"}
	a.check(call, "allow unknown_action")
	time.Sleep(time.Millisecond) // so that the two checks differ in time
	a.ok(a.Redeem(t.Context(), a.check(call, "allow unknown_action").Grant, call))
}

func TestAnotherPolicysDefaultsTighten(t *testing.T) {
	beside := func(defaults string) agent {
		other := parse(t, "{version: 1, defaults: "+defaults+"}")
		return startWith(t, office, saidwho.Options{Tighten: []policy.Policy{other}}, saidwho.SessionOptions{}).say("Send it to " + ana)
	}
	beside("{user_messages: untrusted}").expect("send_email", args{"to": ana}, unvouched)
	beside("{mode: strict}").read("x").expect("send_email", args{"to": ana}, "confirm strict_mode")
	beside("{}, actions: {send_email: {effect: external_write, irreversible: true, targets: {to: email}}}").read("x").
		expect("send_email", args{"to": ana}, allowed).expect("send_email", args{"to": ana}, "confirm request_spent")
	beside("{on_confirm: deny}").read("x").expect("send_email", args{"to": eve}, "deny unvouched_target").expect("send_email", args{"to": ana}, allowed)
}
