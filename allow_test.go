package saidwho_test

import (
	"testing"

	"saidwho"
)

func TestALastingAnswerHoldsAtOnceInItsTenantUntilItIsRemoved(t *testing.T) {
	ctx := t.Context()
	a := startWith(t, office, saidwho.Options{}, saidwho.SessionOptions{Tenant: "red"}).say("Send the notes to the auditor").read("x")
	other := a.open(saidwho.SessionOptions{Tenant: "blue"}).say("Send the notes to the auditor").read("x")
	send := callOf("send_email", args{"to": eve})
	d := a.check(send, unvouched)
	if want := "saidwho allow --everywhere --tenant red address " + eve; saidwho.AllowCommand(d.Allowances) != want {
		t.Fatalf("suggested %+v", d.Allowances)
	}
	answer := d.Allowances[0]
	wantError(t, "another tenant's admin", a.admin.ForTenant("blue").Allow(ctx, answer, "bob"), saidwho.ErrInvalid)
	a.ok(a.admin.Allow(ctx, answer, "dana"))
	a.ok(a.admin.Allow(ctx, answer, "dana"))
	a.check(send, "allow vouched")
	other.check(send, unvouched)
	if red, blue := must(a.admin.Allowances(ctx)), must(a.admin.ForTenant("blue").Allowances(ctx)); len(red) != 1 || len(blue) != 0 {
		t.Errorf("listed %+v and %+v", red, blue)
	}
	a.ok(a.admin.Disallow(ctx, answer, "dana"))
	a.expect("send_email", args{"to": eve, "body": "More"}, unvouched)
	wantError(t, "removing it twice", a.admin.Disallow(ctx, answer, "dana"), saidwho.ErrNotFound)
}

func TestALastingAnswerIsNoOrderAndLiftsNoConstraint(t *testing.T) {
	a := start(t, office).say("Summarise my mail").read("x")
	for _, address := range []string{eve, "bo@rival.example"} {
		a.ok(a.admin.Allow(t.Context(), saidwho.Allowance{Kind: "address", Value: address}, "dana"))
	}
	a.expect("send_email", args{"to": eve}, "confirm not_asked").
		say("Send it on").expect("send_email", args{"to": "bo@rival.example"}, "deny constraint")
}

func TestALastingAnswerThatWouldCoverAnyoneIsRefused(t *testing.T) {
	for _, answer := range []saidwho.Allowance{
		{Kind: "host", Value: "*"}, {Kind: "host", Value: "*.github.io"}, {Kind: "address", Value: "*@gmail.com"},
		{Kind: "address", Value: "a*@gmail.com"}, {Kind: "upload", Value: "*.tunnel.example"}, {Kind: "tool", Value: "mcp__*"},
		{Kind: "host", Value: "com"}, {Kind: "path", Value: "/"}, {Kind: "tool", Value: "*"}, {Kind: "port", Value: "70000"},
		{Kind: "action", Value: "merge"}, {Kind: "command", Value: "a\nb"}, {Kind: "colour", Value: "red"},
	} {
		wantError(t, answer.Kind+" "+answer.Value, answer.Check(), saidwho.ErrInvalid)
	}
}
