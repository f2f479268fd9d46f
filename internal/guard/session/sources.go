package session

import (
	"strconv"
	"time"

	"saidwho/internal/storage/store"
)

// sourceFor is how long a question can name the file or the page that a value came from. After that it names the tool.
const sourceFor = 24 * time.Hour

func (t *Txn) sourceKey(event uint32) store.Key {
	return t.Keys.Hash("source name", string(t.Key[:]), strconv.Itoa(int(event)))
}

// KeepSource stores, encrypted, what a person calls the result that is this event.
func (t *Txn) KeepSource(event uint32, name string) {
	key := t.sourceKey(event)
	t.Put(store.Record{Key: key, Kind: "source", Expires: t.Now.Add(sourceFor), Data: t.Keys.Seal(key, []byte(name))})
}

// Source returns what KeepSource stored, or "".
func (t *Txn) Source(event uint32) string {
	record := t.Get(t.sourceKey(event))
	if record == nil {
		return ""
	}
	name, _ := t.Keys.Open(record.Key, record.Data) // it only adds to a question's words
	return string(name)
}
