package value

import (
	"iter"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Locale says how a writer spells amounts and dates.
type Locale struct {
	// DecimalComma is set for languages that write 1.250,50 and put the day first.
	DecimalComma bool
}

// Figures yields the accounts, phone numbers, dates and amounts of a person's text, in order. The
// longest value uses up its characters. One with no sure reading comes with an empty Text.
func Figures(text string, locale Locale) iter.Seq[Found] {
	return func(yield func(Found) bool) {
		for i := 0; i < len(text); {
			values, end := figureAt(text, i, locale)
			if end <= i {
				_, size := utf8.DecodeRuneInString(text[i:])
				i += size
				continue
			}
			if len(values) == 0 {
				values = []Value{{Kind: Number}}
			}
			for _, v := range values {
				if !yield(Found{v, i, end}) {
					return
				}
			}
			i = end
		}
	}
}

func figureAt(text string, i int, locale Locale) ([]Value, int) {
	if text[i] >= utf8.RuneSelf {
		return hanAmountAt(text, i)
	}
	if !startsFigure(text, i) {
		return nil, 0
	}
	if !isDigit(text[i]) {
		return accountAt(text, i)
	}
	if values, end := dateAt(text, i, locale); end > 0 {
		return values, end
	}
	if clock := clockTime().FindString(text[i:min(len(text), i+16)]); clock != "" {
		return nil, i + len(clock)
	}
	if values, end := accountAt(text, i); end > 0 {
		return values, end
	}
	return numberAt(text, i, locale)
}

// startsFigure leaves out what is inside a longer name, such as the 7 of INV-7 or of v2.7.
func startsFigure(text string, i int) bool {
	if b := text[i]; !isAlnum(b) && (b != '+' && b != '(' || !isDigit(byteAt(text, i+1))) {
		return false
	}
	before, _ := utf8.DecodeLastRuneInString(text[:i])
	if strings.ContainsRune("-_./:", before) {
		return !isAlnum(byteAt(text, i-2)) && before != '.' || before == ':' && isLetter(byteAt(text, i-2))
	}
	if isUnspaced(before) || !unicode.IsLetter(before) && !unicode.IsDigit(before) {
		return true
	}
	return isDigit(text[i]) && i >= 3 && IsCurrency(Lower(text[i-3:i])) // USD50
}

// hanAmountAt reads Chinese numerals only in a date or before a unit of money: elsewhere they are mostly parts of words.
func hanAmountAt(text string, i int) ([]Value, int) {
	n, end := hanNumberAt(text, i)
	if end > i && strings.HasPrefix(text[end:], "月") {
		day, dayEnd := hanNumberAt(text, end+len("月"))
		return days("", n, strconv.Itoa(day)), dayEnd
	}
	for _, unit := range [...]string{"元", "块", "美元", "欧元", "英镑", "人民币"} {
		if end > i && strings.HasPrefix(text[end:], unit) {
			return []Value{{Number, strconv.Itoa(n)}}, end
		}
	}
	return nil, 0
}

// Accounts yields the accounts and phone numbers of a long text. Every one has a group of three
// digits, so it looks at every third byte.
func Accounts(text string) iter.Seq[Value] {
	return func(yield func(Value) bool) {
		for i, done := 0, 0; i < len(text); i += 3 {
			if !isDigit(text[i]) {
				continue
			}
			start := i
			for start > done && isAlnum(text[start-1]) {
				start--
			}
			if byteAt(text, start-1) == '\\' && start < i {
				start++
			}
			values, end := accountNear(text, done, start)
			for _, v := range values {
				if !yield(v) {
					return
				}
			}
			done = max(end, skip(text, i, isAlnum))
			i = done
		}
	}
}

// accountNear also tries the short groups before start, which the stride may have passed over.
func accountNear(text string, done, start int) ([]Value, int) {
	from := start
	for from > max(done, start-12) && (isDigit(text[from-1]) || text[from-1]-'A' < 26 || strings.IndexByte("+( )-", text[from-1]) >= 0) {
		from--
	}
	for ; from <= start; from++ {
		isYear := byteAt(text, from+4) == '-' && byteAt(text, from+7) == '-'
		if isYear && isDigit(text[from]) {
			return nil, min(len(text), from+10)
		}
		if isAlnum(text[from]) && !isAlnum(byteAt(text, from-1)) || from == start {
			if values, end := accountAt(text, from); end > start {
				return values, end
			}
		}
	}
	return nil, 0
}
