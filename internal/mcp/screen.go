package mcp

import (
	"context"
	"encoding/base64"
	"errors"
	"slices"
	"strings"

	"saidwho"
	"saidwho/internal/jsonv"
	"saidwho/internal/policy"
)

// screening passes the text of one message through a session, and gathers the changes.
type screening struct {
	message
	screener

	edits       []edit
	notices     []string
	withheld    string // the notice that stands for the whole message
	quarantined bool   // in whole or in part
	err         error
}

func (s *screening) screen(ctx context.Context, contentType, content string) (shown string, changed bool) {
	if s.err != nil || s.withheld != "" {
		return "", false
	}
	var session *saidwho.Session
	if session, s.err = s.session(); s.err != nil {
		return "", false
	}
	result := s.about
	result.ContentType, result.Content = contentType, content
	var screened saidwho.Screened
	if screened, s.err = session.Screen(ctx, result); s.err != nil {
		return "", false
	}
	if s.quarantined = screened.Route == policy.Quarantine; s.quarantined && screened.Content == "" {
		s.withheld = screened.Text()
		return "", false
	}
	if screened.Notice != "" && !slices.Contains(s.notices, screened.Notice) {
		s.notices = append(s.notices, screened.Notice)
	}
	return screened.Content, screened.Content != content
}

// text screens one string as the whole of a result, so that the policy's paths can reach into it.
func (s *screening) text(ctx context.Context, part jsonv.Value) {
	if shown, changed := s.screen(ctx, "", part.Text); changed {
		s.edits = append(s.edits, replace(part, quote(shown)))
	}
}

// structure screens a value as the JSON document that the model would be shown.
func (s *screening) structure(ctx context.Context, part jsonv.Value) {
	if shown, changed := s.screen(ctx, "application/json", part.Raw(s.raw)); changed {
		if _, s.err = jsonv.Parse(shown); s.err == nil {
			s.edits = append(s.edits, replace(part, shown))
		}
	}
}

// whole screens a message that has no part of a special kind. Media alone taint too.
func (s *screening) whole(ctx context.Context, done ...jsonv.Value) {
	if !s.rest(ctx, done...) && s.about.Media {
		s.screen(ctx, "", "")
	}
}

// requestState is what a modern client only sends back, so it is neither screened nor changed.
// To any other client it is one more field that the model may be shown.
func (s *screening) requestState(req message) jsonv.Value {
	state := s.Get("result", "requestState")
	if !isModern(req) || !needsInput(s.message) || state.Kind != jsonv.String {
		return jsonv.Value{}
	}
	return state
}

// rest screens every other string of the message, as one document, so that splitting hides nothing.
// It reports whether there was any.
func (s *screening) rest(ctx context.Context, done ...jsonv.Value) bool {
	found := prose{skip: append(done, s.id(), s.Get("jsonrpc"))}
	found.gather(s.Value)
	if s.about.Media = s.about.Media || found.media; len(found.parts) == 0 {
		return false
	}
	document := []byte(`{"":[`)
	for _, part := range found.parts {
		document = append(jsonv.AppendString(document, part.Text), ',')
	}
	shown, changed := s.screen(ctx, "application/json", string(append(document[:len(document)-1], "]}"...)))
	if !changed {
		return true
	}
	clean, _ := jsonv.Parse(shown)
	if len(clean.Get("").Items) != len(found.parts) {
		s.err = errors.New("the screened text lost its structure")
		return true
	}
	for i, now := range clean.Get("").Items {
		switch part := found.parts[i]; {
		case now.Text == strings.ToValidUTF8(part.Text, "\ufffd"):
		case isToken(part.Text) && slices.Contains([]string{"name", "uri", "taskId", "nextCursor"}, part.Key): // a finding beside it has spread
		case part.Kind != jsonv.String:
			s.withheld = "saidwho withheld this: one of its field names reads like a prompt injection."
		case part.Key == "blob":
			s.edits = append(s.edits, replace(part, quote(base64.StdEncoding.EncodeToString([]byte(now.Text)))))
		default:
			s.edits = append(s.edits, replace(part, quote(now.Text)))
		}
	}
	return true
}
