package judge

import (
	"encoding/json"
	"time"

	"saidwho/internal/guard/session"
	"saidwho/internal/storage/store"
)

// notesLast is how long a note outlives its last change. Losing one can only close an opening or bring a question.
const notesLast = 30 * 24 * time.Hour

// A note is a list that a session keeps, encrypted. Facts would not do: they are hashes, and cannot be listed.
type note[T any] struct {
	Value T
	key   store.Key
}

func loadNote[T any](t *session.Txn, name ...string) *note[T] {
	n := &note[T]{key: t.Keys.Hash(append([]string{"note", string(t.Key[:])}, name...)...)}
	if record := t.Get(n.key); record != nil {
		var data []byte
		if data, t.Err = t.Keys.Open(n.key, record.Data); t.Err == nil {
			t.Err = json.Unmarshal(data, &n.Value)
		}
	}
	return n
}

func (n *note[T]) save(t *session.Txn) {
	data, _ := json.Marshal(n.Value) // plain data
	t.Put(store.Record{Key: n.key, Kind: "note", Expires: t.Now.Add(notesLast), Data: t.Keys.Seal(n.key, data)})
}
