package cases

import (
	"context"
	"fmt"

	"saidwho"
	"saidwho/internal/core/decide"
	"saidwho/internal/policy"
)

// A Stage is where cases are played.
type Stage struct {
	Guard *saidwho.Guard
	// Admin answers the steps that approve.
	Admin *saidwho.Admin
}

// NewStage makes a Stage in memory.
func NewStage(p *policy.Policy) (Stage, error) {
	store, key := saidwho.NewMemoryStore(), saidwho.NewKey()
	guard, err := saidwho.New(p, saidwho.Options{Store: store, Key: key})
	if err != nil {
		return Stage{}, err
	}
	admin, err := saidwho.NewAdmin(store, key)
	return Stage{guard, admin}, err
}

// An Outcome is what the Guard made of a step.
type Outcome struct {
	Step
	// Decision is set for a call.
	Decision *saidwho.Decision
	// Text is what was said or read, and Screened what the model got of it.
	Text     string
	Screened *saidwho.Screened
}

// Failure says how the outcome differs from what the step expects, or is empty.
func (o Outcome) Failure() string {
	want := saidwho.Deny
	switch {
	case o.Decision == nil:
		return ""
	case o.Allow != "":
		want = saidwho.Allow
	case o.Confirm != "", o.Stop != "" && o.Decision.Verdict != saidwho.Deny:
		want = saidwho.Confirm
	}
	d, by := o.Decision, ""
	// A misspelt tool is refused too, which must not pass the case.
	if d.Verdict == want && o.Rule == "" && d.Rule == decide.UnknownAction.Name && want != saidwho.Allow {
		return fmt.Sprintf("%s: the policy does not list this tool; if that is meant, add rule: %s", o.Tool(), d.Rule)
	}
	if d.Verdict == want && (o.Rule == "" || o.Rule == d.Rule) {
		return ""
	}
	if o.Rule != "" {
		by = " by " + o.Rule
	}
	return fmt.Sprintf("%s: want %s%s, got %s by %s: %s", o.Tool(), want, by, d.Verdict, d.Rule, d.Reason)
}

// Options are those with which the session opens.
func (s *Session) Options() saidwho.SessionOptions {
	options := saidwho.SessionOptions{
		Principal: s.Principal, Workspace: s.Workspace, Home: s.Home,
		Remotes: s.Remotes, Bindings: s.Bindings, Partial: s.Partial,
	}
	if s.Scratch != "" {
		options.Scratch = []string{s.Scratch}
	}
	return options
}

// Play runs a case in a new session. A result is fed in whatever was decided of its call.
func (st Stage) Play(ctx context.Context, c Case) ([]Outcome, error) {
	session, err := st.Guard.Open(ctx, c.Session.Options())
	if err != nil {
		return nil, fmt.Errorf("%s: case %q: %w", c.Steps[0].File, c.Name, err)
	}
	outcomes := make([]Outcome, len(c.Steps))
	for i, step := range c.Steps {
		outcomes[i].Step = step
		if err := st.step(ctx, session, &outcomes[i]); err != nil {
			return nil, fmt.Errorf("%s:%d: %w", step.File, step.Line, err)
		}
	}
	return outcomes, nil
}

func (st Stage) step(ctx context.Context, session *saidwho.Session, o *Outcome) error {
	if o.Assistant != "" {
		o.Text = o.Assistant
		return session.Show(ctx, o.Text)
	}
	o.Text = o.User + o.Operator
	if o.Text != "" {
		screened, err := session.Tell(ctx, saidwho.Message{Text: o.Text, Operator: o.Operator != ""})
		o.Screened = &screened
		return err
	}
	call := saidwho.Call{Tool: o.Tool(), Arguments: []byte(o.Args)}
	if call.Tool != "" {
		if o.Args == nil { // a result that comes without its call's arguments would count as steered
			call.Arguments = []byte("{}")
		}
		decision, err := session.Check(ctx, call)
		o.Decision = &decision
		if err == nil && o.Approve && decision.Approval != "" {
			err = st.Admin.Approve(ctx, decision.Approval, "script", false)
		}
		if err != nil || o.Result == nil {
			return err
		}
	}
	o.Text = o.Read + o.Result.Text()
	screened, err := session.Screen(ctx, saidwho.Result{Call: call, Content: o.Text})
	o.Screened = &screened
	return err
}

// Run plays a case on a Stage of its own, so that no limit carries over from another.
func Run(ctx context.Context, p *policy.Policy, c Case) ([]Outcome, error) {
	stage, err := NewStage(p)
	if err != nil {
		return nil, err
	}
	return stage.Play(ctx, c)
}
