package proxy

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"saidwho"
	"saidwho/internal/jsonv"
	"saidwho/internal/wire"
)

// A trace says which session a reply came from, and what the model had read by then. A client
// that trims its history keeps the latest replies, so they lead back to what it dropped.
type trace struct {
	Session string
	saidwho.Marks
	Prefix digest // of the point at which it was given
	User   digest
	Shared bool `json:",omitempty"` // another session gave a reply that looks the same
}

// randomID is the length from which a call's id is taken to be unique.
const randomID = 20

// callTrace takes the question and the arguments too if the id is short, such as call_1.
func callTrace(asked digest, call wire.ToolCall) string {
	if len(call.ID) >= randomID {
		return "trace/" + digestOf(call.ID, call.Tool).String()
	}
	arguments, _ := jsonv.Parse(call.Arguments) // clients write them anew; those that are broken count as none
	return "trace/" + new(hasher).next(asked, call.ID, call.Tool, string(arguments.AppendCanonical(nil))).String()
}

// answerTrace takes the question too, since a short answer is given in many conversations.
func answerTrace(asked digest, opening string) string {
	return "trace/" + new(hasher).next(asked, opening).String()
}

// opening is the part of an answer that stays the same however a client joins its parts.
func opening(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return strings.TrimSpace(line[:min(len(line), 200)])
}

func lastAsked(events []wire.Event) (text string, found bool) {
	for _, e := range slices.Backward(events) {
		if e.Kind == wire.User {
			return e.Text, true
		}
	}
	return "", false
}

// noteReply leaves the traces of a reply, and remembers some of what it says.
func (t *turn) noteReply(ctx context.Context, texts []string) error {
	var names []string
	var first, notice string
	for _, text := range texts {
		first = cmp.Or(first, opening(text))
	}
	for _, j := range t.at.Calls[t.traced:] {
		if notice = cmp.Or(notice, opening(j.Refusal)); j.Refusal == "" && names == nil {
			names = append(names, callTrace(t.at.Asked, j.ToolCall))
		}
	}
	if t.traced = len(t.at.Calls); first+notice != "" {
		names = append(names, answerTrace(t.at.Asked, cmp.Or(first, notice)))
	}
	if names == nil {
		return nil
	}
	marks, err := t.session.Marks(ctx)
	for _, name := range names {
		err = errors.Join(err, t.noteTrace(ctx, name, marks))
	}
	if !marks.Tainted {
		return err
	}
	return errors.Join(err, t.noteQuotes(ctx, t.witness.pickAnswer(strings.Join(slices.Compact(texts), "\n")), marks))
}

// noteTrace adds to the marks of any earlier reply that looks the same.
func (t *turn) noteTrace(ctx context.Context, name string, marks saidwho.Marks) error {
	return t.notes.vault.Update(ctx, t.notes.owner+name, func(data []byte) ([]byte, error) {
		var old trace
		if data != nil {
			if err := json.Unmarshal(data, &old); err != nil {
				return nil, err
			}
		}
		marks.Tainted, marks.Private = marks.Tainted || old.Tainted, marks.Private || old.Private
		return json.Marshal(trace{t.at.Session, marks, t.at.Prefix, t.at.User, old.Shared || data != nil && old.Session != t.at.Session})
	})
}

// findAncestor finds the trace of the latest reply in a history that goes on from no known prefix.
func (c *catchUp) findAncestor() error {
	if c.from.continues {
		return nil
	}
	names := make([]string, len(c.request.Events))
	var asked digest
	for i, e := range c.request.Events {
		switch e.Kind {
		case wire.User:
			asked = digestOf(e.Text)
		case wire.Call:
			names[i] = callTrace(asked, e.Call)
		case wire.Model:
			names[i] = answerTrace(asked, opening(e.Text))
		}
	}
	for i, name := range slices.Backward(names) {
		if name == "" {
			continue
		}
		if found, err := c.notes.get(c.ctx, name, &c.ancestor); err != nil {
			return err
		} else if found {
			return c.rejoin(i)
		}
	}
	if !c.named() && startsMidway(c.request.Events) {
		c.ancestor.Tainted, c.ancestor.Private = true, true
	}
	return nil
}

// startsMidway reports whether a call or its result comes before any message of the user's.
func startsMidway(events []wire.Event) bool {
	first := slices.IndexFunc(events, func(e wire.Event) bool {
		return e.Kind == wire.User || e.Kind == wire.Call || e.Kind == wire.Result && e.Source == ""
	})
	return first >= 0 && events[first].Kind != wire.User
}

// rejoin goes on in the ancestor's session, if the reply that holds an event was its latest. The
// client has then only trimmed or edited the past, and prohibitions and spent requests must stand.
func (c *catchUp) rejoin(event int) error {
	if c.named() || c.ancestor.Shared || c.ancestor.User != digestOf(c.request.User) {
		return nil
	}
	var latest point
	err := c.notes.change(c.ctx, c.ancestor.Prefix, func(p *point) {
		c.from.continues = p.Session == c.ancestor.Session && !p.Taken
		latest, p.Taken = *p, p.Taken || c.from.continues
	})
	if err != nil || !c.from.continues {
		return err
	}
	c.from.Session, c.from.Line, c.from.Asked, c.from.Calls = latest.Session, rand.Text(), latest.Asked, latest.Calls
	for c.had = event; c.had > 0 && fromModel(c.request.Events[c.had-1]); {
		c.had--
	}
	c.from.bare = !slices.ContainsFunc(c.request.Events[c.had:], func(e wire.Event) bool { return e.Kind == wire.Call })
	return nil
}

// inherit gives the session the marks of its ancestor that the history no longer shows.
func (c *catchUp) inherit() error {
	if !c.ancestor.Tainted && !c.ancestor.Private {
		return nil
	}
	has, err := c.session.Marks(c.ctx)
	if err != nil || (has.Tainted || !c.ancestor.Tainted) && (has.Private || !c.ancestor.Private) {
		return err
	}
	return c.mark(c.ancestor.Marks)
}

// mark marks the session, and makes untrusted text the first to have had those values.
func (c *catchUp) mark(marks saidwho.Marks, values ...string) error {
	_, err := c.session.Screen(c.ctx, saidwho.Result{
		Source: saidwho.Source{Kind: "history"}, Content: strings.Join(values, "\n"), Failed: len(values) > 0, Trusted: !marks.Tainted, Private: marks.Private,
	})
	return err
}
