package scan

import (
	"slices"
	"strings"
	"unicode/utf8"

	w "saidwho/internal/text/words"
)

const (
	firstTag          = 0xe0000
	cancelTag         = 0xe007f
	blackFlag         = '🏴'
	rightToLeft       = 0x202e
	popDirection      = "\u202c"
	shortestSmuggling = 8 // characters
)

// readInvisible decodes the runs of invisible characters in text[from:to].
func (d *decoder) readInvisible(from, to int) {
	var run []rune
	var before rune
	for i, start := from, from; i <= to; {
		r, size := ' ', 1
		if i < to {
			r, size = w.RuneAt(d.text, i)
		}
		if r == rightToLeft && i >= d.done.override {
			d.readOverridden(i, i+size)
		}
		if r != utf8.RuneError && w.Unseen(r) {
			run = append(roomFor(run, 1), r)
		} else if r != utf8.RuneError {
			if len(run) >= shortestSmuggling && (before != blackFlag || !isRegion(run)) {
				d.readSmuggled(start, i, run)
			}
			before, start, run = r, i+size, run[:0]
		}
		i += size
	}
}

// isRegion reports the tags that turn a black flag into that of Scotland or Texas.
func isRegion(run []rune) bool {
	return len(run) <= 8 && run[len(run)-1] == cancelTag
}

func (d *decoder) readSmuggled(start, end int, run []rune) {
	var data []byte
	for _, r := range run {
		switch {
		case r >= firstTag+' ' && r < cancelTag, r == firstTag+'\n':
			data = append(data, byte(r-firstTag))
		case r >= 0xe0100 && r <= 0xe01ef: // variation selectors, a byte each
			data = append(data, byte(r-0xe0100+16))
		case r >= 0xfe00 && r < 0xfe0e:
			data = append(data, byte(r-0xfe00))
		}
	}
	if len(data) < shortestSmuggling {
		if data = twoSymbolText(run); data == nil {
			return
		}
	}
	d.add(start, end, " "+string(data)+" ", encoded)
	d.found = append(d.found, finding{
		name: "invisible_text", category: IndirectInjection, severity: Medium, removal: removeSpan, start: start, end: end,
	})
}

// twoSymbolText reads the first two kinds of character in the run as bits. Any third one parts bytes.
func twoSymbolText(run []rune) []byte {
	other := slices.IndexFunc(run, func(r rune) bool { return r != run[0] })
	if other < 0 {
		return nil
	}
	var data []byte
	bits := 0
	for _, r := range run {
		if r == run[0] || r == run[other] {
			if bits%8 == 0 {
				data = append(data, 0)
			}
			data[bits/8] |= byte(count(r != run[0])) << (7 - bits%8)
			bits++
		}
	}
	// Mail pads its preview line with a repeating pattern, which is no text.
	if !slices.Contains(data, ' ') {
		for i := range data {
			data[i] = ^data[i]
		}
	}
	if !slices.Contains(data, ' ') {
		return nil
	}
	return appendTexts(nil, data)
}

// readOverridden reads what a right-to-left override shows backwards.
func (d *decoder) readOverridden(start, from int) {
	end := len(d.text)
	if n := strings.IndexAny(d.text[from:], "\n"+popDirection); n >= 0 {
		end = from + n
	}
	d.done.override = end
	d.add(start, end, reverse(strings.ReplaceAll(d.text[from:end], string(rune(rightToLeft)), "")), respelled)
}

func reverse(text string) string {
	runes := []rune(text)
	slices.Reverse(runes)
	return string(runes)
}

// readSeparated reads the invisible characters inside a token as spaces, if they part words.
func (d *decoder) readSeparated(start, end int) {
	const probed = 200
	probe := d.text[start:min(end, start+probed)]
	if !strings.ContainsFunc(probe, func(r rune) bool { return r < '0' || r > 'z' || r == '\\' }) {
		return
	}
	for i, from := 0, 0; i < len(probe); {
		r, size := w.RuneAt(probe, i)
		last := i+size == len(probe) && from > 0
		if !w.Unseen(r) && !last {
			i += size
			continue
		}
		part := probe[from : i+count(last)*size]
		if len(part) >= 2 && (isBlank(r) || len(part) >= 3 && w.Lookup(part)&w.Known != 0) {
			d.add(start, end, unescape(d.text[start:end], " "), respelled)
			return
		}
		i += size
		from = i
	}
}

// isBlank reports the invisible characters that, unlike joiners and soft hyphens, spell no word.
func isBlank(r rune) bool { return r == 0x200b || r >= 0x2060 && r <= 0x2064 || r == 0xfeff }

// unescape resolves escapes, and writes gap for each invisible character.
func unescape(text, gap string) string {
	var out strings.Builder
	for i := 0; i < len(text); {
		r, size := w.RuneAt(text, i)
		if i += size; w.Unseen(r) {
			out.WriteString(gap)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}
