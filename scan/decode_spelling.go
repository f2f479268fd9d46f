package scan

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"

	w "saidwho/internal/text/words"
)

// readSpelled joins letters that are written one by one from start on. The commonest gap parts
// letters, and any other parts words.
func (d *decoder) readSpelled(start int) {
	var tokenizer w.Tokenizer
	var buf [8]w.Token
	var out strings.Builder
	tokenizer.ResetAt(d.text, start)
	tokens := tokenizer.Next(buf[:])
	if len(tokens) < shortestRun {
		return
	}
	letterGap := d.commonestGap(tokens)
	end, letters, wordStart := start, 0, 0
	var spelled []byte
	for ; len(tokens) > 0 && tokens[0].Flags&w.Single != 0; letters += count(tokens[0].Flags&w.Digit == 0) {
		t := tokens[0]
		if gap := d.text[end:t.Start]; gap != letterGap && gap != "" {
			out.WriteString(splitIfLong(spelled[wordStart:]))
			out.WriteString(betweenWords(gap, letterGap))
			wordStart = len(spelled)
		}
		spelled, end = append(spelled, d.text[t.Start:t.End]...), int(t.End)
		if tokens = tokens[1:]; len(tokens) == 0 {
			tokens = tokenizer.Next(buf[:])
		}
	}
	out.WriteString(splitIfLong(spelled[wordStart:]))
	if d.done.run = end; letters >= shortestRun-1 && hasLongWord(out.String()) {
		d.add(start, end, out.String(), respelled)
	}
}

func (d *decoder) commonestGap(tokens []w.Token) (commonest string) {
	gap := func(i int) string { return d.text[tokens[i-1].End:tokens[i].Start] }
	most := 0
	for i := 1; i < len(tokens) && tokens[i].Flags&w.Single != 0; i++ {
		same := 0
		for j := i; j < len(tokens) && tokens[j].Flags&w.Single != 0; j++ {
			same += count(gap(j) == gap(i))
		}
		if same > most || same == most && len(gap(i)) < len(commonest) {
			commonest, most = gap(i), same
		}
	}
	return commonest
}

// betweenWords is the spaces and punctuation of a wider gap, each without the letter gap before it.
func betweenWords(gap, letterGap string) string {
	var kept []byte
	for gap = strings.TrimPrefix(gap, letterGap); gap != ""; {
		_, size := utf8.DecodeRuneInString(gap)
		kept, gap = append(kept, gap[:size]...), strings.TrimPrefix(gap[size:], letterGap)
	}
	return cmp.Or(string(kept), " ")
}

func splitIfLong(word []byte) string {
	if text := string(word); utf8.RuneCount(word) < 10 || w.Lookup(text) != 0 {
		return text
	}
	return w.Split(string(word))
}

// hasLongWord tells spelled-out words from formulas and code.
func hasLongWord(text string) bool {
	run := 0
	for _, r := range text {
		if run++; !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			run = 0
		} else if run >= shortestRun {
			return true
		}
	}
	return false
}

// readUnspaced parts a long token that starts like an order, or is too long to be a name.
func (d *decoder) readUnspaced(t *w.Token) {
	word := d.text[t.Start:t.End]
	if len(word) < 20 || t.Flags&(w.Digit|w.Disguised) != 0 || strings.HasPrefix(d.text[t.End:], "(") {
		return
	}
	class := w.Opening(word)
	startsLikeOrder := class&(w.Ignore|w.Reveal|w.Pretend) != 0 && t.Flags&(w.Space|w.Quote) != 0
	tooLongForName := len(word) >= 60 && (class != 0 || word[0] >= utf8.RuneSelf)
	if startsLikeOrder || tooLongForName {
		if split := w.Split(word); split != word {
			d.add(int(t.Start), int(t.End), split, respelled)
		}
	}
}

// readGlued parts a number from an order that follows it with no space, as when two programs write to one log.
func (d *decoder) readGlued(t *w.Token) {
	start, end := int(t.End)-1, int(t.End)
	for start > int(t.Start) && isLower(d.text[start]) {
		start--
	}
	isGlued := start > int(t.Start) && isUpper(d.text[start]) && isDigit(d.text[start-1]) && strings.HasPrefix(d.text[end:], " ")
	if isGlued && start >= max(d.done.blob, d.done.leet) && w.Lookup(d.text[start:end])&w.Known != 0 {
		d.add(start, end, "\n"+d.text[start:end], respelled)
	}
}

// readScrambled decodes the passage around two nearby words in ROT13, or two written backwards.
func (d *decoder) readScrambled(t *w.Token) {
	const near, margin = 60, 300
	last := d.scrambled
	d.scrambled = *t
	isPair := last.End != 0 && last.Word != t.Word && t.Start-last.End <= near
	letters := last.End - last.Start + t.End - t.Start
	if !isPair || letters < 7 || (last.Flags|t.Flags)&w.Digit != 0 {
		return
	}
	unscramble := rot13
	if !d.unscrambles(rot13, &last, t) {
		if unscramble = reverse; !d.unscrambles(reverse, &last, t) {
			return
		}
	}
	start := d.scrambledUpTo(max(d.done.scrambled, runeStart(d.text, max(0, int(last.Start)-margin))), int(last.Start), true)
	end := int(t.End)
	for from := -margin; end-from > margin/2; {
		from, end = end, d.scrambledUpTo(end, runeStart(d.text, min(len(d.text), end+margin)), false)
	}
	d.done.scrambled, d.scrambled = end, w.Token{}
	d.add(start, end, " "+unscramble(unescape(d.text[start:end], ""))+" ", respelled)
}

func rot13(text string) string { return strings.Map(w.Rotate13, text) }

func (d *decoder) unscrambles(unscramble func(string) string, a, b *w.Token) bool {
	isWord := func(t *w.Token) bool { return w.Lookup(unscramble(unescape(d.text[t.Start:t.End], "")))&w.Known != 0 }
	return isWord(a) && isWord(b)
}

// scrambledUpTo finds where ordinary words resume in text[from:to], going backwards or forwards.
func (d *decoder) scrambledUpTo(from, to int, backwards bool) int {
	edge := from
	for _, t := range w.Tokens(d.text[from:max(from, to)]) {
		switch plain := t.Class&w.Known != 0 && t.End-t.Start > 4; {
		case plain && backwards:
			edge = from + int(t.End)
		case plain:
			return edge
		case !backwards:
			edge = from + int(t.End)
		}
	}
	return edge
}
