package proxy

import (
	"bytes"
	"context"
	"encoding/binary"
	"slices"
)

// A fingerprint stands for a sentence or a value that untrusted text brought to one of a caller's
// conversations. It is a hash, but for two bits.
type fingerprint uint64

const (
	ofPrivate fingerprint = 1 << iota // its session was private
	ofValue
)

func (f fingerprint) bytes() []byte { return binary.BigEndian.AppendUint64(nil, uint64(f)) }

// New fingerprints go to a short list, which is cheap to write at each turn. A full list moves
// into two tables, in whose buckets the newest push out the oldest.
const (
	listNote   = "fingerprints"
	entrySize  = 8
	listSize   = 512 * entrySize
	bucketSize = 16 * entrySize
)

// table returns the name and size of the table for this kind of fingerprint.
func (f fingerprint) table() (name string, size int) {
	if f&ofValue != 0 {
		return "values", 32768 * entrySize
	}
	return "sentences", 4096 * entrySize
}

func (f fingerprint) bucket(table []byte) []byte {
	if len(table) == 0 {
		return nil
	}
	i := uint64(f>>8) % uint64(len(table)/bucketSize) // the low bits are flags
	return table[i*bucketSize:][:bucketSize]
}

func (n notes) remember(ctx context.Context, prints []fingerprint, private bool) error {
	var list []byte
	err := n.vault.Update(ctx, n.owner+listNote, func(old []byte) ([]byte, error) {
		list = old
		for _, f := range prints {
			if private {
				f |= ofPrivate
			}
			if !bytes.Contains(old, f.bytes()) {
				list = append(list, f.bytes()...)
			}
		}
		return list, nil
	})
	if err != nil || len(list) < listSize {
		return err
	}
	for _, kind := range []fingerprint{0, ofValue} {
		if err := n.file(ctx, list, kind); err != nil {
			return err
		}
	}
	return n.vault.Update(ctx, n.owner+listNote, func(now []byte) ([]byte, error) { return bytes.TrimPrefix(now, list), nil })
}

// file copies the fingerprints of one kind from the list to their table.
func (n notes) file(ctx context.Context, list []byte, kind fingerprint) error {
	name, size := kind.table()
	return n.vault.Update(ctx, n.owner+name, func(table []byte) ([]byte, error) {
		if table == nil {
			table = make([]byte, size)
		}
		for entry := range slices.Chunk(list, entrySize) {
			f := fingerprint(binary.BigEndian.Uint64(entry))
			if bucket := f.bucket(table); f&ofValue == kind && !bytes.Contains(bucket, entry) {
				copy(bucket[entrySize:], bucket)
				copy(bucket, entry)
			}
		}
		return table, nil
	})
}

// A memory looks fingerprints up for one request, and reads each note once at most.
type memory struct {
	notes notes
	read  map[string][]byte
	err   error
}

func (m *memory) note(ctx context.Context, name string) []byte {
	data, done := m.read[name]
	if !done && m.err == nil {
		data, m.err = m.notes.vault.Get(ctx, m.notes.owner+name)
		m.read[name] = data
	}
	return data
}

func (m *memory) has(ctx context.Context, f fingerprint) (found, private bool) {
	name, _ := f.table()
	list, bucket := m.note(ctx, listNote), f.bucket(m.note(ctx, name))
	holds := func(f fingerprint) bool { return bytes.Contains(list, f.bytes()) || bytes.Contains(bucket, f.bytes()) }
	private = holds(f | ofPrivate)
	return private || holds(f), private
}
