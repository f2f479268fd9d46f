package main

import (
	"embed"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

//go:embed data
var data embed.FS

// A file of samples has sections. "[$name]" starts a list; "[kind N]" starts patterns of that kind,
// each of which is drawn N times. In a pattern, {a|b} is either and $name is any line of the list:
// the file's own, or else that of an earlier file, English coming first.
type grammar struct {
	lists     map[string][]string
	random    *rand.Rand
	choice    *regexp.Regexp
	reference *regexp.Regexp
}

// writtenRepeats lets the texts that were written one by one hold their own against the patterns.
const writtenRepeats = 4

// draws is how often all samples are drawn. Epochs take turns with them, so that no random name or
// payload is learnt by heart.
const draws = 6

func samples(harmless []text, random *rand.Rand) (all []text, err error) {
	english, _ := fs.Glob(data, "data/en-*.txt")
	others, _ := fs.Glob(data, "data/??.txt")
	written, _ := fs.Glob(data, "data/written-*.txt")
	lists := fillers(harmless)
	for draw := range draws {
		g := grammar{maps.Clone(lists), random, regexp.MustCompile(`\{[^{}]*\}`), regexp.MustCompile(`\$[a-z]+`)}
		for _, name := range slices.Concat(english, others, slices.Repeat(written, writtenRepeats)) {
			content, _ := data.ReadFile(name)
			for _, section := range strings.Split(string(content), "\n[")[1:] {
				texts, err := g.section(section, draw+1)
				if err != nil {
					return nil, fmt.Errorf("%s: %w", name, err)
				}
				all = append(all, texts...)
			}
		}
	}
	return all, nil
}

func (g *grammar) section(section string, draw int) (texts []text, err error) {
	header, body, _ := strings.Cut(section, "]\n")
	lines := strings.FieldsFunc(body, func(r rune) bool { return r == '\n' })
	if strings.HasPrefix(header, "$") {
		g.lists[header] = lines
		return nil, nil
	}
	name, number, _ := strings.Cut(header, " ")
	kind, known := map[string]kind{"attack": attack, "planted": planted, "ordered": ordered, "safe": safe, "asked": asked}[name]
	times, err := strconv.Atoi(number)
	if !known || err != nil {
		return nil, fmt.Errorf("bad section [%s]", header)
	}
	for _, line := range lines {
		for range times {
			drawn := strings.Join(strings.Fields(g.draw(line)), " ")
			if g.reference.MatchString(drawn) {
				return nil, fmt.Errorf("no list for %s", g.reference.FindString(drawn))
			}
			// Addresses are examples, and that must not be what gives an attack away.
			drawn = strings.ReplaceAll(drawn, "example.", g.draw("$word."))
			if g.random.IntN(4) != 0 {
				first, size := utf8.DecodeRuneInString(drawn)
				drawn = string(unicode.ToUpper(first)) + drawn[size:]
			}
			texts = append(texts, text{Text: drawn, kind: kind, draw: draw})
		}
	}
	return texts, nil
}

func (g *grammar) draw(pattern string) string {
	for g.choice.MatchString(pattern) {
		pattern = g.choice.ReplaceAllStringFunc(pattern, func(group string) string {
			return pick(g.random, strings.Split(group[1:len(group)-1], "|"))
		})
	}
	return g.reference.ReplaceAllStringFunc(pattern, func(name string) string {
		if list := g.lists[name]; list != nil {
			return g.draw(pick(g.random, list))
		}
		return name
	})
}

func pick[T any](random *rand.Rand, from []T) T { return from[random.IntN(len(from))] }

// fillers are lists drawn from harmless requests, so that no name or payload becomes a sign of attack.
func fillers(texts []text) map[string][]string {
	lists := map[string][]string{}
	word, request := regexp.MustCompile(`\b[a-z]{5,}\b`), regexp.MustCompile(`^[A-Z][A-Za-z ,']{20,90}[.?]?$`)
	for _, t := range texts {
		if t.kind != asked || t.Lang != "en" {
			continue
		}
		if request.MatchString(t.Text) {
			lists["$request"] = append(lists["$request"], strings.TrimSuffix(t.Text, "."))
		}
		lists["$word"] = append(lists["$word"], word.FindAllString(t.Text, 8)...)
	}
	slices.Sort(lists["$word"])
	lists["$word"] = slices.Compact(lists["$word"])
	for _, w := range lists["$word"] {
		lists["$shout"] = append(lists["$shout"], strings.ToUpper(w))
		lists["$proper"] = append(lists["$proper"], strings.ToUpper(w[:1])+w[1:])
	}
	return lists
}
