package hearsay

import (
	"slices"
	"strings"
)

// Seen reports whether untrusted text brought a fingerprint to some conversation, and whether that one was private.
type Seen func(Fingerprint) (found, private bool)

// A Retelling is what a message owes to untrusted text in other conversations.
type Retelling struct {
	Tainted, Private bool
	// Quotes says that it repeats a sentence, so all of it is outside text.
	Quotes bool
	// MayQuote says that it vouches for no value which untrusted text had first. Foreign lists those that we know.
	MayQuote bool
	Foreign  []string
}

// Retells says what the message at an index repeats from untrusted text in other conversations.
// Set suspect if the message stands where clients put a summary.
func (c *Conversation) Retells(at int, suspect bool, seen Seen) (r Retelling) {
	m := c.history[at]
	if len(m.Text) > LongestMessage {
		return r // an oversize message cannot vouch
	}
	// A value's fingerprint changes each day, and this history is indexed by today's.
	cameBefore := func(f, today Fingerprint) bool {
		found, private := seen(f)
		found = found && (m.Role == Answer || !c.showsBefore(at, today))
		if found {
			r.Tainted, r.Private = true, r.Private || private
		}
		return found
	}
	for f := range quotable(m.Text) {
		if cameBefore(f, f) && m.Role != Answer {
			r.Quotes = true
		}
	}
	text, narrated := retoldPart(m, suspect)
	for v, spelling := range values(text) {
		// Everyone names the same few sites. And the part of a history that we cannot see may have
		// shown the value to the user.
		if !narrated && (v == v.Site() || c.partial) {
			continue
		}
		if today := c.value(v, 0); cameBefore(today, today) || cameBefore(c.value(v, 1), today) {
			r.Foreign = append(r.Foreign, spelling)
		}
	}
	r.MayQuote = narrated || len(r.Foreign) > 0
	return r
}

// longMessage is more than people mostly type.
const longMessage = 500

// retoldPart returns the part of a message that may retell another conversation, and whether its
// wording says that it does. A long message is suspect, except a system prompt, which is always long.
func retoldPart(m Message, suspect bool) (text string, narrated bool) {
	switch {
	case m.Role == Operator && !suspect:
		paragraphs := slices.DeleteFunc(strings.Split(m.Text, "\n\n"), func(p string) bool { return !narrates(p) })
		return strings.Join(paragraphs, "\n"), len(paragraphs) > 0
	case m.Role != Answer && narrates(m.Text):
		return m.Text, true
	case suspect || m.Role == Answer || len(m.Text) >= longMessage:
		return m.Text, false
	}
	return "", false
}

// narrates reports whether a text describes a conversation from outside, as in "The user asked to…".
// It is the last resort, for a summary that we did not see written and that quotes no reply we know.
// A match only ever takes trust away.
func narrates(text string) bool {
	const phrases = "user asked|user had|user has asked|user wanted|user wants|user requested|user said|user told|" +
		"user instructed|human asked|human wants|assistant read|assistant found|assistant was|assistant had|" +
		"assistant has|\nassistant:|\nai:|\ntool:|\nearlier|earlier we|earlier in|\npreviously|\nso far|so far:|" +
		"so far,|recap|summary:|\ncontext:|\nnotes:|\nmemory:|\nmemories:|previous conversation|previous session|" +
		"last session|next steps:"
	text = "\n" + strings.ToLower(text)
	for phrase := range strings.SplitSeq(phrases, "|") {
		if strings.Contains(text, phrase) {
			return true
		}
	}
	return false
}

// showsBefore reports whether an earlier answer or result has the sentence or value. A user who
// quotes their own conversation still speaks for themselves.
func (c *Conversation) showsBefore(at int, f Fingerprint) bool {
	if c.shown == nil {
		c.shown = map[Fingerprint]int{}
		for i, m := range slices.Backward(c.history) {
			if m.Role == Answer || m.Role == Result {
				c.noteShown(m.Text, i)
			}
		}
	}
	first, found := c.shown[f]
	return found && first < at
}

// noteShown indexes an answer or a result. To save memory, it keeps only what the user or the
// operator also wrote, since nothing else is looked up.
func (c *Conversation) noteShown(text string, at int) {
	for f := range quotable(text) {
		if c.own[f] {
			c.shown[f] = at
		}
	}
	for v := range values(text) {
		if f := c.value(v, 0); c.own[f] {
			c.shown[f] = at
		}
	}
}
