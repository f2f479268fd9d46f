package configfile

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

// TOML is a TOML file, such as Codex's, with changes that are not yet saved.
// Only tables that have a [header] of their own can be edited.
type TOML struct{ Text }

// OpenTOML reads a file and decodes it into v. One that is missing is empty.
func OpenTOML(path string, v any) (*TOML, error) {
	o, err := read(path)
	if err != nil {
		return nil, err
	}
	f := &TOML{Text{o, o.before}}
	return f, f.Decode(v)
}

// Decode reads the file, with its changes, into v.
func (f *TOML) Decode(v any) error {
	err := toml.Unmarshal([]byte(f.text), v)
	if bad, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := bad.Position()
		return fmt.Errorf("%s:%d: %w", f.Path, line, err)
	} else if err != nil {
		return fmt.Errorf("%s: %w", f.Path, err)
	}
	return nil
}

// A span is where a table's header, or one "key = value", stands in the text.
type span struct{ start, end int }

// entries yields the header of a table, under the key "", and then its keys.
func (f *TOML) entries(table []string) iter.Seq2[string, span] {
	return func(yield func(string, span) bool) {
		var p unstable.Parser
		inside := false
		for p.Reset([]byte(f.text)); p.NextExpression(); {
			node := p.Expression()
			var keys []string
			at := node.Raw
			for key := node.Key(); key.Next(); {
				if keys = append(keys, string(key.Node().Data)); node.Kind != unstable.KeyValue {
					at = key.Node().Raw
				}
			}
			if node.Kind != unstable.KeyValue {
				inside, keys = node.Kind == unstable.Table && slices.Equal(keys, table), nil
			}
			if inside && !yield(strings.Join(keys, "."), span{int(at.Offset), int(at.Offset + at.Length)}) {
				return
			}
		}
	}
}

// Keys lists the keys under a table's header.
func (f *TOML) Keys(table ...string) (keys []string) {
	for key := range f.entries(table) {
		if key != "" {
			keys = append(keys, key)
		}
	}
	return keys
}

// Rewrite puts lines in the place of one "key = value". A comment after it stays.
func (f *TOML) Rewrite(table []string, key string, lines ...string) {
	for found, at := range f.entries(table) {
		if found == key {
			f.text = f.text[:at.start] + strings.Join(lines, f.lineEnd()) + f.text[at.end:]
			return
		}
	}
}

// MarkIn is Mark for one "key = value" of a table, which need not have a header.
func (f *TOML) MarkIn(table, line string) {
	for _, header := range f.entries([]string{table}) {
		if rest := strings.IndexByte(f.text[header.end:], '\n'); rest >= 0 {
			f.markAt(header.end+rest+1, []string{line})
		}
		return
	}
	f.Mark(table + "." + line)
}

// Append adds a blank line and then these.
func (f *TOML) Append(lines ...string) {
	defer f.endLastLine()()
	f.text += f.lineEnd() + strings.Join(lines, f.lineEnd()) + f.lineEnd()
}

// endLastLine gives the file a final line break, if it has none, until restore is called.
func (f *TOML) endLastLine() (restore func()) {
	if f.text == "" || strings.HasSuffix(f.text, "\n") {
		return func() {}
	}
	f.text += f.lineEnd()
	return func() { f.text = strings.TrimSuffix(f.text, f.lineEnd()) }
}

// RemoveTable undoes Append. Every key goes with the header, or it would join the table above.
// Comments on lines of their own stay.
func (f *TOML) RemoveTable(table ...string) {
	defer f.endLastLine()()
	var spans []span
	for _, at := range f.entries(table) {
		spans = append(spans, at)
	}
	for i, at := range slices.Backward(spans) {
		before := f.text[:strings.LastIndexByte(f.text[:at.start], '\n')+1]
		_, after, _ := strings.Cut(f.text[at.end:], "\n")
		if followsBlankLine := strings.HasSuffix("\n"+before, "\n"+f.lineEnd()); i == 0 && followsBlankLine {
			before = strings.TrimSuffix(before, f.lineEnd())
		}
		f.text = before + after
	}
}
