package saidwho

import (
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	"saidwho/internal/call"
	"saidwho/internal/decide"
	"saidwho/internal/jsonv"
	"saidwho/internal/parts"
	"saidwho/internal/policy"
	"saidwho/internal/provenance"
	"saidwho/internal/store"
)

// proposal is a call taken apart, which needs no store.
type proposal struct {
	Call
	top   *call.Call
	parts []*call.Call // under the main policy
	// tightening are the parts that the other policies have a word on.
	tightening []*call.Call
	malformed  error
}

const maxName = 4096

func parseArguments(arguments []byte) (jsonv.Value, error) {
	switch {
	case len(arguments) == 0:
		return jsonv.Value{Kind: jsonv.Object}, nil
	case len(arguments) > MaxArguments:
		return jsonv.Value{}, fmt.Errorf("they are larger than %d MiB", MaxArguments>>20)
	case !utf8.Valid(arguments):
		return jsonv.Value{}, errors.New("they are not UTF-8")
	}
	v, err := jsonv.ParseAtMost(string(arguments), 10*call.MaxLeaves)
	if v.Kind == jsonv.Null {
		v.Kind = jsonv.Object
	} else if err == nil && v.Kind != jsonv.Object {
		return jsonv.Value{}, errors.New("they are not an object")
	}
	return v, err
}

func (s *Session) propose(c Call) *proposal {
	arguments, err := parseArguments(c.Arguments)
	if len(c.Tool) > maxName || len(c.Dir) > maxName {
		c.Tool, c.Dir, err = c.Tool[:min(len(c.Tool), maxName)], "", fmt.Errorf("the tool's name or folder is longer than %d bytes", maxName)
	}
	p := &proposal{Call: c, malformed: err}
	if c.Tool == "" {
		p.top = &call.Call{Policy: s.guard.policy.Load(), Env: s.env}
		p.parts = []*call.Call{p.top}
		return p
	}
	p.top = call.New(s.guard.policy.Load(), c.Tool, arguments, s.env, c.Dir)
	p.parts, p.tightening = parts.Of(p.top, c.Dir, s.guard.tighten)
	return p
}

// fingerprint binds a grant to the session, the action, its rule and the exact arguments.
func (s *Session) fingerprint(p *proposal) store.Key {
	rule := ""
	if p.top.Action != nil {
		rule = p.top.Action.Digest()
	}
	arguments := p.top.Arguments.AppendCanonical(make([]byte, 0, len(p.Arguments)))
	if p.malformed != nil {
		arguments = p.Arguments
	}
	return s.hash("call", p.Tool, rule, p.Dir, string(arguments))
}

func (p *proposal) each(yield func(*call.Call) bool) {
	for _, list := range [...][]*call.Call{p.parts, p.tightening} {
		for _, part := range list {
			if !yield(part) {
				return
			}
		}
	}
}

// privateMark is Private if the call's result is so, whatever it holds.
func (p *proposal) privateMark() store.Marks {
	for part := range p.each {
		if part.ReadsCredentials || part.Action != nil && part.Action.Result.Private && !part.Action.Result.UnlessNamed {
			return store.Private
		}
	}
	return 0
}

func isPrivateUnlessNamed(c *call.Call) bool {
	return c.Action != nil && c.Action.Result.Private && c.Action.Result.UnlessNamed
}

// unnamedMarks are those that the result brings because nobody named what the call reads.
func (p *proposal) unnamedMarks(t *txn) store.Marks {
	for part := range p.each {
		if isPrivateUnlessNamed(part) && !decide.IsNamed(part, t.Weigh(part)) {
			return store.Private
		}
	}
	return 0
}

// mayBeUnnamed reports, without the store, whether unnamedMarks can find anything.
func (p *proposal) mayBeUnnamed() bool {
	return slices.ContainsFunc(p.parts, isPrivateUnlessNamed) || slices.ContainsFunc(p.tightening, isPrivateUnlessNamed)
}

// judgement is the strictest outcome among a proposal's parts.
type judgement struct {
	decide.Outcome
	call      *call.Call
	situation decide.Situation
	weighed   []weighed
}

type weighed struct {
	call     *call.Call
	evidence *provenance.Evidence
}

// refuse is step 1 of the decision. Its Rule is nil if nothing refuses.
func (p *proposal) refuse(marks store.Marks) judgement {
	if p.malformed != nil {
		return judgement{Outcome: decide.Outcome{Rule: decide.BadArguments, Detail: p.malformed.Error()}, call: p.top}
	}
	for part := range p.each {
		if outcome := decide.Refuse(part, marks); outcome.Rule != nil {
			return judgement{Outcome: outcome, call: part}
		}
	}
	return judgement{}
}

// neverAsks reports a plain read, which needs no evidence and has no question to settle.
func neverAsks(a *policy.Action) bool {
	return a.Effect == policy.ReadOnly && a.Decision != policy.Confirm && len(a.ConfirmWhen) == 0
}

// judge decides a proposal that nothing refuses, and stages what running it would use up.
func (s *Session) judge(t *txn, p *proposal) judgement {
	j := judgement{situation: decide.Situation{Marks: t.session.Marks}}
	j.situation.Blind = !t.session.Marks.Has(store.Heard) && (s.options.Partial || p.top.Policy.Defaults.UserMessages == policy.Untrusted)
	// A line that reads a credential is private in all its parts, not only after it has run.
	for part := range p.each {
		if part.ReadsCredentials {
			j.situation.Marks |= store.Private
		}
	}
	for part := range p.each {
		if s.overLimit(t, part, p.Past) {
			return judgement{Outcome: decide.Outcome{Rule: decide.TooOften}, call: part}
		}
		var evidence *provenance.Evidence
		if !neverAsks(part.Action) {
			if evidence = t.Weigh(part); part.Policy == p.top.Policy {
				j.weighed = append(j.weighed, weighed{part, evidence})
			}
		}
		// Of two questions, the one about a particular value tells a person more.
		if outcome := decide.Decide(part, j.situation, evidence); j.Rule == nil || outcome.Rule.Verdict < j.Rule.Verdict ||
			j.Culprit == nil && outcome.Culprit != nil {
			j.Outcome, j.call = outcome, part
		}
	}
	for _, w := range j.weighed {
		if w.call.Action.IsIrreversible() {
			if message, _ := decide.Request(w.call, w.evidence); message != 0 {
				t.Spend(w.call, w.evidence.Targets, message)
			}
		}
	}
	t.session.Marks |= j.situation.Marks
	if s.options.MayMissResults {
		t.session.Marks |= p.privateMark() | p.unnamedMarks(t)
		if p.top.Action.Result.Trust != policy.Trusted {
			t.session.Marks |= store.Tainted
		}
	}
	return j
}

func (p *proposal) isObserved() bool { return p.top.Policy.Defaults.Mode == policy.Observe }
