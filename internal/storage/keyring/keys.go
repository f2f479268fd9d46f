// Package keyring does everything that needs the operator's key: keyed hashes, encryption, and
// encrypted notes in a store.
package keyring

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"hash"
	"sync"

	"saidwho/internal/storage/store"
)

// KeySize is the least length of a key, in bytes.
const KeySize = 32

// Keys hashes and encrypts under keys derived from one secret. It is safe for concurrent use.
type Keys struct {
	macs   sync.Pool
	cipher cipher.AEAD
}

type macState struct {
	hash.Hash
	buffer []byte
}

// New derives the keys.
func New(secret []byte) (*Keys, error) {
	if len(secret) < KeySize {
		return nil, fmt.Errorf("the key has %d bytes and needs at least %d", len(secret), KeySize)
	}
	derived, err := hkdf.Key(sha256.New, secret, nil, "saidwho keys 1", 2*KeySize)
	if err != nil {
		return nil, err
	}
	block, err := aes.NewCipher(derived[:KeySize])
	if err != nil {
		return nil, err
	}
	k := new(Keys)
	k.macs.New = func() any { return &macState{Hash: hmac.New(sha256.New, derived[KeySize:])} }
	k.cipher, err = cipher.NewGCMWithRandomNonce(block)
	return k, err
}

// MAC is the HMAC-SHA-256 of the parts, each behind its length. The first part names the purpose.
func (k *Keys) MAC(parts ...string) [sha256.Size]byte {
	mac := k.macs.Get().(*macState)
	input := mac.buffer[:0]
	for _, part := range parts {
		input = append(binary.AppendUvarint(input, uint64(len(part))), part...)
	}
	mac.Reset()
	mac.Write(input)
	mac.buffer = mac.Sum(input[:0])
	sum := [sha256.Size]byte(mac.buffer)
	if cap(mac.buffer) <= 1<<16 {
		k.macs.Put(mac)
	}
	return sum
}

// Hash is MAC cut to a store key.
func (k *Keys) Hash(parts ...string) store.Key {
	sum := k.MAC(parts...)
	return store.Key(sum[:])
}

// Seal encrypts data for the row with that key: it opens nowhere else.
func (k *Keys) Seal(row store.Key, data []byte) []byte {
	return k.cipher.Seal(nil, nil, data, row[:])
}

// Open decrypts what Seal made.
func (k *Keys) Open(row store.Key, sealed []byte) ([]byte, error) {
	data, err := k.cipher.Open(nil, nil, sealed, row[:])
	if err != nil {
		return nil, errors.New("stored data does not open: it was changed, or written with another key")
	}
	return data, nil
}
