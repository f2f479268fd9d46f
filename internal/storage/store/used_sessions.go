package store

import "crypto/sha256"

// UsedSessionBits returns a session's word, and its bits in that word, in the Bloom filter of the
// sessions that a tenant has ever opened. The filter outlasts them, and has at most 2^22 words.
// It errs only by taking a new session for a used one: for one in 1,400 once it holds ten million.
func UsedSessionBits(tenant string, session Key) (word Key, bits uint64) {
	// A session's key is a keyed hash, so its bytes serve as the filter's hashes.
	for _, b := range session[3:10] {
		bits |= 1 << (b % 64)
	}
	sum := sha256.Sum256(append([]byte("used sessions\x00"+tenant), session[0], session[1], session[2]%64))
	return Key(sum[:]), bits
}
