// Package hearsay decides whose words a message holds, where only its role says that they are the user's.
//
// Other people's text comes back under that role when a client starts again from a summary, hands one
// agent's answer to another, or gives a sub-agent its task. This package picks what to remember of
// results and of the model's writing, and judges a message by it. It is pure: the caller keeps the memory.
package hearsay

// Role is where a text stands in a conversation.
type Role uint8

// The roles.
const (
	Other Role = iota
	Operator
	User
	Answer // the model's text
	Call   // the model's call; the text is its arguments, as JSON
	Result // of a call
)

// A Message is one step of a conversation.
type Message struct {
	Role Role
	Text string
}

// A Conversation is the history that one request shows.
type Conversation struct {
	Witness
	history []Message
	partial bool

	shown      map[Fingerprint]int // see showsBefore
	modelWrote map[Fingerprint]int // see modelWroteBefore
	firstReply int
}

// NewConversation reads a history. With partial, the provider holds an earlier part that we cannot see.
func NewConversation(user string, history []Message, partial bool) *Conversation {
	c := &Conversation{Witness: NewWitness(user, history), history: history, partial: partial}
	for !partial && c.firstReply < len(history) && !isModels(history[c.firstReply]) {
		c.firstReply++
	}
	return c
}

func isModels(m Message) bool { return m.Role == Answer || m.Role == Call }
