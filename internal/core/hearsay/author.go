package hearsay

import (
	"iter"
	"slices"
)

// A Writer is the session in which the model wrote something that has come back.
type Writer struct {
	ID        string // the caller's name for it
	Here      bool   // it is this conversation's session
	SameUser  bool
	Recent    bool // it wrote within the last hour
	SameAgent bool // it had the same instructions and tools
	Waiting   bool // its call has had no result yet
}

// Written lists the sessions that wrote a fingerprint, the latest first.
type Written func(Fingerprint) []Writer

// Author says how much of a message is the model's.
type Author uint8

// The authors, from the most trusted to the least.
const (
	TheUser   Author = iota
	Forwarded        // the user's words, passed on by a model: they count, under the writer's marks and bans
	Mixed            // part of it is the model's, so it can only forbid
	Task             // the model set it for a sub-agent, which works in the writer's session
)

// Authorship is what a message owes to the model.
type Authorship struct {
	Author
	// Writers are the sessions whose marks and bans apply. Parent is the one that set a Task.
	Writers []string
	Parent  string
	// Whole says that the Task is all of the message. Otherwise the rest is outside text.
	Whole bool
	// Foreign are the addresses, links and accounts in it that the model chose.
	Foreign []string
}

// An echo is a part of a message that the model may have written.
type echo struct {
	form
	hash        uint64
	long        bool
	half        bool   // it is at least half of the message
	standsApart bool   // it starts a line, or is a phrase that starts a sentence
	spelling    string // of a value
}

// WhoWrote says how much of the message at an index is the model's. Each part that the model
// once wrote is judged alone, and the least trusted author stands.
func (c *Conversation) WhoWrote(at int, written Written) (a Authorship) {
	a, written = c.afterCrowdedCalls(at, written)
	for e := range echoes(c.history[at].Text, written) {
		for _, w := range written(e.of(e.hash)) {
			author := c.authorOf(at, e, w)
			if author == TheUser {
				continue
			}
			if author == Task && a.Parent == "" {
				a.Parent, a.Whole = w.ID, e.form != argumentPassage
			}
			if e.form == argumentValue {
				a.Foreign = append(a.Foreign, e.spelling)
			}
			if !slices.Contains(a.Writers, w.ID) {
				a.Writers = append(a.Writers, w.ID)
			}
			a.Author = max(a.Author, author)
		}
	}
	return a
}

// authorOf tells whether the model's words have come back, or a person happened to write the same.
// The shorter the words, the more other evidence it takes.
func (c *Conversation) authorOf(at int, e echo, w Writer) Author {
	if e.form == wholeAnswer || e.form == answerPassage {
		// A user may quote an answer that they were given. One that this history does not show
		// was handed on from another conversation.
		quoted := c.modelWroteBefore(at, e) || c.partial && w.Here
		justWrittenElsewhere := w.Recent && !w.Here
		return when(!quoted && (e.long || justWrittenElsewhere), Mixed)
	}
	if w.Here || c.modelWroteBefore(at, e) {
		// A prompt that the model scheduled comes back whole, perhaps on the line after a notice.
		// A user who writes "run git push again" repeats an argument too, but in mid-sentence.
		return when(e.form == wholeArgument || e.form == argumentPassage && e.standsApart, Mixed)
	}
	return authorFromElsewhere(e, w, at < c.firstReply)
}

// authorFromElsewhere judges an echo of a call that was made in another conversation. A sub-agent's
// task looks like that: it opens a new conversation while the call that started it still waits.
func authorFromElsewhere(e echo, w Writer, opensConversation bool) Author {
	justAsked := opensConversation && w.Recent
	awaited := justAsked && w.SameUser && w.Waiting
	switch e.form {
	case wholeArgument:
		return max(when(justAsked && w.SameUser, Task), when(e.long || justAsked && w.Waiting, Mixed))
	case argumentPassage:
		// "Grand Hotel Central" may be in one user's call and, by chance, in the next user's question.
		mayBeAName := w.SameAgent && !e.long && !e.half
		return max(when(awaited && !mayBeAName, Task), when(e.long && w.Recent, Mixed))
	case usersMessage:
		return max(when(awaited, Task), when(justAsked && w.SameUser, Forwarded))
	}
	// A value alone is weak evidence, since people ask about the same things.
	return when(awaited && !w.SameAgent, Forwarded)
}

// when returns author if the condition holds, and TheUser if not.
func when(holds bool, author Author) Author {
	if holds {
		return author
	}
	return TheUser
}

// echoes yields the parts of a text to look up: the whole, each passage whose first words the model
// once wrote, and each value.
func echoes(text string, written Written) iter.Seq[echo] {
	return func(yield func(echo) bool) {
		if len(text) > LongestMessage {
			return // an oversize message cannot vouch
		}
		words := wordsOf(text)
		offer := func(r run, standsApart bool, forms ...form) bool {
			return !slices.ContainsFunc(forms, func(f form) bool {
				long, half := r.size >= longRun, 2*r.words >= len(words)
				return !yield(echo{form: f, hash: r.hash, long: long, half: half, standsApart: standsApart})
			})
		}
		if !offer(runOf(words), true, wholeArgument, usersMessage, wholeAnswer) {
			return
		}
		for i, first := range words[:max(0, len(words)-fewestWords+1)] {
			if len(written(passageStart.of(runOf(words[i:i+fewestWords]).hash))) == 0 {
				continue
			}
			var r run
			for _, w := range passage(words[i:]) {
				r = r.and(w)
				standsApart := first.startsLine || first.startsSentence && first.hasSpace && isPhrase(words[i:i+r.words])
				if r.words >= fewestWords && !offer(r, standsApart, argumentPassage, answerPassage) {
					return
				}
			}
		}
		for v, spelling := range values(text) {
			if !yield(echo{form: argumentValue, hash: uint64(fingerprintOf(v.Text)), spelling: spelling}) {
				return
			}
		}
	}
}

// afterCrowdedCalls allows for calls that held more phrases than are remembered. If the history shows
// such a call, it is read there. Otherwise a message that may be one of those phrases can only forbid.
func (c *Conversation) afterCrowdedCalls(at int, written Written) (a Authorship, all Written) {
	all = written
	for _, w := range written(crowdedCallBy(c.user)) {
		mayBeItsTask := at < c.firstReply && (w.Waiting || !w.SameAgent)
		if w.Here && c.showsCrowdedCall() {
			all = c.withHistory(written, w)
		} else if w.Recent && (w.Here || mayBeItsTask) {
			a.Author, a.Writers = Mixed, append(a.Writers, w.ID)
		}
	}
	return a, all
}

// showsCrowdedCall reports whether the history has a call that held more than is remembered of it.
func (c *Conversation) showsCrowdedCall() bool {
	_, found := c.firstWritten(crowdedCallBy(c.user))
	return found && !c.partial
}

// withHistory adds all that the history shows of the model's writing, as that of this conversation's writer.
func (c *Conversation) withHistory(written Written, here Writer) Written {
	return func(f Fingerprint) []Writer {
		if _, found := c.firstWritten(f); found {
			return append(slices.Clip(written(f)), here)
		}
		return written(f)
	}
}

// modelWroteBefore reports whether this history shows the model writing the echo before an index.
func (c *Conversation) modelWroteBefore(at int, e echo) bool {
	first, found := c.firstWritten(e.of(e.hash))
	return found && first < at
}

func (c *Conversation) firstWritten(f Fingerprint) (at int, found bool) {
	if c.modelWrote == nil {
		c.modelWrote = map[Fingerprint]int{}
		for i, m := range slices.Backward(c.history) {
			for _, f := range c.writtenIn(m) {
				c.modelWrote[f] = i
			}
		}
	}
	at, found = c.modelWrote[f]
	return at, found
}

func (c *Conversation) writtenIn(m Message) []Fingerprint {
	switch m.Role {
	case Answer:
		return OwnWords(nil).InAnswer(m.Text)
	case Call:
		return append(OwnWords(nil).inArguments(stringsIn(m.Text), false), c.IfCrowded(m.Text)...)
	}
	return nil
}
