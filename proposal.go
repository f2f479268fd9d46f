package saidwho

import (
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	"saidwho/internal/core/call"
	"saidwho/internal/core/call/parts"
	"saidwho/internal/core/decide"
	"saidwho/internal/policy"
	"saidwho/internal/storage/store"
	"saidwho/internal/text/jsonv"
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

const (
	maxName           = 4096
	maxArgumentValues = 10 * call.MaxLeaves // empty values and containers are no leaves
)

func parseArguments(arguments []byte) (jsonv.Value, error) {
	switch {
	case len(arguments) == 0:
		return jsonv.Value{Kind: jsonv.Object}, nil
	case len(arguments) > MaxArguments:
		return jsonv.Value{}, fmt.Errorf("they are larger than %d MiB", MaxArguments>>20)
	case !utf8.Valid(arguments):
		return jsonv.Value{}, errors.New("they are not UTF-8")
	}
	v, err := jsonv.ParseAtMost(string(arguments), maxArgumentValues)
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
		err = fmt.Errorf("the tool's name or folder is longer than %d bytes", maxName)
		c.Tool, c.Dir = c.Tool[:min(len(c.Tool), maxName)], ""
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

func (p *proposal) isObserved() bool { return p.top.Policy.Defaults.Mode == policy.Observe }
