package words

import "math/bits"

// The fast paths give the same tokens as Tokenizer.any for the commonest kinds of word, and stop
// at anything else.

const (
	ones  = 0x0101010101010101
	highs = 0x80 * ones
	cases = 0x20 * ones // the bits that make ASCII letters lower case

	stemMask = 1<<(8*stemLetters) - 1
)

// plain reads words of ASCII letters, eight bytes at a time.
func (t *Tokenizer) plain(buf []Token) int {
	text, i, f := t.text, t.pos, t.flags
	for n := range buf {
		for ; uint(i) < uint(len(text)) && marks[text[i]].sets != 0; i++ {
			f = marks[text[i]].after(f)
		}
		if i+17 > len(text) {
			t.pos, t.flags = i, f
			return n
		}
		ahead := text[i : i+17]
		first := load(ahead)
		others := nonLetters(first)
		size, mask := bits.TrailingZeros64(others)>>3, below(others)
		whole := (first | cases) & mask
		if others == 0 {
			second := load(ahead[8:])
			others = nonLetters(second)
			size, mask = 8+bits.TrailingZeros64(others)>>3, stemMask
			whole = first | cases + (second|cases)&below(others)*secondHalf
		}
		next := marks[ahead[size]].sets
		if next == 0 || size == 16 {
			t.pos, t.flags = i, f
			return n
		}
		mask &= stemMask
		token := &buf[n]
		token.Start, token.End = uint32(i), uint32(i+size)
		token.Flags = f | (Flags(^first&0x20)*(Capital/0x20)|Flags((first&mask&cases-1)>>63)*Upper|Single|Long)&shapes[size&15]
		token.Stem, token.Word = hash((first|cases)&mask), hash(whole)
		i, f = i+size+1, next
	}
	t.pos, t.flags = i, f
	return len(buf)
}

// shapes is the flags that a word of each length can have.
var shapes = [16]Flags{
	1: Capital | Single, worded, worded, worded, worded, worded, worded, worded, worded, worded, worded, worded, worded,
	worded | Long, worded | Long,
}

// worded is the flags of a word of two letters or more.
const worded = Capital | Upper

func load(s string) uint64 {
	_ = s[7]
	return uint64(s[0]) | uint64(s[1])<<8 | uint64(s[2])<<16 | uint64(s[3])<<24 |
		uint64(s[4])<<32 | uint64(s[5])<<40 | uint64(s[6])<<48 | uint64(s[7])<<56
}

// nonLetters has the high bit of each byte that is not an ASCII letter.
func nonLetters(x uint64) uint64 {
	lower := x&^highs | cases
	return (^(lower + (0x80-'a')*ones) | (lower + (0x7f-'z')*ones) | x) & highs
}

// below masks the bytes before the first that has its high bit in found.
func below(found uint64) uint64 { return (found ^ (found - 1)) >> 8 }

// nonDigits has the high bit of each byte that is not an ASCII digit.
func nonDigits(x uint64) uint64 {
	x ^= '0' * ones
	return (x&^highs + (0x80-10)*ones | x) & highs
}

// number reads up to seven digits.
func (t *Tokenizer) number(token *Token) bool {
	i := t.pos
	if i+8 > len(t.text) {
		return false
	}
	others := nonDigits(load(t.text[i:]))
	size := bits.TrailingZeros64(others) >> 3
	if size&7 == 0 || marks[t.text[i+size]].sets == 0 {
		return false
	}
	whole := '0' * ones & below(others)
	flags := t.flags | Digit | when(size == 1, Single)
	*token = Token{Start: uint32(i), End: uint32(i + size), Stem: hash(whole & stemMask), Word: hash(whole), Flags: flags}
	t.pos, t.flags = i+size, 0
	return true
}

// name reads ASCII letters and digits of any length, as in ids and hashes, unless the digits may stand for letters.
func (t *Tokenizer) name(token *Token) bool {
	text, end := t.text, t.pos
	var halves [3]uint64
	var letters, digits, literal uint64
	for others, n := uint64(0), 0; others == 0; n = min(n+1, 2) {
		if end+8 > len(text) {
			return false
		}
		x := load(text[end:])
		notLetter, notDigit := nonLetters(x), nonDigits(x)
		others = notLetter & notDigit
		inside := others&-others>>7 - 1
		own := notLetter & inside
		halves[n] = (x | cases) &^ (own >> 7 * 0x0f) & inside
		letters, digits = letters|notDigit&inside, digits|own
		literal |= own &^ (((x&^highs | 0x04*ones) ^ '6'*ones) + 0x7f*ones)
		end += bits.TrailingZeros64(others) >> 3
	}
	size := end - t.pos
	if size < 2 || letters != 0 && digits != 0 && literal == 0 && size <= longestLeet || !endsWord(text, end) {
		return false
	}
	stem, first := halves[0]&stemMask, load(text[t.pos:])
	flags := t.flags | when(byte(first)-'A' < 26, Capital) | when(first&stem&cases == 0, Upper) |
		when(digits != 0, Digit) | when(size >= longWord, Long)
	whole := halves[0] + halves[1]*secondHalf
	*token = Token{Start: uint32(t.pos), End: uint32(end), Stem: hash(stem), Word: hash(whole), Flags: flags}
	t.pos, t.flags = end, 0
	return true
}

func endsWord(text string, i int) bool {
	if marks[text[i]].sets != 0 {
		return true
	}
	c, _ := charAt(text, i)
	return c&(spaced|skipped) == 0
}

// unspaced reads characters that are words by themselves, while no accent may follow.
func (t *Tokenizer) unspaced(buf []Token) int {
	c, size := charAt(t.text, t.pos)
	for n := range buf {
		end := t.pos + size
		if c&inWord != alone || c>>32 != 0 || end == len(t.text) {
			return n
		}
		word := hash(letterCode(c.first()))
		if c, size = charAt(t.text, end); c&skipped != 0 {
			return n
		}
		buf[n] = Token{Start: uint32(t.pos), End: uint32(end), Stem: word, Word: word, Flags: t.flags | Unspaced}
		t.pos, t.flags = end, 0
	}
	return len(buf)
}
