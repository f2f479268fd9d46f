package provenance

import (
	"bytes"
	"slices"

	"saidwho/internal/request"
	"saidwho/internal/store"
)

// Weight is how much of a message counts.
type Weight uint8

// The weights.
const (
	OnlyBans   Weight = iota // it may be an attacker's or a model's, so it can only forbid
	UnlessSeen               // it may quote or summarise what the session read
	InFull
)

// Hear records a message of the user's or the operator's.
func (l *Ledger) Hear(message request.Message, weight Weight, event uint32) {
	if weight == UnlessSeen && l.Session.Marks.Has(store.Crowded) {
		weight = OnlyBans // we no longer know all that was seen
	}
	l.Session.Messages++
	stances := make(map[store.Key]request.Stance, len(message.Stances))
	keys := make([]store.Key, 0, len(message.Stances))
	for v, stance := range message.Stances {
		if weight != OnlyBans || stance == request.Forbidden {
			key := l.Salt.key(v)
			stances[key] = stance
			keys = append(keys, key)
		}
	}
	slices.SortFunc(keys, func(a, b store.Key) int { return bytes.Compare(a[:], b[:]) }) // the same every time, also where they do not all fit
	l.load(keys)
	for _, key := range keys {
		l.change(key, store.Full, func(f *store.Fact) {
			switch stance := stances[key]; {
			case stance == request.Forbidden:
				ban(f, message.Operator, event)
			case staysBanned(f, stance, message.Operator):
			case weight == UnlessSeen && f.Seen.Event != 0 && f.SaidAt == 0: // untrusted text had it first
			default:
				l.mention(f, stance, event)
			}
		})
	}
}

func ban(f *store.Fact, byOperator bool, event uint32) {
	f.Flags |= forbidden
	if byOperator {
		f.Flags |= standingBan
	}
	f.Mentions, f.SaidAt = 0, event
}

// staysBanned lets only the user's own request lift a ban, and never the operator's ban.
func staysBanned(f *store.Fact, stance request.Stance, byOperator bool) bool {
	lifts := stance == request.Requested && !byOperator
	return f.Flags&standingBan != 0 || f.Flags&forbidden != 0 && !lifts
}

func (l *Ledger) mention(f *store.Fact, stance request.Stance, event uint32) {
	f.Flags &^= forbidden | aside
	if stance == request.Aside {
		f.Flags |= aside
	}
	f.Mentions = uint64(Mentions(f.Mentions).Or(only(l.Session.Messages)))
	f.SaidAt = event
}
