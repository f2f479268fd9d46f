// Package configfile edits other programs' JSON and TOML configuration files in place,
// leaving their comments, order and layout as they are.
package configfile

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tailscale/hujson"
)

// A File is a JSON file, comments allowed, with changes that are not yet saved.
// Its methods take a path of keys; in an array a key is an index, or "-" for a
// new last element.
type File struct {
	original
	root   hujson.Value
	indent string
	// Kept lists the containers that Prune leaves, as Hollow names them.
	Kept []string
}

// Open reads a file. One that is missing or blank counts as an empty object.
func Open(path string) (*File, error) {
	o, err := read(path)
	if err != nil {
		return nil, err
	}
	if strings.TrimSpace(o.before) == "" {
		o.before = "{}\n"
	}
	f := &File{original: o, indent: "  "}
	if f.root, err = hujson.Parse([]byte(o.before)); err != nil {
		return nil, fmt.Errorf("%s is not valid JSON: %s", path, strings.TrimPrefix(err.Error(), "hujson: "))
	}
	object, ok := f.root.Value.(*hujson.Object)
	if !ok {
		return nil, fmt.Errorf("%s does not hold a JSON object", path)
	}
	if len(object.Members) > 0 {
		lead := object.Members[0].Name.BeforeExtra
		if at := bytes.LastIndexByte(lead, '\n'); at >= 0 && len(bytes.TrimSpace(lead[at:])) == 0 {
			f.indent = string(lead[at+1:])
		}
	}
	return f, nil
}

// Extras reports what the file has beyond plain JSON: a byte-order mark, comments, trailing commas.
func (f *File) Extras() (marked, commented, loose bool) {
	for v := range f.root.All() {
		slots := slotsOf(v)
		loose = loose || len(slots) > 0 && slots[len(slots)-1].value.AfterExtra != nil
	}
	return len(f.raw) > 0 && f.raw[0] >= 0xef, !f.root.IsStandard(), loose
}

// Get decodes the value at keys into v, and leaves v alone if there is none.
func (f *File) Get(v any, keys ...string) error {
	found := f.find(keys)
	if found == nil {
		return nil
	}
	standard := found.Clone()
	standard.Standardize()
	if err := json.Unmarshal(standard.Pack(), v); err != nil {
		return f.misshapen(keys)
	}
	return nil
}

func (f *File) misshapen(keys []string) error {
	return fmt.Errorf("%s: %s does not have the expected shape", f.Path, strings.Join(keys, "."))
}

func (f *File) find(keys []string) *hujson.Value {
	v := &f.root
	for _, key := range keys {
		i := indexOf(v, key)
		if i < 0 {
			return nil
		}
		v = slotsOf(v)[i].value
	}
	return v
}

// Set puts v at keys, making the objects and arrays that lead there.
func (f *File) Set(v any, keys ...string) error {
	parents, key := keys[:len(keys)-1], keys[len(keys)-1]
	parent := f.find(parents)
	if parent == nil && key == "-" {
		return f.Set([]any{v}, parents...)
	} else if parent == nil {
		return f.Set(map[string]any{key: v}, parents...)
	}
	value, err := f.encode(v, len(keys))
	if err != nil {
		return err
	}
	if old := f.find(keys); old != nil {
		old.Value = value.Value
		return nil
	}
	if kind := parent.Value.Kind(); kind != '{' && kind != '[' || (kind == '[') != (key == "-") {
		return f.misshapen(parents)
	}
	f.add(parent, key, value, len(keys))
	return nil
}

func (f *File) encode(v any, depth int) (hujson.Value, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent(strings.Repeat(f.indent, depth), f.indent)
	if err := encoder.Encode(v); err != nil {
		return hujson.Value{}, err
	}
	return hujson.Parse(bytes.ReplaceAll(bytes.TrimSpace(out.Bytes()), []byte("\n"), f.newline(0)))
}

func (f *File) newline(depth int) []byte {
	return []byte(f.lineEnd() + strings.Repeat(f.indent, depth))
}

// add appends to a container. Comments before its end stay with what was there.
func (f *File) add(parent *hujson.Value, key string, value hujson.Value, depth int) {
	slots, end := slotsOf(parent), endOf(parent)
	comments := trimEnd(*end)
	lead := slices.Concat(comments, f.newline(depth))
	*end = (*end)[len(comments):]
	if len(slots) == 0 {
		*end = f.newline(depth - 1)
	} else if slots[len(slots)-1].value.AfterExtra != nil {
		value.AfterExtra = hujson.Extra{} // keeps the trailing comma
	}
	switch container := parent.Value.(type) {
	case *hujson.Object:
		value.BeforeExtra = hujson.Extra(" ")
		name := hujson.Value{BeforeExtra: lead, Value: hujson.String(key)}
		container.Members = append(container.Members, hujson.ObjectMember{Name: name, Value: value})
	case *hujson.Array:
		value.BeforeExtra = lead
		container.Elements = append(container.Elements, value)
	}
}

// Remove deletes the value at keys, if there is one, but no comment before it.
func (f *File) Remove(keys ...string) {
	parent := f.find(keys[:len(keys)-1])
	if parent == nil {
		return
	}
	slots, i := slotsOf(parent), indexOf(parent, keys[len(keys)-1])
	if i < 0 {
		return
	}
	next := endOf(parent)
	if i+1 < len(slots) {
		next = slots[i+1].lead
	} else if i > 0 && len(slots[i-1].value.AfterExtra) == 0 {
		slots[i-1].value.AfterExtra = slots[i].value.AfterExtra // the trailing comma, or none
	}
	comments := trimEnd(*slots[i].lead)
	if bytes.Contains(comments, []byte("//")) && !bytes.HasPrefix(bytes.TrimLeft(*next, "\r"), []byte("\n")) {
		comments = *slots[i].lead // a line comment needs its line break
	}
	*next = slices.Concat(comments, *next)
	if len(slots) == 1 && len(trimEnd(*next)) == 0 {
		*next = nil
	}
	switch container := parent.Value.(type) {
	case *hujson.Object:
		container.Members = slices.Delete(container.Members, i, i+1)
	case *hujson.Array:
		container.Elements = slices.Delete(container.Elements, i, i+1)
	}
}

// Prune removes the containers along keys that are empty, innermost first.
func (f *File) Prune(keys ...string) {
	for ; len(keys) > 0; keys = keys[:len(keys)-1] {
		if v := f.find(keys); v != nil && isHollow(v) && !slices.Contains(f.Kept, "/"+strings.Join(keys, "/")) {
			f.Remove(keys...)
		}
	}
}

func isHollow(v *hujson.Value) bool {
	return endOf(v) != nil && len(slotsOf(v)) == 0 && len(trimEnd(*endOf(v))) == 0
}

// Hollow names the empty containers below the top.
func (f *File) Hollow() []string { return hollowIn(&f.root, "") }

func hollowIn(v *hujson.Value, name string) (names []string) {
	for _, s := range slotsOf(v) {
		if isHollow(s.value) {
			names = append(names, name+"/"+s.key)
		}
		names = append(names, hollowIn(s.value, name+"/"+s.key)...)
	}
	return names
}

// Blank reports whether the file would say nothing.
func (f *File) Blank() bool { return isHollow(&f.root) }

// Diff returns the unsaved changes as a unified diff, or "" if there are none.
func (f *File) Diff() string { return f.diff(f.root.String()) }

// Save writes the changes in one step, unless the file has changed meanwhile.
func (f *File) Save() error { return f.save(f.root.String()) }

// A slot is a member or an element, with the space and comments before it.
type slot struct {
	key   string
	lead  *hujson.Extra
	value *hujson.Value
}

func slotsOf(v *hujson.Value) []slot {
	var slots []slot
	switch container := v.Value.(type) {
	case *hujson.Object:
		for i := range container.Members {
			m := &container.Members[i]
			slots = append(slots, slot{fmt.Sprint(m.Name.Value), &m.Name.BeforeExtra, &m.Value})
		}
	case *hujson.Array:
		for i := range container.Elements {
			e := &container.Elements[i]
			slots = append(slots, slot{strconv.Itoa(i), &e.BeforeExtra, e})
		}
	}
	return slots
}

// indexOf finds the last of repeated keys, which is the one that parsers keep.
func indexOf(v *hujson.Value, key string) int {
	for i, s := range slices.Backward(slotsOf(v)) {
		if s.key == key {
			return i
		}
	}
	return -1
}

func endOf(v *hujson.Value) *hujson.Extra {
	switch container := v.Value.(type) {
	case *hujson.Object:
		return &container.AfterExtra
	case *hujson.Array:
		return &container.AfterExtra
	}
	return nil
}

func trimEnd(extra hujson.Extra) hujson.Extra { return bytes.TrimRight(extra, " \t\r\n") }
