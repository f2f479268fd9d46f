package session

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/base32"

	"saidwho/internal/storage/store"
)

// A session that has expired must not come back clean, so Open has to tell a used id from a new one.
// An id that we made up shows that by itself, even after the store or the key is lost. An id that the
// application chose is noted in the store.

const checksumLength = 8

// NewID makes up the id of a session.
func NewID(tenant string) string {
	random := rand.Text()
	return random + checksum(tenant, random)
}

// IsOurID reports whether NewID made the id. The checksum is no secret: forging one only taints a session.
func IsOurID(tenant, id string) bool {
	split := len(id) - checksumLength
	return split > 0 && id[split:] == checksum(tenant, id[:split])
}

func checksum(tenant, random string) string {
	sum := sha256.Sum256([]byte("saidwho session\x00" + tenant + "\x00" + random))
	return base32.StdEncoding.EncodeToString(sum[:])[:checksumLength]
}

// useID notes that the session's id is in use, and reports whether it was so before.
func (t *Txn) useID() (wasUsed bool) {
	word, bits := store.UsedSessionBits(t.Session.Tenant, t.Key)
	var stored uint64
	if t.Err == nil {
		stored, t.Err = t.Tx.Bits(word)
	}
	if stored&bits == bits {
		return true
	}
	t.Bits = map[store.Key]uint64{word: bits}
	return false
}
