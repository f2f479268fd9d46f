package judge

import (
	"encoding/binary"
	"slices"
	"time"

	"saidwho/internal/core/call"
	"saidwho/internal/guard/session"
	"saidwho/internal/storage/store"
)

// slotsPerWindow bounds a counter's size. A call counts until a whole window after its slot ends,
// so a limit is never exceeded, and frees up at most one slot late.
const slotsPerWindow = 60

// overLimit stages one more use of the action, and reports whether that is too many.
func (p *Proposal) overLimit(t *session.Txn, c *call.Call) bool {
	limits, name := c.Action.Limits, c.Action.Name
	if limits.Calls == 0 {
		return false
	}
	if slices.Contains(p.Tighten, c.Policy) { // each policy counts for itself
		name += "\x00" + c.Policy.Digest()
	}
	if limits.Per == 0 {
		return t.Count(name) > int(limits.Calls)
	}
	if p.Past { // we do not know in which window it ran
		return false
	}
	// One lock for all of a principal's counters, so that no two calls can take them in opposite orders.
	if t.Err == nil {
		t.Err = t.Tx.Lock(t.Keys.Hash("limits", t.Session.Tenant, p.Env.Principal))
	}
	key, window := t.Keys.Hash("limit", t.Session.Tenant, p.Env.Principal, name), time.Duration(limits.Per)
	var counter []byte
	if record := t.Get(key); record != nil {
		counter = record.Data
	}
	slot := max(window/slotsPerWindow, 1)
	until := t.Now.Truncate(slot).Add(slot + window)
	counter, used := addUse(counter, t.Now, until)
	t.Put(store.Record{Key: key, Kind: "limit", Expires: until, Data: counter})
	return used > int(limits.Calls)
}

// A slot is its expiry and its count, eight bytes each.
const slotSize = 16

// addUse drops a counter's expired slots and adds a use to the one that lasts until then.
func addUse(old []byte, now, until time.Time) (counter []byte, used int) {
	latest := uint64(1)
	for slot := range slices.Chunk(old, slotSize) {
		expiry, count := int64(binary.BigEndian.Uint64(slot)), binary.BigEndian.Uint64(slot[8:])
		switch {
		case expiry == until.UnixNano():
			latest += count
		case expiry > now.UnixNano():
			counter, used = append(counter, slot...), used+int(count)
		}
	}
	counter = binary.BigEndian.AppendUint64(counter, uint64(until.UnixNano()))
	return binary.BigEndian.AppendUint64(counter, latest), used + int(latest)
}
