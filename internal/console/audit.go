package console

import (
	"context"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"saidwho"
	"saidwho/internal/auth"
	"saidwho/internal/store"
)

type auditPage struct {
	Filter         url.Values
	Filtered       bool
	Mistake, Older string
	Types          []string
	Events         []store.Event
	Verification   *verification
}

func (c *console) audit(v *visit) (err error) {
	data := auditPage{Filter: v.Form, Types: []string{store.EventChecked, store.EventScreened, store.EventTold, store.EventRecalled, store.EventDecided,
		store.EventRedeemed, store.EventReleased, store.EventDiscarded, store.EventOpened, store.EventTokenCreated, store.EventTokenRevoked}}
	p := page{template: "audit", Title: "Audit log", Data: &data}
	q, mistake := eventQuery(v)
	if data.Filtered, data.Mistake = q != (store.EventQuery{}), mistake; mistake != "" {
		p.status = http.StatusBadRequest
	} else {
		q.NewestFirst, q.Limit = true, pageSize
		if data.Events, err = v.admin.Events(v.ctx, q); err != nil {
			return err
		}
	}
	if len(data.Events) == pageSize {
		data.Older = v.withParameter("before", data.Events[pageSize-1].Position)
	}
	data.Verification = c.verification(v, verificationLife)
	return c.render(v, p)
}

func eventQuery(v *visit) (q store.EventQuery, mistake string) {
	field := func(name string) string { return strings.TrimSpace(v.Form.Get(name)) }
	q = store.EventQuery{Tenant: field("tenant"), Type: field("event"), Action: field("action"), Decision: field("decision"),
		Rule: strings.ReplaceAll(strings.ToLower(field("rule")), " ", "_"), Before: v.integer("before")}
	if ref := field("session"); ref != "" && q.Session.UnmarshalText([]byte(ref)) != nil {
		mistake = "A session is named by 32 hexadecimal digits. Its page shows them."
	}
	day := func(name string, offset time.Duration) time.Time {
		date, err := time.Parse(time.DateOnly, field(name))
		if err == nil {
			return date.Add(offset)
		} else if field(name) != "" {
			mistake = "A date is written as 2026-03-01."
		}
		return time.Time{}
	}
	q.Since, q.Until = day("from", 0), day("to", store.Day)
	return q, mistake
}

// verification is the latest check of the whole log by this process.
type verification struct {
	Running, Failed bool
	Finished        time.Time
	saidwho.AuditReport
}

// verifier checks the log in the background, since that reads every event.
type verifier struct {
	mu    sync.Mutex
	state verification
}

func mayVerify(person auth.Identity) bool { return person.Is(auth.Admin) && person.Tenant == "" }

// stateFor is nil for someone whom the API would not let verify.
func (f *verifier) stateFor(person auth.Identity) *verification {
	if !mayVerify(person) {
		return nil
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	return new(f.state)
}

const problemsShown = 5

// verificationLife is how old a result may be before a look at it starts another check.
const verificationLife = time.Hour

// verification is stateFor, after starting a check if the last is older than maxAge.
func (c *console) verification(v *visit, maxAge time.Duration) *verification {
	c.verifier.mu.Lock()
	if state := &c.verifier.state; mayVerify(v.person) && !state.Running && time.Since(state.Finished) >= maxAge {
		state.Running = true
		go c.runVerification(c.server.Stopping())
	}
	c.verifier.mu.Unlock()
	return c.verifier.stateFor(v.person)
}

func (c *console) verify(v *visit) error {
	if c.verification(v, 0) == nil {
		return errNotAdmin
	}
	return v.redirect("audit")
}

func (c *console) runVerification(ctx context.Context) {
	report, err := c.everyone.Verify(ctx, "")
	if err != nil && ctx.Err() == nil {
		c.server.Log.Error("the audit log could not be verified", "error", err)
	}
	report.Problems = report.Problems[:min(len(report.Problems), problemsShown)]
	c.verifier.mu.Lock()
	defer c.verifier.mu.Unlock()
	c.verifier.state = verification{Failed: err != nil, Finished: time.Now(), AuditReport: report}
}
