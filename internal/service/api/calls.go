package api

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"time"

	"saidwho"
)

const (
	shortestWait = 50 * time.Millisecond // time to look at least once
	defaultWait  = 25 * time.Second
	longestWait  = 5 * time.Minute
)

// unquoted also takes arguments as the string that chat APIs put them in.
func unquoted(c saidwho.Call) saidwho.Call {
	var text string
	if len(c.Arguments) > 0 && c.Arguments[0] != '{' && json.Unmarshal(c.Arguments, &text) == nil {
		c.Arguments = json.RawMessage(text)
	}
	return c
}

type checkRequest struct {
	saidwho.Call
	MayMissResults bool `json:"may_miss_results,omitempty" jsonschema:"The result may never be screened, so allowing the call already marks the session."`
	Past           bool `json:"past,omitempty" jsonschema:"The call has run already, in a history that this session is catching up with. It uses up the request that covered it, and is always answered deny."`
}

type decision struct {
	saidwho.Decision
	Prompt string `json:"prompt,omitempty" jsonschema:"With confirm: the question for a person, safe for a terminal."`
}

func (a *api) check(r *http.Request, in *checkRequest) (decision, error) {
	if in.Tool == "" {
		return decision{}, invalid("tool is required")
	}
	s, err := a.session(r, in.MayMissResults)
	if err != nil {
		return decision{}, err
	}
	in.Call, in.ID = unquoted(in.Call), cmp.Or(in.ID, retryKey(r))
	if in.Past {
		return recall(r.Context(), s, in.Call)
	}
	d, err := s.Check(r.Context(), in.Call)
	out := decision{Decision: d}
	if d.Verdict == saidwho.Confirm {
		out.Prompt = d.Prompt(in.Call)
	}
	return out, err
}

// recall only spends. A past call skips limits by time, so it gets no grant, and leaves no receipt for a retry to find.
func recall(ctx context.Context, s *saidwho.Session, c saidwho.Call) (decision, error) {
	c.ID, c.Past = "", true
	_, err := s.Check(ctx, c)
	return decision{Decision: saidwho.Decision{Rule: "past", Reason: "The call has run already, and is now counted."}}, err
}

type waitRequest struct {
	Grant   string   `json:"grant"`
	Timeout *float64 `json:"timeout,omitempty" jsonschema:"Seconds after which the answer is pending: 25 by default, at most 300."`
}

func (in *waitRequest) limit() time.Duration {
	if in.Timeout == nil {
		return defaultWait
	}
	seconds := min(max(*in.Timeout, shortestWait.Seconds()), longestWait.Seconds())
	return time.Duration(seconds * float64(time.Second))
}

type waited struct {
	State  string `json:"state" jsonschema:"approved, denied or pending"`
	Reason string `json:"reason,omitempty"`
}

func (a *api) wait(r *http.Request, in *waitRequest) (waited, error) {
	if in.Grant == "" {
		return waited{}, invalid("grant is required")
	}
	s, err := a.session(r, false)
	if err != nil {
		return waited{}, err
	}
	ctx, cancel := context.WithTimeout(r.Context(), in.limit())
	defer cancel()
	defer context.AfterFunc(a.router.Stopping(), cancel)()
	switch err := s.Wait(ctx, in.Grant); {
	case err == nil:
		return waited{State: "approved"}, nil
	case errors.Is(err, saidwho.ErrDenied):
		return waited{"denied", err.Error()}, nil
	case ctx.Err() != nil:
		return waited{State: "pending"}, nil
	default:
		return waited{}, err
	}
}

type redeemRequest struct {
	Grant          string       `json:"grant"`
	Call           saidwho.Call `json:"call" jsonschema:"The call exactly as it is about to run."`
	MayMissResults bool         `json:"may_miss_results,omitempty"`
}

func (a *api) redeem(r *http.Request, in *redeemRequest) (done, error) {
	if in.Grant == "" || in.Call.Tool == "" {
		return done{}, invalid("grant and call are required")
	}
	s, err := a.session(r, in.MayMissResults)
	if err != nil {
		return done{}, err
	}
	return done{true}, s.Redeem(r.Context(), in.Grant, unquoted(in.Call))
}
