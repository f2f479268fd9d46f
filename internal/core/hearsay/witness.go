package hearsay

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"saidwho/internal/core/value"
)

// A Witness picks what to remember of the untrusted text in one conversation.
type Witness struct {
	user string
	day  int64
	own  map[Fingerprint]bool // what the user and the operator wrote stays theirs if it is repeated
}

const secondsPerDay = 24 * 60 * 60

// NewWitness takes the client's name for its user, and the conversation so far.
func NewWitness(user string, history []Message) Witness {
	w := Witness{user: strings.Clone(user), day: time.Now().Unix() / secondsPerDay, own: map[Fingerprint]bool{}}
	for _, m := range history {
		if (m.Role == User || m.Role == Operator) && len(m.Text) <= LongestMessage {
			for f := range quotable(m.Text) {
				w.own[f] = true
			}
			for v := range values(m.Text) {
				w.own[w.value(v, 0)] = true
			}
		}
	}
	return w
}

// value is the fingerprint under which v was remembered some days ago. Two people name the same
// address by chance far more often than they write the same sentence. So a value's fingerprint
// includes the user and the day, and only today's and yesterday's are looked up.
func (w Witness) value(v value.Value, daysAgo int64) Fingerprint {
	return fingerprintOf(strconv.FormatInt(w.day-daysAgo, 10)+"\x00"+w.user+"\x00"+v.Text) | OfValue
}

// Pick chooses what to remember of an untrusted text: its first values and a few sentences.
// Sentences with an address come first, and then the longest.
func (w Witness) Pick(text string) (prints []Fingerprint) {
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

// PickAnswer is Pick for the model's answer. It adds the answer's start, because a summary made of
// short lines has no sentence that Pick would choose.
func (w Witness) PickAnswer(text string) []Fingerprint {
	prints := w.Pick(text)
	for f := range quotable(text) {
		if !w.own[f] {
			prints = append(prints, f)
		}
		break
	}
	return prints
}
