package wire

import (
	"context"
	"encoding/json"

	"saidwho"
	"saidwho/internal/core/hearsay"
)

// ForGuard returns the call as a Session takes it, with no ID: models reuse theirs.
func (c ToolCall) ForGuard() saidwho.Call {
	return saidwho.Call{Tool: c.Tool, Arguments: json.RawMessage(c.Arguments)}
}

// ForHearsay returns the event as package hearsay takes it.
func (e Event) ForHearsay() hearsay.Message {
	m := hearsay.Message{Text: e.Text}
	switch {
	case e.Kind == Operator:
		m.Role = hearsay.Operator
	case e.Kind == User:
		m.Role = hearsay.User
	case e.Kind == Model:
		m.Role = hearsay.Answer
	case e.Kind == Call:
		m.Role, m.Text = hearsay.Call, e.Call.Arguments
	case e.Kind == Result && e.Source == "":
		m.Role = hearsay.Result
	}
	return m
}

// Feed tells or screens the event, and returns the text that the model may see in its place.
// It leaves the model's own text and calls alone. An id, if given, makes feeding it again change nothing.
func (e Event) Feed(ctx context.Context, s *saidwho.Session, id string) (string, error) {
	var screened saidwho.Screened
	var err error
	switch e.Kind {
	case Operator, User:
		text, _, err := e.Tell(ctx, s, id)
		return text, err
	case Hidden:
		screened, err = s.Screen(ctx, saidwho.Result{ID: id, Source: saidwho.Source{Kind: "history"}, Media: true, Private: true})
	case Result:
		result := saidwho.Result{
			ID: id, Call: e.Call.ForGuard(), Source: saidwho.Source{Kind: e.Source},
			Content: e.Text, Failed: e.Failed, Media: e.Media, Approved: e.Approved,
		}
		switch e.Source {
		case Definition:
			result.Channel = Definition
		case Quotation:
			result.Channel = "user"
		case Agent, Summary:
			result.Private = e.Source == Summary
			result.Channel = "file" // it is meant to give orders, so by default it is never withheld
		}
		if e.File != nil {
			result.Files = [][]byte{e.File}
		}
		if screened, err = s.Screen(ctx, result); e.File != nil && screened.Notice != "" && !screened.FilesWithheld {
			return screened.Notice + fileFollows, err
		}
	default:
		return e.Text, nil
	}
	return screened.Text(), err
}

// ShownBefore returns the model's message that the event at i follows, or "".
func ShownBefore(events []Event, i int) (text string) {
	for i--; i >= 0 && events[i].Kind == Model; i-- {
		text = events[i].Text + "\n\n" + text
	}
	return text
}

// Tell is Feed for a message. It also reports whether the message holds a ban.
func (e Event) Tell(ctx context.Context, s *saidwho.Session, id string) (text string, forbids bool, err error) {
	screened, err := s.Tell(ctx, saidwho.Message{
		ID: id, Text: e.Text, Operator: e.Kind == Operator, MayQuote: e.MayQuote, Relayed: e.Relayed, Shown: e.Shown,
	})
	if err == nil && e.Kind == Operator && screened.Content == e.Text {
		return e.Text, screened.Forbids, nil // a notice would tell the model not to obey its own instructions
	}
	return screened.Text(), screened.Forbids, err
}
