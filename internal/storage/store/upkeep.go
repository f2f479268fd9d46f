package store

import (
	"errors"
	"time"
)

// ErrUnavailable marks a failure of the database, as opposed to one of the request.
var ErrUnavailable = errors.New("the store is unavailable")

// MaxSkew is how far a replica's clock may be from the database's. What must outlast something by
// every replica's clock is kept four times as much longer.
const MaxSkew = 30 * time.Second

// SessionQuery selects sessions. Zero fields match all.
type SessionQuery struct {
	Tenant string
	Key    Key
	After  *SessionEntry // the last of the previous page
	Limit  int
}

// SessionEntry is a session with its key.
type SessionEntry struct {
	Key Key
	Session
}

// The steps in which events are counted, in UTC.
const (
	Hour = time.Hour
	Day  = 24 * time.Hour
)

// CountQuery selects the steps that overlap Since <= time < Until. Zero fields match all.
type CountQuery struct {
	Step         time.Duration // Hour, or else Day
	Tenant       string
	Type         string
	Decision     string
	Since, Until time.Time
	// Summing over what the caller does not tell apart is several times faster.
	WithoutNames bool // leaves Action and Rule empty
	WithoutStart bool // leaves Start zero
}

// Bounds returns the step and the query's times widened to whole steps.
func (q CountQuery) Bounds() (step time.Duration, since, until time.Time) {
	step = Day
	if q.Step == Hour {
		step = Hour
	}
	if !q.Until.IsZero() {
		until = q.Until.Add(step - 1).Truncate(step)
	}
	return step, q.Since.Truncate(step), until
}

// Count is how many events of one sort fell in the step that begins at Start.
type Count struct {
	Start    time.Time `json:"start"`
	Type     string    `json:"event"`
	Action   string    `json:"action,omitempty"`
	Decision string    `json:"decision,omitempty"`
	Rule     string    `json:"rule,omitempty"`
	Observed bool      `json:"observed,omitempty"`
	Events   int64     `json:"count"`
}

// Extent is a stretch of the log: After < Position <= Through.
// After is zero except in a store that drops old events by itself.
type Extent struct{ After, Through int64 }

// Expiry names what retention no longer keeps. Zero fields name nothing.
type Expiry struct {
	SessionsBefore time.Time // by Updated; their facts go with them
	HistoryBefore  time.Time
	EventsThrough  int64 // by Position
}
