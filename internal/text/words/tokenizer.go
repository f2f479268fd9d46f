package words

// Tokenizer cuts a text into tokens, a buffer at a time. The text must be under 4 GiB.
type Tokenizer struct {
	text  string
	pos   int
	flags Flags
	word  word
}

// Reset starts on text.
func (t *Tokenizer) Reset(text string) { t.ResetAt(text, 0) }

// ResetAt starts at the byte offset from, as if the text began there.
func (t *Tokenizer) ResetAt(text string, from int) {
	t.text, t.pos, t.flags = text, from, Space|Sentence|Line|Paragraph
}

// Tokens is all the tokens of a short text.
func Tokens(text string) []Token {
	var t Tokenizer
	var all []Token
	var buf [64]Token
	t.Reset(text)
	for chunk := t.Next(buf[:]); len(chunk) > 0; chunk = t.Next(buf[:]) {
		all = append(all, chunk...)
	}
	return all
}

// Next fills buf and returns the filled part, which is empty once the text is used up.
func (t *Tokenizer) Next(buf []Token) []Token {
	n := 0
	for n < len(buf) && t.pos <= len(t.text) {
		if n += t.plain(buf[n:]); n == len(buf) {
			break
		}
		more := 0
		if t.atCyrillic() {
			more = t.cyrillic(buf[n:])
		} else if t.pos < len(t.text) && t.text[t.pos]&0xf0 == 0xe0 {
			more = t.unspaced(buf[n:])
		}
		if more > 0 {
			n += more
			continue
		}
		switch token := &buf[n]; {
		case t.atASCIIWord() && (t.number(token) || t.name(token)):
		case t.gap() && (t.atASCIIWord() || t.atCyrillic()):
			continue
		default:
			t.any(token)
		}
		n++
	}
	classes(buf[:n])
	return buf[:n]
}

// Chunks is Next for readers of whole sentences: a chunk ends where a sentence, line or field ends,
// unless that one takes more than half of buf.
func (t *Tokenizer) Chunks(buf []Token, read func([]Token)) {
	for held := 0; ; {
		n := held + len(t.Next(buf[held:]))
		if t.pos > len(t.text) {
			read(buf[:n])
			return
		}
		cut := n
		for i := n - 1; i >= n/2; i-- {
			if buf[i].Flags&(Break|Line) != 0 {
				cut = i
				break
			}
		}
		read(buf[:cut])
		held = copy(buf, buf[cut:n])
	}
}

// when compiles to a conditional move.
func when(condition bool, f Flags) Flags {
	if condition {
		return f
	}
	return 0
}

func (t *Tokenizer) atASCIIWord() bool {
	return t.pos < len(t.text) && (t.text[t.pos]|0x20-'a' < 26 || t.text[t.pos]-'0' < 10)
}

func (t *Tokenizer) atCyrillic() bool { return t.pos < len(t.text) && t.text[t.pos]&0xfe == 0xd0 }

// gap passes over what stands before the next word, and reports whether there was anything.
func (t *Tokenizer) gap() bool {
	text, i, f := t.text, t.pos, t.flags
	for unseen := 0; i < len(text); {
		if m := marks[text[i]]; m.sets != 0 {
			f, i, unseen = m.after(f), i+1, 0
			continue
		}
		c, size := charAt(text, i)
		if c&inWord != 0 {
			break
		}
		if i += size; c&skipped != 0 {
			unseen += int(c & unseenChar / unseenChar)
			f |= when(c&smuggling != 0 || unseen >= smuggledRun, Smuggled)
		} else {
			f, unseen = markOf(c.first()).after(f), 0
		}
	}
	passed := i > t.pos
	t.pos, t.flags = i, f
	return passed
}

// any reads the token that starts here, whatever it is written in.
func (t *Tokenizer) any(token *Token) {
	i, f := t.pos, t.flags
	if i == len(t.text) {
		*token = Token{Start: uint32(i), End: uint32(i), Flags: f | Space | Sentence | Line | Paragraph}
		t.pos++
		return
	}
	t.pos, t.flags = t.word.read(t.text, i), 0
	token.Start, token.End, token.Flags = uint32(i), uint32(t.pos), f|t.word.flags
	token.Stem, token.Word = t.word.hashes()
}

// smuggledRun is the number of invisible characters in a row that no script or emoji needs.
const smuggledRun = 4
