package handoff

import (
	"context"
	"fmt"
	"time"

	"saidwho/internal/storage/keyring"
	"saidwho/internal/storage/store"
)

// A Call is one that a model made, under the model's id and name for it.
type Call struct {
	ID, Tool  string
	Arguments []byte
}

func (c Call) name() string { return fmt.Sprintf("%q %q %x", c.ID, c.Tool, digest(c.Arguments)) }

// Approvals carry a person's yes from the model proxy to the hook, which has a session of its own
// and would ask again.
type Approvals struct{ vault keyring.Vault }

// NewApprovals returns those in a store.
func NewApprovals(s store.Store, keys *keyring.Keys) Approvals {
	return Approvals{keyring.Vault{Store: s, Keys: keys, Kind: "handoff_approval", TTL: 10 * time.Minute}}
}

// Leave is the proxy releasing a call that a person has approved.
func (a Approvals) Leave(ctx context.Context, c Call) error {
	if c.ID == "" {
		return nil
	}
	return a.vault.Put(ctx, c.name(), []byte{1})
}

// Take reports, once, whether that very call was left.
func (a Approvals) Take(ctx context.Context, c Call) (approved bool, err error) {
	if note, err := a.vault.Get(ctx, c.name()); note == nil { // as for nearly every call, without a write
		return false, err
	}
	err = a.vault.Update(ctx, c.name(), func(note []byte) ([]byte, error) {
		approved = note != nil
		return nil, nil
	})
	return approved && err == nil, err
}
