package audit

import (
	"cmp"
	"context"
	"slices"
	"time"

	"saidwho/internal/storage/store"
)

// Summary is what the guard objected to.
type Summary struct {
	Calls int64       `json:"calls"` // all that were checked
	Rules []Objection `json:"rules"`
}

// Objection counts the times that one rule asked, denied or changed a text.
type Objection struct {
	Rule     string `json:"rule"`
	Decision string `json:"decision"`
	Action   string `json:"action,omitempty"`
	// Observed is set where mode observe did not enforce it.
	Observed bool  `json:"observed"`
	Count    int64 `json:"count"`
}

// Summarize counts by whole hours, most frequent first. Zero arguments select all.
func Summarize(ctx context.Context, s store.Store, tenant string, since, until time.Time) (Summary, error) {
	query := store.CountQuery{Step: store.Hour, Tenant: tenant, Since: since, Until: until}
	if since.IsZero() && until.IsZero() {
		query.Step = store.Day
	}
	counts, err := s.Counts(ctx, query)
	summary, sums := Summary{Rules: []Objection{}}, map[Objection]int64{}
	for _, c := range counts {
		switch {
		case c.Type == store.EventChecked:
			summary.Calls += c.Events
			if c.Decision != "allow" {
				sums[Objection{c.Rule, c.Decision, c.Action, c.Observed, 0}] += c.Events
			}
		case (c.Type == store.EventScreened || c.Type == store.EventTold) && c.Decision != "pass":
			sums[Objection{cmp.Or(c.Rule, "screening"), c.Decision, c.Action, c.Observed, 0}] += c.Events
		}
	}
	for objection, sum := range sums {
		objection.Count = sum
		summary.Rules = append(summary.Rules, objection)
	}
	slices.SortFunc(summary.Rules, func(a, b Objection) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count),
			cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Action, b.Action), cmp.Compare(a.Decision, b.Decision))
	})
	return summary, err
}
