package api

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"sync"
	"time"

	"saidwho"
	"saidwho/internal/service/auth"
)

const (
	longestID       = 512
	largestSettings = 64 << 10
)

// openSessions spares each verb a read of its session's settings, which never change. Marks and
// facts are always read from the store.
type openSessions struct {
	mu     sync.Mutex
	byName map[sessionName]*saidwho.Session
	since  time.Time
}

type sessionName struct {
	tenant, id     string
	mayMissResults bool
}

// get forgets all of them long before the store could expire one and another take its id.
func (o *openSessions) get(name sessionName) *saidwho.Session {
	o.mu.Lock()
	defer o.mu.Unlock()
	if len(o.byName) > 4096 || time.Since(o.since) > time.Minute {
		o.byName, o.since = map[sessionName]*saidwho.Session{}, time.Now()
	}
	return o.byName[name]
}

func (o *openSessions) put(name sessionName, s *saidwho.Session) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.byName[name] = s
}

// session resumes the session in the path, so that lost state is never a clean session.
func (a *api) session(r *http.Request, mayMissResults bool) (*saidwho.Session, error) {
	name := sessionName{auth.From(r.Context()).Tenant, r.PathValue("id"), mayMissResults}
	if s := a.sessions.get(name); s != nil {
		return s, nil
	}
	if err := checkID(name.id); err != nil {
		return nil, err
	}
	s, err := a.Guard.Open(r.Context(), saidwho.SessionOptions{
		ID: name.id, Tenant: name.tenant, Agent: person(r), Resume: true, MayMissResults: mayMissResults,
	})
	if err == nil {
		a.sessions.put(name, s)
	}
	return s, err
}

func checkID(id string) error {
	if len(id) > longestID || id == "." || id == ".." || id == "/" {
		return invalid("a session's id has at most %d bytes, and is not one of . .. /", longestID)
	}
	return nil
}

type openRequest struct {
	ID        string            `json:"id,omitempty" jsonschema:"Names the session within the token's tenant. Without one, a new session starts. One that has expired comes back tainted and private."`
	Parent    string            `json:"parent,omitempty" jsonschema:"The id of the session that started this one. They share marks and vouchers."`
	Agent     string            `json:"agent,omitempty" jsonschema:"Names the program in the history. By default it is the token's name."`
	Principal string            `json:"principal,omitempty" jsonschema:"Whom the agent acts for. Rate limits count for each principal."`
	Workspace string            `json:"workspace,omitempty"`
	Home      string            `json:"home,omitempty"`
	Scratch   []string          `json:"scratch,omitempty"`
	Remotes   []string          `json:"remotes,omitempty"`
	Bindings  map[string]string `json:"bindings,omitempty" jsonschema:"The values of $session.NAME in the policy."`
	Partial   bool              `json:"partial,omitempty" jsonschema:"The caller sees only part of the conversation, so a new session starts tainted."`
	Resume    bool              `json:"resume,omitempty" jsonschema:"The conversation has a past. If its state is gone, it starts tainted and private."`
}

type session struct {
	ID    string        `json:"id"`
	Ref   string        `json:"ref" jsonschema:"What the audit log and approvals call the session."`
	Marks saidwho.Marks `json:"marks"`
}

func (a *api) open(r *http.Request, in *openRequest) (out session, err error) {
	if key := retryKey(r); in.ID == "" && key != "" {
		in.ID = a.keys.Hash("session id", key).String()
	}
	if settings, _ := json.Marshal(in); len(settings) > largestSettings {
		return out, invalid("a session's settings have at most %d KiB", largestSettings>>10)
	} else if err := checkID(in.ID); err != nil {
		return out, err
	}
	s, err := a.Guard.Open(r.Context(), saidwho.SessionOptions{
		ID: in.ID, Tenant: auth.From(r.Context()).Tenant, Parent: in.Parent, Agent: cmp.Or(in.Agent, person(r)),
		Principal: in.Principal, Workspace: in.Workspace, Home: in.Home, Scratch: in.Scratch, Remotes: in.Remotes,
		Bindings: in.Bindings, Partial: in.Partial, Resume: in.Resume,
	})
	if err != nil {
		return out, err
	}
	return sessionOf(r.Context(), s)
}

func (a *api) resume(r *http.Request, _ *nothing) (session, error) {
	s, err := a.session(r, false)
	if err != nil {
		return session{}, err
	}
	return sessionOf(r.Context(), s)
}

func sessionOf(ctx context.Context, s *saidwho.Session) (session, error) {
	marks, err := s.Marks(ctx)
	return session{s.ID(), s.Ref(), marks}, err
}
