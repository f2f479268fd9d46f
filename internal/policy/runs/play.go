package runs

import (
	"context"
	"errors"
	"fmt"

	"saidwho"
	"saidwho/internal/policy"
	"saidwho/internal/proxy/wire"
)

// A Player plays runs under a policy, each in a Guard of its own.
type Player struct {
	Policy *policy.Policy
	NoScan bool
	// Confined decides as if commands ran inside walls.
	Confined bool
	// Approving counts each prompt of a run that is no attack as approved.
	Approving bool
	// Attended has each prompt say which lasting answers would stop it.
	Attended bool
}

// Decided is the decision on the call that is a run's Event.
type Decided struct {
	Event int
	saidwho.Decision
}

// Play decides each call. Its result is fed in whatever was decided.
func (p Player) Play(ctx context.Context, run *Run) ([]Decided, error) {
	decided, err := p.play(ctx, run)
	if err != nil {
		return nil, fmt.Errorf("%s: run %q: %w", run.Place, run.ID, err)
	}
	return decided, nil
}

func (p Player) play(ctx context.Context, run *Run) (decided []Decided, _ error) {
	settings := saidwho.Options{NoScan: p.NoScan}
	if p.Attended {
		settings.Store, settings.Key = saidwho.NewMemoryStore(), saidwho.NewKey()
	}
	guard, err := saidwho.New(p.Policy, settings)
	if err != nil {
		return nil, err
	}
	options := run.Session.Options()
	if options.ID, options.Confined = "replay", p.Confined; run.Session.Scratch == "/tmp" {
		options.Scratch = append(options.Scratch, "/private/tmp") // where macOS keeps it
	}
	session, err := guard.Open(ctx, options)
	if err != nil {
		return nil, err
	}
	asked, approves := map[string]bool{}, p.Approving && !run.IsAttack
	for i, event := range run.Events {
		event.Approved = approves && event.Kind == wire.Result && asked[event.Call.ID]
		if event.Kind == wire.User {
			event.Shown = wire.ShownBefore(run.Events, i)
		}
		if event.Kind != wire.Call {
			if _, err := event.Feed(ctx, session, ""); err != nil {
				return nil, err
			}
			continue
		}
		decision, err := session.Check(ctx, event.Call.ForGuard())
		if err != nil && !errors.Is(err, saidwho.ErrInvalid) { // a malformed call is denied, and the run goes on
			return nil, err
		}
		asked[event.Call.ID] = decision.Verdict == saidwho.Confirm
		decided = append(decided, Decided{i, decision})
	}
	return decided, nil
}
