package gateway

import (
	"context"
	"encoding/base64"
	"errors"
	"slices"
	"strings"

	"saidwho"
	"saidwho/internal/mcp/protocol"
	"saidwho/internal/policy"
	"saidwho/internal/text/jsonv"
)

// screener says in which session a server's messages are screened, and as what.
type screener struct {
	session func() (*saidwho.Session, error)
	about   saidwho.Result
}

func (s screener) of(m message) *screening { return &screening{message: m, screener: s} }

func (s screener) pass(ctx context.Context, contentType, content string) (saidwho.Screened, error) {
	session, err := s.session()
	if err != nil {
		return saidwho.Screened{}, err
	}
	result := s.about
	result.ContentType, result.Content = contentType, content
	return session.Screen(ctx, result)
}

// screening passes the text of one message through a session, and gathers the changes.
type screening struct {
	message
	screener

	edits       []jsonv.Edit
	notices     []string
	withheld    string // the notice that stands for the whole message
	quarantined bool   // in whole or in part
	err         error
}

// screen does nothing once the message has failed or is withheld, so callers check only at the end.
func (s *screening) screen(ctx context.Context, contentType, content string) (shown string, changed bool) {
	if s.err != nil || s.withheld != "" {
		return "", false
	}
	screened, err := s.pass(ctx, contentType, content)
	if err != nil {
		s.err = err
		return "", false
	}
	s.quarantined = screened.Route == policy.Quarantine
	if s.quarantined && screened.Content == "" {
		s.withheld = screened.Text()
		return "", false
	}
	if screened.Notice != "" && !slices.Contains(s.notices, screened.Notice) {
		s.notices = append(s.notices, screened.Notice)
	}
	return screened.Content, screened.Content != content
}

// shown is the message with the changes so far.
func (s *screening) shown() (message, error) { return s.Edited(s.edits...), s.err }

// text screens one string as the whole of a result, so that the policy's paths can reach into it.
func (s *screening) text(ctx context.Context, part jsonv.Value) {
	if shown, changed := s.screen(ctx, "", part.Text); changed {
		s.edits = append(s.edits, part.Replace(protocol.Quote(shown)))
	}
}

// structure screens a value as the JSON document that the model would be shown.
func (s *screening) structure(ctx context.Context, part jsonv.Value) {
	shown, changed := s.screen(ctx, "application/json", part.Raw(s.JSON))
	if !changed {
		return
	}
	if _, err := jsonv.Parse(shown); err != nil {
		s.err = err
		return
	}
	s.edits = append(s.edits, part.Replace(shown))
}

// whole screens a message that has no part of a special kind. An image without any text still taints the session.
func (s *screening) whole(ctx context.Context, done ...jsonv.Value) {
	if !s.rest(ctx, done...) && s.about.Media {
		s.screen(ctx, "", "")
	}
}

// requestState is what a modern client only sends back, so it is neither screened nor changed.
// To any other client it is one more field that the model may be shown.
func (s *screening) requestState(req message) jsonv.Value {
	state := s.Get("result", "requestState")
	if !protocol.IsModern(req) || !protocol.NeedsInput(s.message) || state.Kind != jsonv.String {
		return jsonv.Value{}
	}
	return state
}

// rest screens every other string of the message, as one document, so that splitting hides nothing.
// It reports whether there was any.
func (s *screening) rest(ctx context.Context, done ...jsonv.Value) bool {
	found := prose{skip: append(done, s.ID(), s.Get("jsonrpc"))}
	found.gather(s.Value)
	s.about.Media = s.about.Media || found.media
	if found.files != nil {
		s.about.Files = found.files
		s.screen(ctx, "", "")
		s.about.Files = nil
	}
	if len(found.parts) == 0 {
		return found.files != nil
	}
	document := []byte(`{"":[`)
	for _, part := range found.parts {
		document = append(jsonv.AppendString(document, part.Text), ',')
	}
	shown, changed := s.screen(ctx, "application/json", string(append(document[:len(document)-1], "]}"...)))
	if changed {
		clean, _ := jsonv.Parse(shown) // on an error it has no parts
		s.putBack(found.parts, clean.Get("").Items)
	}
	return true
}

// putBack makes an edit of each part that screening has changed.
func (s *screening) putBack(parts, screened []jsonv.Value) {
	if len(screened) != len(parts) {
		s.err = errors.New("the screened text lost its structure")
		return
	}
	for i, now := range screened {
		switch part := parts[i]; {
		case now.Text == strings.ToValidUTF8(part.Text, "\ufffd"):
		case isToken(part.Text) && slices.Contains([]string{"name", "uri", "taskId", "nextCursor"}, part.Key):
			// The client needs this identifier, and only a finding beside it can have changed it.
		case part.Kind != jsonv.String:
			s.withheld = "saidwho withheld this: one of its field names reads like a prompt injection."
		case part.Key == "blob":
			s.edits = append(s.edits, part.Replace(protocol.Quote(base64.StdEncoding.EncodeToString([]byte(now.Text)))))
		default:
			s.edits = append(s.edits, part.Replace(protocol.Quote(now.Text)))
		}
	}
}
