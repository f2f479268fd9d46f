package session

import (
	"time"

	"saidwho/internal/storage/store"
)

// shownFor is how long an offer waits for its answer.
const shownFor = 24 * time.Hour

func (t *Txn) shownKey() store.Key { return t.Keys.Hash("shown", string(t.Key[:])) }

// KeepShown stores the assistant's latest message, encrypted, until the user answers.
func (t *Txn) KeepShown(text string) {
	key := t.shownKey()
	t.Put(store.Record{Key: key, Kind: "shown", Expires: t.Now.Add(shownFor), Data: t.Keys.Seal(key, []byte(text))})
}

// Shown returns what KeepShown stored, or "".
func (t *Txn) Shown() (string, error) {
	record := t.Get(t.shownKey())
	if record == nil {
		return "", nil
	}
	text, err := t.Keys.Open(record.Key, record.Data)
	return string(text), err
}

// ForgetShown makes sure that a later yes is not taken for the answer to an old offer.
func (t *Txn) ForgetShown() { t.Delete(t.shownKey()) }
