package history

import (
	"encoding/binary"
	"errors"
	"slices"

	"saidwho/internal/guard/judge"
	"saidwho/internal/storage/keyring"
	"saidwho/internal/storage/store"
)

// An entry is written with every call, and JSON would take a good part of a check's time. So its
// fields simply follow each other: numbers as varints, and texts behind their lengths.

// fields visits them in their stored order. New ones go at the end, where an older entry reads as zero.
func (c *Call) fields(w *codec) {
	w.texts(&c.Session, &c.Root, &c.Principal, &c.Agent, &c.Project, &c.Tool, &c.Command, &c.Dir, &c.Rule, &c.Reason)
	w.flags(&c.Observed)
	targets := uint32(len(c.Origins))
	w.numbers(&c.Seq, &c.Omitted, &targets)
	if w.isReading {
		c.Origins = make([]judge.Origin, min(targets, mostTargets))
	}
	for i := range c.Origins {
		o := &c.Origins[i]
		w.texts(&o.Argument, &o.Value, &o.Kind, &o.Voucher, &o.Doubt, &o.Tool)
		w.flags(&o.Forbidden, &o.InTrustedField)
		w.numbers(&o.Event)
	}
	for i := range c.Origins {
		w.texts(&c.Origins[i].Source)
	}
}

func (c *Call) encode() []byte {
	w := codec{data: make([]byte, 0, 384)}
	c.fields(&w)
	return w.data
}

// Read decrypts an entry.
func Read(keys *keyring.Keys, e store.Entry) (c Call, err error) {
	data, err := keys.Open(e.Session, e.Data)
	c.fields(&codec{data: data, isReading: true})
	return c, errors.Join(err, c.Verdict.UnmarshalText([]byte(e.Decision)))
}

// codec appends each field that it is given to data, or else fills it from there.
type codec struct {
	data      []byte
	isReading bool
}

func (w *codec) number(n uint32) uint32 {
	if !w.isReading {
		w.data = binary.AppendUvarint(w.data, uint64(n))
		return n
	}
	read, size := binary.Uvarint(w.data)
	w.data = w.data[max(size, 0):]
	return uint32(read)
}

func (w *codec) numbers(all ...*uint32) {
	for _, n := range all {
		*n = w.number(*n)
	}
}

func (w *codec) flags(all ...*bool) {
	for _, flag := range all {
		*flag = w.number(uint32(slices.Index([]bool{false, true}, *flag))) == 1
	}
}

func (w *codec) texts(all ...*string) {
	for _, text := range all {
		length := w.number(uint32(len(*text)))
		if w.isReading {
			length = min(length, uint32(len(w.data)))
			*text, w.data = string(w.data[:length]), w.data[length:]
		} else {
			w.data = append(w.data, *text...)
		}
	}
}
