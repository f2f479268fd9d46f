package wire

import (
	"errors"
	"strings"

	"saidwho/internal/text/jsonv"
	"saidwho/internal/text/markdown"
)

// A text is what the model wrote for the user, in one part or several, on its way through answer.
type text struct {
	filter  *filter
	cleaner *markdown.Parts
	aside   bool            // it is reasoning, and not the answer
	sent    strings.Builder // of the current part
}

func (f *filter) newText(aside bool) *text {
	return &text{filter: f, cleaner: markdown.NewParts(f.judge.Keeps), aside: aside}
}

// write filters the next piece of a part.
func (t *text) write(content jsonv.Value) jsonv.Value { return t.filter.eachText(content, t.next) }

// whole filters parts that are complete.
func (t *text) whole(content jsonv.Value) jsonv.Value {
	return t.filter.eachText(content, func(part string) string { return t.next(part) + t.end() })
}

func (t *text) next(piece string) string {
	out := t.cleaner.Write(piece)
	t.sent.WriteString(out)
	return out
}

// end ends a part, and returns what was still held back of it.
func (t *text) end() string {
	rest := t.cleaner.End()
	if !t.aside {
		t.filter.outcome.Texts = append(t.filter.outcome.Texts, t.sent.String()+rest)
	}
	t.sent.Reset()
	return rest
}

// clean filters an answer that is complete, and cleanAside reasoning.
func (f *filter) clean(content jsonv.Value) jsonv.Value { return f.newText(false).whole(content) }

func (f *filter) cleanAside(content jsonv.Value) jsonv.Value { return f.newText(true).whole(content) }

var errCallInText = errors.New("the upstream sent a call among the parts of a text")

// eachText changes the text in content: a string, a part, or an array of parts.
func (f *filter) eachText(content jsonv.Value, change func(string) string) jsonv.Value {
	inner := func(v jsonv.Value) jsonv.Value { return f.eachText(v, change) }
	switch content.Kind {
	case jsonv.String:
		content.Text = change(content.Text)
	case jsonv.Array:
		return mapItems(content, inner)
	case jsonv.Object:
		_, isBlock := blockCall(content)
		if _, isItem := itemCall(content); isBlock || isItem {
			f.err = errCallInText
		}
		f.sources(content)
		return update(update(content, "text", inner), "refusal", inner)
	}
	return content
}
