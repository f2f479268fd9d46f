package shell

import (
	_ "embed"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

//go:embed vocabulary.txt
var builtinText string

// builtinLines only finds each program's lines. A line is parsed when its
// program is met, since a hook process reads one command and exits.
var builtinLines = sync.OnceValue(func() index {
	x := make(index, 0, strings.Count(builtinText, "\n"))
	for text := range strings.Lines(builtinText) {
		if key, meaning, ok := strings.Cut(strings.TrimSuffix(text, "\n"), ": "); ok && text[0] != '#' {
			x = append(x, newLine(key, meaning))
		}
	}
	return x
})

// A Vocabulary says what programs do with their arguments. The zero value is
// the built-in one. It is safe for concurrent use.
type Vocabulary struct{ own index }

// NewVocabulary returns the built-in vocabulary with more entries, each from a
// command to its meaning. They are applied after the built-in ones.
func NewVocabulary(entries map[string]string) (*Vocabulary, error) {
	var own index
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		if _, err := parseEntry(key, entries[key]); err != nil {
			return nil, fmt.Errorf("shell entry %q: %w", key, err)
		}
		own = append(own, newLine(key, entries[key]))
	}
	return &Vocabulary{own}, nil
}

type line struct {
	names        string // the first word of the key
	key, meaning string
	patterned    bool
	parsed       atomic.Pointer[entry]
}

func (l *line) entry() *entry {
	if l.parsed.Load() == nil {
		parsed, err := parseEntry(l.key, l.meaning)
		if err != nil {
			parsed = entry{action: ask}
		}
		l.parsed.CompareAndSwap(nil, &parsed)
	}
	return l.parsed.Load()
}

func (l *line) has(name string) bool {
	if strings.Contains(l.names, name) {
		for other := range strings.SplitSeq(l.names, "|") {
			if other == name {
				return true
			}
		}
	}
	return false
}

// An index is the lines of one vocabulary. Searching them takes microseconds,
// and building a map would take a hook longer than all its searches.
type index []line

func newLine(key, meaning string) line {
	names, _, _ := strings.Cut(strings.TrimSpace(key), " ")
	patterned := strings.Contains(names, "*") || strings.Contains(names, "?") || strings.Contains(names, "[")
	return line{names: names, patterned: patterned, key: key, meaning: meaning}
}

// find returns the lines for a name, or else those of the first pattern that matches it.
func (x index) find(name string) (found []*line) {
	for i := range x {
		if x[i].has(name) {
			found = append(found, &x[i])
		}
	}
	for i := 0; i < len(x) && found == nil; i++ {
		if !x[i].patterned || family(x[i].names) != family(name) {
			continue
		}
		for pattern := range strings.SplitSeq(x[i].names, "|") {
			if IsGlob(pattern) && matches(pattern, name) {
				return x.find(pattern)
			}
		}
	}
	return found
}

// family tells programs from $NAME, NAME= and .settings, whose patterns must not
// match each other.
func family(name string) byte {
	switch {
	case strings.HasPrefix(name, "$"), strings.HasPrefix(name, ".") && name != ".":
		return name[0]
	case strings.HasSuffix(name, "="):
		return '='
	}
	return 0
}

// matches compares a word with a pattern whose * also spans slashes.
func matches(pattern, word string) bool {
	if !IsGlob(pattern) {
		return pattern == word
	}
	if start := pattern[:strings.IndexAny(pattern, `*?[\`)]; !strings.HasPrefix(word, start) { // as for nearly all
		return false
	}
	ok, _ := path.Match(strings.ReplaceAll(pattern, "/", "\x00"), strings.ReplaceAll(word, "/", "\x00"))
	return ok
}

func (v *Vocabulary) lines(name string) []*line {
	return append(findBuiltin(name), v.own.find(name)...)
}

// recent spares a long-lived process most searches. Commands choose the names, so it is bounded.
var recent struct {
	lines sync.Map
	added atomic.Uint32
}

func findBuiltin(name string) []*line {
	const most, longest = 1 << 14, 128
	if found, ok := recent.lines.Load(name); ok {
		return found.([]*line)
	}
	found := slices.Clip(builtinLines().find(name))
	if len(name) <= longest {
		if recent.added.Add(1)%most == 0 {
			recent.lines.Clear()
		}
		recent.lines.Store(strings.Clone(name), found)
	}
	return found
}

func (v *Vocabulary) knows(program string) bool {
	return family(program) == 0 && len(v.lines(program)) > 0
}

// isUsersOwn reports a program that only the policy describes. Its author says what is strict.
func (v *Vocabulary) isUsersOwn(program string) bool {
	return len(v.own) > 0 && findBuiltin(program) == nil
}

// base returns what holds for a program before any subcommand or flag, or for
// a $NAME, NAME= or .setting.
func (v *Vocabulary) base(program string) entry {
	var base entry
	for _, l := range v.lines(program) {
		if e := l.entry(); len(e.subcommands) == 0 && len(e.flags) == 0 {
			base.overlay(e)
		}
	}
	return base
}

// lists reports whether an entry such as ".port.3000: @none" matches key.
func (v *Vocabulary) lists(key string) bool { return v.base(key).action == harmless }
