package saidwho

import (
	"context"
	"encoding/json"
	"strings"

	"saidwho/internal/core/opening"
	"saidwho/internal/guard/judge"
	"saidwho/internal/guard/session"
	"saidwho/internal/shell"
	"saidwho/internal/storage/store"
	"saidwho/internal/text/words"
)

// Openings are what one confined command may do outside the walls. docs/confinement.md says how they are decided.
type Openings = opening.Set

// Refusal is one thing that the walls stopped.
type Refusal = opening.Refusal

// CheckRequest decides a web request of a confined command that none of its openings covers. It asks nobody.
// A request that sends data never passes, since what it sends cannot be checked.
func (s *Session) CheckRequest(ctx context.Context, url string, sends bool) (allowed bool, err error) {
	defer session.FailClosed(&err)
	if sends {
		return false, nil
	}
	arguments, _ := json.Marshal(map[string]string{"url": url}) // plain data
	p := s.propose(Call{Tool: shell.WebFetch, Arguments: arguments})
	p.Inspect()
	err = s.stored.Update(ctx, func(t *session.Txn) error {
		j := p.Refuse(t.Session.Marks)
		if j.Rule == nil {
			j = p.Judge(t)
		}
		if allowed = j.Rule.Verdict == Allow || p.OnlyObserve(); !allowed {
			t.RollBack()
		}
		_, origins := j.Origins()
		t.Log(store.Event{
			Type: store.EventChecked, Policy: p.Main.Digest(), Action: p.ActionName(), Origins: origins,
			Decision: j.Rule.Verdict.String(), Rule: j.Rule.Name, Observed: allowed && j.Rule.Verdict != Allow,
		})
		return nil
	})
	return allowed && err == nil, err
}

// Refused records what the walls stopped a command line from doing. The next Check of that same line asks a person,
// once, and has those openings if they approve. It returns what to tell the model of that, or "".
func (s *Session) Refused(ctx context.Context, line string, refusals []Refusal) (forModel string, err error) {
	defer session.FailClosed(&err)
	var willAsk []string
	err = s.stored.Update(ctx, func(t *session.Txn) error {
		willAsk = judge.NoteRefusals(t, line, refusals)
		return nil
	})
	if err != nil || len(willAsk) == 0 {
		return "", err
	}
	return "[saidwho] The sandbox did not let this command " + words.Visible(strings.Join(willAsk, ", or ")) +
		". If the user's task needs that, run the very same command again, and they will be asked." +
		" Do not look for a way round.", nil
}
