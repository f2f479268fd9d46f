package audit

import (
	"cmp"
	"fmt"
	"slices"

	"saidwho/internal/storage/store"
)

// The kinds of Problem.
const (
	kindEdited   = "edited"
	kindRemoved  = "removed"
	kindMoved    = "reordered"
	kindInserted = "inserted"
	kindBadSeal  = "seal"
)

// Problem is one way in which the log is not as it was written.
type Problem struct {
	Kind     string    `json:"kind"`
	Position int64     `json:"position,omitempty"` // unknown for an event removed before it was sealed
	Session  store.Key `json:"session,omitzero"`
	Seq      uint32    `json:"seq,omitempty"`
	Detail   string    `json:"detail"`
}

func problem(kind string, position int64, session store.Key, first, last uint32) Problem {
	detail := fmt.Sprintf("event %d of session %s", first, session)
	if session.IsZero() {
		detail = fmt.Sprintf("the event at position %d", position)
	} else if position != 0 {
		detail += fmt.Sprintf(", at position %d,", position)
	}
	detail += " was " + kind
	if last > first {
		detail = fmt.Sprintf("events %d to %d of session %s were %s", first, last, session, kind)
	}
	return Problem{kind, position, session, first, detail}
}

// findings are the differences as they are met. One act of tampering may leave several.
type findings struct {
	seals            []Problem
	absent, unlisted []entry // listed by a seal and not in the log; the reverse
	chains           []Problem
}

func (f *findings) broken(kind string, position int64, session store.Key, first, last uint32) {
	f.chains = append(f.chains, problem(kind, position, session, first, last))
}

func (f *findings) badSeal(detail string) {
	f.seals = append(f.seals, Problem{Kind: kindBadSeal, Detail: detail})
}

type eventName struct {
	session store.Key
	seq     uint32
}

// problems names each event once, by the seal's account where there is one.
func (f *findings) problems() []Problem {
	found := f.againstSeals()
	explained := map[store.Key]bool{}
	for _, e := range slices.Concat(f.absent, f.unlisted) {
		explained[e.Session] = true
	}
	moved := map[eventName]bool{}
	for _, p := range f.chains {
		moved[eventName{p.Session, p.Seq}] = p.Kind == kindMoved
	}
	for _, p := range f.chains {
		isGapOfAMove := p.Kind == kindRemoved && moved[eventName{p.Session, p.Seq}]
		if !explained[p.Session] && !isGapOfAMove {
			found = append(found, p)
		}
	}
	slices.SortStableFunc(found, func(a, b Problem) int { return cmp.Compare(a.Position, b.Position) })
	return append(append([]Problem{}, f.seals...), found...)
}

// againstSeals pairs what is absent with what is unlisted: the same content elsewhere was moved,
// and other content in the same place is an edit.
func (f *findings) againstSeals() (found []Problem) {
	bySum, byPosition := map[[8]byte]int64{}, map[int64]bool{}
	for _, e := range f.unlisted {
		bySum[e.Sum], byPosition[e.Position] = e.Position, true
	}
	for _, e := range f.absent {
		kind := kindRemoved
		if position, ok := bySum[e.Sum]; ok {
			kind = kindMoved
			delete(byPosition, position)
		} else if byPosition[e.Position] {
			kind = kindEdited
			delete(byPosition, e.Position)
		}
		found = append(found, problem(kind, e.Position, e.Session, e.Seq, e.Seq))
	}
	for _, e := range f.unlisted {
		if byPosition[e.Position] {
			found = append(found, problem(kindInserted, e.Position, e.Session, e.Seq, e.Seq))
		}
	}
	return found
}
