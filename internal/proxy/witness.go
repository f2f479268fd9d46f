package proxy

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"saidwho/internal/value"
	"saidwho/internal/wire"
)

// A witness picks what to remember of the untrusted text in one conversation.
type witness struct {
	user string
	day  int64
	own  map[fingerprint]bool // what the user and the operator wrote stays theirs if it is repeated
}

const secondsPerDay = 24 * 60 * 60

func newWitness(request *wire.Request) witness {
	w := witness{user: strings.Clone(request.User), day: time.Now().Unix() / secondsPerDay, own: map[fingerprint]bool{}}
	for _, e := range request.Events {
		if (e.Kind == wire.User || e.Kind == wire.Operator) && len(e.Text) <= longestMessage {
			for f := range quotable(e.Text) {
				w.own[f] = true
			}
			for v := range values(e.Text) {
				w.own[w.value(v, 0)] = true
			}
		}
	}
	return w
}

// value is the fingerprint that v had some days ago. A value says less than a sentence, so it
// counts only for one user, and only until the next day ends.
func (w witness) value(v value.Value, daysAgo int64) fingerprint {
	return fingerprintOf(strconv.FormatInt(w.day-daysAgo, 10)+"\x00"+w.user+"\x00"+v.Text) | ofValue
}

// pick chooses a text's first values, and its sentences with an address or else the longest.
func (w witness) pick(text string) (prints []fingerprint) {
	for v := range values(text) {
		if f := w.value(v, 0); !w.own[f] && !slices.Contains(prints, f) {
			prints = append(prints, f)
			if len(prints) == maxValues {
				break
			}
		}
	}
	weight := func(s string) int {
		if holdsAddress(s) {
			return len(text) + len(s)
		}
		return len(s)
	}
	var best []string
	for s := range sentences(text) {
		makesTheList := len(best) < maxSentences || weight(s) > weight(best[maxSentences-1])
		if makesTheList && distinct(s) && !slices.Contains(best, s) && !w.own[fingerprintOf(s)] {
			best = append(best, s)
			slices.SortStableFunc(best, func(a, b string) int { return cmp.Compare(weight(b), weight(a)) })
			best = best[:min(len(best), maxSentences)]
		}
	}
	for _, s := range best {
		prints = append(prints, fingerprintOf(s))
	}
	return prints
}

// pickAnswer adds the answer's start, which gives away a summary made of short lines.
func (w witness) pickAnswer(text string) []fingerprint {
	prints := w.pick(text)
	for f := range quotable(text) {
		if !w.own[f] {
			prints = append(prints, f)
		}
		break
	}
	return prints
}
