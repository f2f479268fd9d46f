package wire

import (
	"strings"

	"saidwho/internal/core/hearsay"
	"saidwho/internal/text/jsonv"
)

// splitAt cuts a JSON string into the lines before a stretch, those in it and those after it.
// The two line ends between the three parts belong to none of them.
func splitAt(s hearsay.Stretch, v jsonv.Value, body string) (before, within, after Event) {
	within = Event{Text: v.Text, pieces: pieceOf(v)}
	if at, raw, found := lineEnd(v, body, s.To); found {
		within.Text = v.Text[:at]
		within.pieces[0].end, within.pieces[0].unfinished = raw.start, true
		after = Event{Text: v.Text[at+1:], pieces: []piece{{span: span{raw.end, v.End}, continues: true}}}
	}
	if at, raw, found := lineEnd(v, body, s.From); found {
		within.Text = within.Text[at+1:]
		within.pieces[0].start, within.pieces[0].continues = raw.end, true
		before = Event{Text: v.Text[:at], pieces: []piece{{span: span{v.Start, raw.start}, unfinished: true}}}
	}
	return before, within, after
}

// lineEnd finds the nth line feed of a JSON string, from 1, in its text and as it is written in body.
func lineEnd(v jsonv.Value, body string, n int) (at int, raw span, found bool) {
	at = -1
	for i := v.Start; i < v.End && n > 0; i++ {
		if body[i] != '\\' {
			continue
		}
		raw = span{i, i + 2}
		if body[i+1] == 'u' {
			raw.end = i + 6
		}
		if escape := body[i+1 : raw.end]; escape == "n" || strings.EqualFold(escape, "u000a") {
			at += 1 + strings.IndexByte(v.Text[at+1:], '\n')
			n--
			found = n == 0
		}
		i++
	}
	return at, raw, found
}
