package hearsay

import (
	"bytes"
	"cmp"
	"slices"

	"saidwho/internal/text/jsonv"
)

// A form is one way in which the model's writing can come back.
type form uint64

const (
	wholeArgument form = iota + 1
	argumentPassage
	argumentValue // an address, link or account
	wholeAnswer
	answerPassage
	passageStart // a passage's first words, which rule out most places with one lookup
	usersMessage // an argument that is one of the user's messages, word for word
	anyCall      // says only that this user's conversation made a call
	crowdedCall  // and one with more phrases than are remembered
)

func (f form) of(hash uint64) Fingerprint {
	return Fingerprint(run{hash: hash}.and(word{hash: uint64(f)}).hash)
}

// How much of one reply is remembered.
const (
	maxArguments = 32 // of a call, the longest
	maxLines     = 4  // of a text, the longest, beside its first and last
	maxOwnBytes  = 16 << 10
)

// OwnWords are the user's latest words, as hashes. What the model copies from them is not its writing.
type OwnWords []byte

func messageEnd() []byte { return make([]byte, 4) }

// WordsBefore returns earlier, followed by the user's last messages before an index.
func (c *Conversation) WordsBefore(at int, earlier OwnWords) OwnWords {
	const mostMessages, mostSteps = 16, 1000
	var messages []string
	for _, m := range slices.Backward(c.history[max(0, at-mostSteps):at]) {
		if m.Role == User && len(messages) < mostMessages {
			messages = append(messages, m.Text)
		}
	}
	for _, text := range slices.Backward(messages) {
		earlier = earlier.with(text)
	}
	return earlier
}

func (o OwnWords) with(message string) OwnWords {
	message = message[max(0, len(message)-2*maxOwnBytes):]
	if len(o) == 0 {
		o = messageEnd()
	}
	o = slices.Concat(o, spell(wordsOf(message)), messageEnd())
	return o[max(0, len(o)-maxOwnBytes):]
}

func (o OwnWords) include(words []word) bool { return bytes.Contains(o, spell(words)) }

func (o OwnWords) haveMessage(words []word) bool {
	return bytes.Contains(o, slices.Concat(messageEnd(), spell(words), messageEnd()))
}

// InCall picks what to remember of a call's arguments. Set vouched if the Guard found a voucher for
// their values. Those came from the user or the policy, so they are not remembered as the model's.
func (o OwnWords) InCall(arguments string, vouched bool) []Fingerprint {
	texts := rankedStrings(arguments)
	return o.inArguments(texts[:min(len(texts), maxArguments)], vouched)
}

// IfCrowded returns what to remember of a call whose phrases InCall cannot all take. The model
// chooses how many there are, so whatever might be one of the rest must not pass as the user's.
func (w Witness) IfCrowded(arguments string) []Fingerprint {
	if texts := rankedStrings(arguments); len(texts) > maxArguments && isPhrase(wordsOf(texts[maxArguments])) {
		return []Fingerprint{crowdedCallBy(w.user)}
	}
	return nil
}

func crowdedCallBy(user string) Fingerprint { return crowdedCall.of(uint64(fingerprintOf(user))) }

func (o OwnWords) inArguments(texts []string, vouched bool) (prints []Fingerprint) {
	for _, text := range texts {
		words := wordsOf(text)
		switch {
		case len(words) == 0:
			continue
		case o.haveMessage(words):
			prints = append(prints, usersMessage.of(runOf(words).hash))
			continue
		}
		prints = append(prints, wholeArgument.of(runOf(words).hash))
		prints = append(prints, o.passages(words, argumentPassage)...)
		if !vouched {
			prints = append(prints, o.values(text)...)
		}
	}
	return prints
}

// InAnswer picks what to remember of the model's text.
func (o OwnWords) InAnswer(text string) []Fingerprint {
	words := wordsOf(text[:min(len(text), LongestMessage)])
	if len(words) < fewestWords || o.include(words) {
		return nil
	}
	return append(o.passages(words, answerPassage), wholeAnswer.of(runOf(words).hash))
}

// CallBy is remembered with each call, so that a sub-agent which declares itself can find its parent.
func CallBy(user string) Fingerprint { return anyCall.of(uint64(fingerprintOf(user))) }

// passages picks the starts of the first, the last and the longest lines. A client may cut a text
// before it passes it on, and then the fingerprint of the whole would not match.
func (o OwnWords) passages(words []word, f form) (prints []Fingerprint) {
	type line struct{ start, length int }
	var lines []line
	for i, w := range words {
		if w.startsLine {
			lines = append(lines, line{start: i})
		}
		lines[len(lines)-1].length++
	}
	chosen := []line{lines[0], lines[len(lines)-1]}
	slices.SortStableFunc(lines, func(a, b line) int { return cmp.Compare(b.length, a.length) })
	for _, l := range append(chosen, lines[:min(len(lines), maxLines)]...) {
		start := passage(words[l.start:])
		r := runOf(start)
		isWholeTask := f == argumentPassage && l.start == 0
		isTelling := r.words >= fewestWords && (r.size >= longRun || isWholeTask)
		if isTelling && !o.include(start) && !slices.Contains(prints, f.of(r.hash)) {
			prints = append(prints, f.of(r.hash), passageStart.of(runOf(start[:fewestWords]).hash))
		}
	}
	return prints
}

func (o OwnWords) values(text string) (prints []Fingerprint) {
	const most = 8
	for v, spelling := range values(text) {
		if v != v.Site() && !o.include(wordsOf(spelling)) {
			prints = append(prints, argumentValue.of(uint64(fingerprintOf(v.Text))))
		}
		if len(prints) == most {
			break
		}
	}
	return prints
}

// rankedStrings lists a call's strings. If they are too many, phrases come before the rest, and the longest first.
func rankedStrings(arguments string) []string {
	texts := stringsIn(arguments)
	if len(texts) <= maxArguments {
		return texts
	}
	slices.SortFunc(texts, func(a, b string) int { return cmp.Or(cmp.Compare(len(b), len(a)), cmp.Compare(a, b)) })
	var phrases, others []string
	for _, text := range slices.Compact(texts) {
		if isPhrase(wordsOf(text)) {
			phrases = append(phrases, text)
		} else {
			others = append(others, text)
		}
	}
	return append(phrases, others...)
}

// stringsIn lists the strings in a call's arguments, and the keys that are phrases. Each is cut to what a message can hold.
func stringsIn(arguments string) (texts []string) {
	var collect func(jsonv.Value)
	collect = func(v jsonv.Value) {
		if isPhrase(wordsOf(v.Key)) {
			texts = append(texts, v.Key[:min(len(v.Key), LongestMessage)])
		}
		if v.Kind == jsonv.String {
			texts = append(texts, v.Text[:min(len(v.Text), LongestMessage)])
		}
		for _, item := range v.Items {
			collect(item)
		}
	}
	root, _ := jsonv.Parse(arguments) // a call with broken arguments never runs
	collect(root)
	return texts
}
