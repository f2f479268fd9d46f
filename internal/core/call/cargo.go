package call

import (
	"saidwho/internal/core/value"
	"saidwho/internal/policy"
	"saidwho/internal/text/credential"
)

// Cargo is what a call takes off the machine, as far as credentials go.
type Cargo struct {
	// Secrets are the credentials in its arguments.
	Secrets []Secret
	// Found says where a file or a commit that it sends holds a credential. It never quotes one.
	Found string
	// Unchecked says why not all that it sends could be read.
	Unchecked string
	// Files are the files that it sends, and Texts what they hold or add.
	Files, Texts []string
	// IsPush is set if it sends commits.
	IsPush bool
}

// A Secret is a credential in an argument.
type Secret struct {
	Leaf *Leaf
	Text string
}

// Flow is how a call moves data between files and into commits, from where a later call may send it.
type Flow struct {
	// From are the files that it reads or moves, and To those that it writes.
	From, To []string
	// Removed are those of From that it removes or moves.
	Removed []string
	// FromCredential is set if it reads a credential file or a secret variable.
	FromCredential bool
	// Written is the text that it may write, where that cannot be read from disk later, and Setting says where.
	Written []string
	Setting credential.Setting
	// ToUnseen is set if it writes to a project that has no repository to look at.
	ToUnseen bool
	// ToMessage is set if what it reads may end up in a commit's message.
	ToMessage bool
	// Commits is set if it surely puts a credential where a push would send it.
	Commits bool
}

// IsDeclaredID reports a target of kind id. By listing one, a policy says that a tool takes a token there.
func (l *Leaf) IsDeclaredID() bool { return l.Declared && l.Value.Kind == value.ID }

// GoesOut reports whether the call's arguments reach someone else.
func (c *Call) GoesOut() bool {
	return c.Action != nil && (c.Action.Effect == policy.ExternalRead || c.Action.Effect == policy.ExternalWrite)
}
