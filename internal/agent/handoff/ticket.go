package handoff

import (
	"context"
	"slices"
	"time"

	"saidwho/internal/core/opening"
	"saidwho/internal/storage/keyring"
	"saidwho/internal/storage/store"
)

// A Ticket carries the hook's decision to the shell that runs the command. It lies in the store,
// which no confined command can reach.
type Ticket struct {
	// Key is what the shell will know the command by: its text, or the id of its call.
	Key string
	// Session and Parent are the agent's ids, and Line is the command as it was checked.
	Session, Parent, Line string
	Open                  opening.Set
	// Asked is set if the person is being asked. The hook is not told when they decline.
	Asked bool
	Made  time.Time
}

const ticketTime = 24 * time.Hour

// For returns the desk of the agent with this process id, for a program that is not its child.
func For(id int, s store.Store, keys *keyring.Keys) *Desk {
	d := New(s, keys)
	p, _ := inspect(id) // an agent that has gone has an empty desk
	d.agent = nameOf(id, p)
	return d
}

// LeaveTicket replaces the tickets of earlier calls with the same key. One that was allowed stays ahead
// of one that asks: its command may be about to start, and must not get what the person has yet to approve.
func (d *Desk) LeaveTicket(ctx context.Context, t Ticket) error {
	t.Made = time.Now()
	isReplaced := func(old Ticket) bool { return old.Key == t.Key && (old.Asked || !t.Asked) }
	return change(ctx, d, "tickets", func(tickets *[]Ticket) {
		others := slices.DeleteFunc(*tickets, isReplaced)
		*tickets = append(others[max(0, len(others)-maxOffers+1):], t)
	})
}

// TakeTicket returns a command's ticket, once, or else the zero Ticket.
func (d *Desk) TakeTicket(ctx context.Context, key string) (taken Ticket, err error) {
	err = change(ctx, d, "tickets", func(tickets *[]Ticket) {
		taken = Ticket{}
		i := slices.IndexFunc(*tickets, func(t Ticket) bool { return t.Key == key && time.Since(t.Made) < ticketTime })
		if i < 0 {
			return
		}
		taken = (*tickets)[i]
		// Agents tidy a line before they run it. So this may be a later, allowed call that now reads like a declined one.
		if taken.Asked && slices.ContainsFunc((*tickets)[i:], func(t Ticket) bool { return !t.Asked }) {
			taken.Open = opening.Set{}
		}
		*tickets = slices.Delete(*tickets, i, i+1)
	})
	return taken, err
}

// MarkWrapped says that the agent now runs this session's commands through our shell.
func (d *Desk) MarkWrapped(ctx context.Context, session string) error {
	return change(ctx, d, "wrapped "+session+" ", func(wrapped *bool) { *wrapped = true })
}

// Wrapped reports whether that was said.
func (d *Desk) Wrapped(ctx context.Context, session string) (bool, error) {
	return read[bool](ctx, d, "wrapped "+session+" ")
}
