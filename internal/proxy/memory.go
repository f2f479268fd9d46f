package proxy

import (
	"bytes"
	"context"
	"encoding/binary"
	"slices"

	"saidwho/internal/core/hearsay"
)

// An index is a stored set of fingerprints with a fixed size. Each entry is a fingerprint and some
// bytes of data. New entries go to a short list, which is cheap to write at every turn. When the list
// is full, its entries move into hash tables. A full bucket there drops its oldest entry.
type index struct {
	list    string
	width   int
	tableOf func(hearsay.Fingerprint) table
}

type table struct {
	name    string
	entries int
}

const (
	printSize     = 8
	listSize      = 4 << 10
	bucketEntries = 16
)

// seenIndex holds what untrusted text brought to a caller's conversations.
func seenIndex() index {
	return index{"fingerprints", printSize, func(f hearsay.Fingerprint) table {
		if f&hearsay.OfValue != 0 {
			return table{"values", 32768}
		}
		return table{"sentences", 4096}
	}}
}

// writtenIndex holds what the model wrote, each fingerprint with the name of its writer's note.
func writtenIndex() index {
	return index{"written", printSize + writerSize, func(hearsay.Fingerprint) table { return table{"written/older", 16384} }}
}

func entryOf(f hearsay.Fingerprint, rest string) []byte {
	return append(binary.BigEndian.AppendUint64(nil, uint64(f)), rest...)
}

func printOf(entry []byte) hearsay.Fingerprint {
	return hearsay.Fingerprint(binary.BigEndian.Uint64(entry))
}

func (x index) bucket(f hearsay.Fingerprint, data []byte) []byte {
	if len(data) == 0 {
		return nil
	}
	size := bucketEntries * x.width
	i := uint64(f>>8) % uint64(len(data)/size) // the low bits are flags
	return data[i*uint64(size):][:size]
}

// add puts fingerprints in an index. Each gets rest as its data.
func (n notes) add(ctx context.Context, x index, prints []hearsay.Fingerprint, rest string) error {
	var list []byte
	err := n.vault.Update(ctx, n.owner+x.list, func(old []byte) ([]byte, error) {
		list = old
		for _, f := range prints {
			if entry := entryOf(f, rest); !bytes.Contains(old, entry) {
				list = append(list, entry...)
			}
		}
		return list, nil
	})
	if err != nil || len(list) < listSize {
		return err
	}
	byTable := map[table][][]byte{}
	for entry := range slices.Chunk(list, x.width) {
		t := x.tableOf(printOf(entry))
		byTable[t] = append(byTable[t], entry)
	}
	for t, entries := range byTable {
		if err := n.file(ctx, x, t, entries); err != nil {
			return err
		}
	}
	return n.vault.Update(ctx, n.owner+x.list, func(now []byte) ([]byte, error) { return bytes.TrimPrefix(now, list), nil })
}

// file copies entries to their table.
func (n notes) file(ctx context.Context, x index, t table, entries [][]byte) error {
	return n.vault.Update(ctx, n.owner+t.name, func(data []byte) ([]byte, error) {
		if data == nil {
			data = make([]byte, t.entries*x.width)
		}
		for _, entry := range entries {
			bucket := x.bucket(printOf(entry), data)
			end := bytes.Index(bucket, entry) // one that is there already moves to the front
			if end < 0 {
				end = len(bucket) - x.width
			}
			copy(bucket[x.width:], bucket[:end])
			copy(bucket, entry)
		}
		return data, nil
	})
}

// A memory looks fingerprints up for one request, and reads each note once at most.
type memory struct {
	index
	notes  notes
	latest map[hearsay.Fingerprint][]string // from the list
	tables map[string][]byte
	err    error
}

func (m *memory) read(ctx context.Context, name string) (data []byte) {
	if m.err == nil {
		data, m.err = m.notes.vault.Get(ctx, m.notes.owner+name)
	}
	return data
}

// find returns the data of each entry for a fingerprint, the newest first.
func (m *memory) find(ctx context.Context, f hearsay.Fingerprint) []string {
	if m.latest == nil {
		m.latest, m.tables = map[hearsay.Fingerprint][]string{}, map[string][]byte{}
		for entry := range slices.Chunk(m.read(ctx, m.list), m.width) {
			m.latest[printOf(entry)] = slices.Insert(m.latest[printOf(entry)], 0, string(entry[printSize:]))
		}
	}
	name := m.tableOf(f).name
	data, done := m.tables[name]
	if !done {
		data = m.read(ctx, name)
		m.tables[name] = data
	}
	found := slices.Clip(m.latest[f])
	for entry := range slices.Chunk(m.bucket(f, data), m.width) {
		if printOf(entry) == f {
			found = append(found, string(entry[printSize:]))
		}
	}
	return found
}
