package api

import (
	"cmp"
	"context"
	"net/http"

	"saidwho"
)

type screened struct {
	saidwho.Screened
	Text  string `json:"text" jsonschema:"What to give the model: the notice, if there is one, and the content."`
	Block string `json:"block,omitempty" jsonschema:"If asked for: the same, delimited for placing in a prompt."`
}

func screenedOf(s saidwho.Screened, block bool) screened {
	out := screened{Screened: s, Text: s.Text()}
	if block {
		out.Block = s.Block()
	}
	return out
}

type tellRequest struct {
	saidwho.Message
	Text  *text `json:"text"`
	Block bool  `json:"block,omitempty"`
}

func (a *api) tell(r *http.Request, in *tellRequest) (screened, error) {
	if in.Text == nil {
		return screened{}, invalid("text is required")
	}
	s, err := a.session(r, false)
	if err != nil {
		return screened{}, err
	}
	in.Message.Text, in.ID = string(*in.Text), cmp.Or(in.ID, retryKey(r))
	out, err := s.Tell(r.Context(), in.Message)
	return screenedOf(out, in.Block), err
}

type screenRequest struct {
	saidwho.Result
	Content *text `json:"content"`
	Block   bool  `json:"block,omitempty"`
}

func (a *api) screen(r *http.Request, in *screenRequest) (screened, error) {
	if in.Content == nil {
		return screened{}, invalid("content is required")
	}
	s, err := a.session(r, false)
	if err != nil {
		return screened{}, err
	}
	in.Result.Content, in.ID, in.Call = string(*in.Content), cmp.Or(in.ID, retryKey(r)), unquoted(in.Call)
	// Text that was read taints the session even if the caller hangs up.
	out, err := s.Screen(context.WithoutCancel(r.Context()), in.Result)
	return screenedOf(out, in.Block), err
}

type answerText struct {
	Text *text `json:"text"`
}

func (a *api) answer(r *http.Request, in *answerText) (answerText, error) {
	if in.Text == nil {
		return answerText{}, invalid("text is required")
	}
	s, err := a.session(r, false)
	if err != nil {
		return answerText{}, err
	}
	clean, err := s.Answer(r.Context(), string(*in.Text))
	return answerText{new(text(clean))}, err
}
