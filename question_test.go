package saidwho_test

import (
	"testing"
	"testing/synctest"
	"time"

	"saidwho"
)

func TestAnAnswerBelongsToOneQuestion(t *testing.T) {
	payment := callOf("pay", args{"iban": iban, "amount": 5})
	for name, run := range map[string]func(agent, saidwho.Decision){
		"redeemed":      func(a agent, d saidwho.Decision) { a.ok(a.Redeem(a.Context(), d.Grant, payment)) },
		"checked again": func(a agent, _ saidwho.Decision) { a.check(payment, "allow approved") },
	} {
		t.Run(name, func(t *testing.T) {
			ctx, a := t.Context(), start(t, office).read("x")
			first := a.check(payment, unvouched)
			a.ok(a.admin.Approve(ctx, first.Approval, "dana", false))
			run(a, first)
			second := must(a.Check(ctx, payment))

			wantError(t, "a late yes", a.admin.Approve(ctx, first.Approval, "bob", true), saidwho.ErrDecided)
			wantError(t, "a late no", a.admin.Deny(ctx, first.Approval, "bob"), saidwho.ErrDecided)
			wantError(t, "the second payment", a.Redeem(ctx, second.Grant, payment), saidwho.ErrPending)
			a.ok(a.admin.Approve(ctx, second.Approval, "bob", false))
			a.ok(a.Redeem(ctx, second.Grant, payment))
		})
	}
}

func TestAnAnswerDoesNotReachAQuestionThatReplacedItsOwn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, a, send := t.Context(), start(t, office).read("x"), callOf("send_email", args{"to": eve})
		expired := a.check(send, unvouched)
		time.Sleep(16 * time.Minute)
		beforeBan := a.check(send, unvouched)
		latest := a.say("Don't write to "+eve).check(send, "confirm user_forbade")

		wantError(t, "expired", a.admin.Approve(ctx, expired.Approval, "dana", false), saidwho.ErrNotFound)
		wantError(t, "put before the ban", a.admin.Approve(ctx, beforeBan.Approval, "dana", false), saidwho.ErrNotFound)
		if waiting := must(a.admin.Approvals(ctx, saidwho.Page{})).Items; len(waiting) != 1 || waiting[0].ID != latest.Approval {
			t.Errorf("waiting: %+v", waiting)
		}

		time.Sleep(14 * time.Minute)
		a.ok(a.admin.Approve(ctx, latest.Approval, "dana", false))
		time.Sleep(14 * time.Minute)
		a.check(send, "allow approved")
	})
}

func TestAYesFromTheApplicationIsKnownWhenItComesAgain(t *testing.T) {
	a, payment := start(t, office).read("x"), callOf("pay", args{"iban": iban, "amount": 5})
	for i, step := range []struct {
		answer string
		used   bool
	}{{"", false}, {"", false}, {"one", false}, {"one", true}, {"two", false}, {"one", true}} {
		payment.Answer = step.answer
		if got := a.check(payment, unvouched).AnswerUsed; got != step.used {
			t.Errorf("step %d: AnswerUsed is %v", i, got)
		}
	}
}
