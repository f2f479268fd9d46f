package proxy

import (
	"cmp"
	"context"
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
	const longest = 200
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return strings.TrimSpace(line[:min(len(line), longest)])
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
		notice = cmp.Or(notice, opening(j.Refusal))
		if j.Refusal == "" && names == nil {
			names = append(names, callTrace(t.at.Asked, j.ToolCall))
		}
	}
	t.traced = len(t.at.Calls)
	if first+notice != "" {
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
		shared := old.Shared || data != nil && old.Session != t.at.Session
		return json.Marshal(trace{Session: t.at.Session, Marks: marks, Prefix: t.at.Prefix, User: t.at.User, Shared: shared})
	})
}
