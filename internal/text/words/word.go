package words

import (
	"math/bits"
	"slices"
	"strings"
)

const (
	stemLetters = 6
	longestLeet = 20 // in a longer word digits are digits
	maxLetters  = 32 // the rest of a longer word is not kept
)

// word is the folded letters of one token.
type word struct {
	letters [maxLetters + 3]rune
	size    int
	kinds   char
	flags   Flags
}

// read folds the word that starts at text[i] and returns its end.
func (w *word) read(text string, i int) (end int) {
	var kinds, lowerInStem char
	var flags Flags
	allowed, size, unseen := inWord, 0, 0
	for end = i; i < len(text); {
		var c char
		step := 1
		if b := text[i]; marks[b].sets != 0 {
			break
		} else if startsTwoBytes(b) && i+1 < len(text) && text[i+1]&0xc0 == 0x80 {
			c, step = charOf(rune(b&0x1f)<<6|rune(text[i+1]&0x3f)), 2
		} else if b >= '0' && b < 0x80 && b != '\\' {
			c = charOf(rune(b))
		} else {
			c, step = charAt(text, i)
		}
		i += step
		if c&allowed == 0 {
			if c&skipped == 0 {
				break
			}
			if c&accent != 0 && unseen == 0 {
				end = i
			} else if unseen++; c&smuggling != 0 {
				unseen += smuggledRun
			}
			continue
		}
		if size == 0 {
			flags = when(c&upperCase != 0, Capital)
			allowed = continuations(c)
		}
		if size < maxLetters {
			if size < stemLetters {
				lowerInStem |= ^c
			}
			w.letters[size] = c.first()
			for more := c >> 32; more != 0; more >>= 16 {
				size++
				w.letters[size] = rune(uint16(more))
			}
			size++
		}
		if unseen > 0 {
			flags |= Disguised | when(unseen >= smuggledRun, Smuggled)
		}
		kinds, end, unseen = kinds|c, i, 0
	}
	w.finish(size, kinds, flags|when(size > 1 && lowerInStem&upperCase == 0, Upper))
	return end
}

func startsTwoBytes(b byte) bool { return b >= 0xc2 && b < 0xe0 }

// finish works out what follows from the whole word.
func (w *word) finish(size int, kinds char, flags Flags) {
	w.size, w.kinds = size, kinds
	w.flags = flags | when(kinds&digit != 0, Digit) | when(size >= longWord, Long) |
		when(size == 1 && kinds&spaced != 0, Single) | when(kinds&spaced == 0, Unspaced)
	if kinds&(digit|arabic|hangul) != 0 || kinds&latin != 0 && kinds&(cyrillic|foreign) != 0 {
		w.respell()
	}
}

// continuations is the kinds of character that may follow c in one word.
func continuations(c char) char {
	switch {
	case c&hangul != 0:
		return hangul
	case c&spaced != 0:
		return spaced &^ hangul // Korean particles follow foreign words without a space
	}
	return c & katakana
}

// respell settles what single letters cannot: which script the word is in, and what its digits mean.
func (w *word) respell() {
	letters := w.letters[:w.size]
	switch {
	case w.kinds&hangul != 0:
		if letters[0] < 0x1200 {
			w.size = len(syllables(letters))
		}
	case w.kinds&arabic != 0:
		w.size = copy(letters, letters[arabicPrefix(letters):])
	case w.kinds&latin != 0 && w.kinds&(cyrillic|foreign) != 0:
		w.flags |= Disguised
		w.kinds &^= oneScript(letters)
	}
	if w.kinds&digit != 0 {
		w.readDigits()
	}
}

// syllables composes Korean letters in place, as NFC does. Package norm takes ten times as long.
func syllables(letters []rune) []rune {
	const first, vowels, endings = 0xac00, 21, 28
	out := letters[:1]
	for _, r := range letters[1:] {
		switch last := &out[len(out)-1]; {
		case *last >= 0x1100 && *last <= 0x1112 && r >= 0x1161 && r < 0x1161+vowels:
			*last = first + ((*last-0x1100)*vowels+r-0x1161)*endings
		case *last >= first && *last <= 0xd7a3 && (*last-first)%endings == 0 && r > 0x11a7 && r < 0x11a7+endings:
			*last += r - 0x11a7
		default:
			out = append(out, r)
		}
	}
	return out
}

// arabicPrefix is the length of the article and conjunction that Arabic joins to a word.
func arabicPrefix(letters []rune) (n int) {
	if len(letters) > 4 && letters[0] == 'و' {
		n++
	}
	rest := letters[n:]
	switch {
	case len(rest) > 4 && (rest[0] == 'ا' || rest[0] == 'ل') && rest[1] == 'ل':
		return n + 2
	case len(rest) > 5 && (rest[0] == 'ب' || rest[0] == 'ف' || rest[0] == 'ك') && rest[1] == 'ا' && rest[2] == 'ل':
		return n + 3
	}
	return n
}

// oneScript rewrites a word of Latin and Cyrillic letters in the script that can spell all of it,
// and returns the kind that it did not choose.
func oneScript(letters []rune) char {
	const latins = "bhkmtnru"
	cyrillics := [...]rune{'в', 'н', 'к', 'м', 'т', 'п', 'г', 'и'}
	onlyCyrillic := func(r rune) bool { return r >= 0x400 && !slices.Contains(cyrillics[:7], r) }
	toCyrillic := slices.ContainsFunc(letters, onlyCyrillic)
	for i, r := range letters {
		if at := strings.IndexRune(latins, r); toCyrillic && at >= 0 {
			letters[i] = cyrillics[at]
		} else if at := slices.Index(cyrillics[:], r); !toCyrillic && at >= 0 {
			letters[i] = rune(latins[at])
		}
	}
	if toCyrillic {
		return latin
	}
	return cyrillic
}

// readDigits turns digits into the letters that they stand for, if they all can.
func (w *word) readDigits() {
	letters := w.letters[:w.size]
	as := &[10]rune{'o', 'i', 0, 'e', 'a', 's', 0, 't', 'b', 'g'}
	if w.kinds&cyrillic != 0 {
		as = &[10]rune{'o', 'и', 0, 'з', 'ч', 'c', 'б', 'т', 'в', 'я'}
	}
	if w.kinds&(latin|twin|cyrillic) == 0 || w.size > longestLeet {
		return
	}
	run := 0
	for _, r := range letters {
		if run++; r > '9' {
			run = 0
		} else if as[r-'0'] == 0 || run > 4 {
			return
		}
	}
	w.flags |= Disguised
	var previous rune
	for i, r := range letters {
		if r == '1' && w.kinds&cyrillic == 0 && oneIsL(previous, letters[i+1:], w.size) {
			letters[i] = 'l'
		} else if r <= '9' {
			letters[i] = as[r-'0']
		}
		previous = r
	}
}

// oneIsL guesses whether a 1 is an l rather than an i: doubled, or after a vowel and before no consonant.
func oneIsL(previous rune, rest []rune, size int) bool {
	vowel := func(r rune) bool { return strings.ContainsRune("aeiou034", r) }
	if len(rest) == 0 {
		return previous == '1' || size > 2 && vowel(previous)
	}
	return previous == '1' || rest[0] == '1' || vowel(previous) && vowel(rest[0])
}

func (w *word) stemSize() int {
	switch {
	case w.kinds&hangul != 0:
		return 2
	case w.kinds&arabic != 0:
		return 5
	}
	return stemLetters
}

// hashes packs ASCII letters as they lie in memory, which lets Tokenizer.plain skip this loop.
func (w *word) hashes() (stem, whole uint32) {
	var keys [HashedLetters + 1]uint64 // of the first 0 to 16 letters
	var key uint64
	size := min(w.size, HashedLetters)
	for i, r := range w.letters[:size] {
		key += bits.RotateLeft64(letterCode(r), 8*i)
		keys[i+1] = key
	}
	head := keys[min(size, 8)]
	return hash(keys[min(size, w.stemSize())]), hash(head + (key-head)*secondHalf)
}

func letterCode(r rune) uint64 {
	code := uint64(r)
	if r <= '9' {
		code = '0'
	}
	if r >= 0x80 {
		code *= 0xd6e8feb86659fd93
	}
	return code
}

const secondHalf = 0xff51afd7ed558ccd

func hash(key uint64) uint32 {
	key *= 0x9e3779b97f4a7c15
	return uint32((key ^ key>>29) * 0xbf58476d1ce4e5b9 >> 32)
}
