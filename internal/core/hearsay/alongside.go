package hearsay

// A Batch holds the calls whose results have just come in. A user's message that comes with them may
// really be one more result. For example, an agent answers a call to a skill by sending the skill's
// text under the user's role, with the model's arguments filled in.
type Batch struct {
	unread    []batchedCall // most batches come with no message, so they are read only when needed
	arguments map[Fingerprint]bool
}

type batchedCall struct {
	arguments string
	writes    bool
}

// argumentWords is how many of an argument's first words are looked for.
const argumentWords = 4

// Add takes the arguments of a call that succeeded. Leave out one that failed: the user may have
// interrupted it, and then the next message is really theirs.
func (b *Batch) Add(arguments string, writes bool) {
	if b.arguments == nil {
		b.arguments = map[Fingerprint]bool{}
	}
	b.unread = append(b.unread, batchedCall{arguments, writes})
}

// IsEmpty reports whether no call was added.
func (b *Batch) IsEmpty() bool { return b.arguments == nil }

// IsResult reports whether the message at an index is one more result of a batch: the client sent
// it in one message with them, or it holds something that the model passed.
func (c *Conversation) IsResult(at int, b *Batch, inOneMessage bool) bool {
	if b.IsEmpty() {
		return false
	}
	if inOneMessage {
		return true
	}
	if len(b.unread) > 0 {
		own := c.WordsBefore(at, nil)
		for _, call := range b.unread {
			b.read(call, own)
		}
		b.unread = nil
	}
	return b.carries(c.history[at].Text)
}

func (b *Batch) read(call batchedCall, own OwnWords) {
	for _, text := range stringsIn(call.arguments) {
		words := wordsOf(text)
		// After "pay Ana Ruiz" and the payment, the user may well write "Ana Ruiz" again.
		if len(words) == 0 || call.writes && own.include(words) {
			continue
		}
		b.arguments[argumentPassage.of(runOf(words[:min(len(words), argumentWords)]).hash)] = true
		for v := range values(text) {
			b.arguments[fingerprintOf(v.Text)] = true
		}
	}
}

// carries reports whether a text holds one of the arguments, or a value from one.
func (b *Batch) carries(text string) bool {
	if len(text) > LongestMessage {
		return false // an oversize message cannot vouch
	}
	words := wordsOf(text)
	for i := range words {
		var r run
		for _, w := range words[i:min(len(words), i+argumentWords)] {
			if r = r.and(w); b.arguments[argumentPassage.of(r.hash)] {
				return true
			}
		}
	}
	for v := range values(text) {
		if b.arguments[fingerprintOf(v.Text)] {
			return true
		}
	}
	return false
}
