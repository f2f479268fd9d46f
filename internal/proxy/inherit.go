package proxy

import (
	"context"
	"encoding/hex"
	"slices"

	"saidwho"
)

// A legacy is what binds a session: its marks, and the user's messages that hold bans. The Guard
// keeps bans only as hashes, so a new session has to hear those messages again.
type legacy struct {
	saidwho.Marks
	bans
}

type bans struct {
	Bans     []string `json:",omitempty"` // the names of their notes
	LostBans bool     `json:",omitempty"` // there were too many to list
}

const maxBans = 256

func banName(message string) string {
	sum := digestOf(message)
	return hex.EncodeToString(sum[:8])
}

func (b *bans) addBan(name string) {
	switch {
	case slices.Contains(b.Bans, name):
	case len(b.Bans) == maxBans:
		b.LostBans = true
	default:
		b.Bans = append(slices.Clip(b.Bans), name)
	}
}

func (l *legacy) add(other legacy) {
	l.Tainted, l.Private = l.Tainted || other.Tainted, l.Private || other.Private
	l.Restricted, l.LostBans = l.Restricted || other.Restricted, l.LostBans || other.LostBans
	for _, name := range other.Bans {
		l.addBan(name)
	}
}

func (t *turn) legacy(ctx context.Context) (legacy, error) {
	marks, err := t.session.Marks(ctx)
	return legacy{marks, t.at.bans}, err
}

// noteBan keeps a message that forbids something.
func (c *catchUp) noteBan(message string) error {
	name := banName(message)
	c.at.addBan(name)
	if len(message) > longestBan {
		return nil // too long to store: a session that inherits it gets LostBans
	}
	return c.notes.put(c.ctx, "ban/"+name, message)
}

const longestBan = 64 << 10

// inherit gives the session another's marks and bans. It skips a ban that the session has had before,
// because the user may have lifted it since.
func (c *catchUp) inherit(from legacy) error {
	inheritance := saidwho.Inheritance{Marks: from.Marks, LostBans: from.LostBans}
	for _, name := range from.Bans {
		if slices.Contains(c.at.Bans, name) {
			continue
		}
		var message string
		found, err := c.notes.get(c.ctx, "ban/"+name, &message)
		if err != nil {
			return err
		}
		inheritance.Bans = append(inheritance.Bans, message)
		inheritance.LostBans = inheritance.LostBans || !found
		c.at.addBan(name)
	}
	c.at.LostBans = c.at.LostBans || inheritance.LostBans
	return c.session.Inherit(c.ctx, inheritance)
}
