package words

import (
	"math/bits"
	"unicode/utf8"
)

// Count is utf8.RuneCountInString, eight bytes at a time where characters have one or two bytes.
func Count(text string) (n int) {
	for len(text) > 0 {
		size, characters := shortCharacters(text)
		text, n = text[size:], n+characters
		for read := 0; read < 8 && len(text) > 0; n++ {
			_, size := utf8.DecodeRuneInString(text)
			text, read = text[size:], read+size
		}
	}
	return n
}

// Valid is utf8.ValidString, and faster where Count is.
func Valid(text string) bool {
	size, _ := shortCharacters(text)
	return utf8.ValidString(text[size:])
}

// shortCharacters measures a start of text that is valid characters of one or two bytes.
func shortCharacters(text string) (size, characters int) {
	var awaited uint64 // the high bit of the first byte, if a character goes on there
	for ; size+8 <= len(text); size += 8 {
		x := load(text[size:])
		startsPlain := (x|awaited)&highs == 0
		if startsPlain && size+32 <= len(text) && (load(text[size+8:])|load(text[size+16:])|load(text[size+24:]))&highs == 0 {
			size, characters = size+24, characters+32
			continue
		}
		leading, following := x&(x<<1)&highs, x&^(x<<1)&highs
		overlong := ^(x&(0x1e*ones) + 0x7f*ones)
		if following != leading<<8|awaited || leading&(x<<2|overlong) != 0 {
			break
		}
		awaited, characters = leading>>56, characters+8-bits.OnesCount64(following)
	}
	return size - int(awaited>>7), characters - int(awaited>>7)
}
