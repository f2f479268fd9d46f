package words

import (
	"strings"
	"sync/atomic"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// char is a folded character: what kind it is, and the runes that it folds to.
type char uint64

const (
	latin char = 1 << iota
	cyrillic
	twin // a letter that Latin shares with Cyrillic or Greek, folded to the Latin one
	digit
	arabic
	hangul
	otherLetter
	katakana
	alone // a word by itself
	accent
	unseenChar
	smuggling
	upperCase
	foreign // a twin that was not written in Latin

	spaced  = latin | cyrillic | twin | digit | arabic | hangul | otherLetter
	inWord  = spaced | katakana | alone
	skipped = accent | unseenChar

	firstShift = 14 // 18 bits, then two more runes of 16 bits for ligatures
)

func (c char) first() rune { return rune(uint32(c) >> firstShift) }

// pages remembers the folded characters of each block of 64 runes from its first use, so that a
// short-lived process pays only for the scripts that it meets.
var pages [0x20000 >> 6]atomic.Pointer[[64]char]

func charOf(r rune) char {
	if int(r>>6) < len(pages) {
		if page := pages[r>>6].Load(); page != nil {
			return page[r&63]
		}
	}
	return newChar(r)
}

func newChar(r rune) char {
	switch {
	case r >= 0x4e00 && r <= 0x9fff, r >= 0x20000 && r <= 0x3ffff:
		return alone | char(r)<<firstShift
	case r >= 0xac00 && r <= 0xd7a3:
		return hangul | char(r)<<firstShift
	case r >= 0xe0000 && r <= 0xe007f:
		return unseenChar | smuggling
	case r >= 0xe0080 && r <= 0xe0fff:
		return unseenChar
	case r > 0x3ffff:
		return unicode.ReplacementChar << firstShift
	}
	page := new([64]char)
	for i := range page {
		page[i] = foldRune(r&^63 + rune(i))
	}
	pages[r>>6].Store(page)
	return page[r&63]
}

func foldRune(r rune) char {
	switch {
	case r == 0x202e:
		return unseenChar | smuggling
	case r == 0x85 || r == 0x2028 || r == 0x2029:
		return '\n' << firstShift
	case r < 0x80 && marks[r].sets != 0:
		return char(r) << firstShift
	case r == 0x2800 || r == 0x3164 || r == 0xffa0: // blanks that stand in for a space
		return ' ' << firstShift
	case unicode.IsControl(r) || r == unicode.ReplacementChar || r >= 0x80 && invisible(r):
		return unseenChar
	case isAccent(r):
		return accent
	}
	return foldVisible(r)
}

// foldVisible packs the letters that r is made of, three at most, or else reads it as punctuation.
func foldVisible(r rune) char {
	var c char
	count := 0
	for _, part := range decompose(r) {
		if kind, folded := foldLetter(part); kind != 0 && !isAccent(part) {
			if count == 3 || count > 0 && folded > 0xffff {
				return unicode.ReplacementChar << firstShift
			}
			c |= kind | char(folded)<<[...]int{firstShift, 32, 48}[count]
			count++
		}
	}
	if count == 0 {
		return char(foldPunctuation(r)) << firstShift
	}
	return c
}

func decompose(r rune) string {
	switch {
	case r < 0x80 || r == '™' || r == '№':
		return string(r)
	case r == 'ß' || r == 'ẞ':
		return "ss"
	case r >= '🅐' && r <= '🅩':
		return string('A' + r - '🅐')
	case r >= '🅰' && r <= '🆉':
		return string('A' + r - '🅰')
	}
	return norm.NFKD.String(string(r))
}

// isAccent reports marks that may be left out in writing. Indic vowel signs may not.
func isAccent(r rune) bool {
	isIndic := r >= 0x900 && r <= 0xdff
	return r == 0x640 || r == 0xff9e || r == 0xff9f || r >= 0x300 && !isIndic && unicode.In(r, unicode.Mn, unicode.Me)
}

// Each string is pairs: a character, then what it is read as.
const (
	// Russian writes these, so they fold the same way in every word.
	twins = "аaеeоoрpсcуyхxіi"
	// Greek capitals look like other Latin letters than their small forms do.
	lookAlikes = "ΑaΒbΕeΖzΗhΙiΚkΜmΝnΟoΡpΤtΥyΧxαaβbγyεeηnιiκkμuνvοoρpςcτtυuχxωwϲcϳj" +
		"ѕsјjԁdһhӏlӀiԛqԝwԍgѵvүyѡwոnսuօoհhցgզqՏsՕoՍuᎪaᏴbᏟcᎠdᎬeᏀgᎻhᎫjᏦkᏞlᎷmᏢpᎡrᏚsᎢtᏙvᎳwᏃz" +
		"ɑaɡgıiɩiȷjłlŁløoØođdĐdħhɦhᴀaʙbᴄcᴅdᴇeꜰfɢgʜhɪiᴊjᴋkʟlᴍmɴnᴏoᴘpǫqʀrꜱsᴛtᴜuᴠvᴡwʏyᴢz"
	spellings   = "ىيةهیيکكґг"
	punctuation = "“\"”\"„\"«\"»\"「\"」\"『\"』\"‘'’'‚'‹'›'´'、,،,؛;؟?।.【[】]〔[〕]《<》>⟦[⟧]•*·*−-。。｡。！！？？"
)

func paired(pairs string, r rune) (rune, bool) {
	if r < 0x80 {
		return r, false
	}
	_, rest, found := strings.Cut(pairs, string(r))
	for _, next := range rest {
		return next, found
	}
	return r, false
}

func foldLetter(r rune) (kind char, folded rune) {
	if unicode.IsDigit(r) {
		if r > '9' {
			r = '0'
		}
		return digit, r
	}
	if r == 'ʼ' || !unicode.IsLetter(r) && !unicode.IsMark(r) {
		return 0, r
	}
	if unicode.IsUpper(r) {
		kind = upperCase
	}
	lower := unicode.ToLower(r)
	if as, ok := paired(twins, lower); ok {
		return kind | twin | foreign, as
	}
	for _, form := range [...]rune{r, lower} {
		if as, ok := paired(lookAlikes, form); ok {
			return kind | scriptOf(as) | foreign, as
		}
	}
	if lower >= 0x490 && lower < 0x700 && !strings.ContainsRune("يهكг", lower) {
		lower, _ = paired(spellings, lower)
	}
	return kind | scriptOf(lower), lower
}

func scriptOf(r rune) char {
	switch {
	case r < 0x80 && strings.ContainsRune(twins, r):
		return twin
	case r < 0x2b0:
		return latin
	case r >= 0x400 && r < 0x530:
		return cyrillic
	case r >= 0x600 && r < 0x700:
		return arabic
	case r == 'ー' || unicode.Is(unicode.Katakana, r):
		return katakana
	case unicode.Is(unicode.Hangul, r):
		return hangul
	case unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Thai):
		return alone
	}
	return otherLetter
}

func foldPunctuation(r rune) rune {
	if as, ok := paired(punctuation, r); ok {
		return as
	}
	switch {
	case r == 'ʼ':
		return '\''
	case unicode.IsSpace(r):
		return ' '
	case unicode.Is(unicode.Pd, r):
		return '-'
	}
	if plain := decompose(r); plain[0] < 0x80 && plain[0] != ' ' {
		return rune(plain[0])
	}
	return r
}
