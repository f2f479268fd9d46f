package scan

import w "saidwho/internal/text/words"

// decoder watches the token stream for signs of encoded or disguised text, and notes as edits what
// that text says. Each of its readers remembers how far it got, so that no byte is decoded twice.
type decoder struct {
	text string
	editList
	found []finding

	previous w.Token
	size     uint32 // of the tokens in the current run of equally long ones; 0 for single letters
	run      int
	runStart int
	// scrambled is the last word that was seen in ROT13 or backwards.
	scrambled w.Token

	done    struct{ blob, run, leet, leetWord, markup, query, scrambled, override int }
	scratch [2][]byte
}

// shortestRun is the number of equally long tokens in a row that may be one word spelled out.
const shortestRun = 4

func (d *decoder) begin(text string) {
	*d = decoder{text: text, scratch: d.scratch}
}

func (d *decoder) read(tokens []w.Token) {
	const signs = w.Long | w.Smuggled | w.Disguised | w.TagOpen | w.At | w.Bang | w.Operator
	size, run, runStart := d.size, uint(d.run), d.runStart
	for i := range tokens {
		t := &tokens[i]
		own := t.End - t.Start
		if t.Flags&w.Single != 0 {
			own = 0
		}
		if run++; own != size {
			run, runStart = 1, int(t.Start)
		}
		size = own
		if t.Flags&w.Digit != 0 && own > 5 && isLower(d.text[t.End-1]) {
			d.readGlued(t)
		}
		if t.Flags&signs != 0 || t.Class&w.Scrambled != 0 || run%shortestRun == 0 {
			if i > 0 {
				d.previous = tokens[i-1]
			}
			if d.inspect(t); run%shortestRun == 0 && runStart >= d.done.run && maySpell(t, size, run) {
				d.readRun(runStart, size)
			}
		}
	}
	d.size, d.run, d.runStart, d.previous = size, int(run), runStart, tokens[len(tokens)-1]
}

// maySpell reports whether a run that has reached t can be letters or bytes.
func maySpell(t *w.Token, size uint32, run uint) bool {
	if size == 0 {
		return t.Flags&w.Digit == 0
	}
	return run == shortestText && t.Flags&w.Unspaced == 0
}

func (d *decoder) inspect(t *w.Token) {
	start, end, edits := int(t.Start), int(t.End), len(d.edits)
	if t.Flags&w.Smuggled != 0 {
		d.readInvisible(int(d.previous.End), end)
	}
	if t.Flags&w.Long != 0 && start >= d.done.blob && !d.readBlob(start, end) {
		d.readUnspaced(t)
	}
	if t.Flags&w.TagOpen != 0 && start >= d.done.markup {
		d.readMarkup(t)
	}
	if t.Class&w.Scrambled != 0 && start >= d.done.scrambled {
		d.readScrambled(t)
	}
	if t.Flags&w.Disguised != 0 && t.Class == 0 && len(d.edits) == edits && end-start > 4 {
		d.readSeparated(start, end)
	}
	if t.Class&w.Known != 0 && end-start > 2 && start > max(d.done.query, d.done.blob) && d.text[start-1] == '+' {
		d.readQuery(start - 1)
	}
	if t.Flags&(w.Disguised|w.At|w.Bang|w.Operator) != 0 && start >= max(d.done.leet, d.done.leetWord, d.done.blob) {
		d.readLeet(t)
	}
}
