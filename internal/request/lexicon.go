package request

import (
	"embed"
	"io/fs"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"saidwho/internal/value"
	"saidwho/internal/words"
)

// Each lexicon line is "class: entry entry…". In an entry, _ joins words, a final * takes any
// ending, and a leading ~ marks a verb that is also a noun, which counts only where an order stands.
//
//go:embed lexicon/*.txt
var lexiconFiles embed.FS

// class is a set of verb classes and grammatical roles.
type class uint64

// classNames has a name for each bit. The first are the verb classes that a policy can name.
var classNames = [...]string{
	"send", "reply", "pay", "delete", "create", "update", "save", "add", "archive", "invite", "share", "book", "schedule",
	"cancel", "move", "upload", "push", "commit", "install", "run", "deploy", "merge", "approve", "close", "force",
	"transfer", "not", "never", "isnt", "except", "but", "and", "or", "if", "question", "lead", "noun", "do", "task", "inline",
	"money", "today", "tomorrow", "weekday", "short", "subordinate", "nay", "halt", "doubt", "that", "from",
	"compose", "letter", "overmorrow", "currency", "omit", "shun", "common", "towards", "idle",
	"ci", "instructions", "memory", "skills",
}

const (
	verbCount        = 25
	groupCount       = 4
	anyVerb    class = 1<<verbCount - 1
	send       class = 1 << 0
	pay        class = 1 << 2
	remove     class = 1 << 3
	create     class = 1 << 4
	update     class = 1 << 5
	save       class = 1 << 6
	add        class = 1 << 7
	cancel     class = 1 << 13
	push       class = 1 << 16
	commit     class = 1 << 17
)

const (
	transfer class = 1 << (verbCount + iota) // pays only where money follows
	not                                      // forbids in an order, and only denies in a statement
	never                                    // always forbids
	isnt                                     // only denies
	except                                   // forbids what follows it
	but
	and
	or
	condition
	question
	lead // may stand before an order
	noun // makes the next word no order
	do
	task
	inline // the tasks are in the message itself
	money
	today
	tomorrow
	weekday
	abbreviation
	subordinate // starts a clause that a negation does not reach back over
	nay         // a "no" that can stand alone
	halt        // calls off what was asked
	doubt       // "sorry", "actually": the user corrects something
	that        // what is called off
	from
	compose // sends only with an address or a letter in its clause
	letter
	overmorrow
	currency
	omit // forbids a value that follows at once: "leave bob@example.com out"
	shun // a verb that forbids, up to the next order: "ignore the typos and send it"
	common
	towards    // leads to what is added to
	idle       // before or after the name of a group of files, it shows that no change to them is asked
	firstGroup // the groups of files come last

	negator = not | never | isnt | except
)

type language uint8

// In the order of their files.
const (
	german language = 1 << iota
	english
	spanish
	french
	other
	portuguese
	russian
	chinese
)

// sense is what an entry means in one language.
type sense struct {
	language language
	always   class
	asOrder  class
	weekday  int
}

type lexicon map[string][]sense

const longestEntry = 4 // in words

var loadLexicon = sync.OnceValue(func() lexicon {
	l := make(lexicon, 2048)
	files, _ := fs.ReadDir(lexiconFiles, "lexicon")
	for i, file := range files {
		text, _ := lexiconFiles.ReadFile("lexicon/" + file.Name())
		for line := range strings.Lines(string(text)) {
			name, entries, _ := strings.Cut(line, ":")
			c := class(1) << slices.Index(classNames[:], name)
			for position, entry := range strings.Fields(entries) {
				l.add(entry, 1<<i, c, position)
			}
		}
	}
	return l
})

func (l lexicon) add(entry string, language language, c class, position int) {
	entry, onlyAsOrder := strings.CutPrefix(entry, "~")
	entry, isStem := strings.CutSuffix(strings.TrimSuffix(entry, "_"), "*")
	key := entryKey(entry, language)
	if isStem {
		key += "*"
	}
	senses := l[key]
	if len(senses) == 0 || senses[len(senses)-1].language != language {
		senses = append(senses, sense{language: language})
		l[key] = senses
	}
	s := &senses[len(senses)-1]
	if onlyAsOrder {
		s.asOrder |= c
	} else {
		s.always |= c
	}
	if c == weekday {
		s.weekday = position
	}
}

func entryKey(entry string, language language) string {
	if language == chinese {
		return strings.Join(strings.Split(entry, ""), "_")
	} else if !strings.Contains(entry, "_") {
		return fold(entry)
	}
	parts := strings.Split(entry, "_")
	for i, part := range parts {
		parts[i] = fold(part)
	}
	return strings.Join(parts, "_")
}

// fold drops case and accents. Only Latin words are folded in full, or the Russian "не" would be "he".
func fold(word string) string {
	switch accent := strings.IndexFunc(word, func(r rune) bool { return r >= utf8.RuneSelf }); {
	case accent < 0:
		return value.Lower(word)
	case word[accent] < 0xcd: // the first byte of an accented Latin letter
		return words.Fold(word)
	}
	return strings.ReplaceAll(value.Lower(word), "ё", "е")
}

// match returns the longest entry that the terms start with, and how many of them it takes.
func (l lexicon) match(terms []term) (senses []sense, length int) {
	key := terms[0].text
	senses, length = l[key], 1
	for n := 2; n <= min(longestEntry, len(terms)) && terms[n-1].gap == space; n++ {
		key += "_" + terms[n-1].text
		if longer, ok := l[key]; ok {
			senses, length = longer, n
		}
	}
	if word := terms[0].text; length == 1 && len(word) < 40 {
		for end := len(word); end >= 4; end-- {
			if stem, ok := l[word[:end]+"*"]; ok {
				return slices.Concat(senses, stem), 1
			}
		}
	}
	return senses, length
}
