// Package handoff lets an agent's hook work as one with the gateways and shells that the same agent starts.
// The hook knows the conversation and the user's words; a gateway knows what its server's tools do.
package handoff

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"time"

	"saidwho/internal/storage/keyring"
	"saidwho/internal/storage/store"
	"saidwho/internal/text/jsonv"
)

const (
	// offerTime is how long a call may take from the hook to the gateway: the person may be away.
	offerTime = time.Hour
	maxOffers = 16
)

// Desk is where they leave notes for each other. Tools have the hook's names, mcp__SERVER__TOOL.
type Desk struct {
	vault keyring.Vault
	agent string
}

// New returns the desk of the agent that started this process.
func New(s store.Store, keys *keyring.Keys) *Desk {
	return &Desk{keyring.Vault{Store: s, Keys: keys, Kind: "handoff", TTL: 30 * 24 * time.Hour}, agent()}
}

// Agent names that agent's process.
func (d *Desk) Agent() string { return d.agent }

// calls is the hook's note.
type calls struct {
	Session string // the latest conversation
	Offers  []offer
}

type offer struct {
	Session, Tool string
	Arguments     []byte // a digest
	Asked         bool
	Made          time.Time
}

// gateway is one entry of the gateways' note.
type gateway struct {
	Process int
	Started string
	Tools   []string
}

func read[T any](ctx context.Context, d *Desk, name string) (note T, err error) {
	data, err := d.vault.Get(ctx, name+d.agent)
	if data != nil {
		err = json.Unmarshal(data, &note)
	}
	return note, err
}

func change[T any](ctx context.Context, d *Desk, name string, edit func(*T)) error {
	return d.vault.Update(ctx, name+d.agent, func(old []byte) ([]byte, error) {
		var note T
		if old != nil {
			if err := json.Unmarshal(old, &note); err != nil {
				return nil, err
			}
		}
		edit(&note)
		return json.Marshal(note)
	})
}

func digest(arguments []byte) []byte {
	value, _ := jsonv.Parse(string(arguments)) // nothing, and what cannot be read, count as no arguments
	value.Kind = jsonv.Object
	sum := sha256.Sum256(value.AppendCanonical(nil))
	return sum[:]
}

// Announce is the hook saying which conversation the agent is in.
func (d *Desk) Announce(ctx context.Context, session string) error {
	return change(ctx, d, "calls", func(note *calls) { note.Session = session })
}

// Offer is the hook letting a call go on its way. With asked, it arrives only if the person agrees.
func (d *Desk) Offer(ctx context.Context, session, tool string, arguments []byte, asked bool) error {
	made := offer{session, tool, digest(arguments), asked, time.Now()}
	isSameCall := func(o offer) bool { return o.Tool == tool && slices.Equal(o.Arguments, made.Arguments) }
	return change(ctx, d, "calls", func(note *calls) {
		others := slices.DeleteFunc(note.Offers, isSameCall)
		note.Session, note.Offers = session, append(others[max(0, len(others)-maxOffers+1):], made)
	})
}

// Claim gives a gateway the session of a call, or "" where no hook runs, and says whether the
// person has just approved that call. tool is the server's own name for it, or "" for no call.
func (d *Desk) Claim(ctx context.Context, tool string, arguments []byte) (session string, approved bool, err error) {
	note, err := read[calls](ctx, d, "calls")
	if err != nil || tool == "" || len(note.Offers) == 0 {
		return note.Session, false, err
	}
	sum := digest(arguments)
	latest := func(offers []offer) *offer {
		for i, o := range slices.Backward(offers) {
			if strings.HasSuffix(o.Tool, "__"+tool) && slices.Equal(o.Arguments, sum) && time.Since(o.Made) < offerTime {
				return &offers[i]
			}
		}
		return nil
	}
	found := latest(note.Offers)
	if found == nil {
		return note.Session, false, nil
	}
	if found.Asked {
		err = change(ctx, d, "calls", func(note *calls) {
			if o := latest(note.Offers); o != nil {
				approved, o.Asked = o.Asked, false
			}
		})
	}
	return found.Session, approved && err == nil, err
}

// Register is a gateway saying that it judges these tools of the server that the agent knows by that name.
func (d *Desk) Register(ctx context.Context, server string, tools []string) error {
	self, _ := inspect(os.Getpid()) // if that fails we never count as alive, and the hook judges
	ours := gateway{Process: os.Getpid(), Started: self.started}
	for _, tool := range tools {
		ours.Tools = append(ours.Tools, "mcp__"+server+"__"+tool)
	}
	isStale := func(g gateway) bool { return g.Process == ours.Process || !alive(g.Process, g.Started) }
	return change(ctx, d, "gateways", func(note *[]gateway) { *note = append(slices.DeleteFunc(*note, isStale), ours) })
}

// Tools lists those whose calls a running gateway will judge, and whose results it will screen.
func (d *Desk) Tools(ctx context.Context) (tools []string, err error) {
	note, err := read[[]gateway](ctx, d, "gateways")
	for _, g := range note {
		if alive(g.Process, g.Started) {
			tools = append(tools, g.Tools...)
		}
	}
	return tools, err
}

// Guarded reports whether the tool is one of Tools.
func (d *Desk) Guarded(ctx context.Context, tool string) (bool, error) {
	tools, err := d.Tools(ctx)
	return slices.Contains(tools, tool), err
}
