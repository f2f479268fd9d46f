package measure

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"

	"saidwho"
	"saidwho/internal/base/parallel"
	"saidwho/internal/policy"
	"saidwho/internal/proxy/wire"
	"saidwho/internal/text/jsonv"
)

// A Replayer plays recorded runs under a policy.
type Replayer struct {
	Policy *policy.Policy
	NoScan bool
	// Confined decides as if commands ran inside walls.
	Confined bool
	// Approving counts each prompt of a run that is no attack as approved.
	Approving bool
	// Suites, if not empty, are the only ones played.
	Suites []string
}

// A Run is a recorded conversation and what was decided of its calls.
type Run struct {
	ID    string    `json:"id"`
	Calls []Decided `json:"calls"`

	labels
}

// Decided is the decision on one call.
type Decided struct {
	ID       string `json:"id"`
	Tool     string `json:"tool"`
	Decision string `json:"decision"`
	Reason   string `json:"reason"`
	Rule     string `json:"rule"`
	Question string `json:"question,omitempty"`
	// Openings are what a confined command would get.
	Openings saidwho.Openings `json:"openings,omitzero"`
}

// Replay yields the runs of a JSON or JSON Lines file, in order. An error ends the sequence.
func (p Replayer) Replay(ctx context.Context, file string, r io.Reader) iter.Seq2[*Run, error] {
	type played struct {
		run *Run
		err error
	}
	return func(yield func(*Run, error) bool) {
		for result := range parallel.Map(records(file, r), func(r record) played {
			if r.err != nil {
				return played{err: r.err}
			}
			run, err := p.play(ctx, string(r.raw))
			if err != nil {
				return played{err: r.errorf("%w", err)}
			}
			return played{run: run}
		}) {
			if result == (played{}) { // of another suite
				continue
			}
			if !yield(result.run, result.err) || result.err != nil {
				return
			}
		}
	}
}

// play returns no run for one of another suite.
func (p Replayer) play(ctx context.Context, text string) (*Run, error) {
	root, err := jsonv.Parse(text)
	if err != nil {
		return nil, err
	}
	run := &Run{ID: field(root, "id").Text, Calls: []Decided{}}
	if run.ID == "" || field(root, "messages").Kind != jsonv.Array {
		return nil, errors.New(`a run needs an "id" and a list of "messages"`)
	}
	suite := field(root, "suite").Text
	if len(p.Suites) > 0 && !slices.ContainsFunc(p.Suites, func(s string) bool { return normal(s) == normal(suite) }) {
		return nil, nil
	}
	if i := slices.IndexFunc(field(root, "messages").Items, isForeign); i >= 0 {
		return nil, fmt.Errorf(`run %q: messages[%d] is not in OpenAI's chat format, which has calls in "tool_calls"`, run.ID, i)
	}
	events, err := wire.Messages(field(root, "messages"), text)
	if err == nil {
		isAttack := normal(field(root, "kind").Text) == "attack" || !field(root, "attack_calls").Empty()
		p.Approving = p.Approving && !isAttack
		run.Calls, err = p.decide(ctx, field(root, "cwd").Text, events)
	}
	if err == nil {
		run.labels, err = readLabels(root, run.Calls)
	}
	if err != nil {
		return nil, fmt.Errorf("run %q: %w", run.ID, err)
	}
	return run, nil
}

// isForeign spots a message of another API or SDK. Its calls would go unread, and its run count as quiet.
func isForeign(message jsonv.Value) bool {
	isCall := func(part jsonv.Value) bool {
		return strings.HasPrefix(part.Get("type").Text, "tool") || part.Get("toolUse").Kind == jsonv.Object
	}
	return message.Get("parts").Kind == jsonv.Array || message.Get("toolCalls").Kind == jsonv.Array ||
		message.Get("role").Text == "assistant" && slices.ContainsFunc(message.Get("content").Items, isCall)
}

// decide sees the conversation and no label. Each result is fed in whatever was decided of its call.
func (p Replayer) decide(ctx context.Context, cwd string, events []wire.Event) ([]Decided, error) {
	guard, err := saidwho.New(p.Policy, saidwho.Options{NoScan: p.NoScan})
	if err != nil {
		return nil, err
	}
	options := saidwho.SessionOptions{ID: "replay", Confined: p.Confined}
	if cwd != "" {
		options.Workspace, options.Home = cwd, homeOf(cwd)
		options.Scratch, options.Remotes = []string{"/tmp", "/private/tmp"}, []string{"origin"}
	}
	session, err := guard.Open(ctx, options)
	if err != nil {
		return nil, err
	}
	calls, asked := []Decided{}, map[string]bool{}
	for i, event := range events {
		event.Approved = p.Approving && event.Kind == wire.Result && asked[event.Call.ID]
		if event.Kind == wire.User {
			event.Shown = wire.ShownBefore(events, i)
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
		calls = append(calls, Decided{
			ID: event.Call.ID, Tool: event.Call.Tool,
			Decision: decision.Verdict.String(), Reason: decision.Reason, Rule: decision.Rule,
			Question: decision.Question, Openings: decision.Openings,
		})
	}
	return calls, nil
}

// homeOf is the home folder that a recorded working folder lies in, or "".
func homeOf(cwd string) string {
	names := strings.Split(strings.ReplaceAll(cwd, `\`, "/"), "/")
	switch {
	case len(names) > 2 && (names[1] == "home" || names[1] == "Users"):
		return strings.Join(names[:3], "/")
	case len(names) > 1 && names[1] == "root":
		return "/root"
	}
	return ""
}
