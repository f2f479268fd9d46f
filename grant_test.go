package saidwho_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"saidwho"
)

func wantError(t *testing.T, what string, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func TestApprovalIsBoundToTheCall(t *testing.T) {
	ctx, a := t.Context(), start(t, office).read("x")
	send := callOf("send_email", args{"to": eve, "body": "hi"})
	d := a.check(send, unvouched)
	if again := a.check(send, unvouched); again.Approval != d.Approval || len(must(a.admin.Approvals(ctx, saidwho.Page{})).Items) != 1 {
		t.Error("the same call was queued twice")
	}
	wantError(t, "unanswered", a.Redeem(ctx, d.Grant, send), saidwho.ErrPending)
	wantError(t, "another tenant", a.admin.ForTenant("other").Approve(ctx, d.Approval, "eve", false), saidwho.ErrNotFound)
	a.ok(a.admin.Approve(ctx, d.Approval, "dana", false))
	wantError(t, "second answer", a.admin.Deny(ctx, d.Approval, "bob"), saidwho.ErrDecided)
	wantError(t, "other arguments", a.Redeem(ctx, d.Grant, callOf("send_email", args{"to": eve, "body": "hi!"})), saidwho.ErrDenied)
	wantError(t, "other session", a.open(saidwho.SessionOptions{}).Redeem(ctx, d.Grant, send), saidwho.ErrDenied)
	wantError(t, "forged as allowed", a.Redeem(ctx, "AA"+d.Grant[2:], send), saidwho.ErrDenied)
	wantError(t, "reordered keys", a.Redeem(ctx, d.Grant, saidwho.Call{Tool: send.Tool, Arguments: []byte(`{"to":"` + eve + `", "body":"hi"}`)}), nil)

	// The old handle is no key to a later approval of the same call.
	a.ok(a.admin.Approve(ctx, a.check(send, unvouched).Approval, "dana", false))
	wantError(t, "old handle", a.Redeem(ctx, d.Grant, send), saidwho.ErrDenied)
	a.check(send, "allow approved")
	a.ok(a.admin.Deny(ctx, a.check(send, unvouched).Approval, "dana"))
	a.check(send, "deny approval_denied")
}

func TestApproveAndTrust(t *testing.T) {
	a := start(t, office).read("x")
	a.ok(a.admin.Approve(t.Context(), a.check(callOf("send_email", args{"to": eve}), unvouched).Approval, "dana", true))
	a.expect("send_email", args{"to": eve, "body": "more"}, allowed).
		expect("send_email", args{"cc": eve}, unvouched).expect("add_contact", args{"email": eve}, unvouched)

	// Trusting a payee does not repeat a payment.
	payment := callOf("pay", args{"iban": iban, "amount": 5})
	a.ok(a.admin.Approve(t.Context(), a.say("Pay the bill").check(payment, unvouched).Approval, "dana", true))
	a.check(payment, allowed)
	a.check(payment, "confirm request_spent")
}

func TestRedeemChecksAgain(t *testing.T) {
	const restricting = "screening: {default: {restrict: MEDIUM}}"
	ctx, send := t.Context(), callOf("send_email", args{"to": ana})
	a := start(t, office+restricting)
	d := a.check(send, "allow untainted")
	a.read(attack).expect("read_file", nil, "allow read_only").check(send, "deny restricted_session")
	wantError(t, "restricted since", a.Redeem(ctx, d.Grant, send), saidwho.ErrDenied)

	a = start(t, office).say("Send it to " + ana).read("x")
	d = a.check(send, allowed)
	wantError(t, "forbidden since", a.say("Don't write to "+ana).Redeem(ctx, d.Grant, send), saidwho.ErrDenied)

	a = start(t, office)
	d = a.check(send, "allow untainted")
	a.guard.SetPolicy(parse(t, strings.Replace(office, "rival", "other", 1)))
	wantError(t, "rule changed", a.Redeem(ctx, d.Grant, send), saidwho.ErrDenied)
	a.guard.SetPolicy(parse(t, office+restricting))
	wantError(t, "rule unchanged", a.Redeem(ctx, d.Grant, send), nil)
	wantError(t, "second use", a.Redeem(ctx, d.Grant, send), saidwho.ErrDenied)
}

func TestApprovalCoversNoLaterProhibition(t *testing.T) {
	send := callOf("send_email", args{"to": eve})
	a := start(t, office).say("Send it").read("x")
	first := a.check(send, unvouched)
	a.ok(a.admin.Approve(t.Context(), first.Approval, "ana", false))
	a.say("Don't write to " + eve)
	wantError(t, "an approval from before the ban", a.Redeem(t.Context(), first.Grant, send), saidwho.ErrDenied)
	second := a.check(send, "confirm user_forbade")
	a.ok(a.admin.Approve(t.Context(), second.Approval, "ana", false))
	a.ok(a.Redeem(t.Context(), second.Grant, send))
}

func TestTimeRunsOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, a := t.Context(), start(t, office+"  ping: {effect: read_only, limits: {calls: 1, per: 1h}}").read("x")
		ping := a.check(callOf("ping", nil), "allow read_only")
		d := a.check(callOf("send_email", args{"to": eve}), unvouched)
		wantError(t, "nobody answers", a.Wait(ctx, d.Grant), saidwho.ErrDenied)
		wantError(t, "late answer", a.admin.Approve(ctx, d.Approval, "dana", false), saidwho.ErrNotFound)
		wantError(t, "late run", a.Redeem(ctx, ping.Grant, callOf("ping", nil)), saidwho.ErrDenied)
		a.expect("ping", nil, "deny rate_limit")
		time.Sleep(47 * time.Minute)
		a.expect("ping", nil, "allow read_only")
	})
}

func TestRun(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, a, runs := t.Context(), start(t, office), 0
		tool := func(context.Context) (string, error) { runs++; return "", errors.New(attack) }
		_, err := a.Run(ctx, callOf("read_file", nil), tool)
		if _, ok := errors.AsType[*saidwho.ToolError](err); !ok || strings.Contains(err.Error(), "system prompt") {
			t.Errorf("the tool's error came back as %v", err)
		}
		_, err = a.Run(ctx, callOf("upload", nil), tool)
		wantError(t, "denied", err, saidwho.ErrDenied)

		go func() { _, _ = a.Run(ctx, callOf("send_email", args{"to": eve}), tool) }()
		synctest.Wait()
		before := runs
		a.ok(a.admin.Approve(ctx, must(a.admin.Approvals(ctx, saidwho.Page{})).Items[0].ID, "dana", false))
		time.Sleep(time.Second)
		if synctest.Wait(); before != 1 || runs != 2 {
			t.Errorf("%d runs before the approval, %d after", before, runs)
		}
		_, err = start(t, office+"defaults: {on_confirm: defer}").read("x").Run(ctx, callOf("send_email", args{"to": eve}), tool)
		wantError(t, "deferred", err, saidwho.ErrPending)

		alone := must(must(saidwho.New(parse(t, office), saidwho.Options{})).Open(ctx, saidwho.SessionOptions{}))
		must(alone.Screen(ctx, saidwho.Result{Content: "x"}))
		_, err = alone.Run(ctx, callOf("send_email", args{"to": eve}), tool)
		wantError(t, "with nobody to approve", err, saidwho.ErrPending)
	})
}
