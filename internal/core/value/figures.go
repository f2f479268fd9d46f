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

// Figures yields the accounts, phone numbers, dates and amounts of a person's text, in order. Each
// digit belongs to one figure only, so the 2026 of a date is not also an amount. A figure that we
// cannot read for sure comes with an empty Text.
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
	opensPhone := (text[i] == '+' || text[i] == '(') && isDigit(byteAt(text, i+1))
	if !isAlnum(text[i]) && !opensPhone {
		return false
	}
	before, _ := utf8.DecodeLastRuneInString(text[:i])
	if strings.ContainsRune("-_./:", before) {
		followsLabel := before == ':' && isLetter(byteAt(text, i-2)) // as in IBAN:DE89…
		continuesName := before == '.' || isAlnum(byteAt(text, i-2))
		return followsLabel || !continuesName
	}
	if isUnspaced(before) || !unicode.IsLetter(before) && !unicode.IsDigit(before) {
		return true
	}
	return isDigit(text[i]) && i >= 3 && IsCurrency(Lower(text[i-3:i])) // USD50
}

// hanAmountAt reads Chinese numerals only in a date or before a unit of money. Elsewhere they are
// mostly parts of words.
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

// Accounts yields the accounts and phone numbers of a long text. For speed it looks only at every
// third byte, which is enough because each of them has three digits in a row.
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
			if byteAt(text, start-1) == '\\' && start < i { // the n of \n is no part of the account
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

// accountNear reads the account that covers start. It may begin a little earlier, because Accounts
// can step over short groups such as the "+1 (" of +1 (555) 123-4567.
func accountNear(text string, done, start int) ([]Value, int) {
	from := start
	mayLeadIn := func(b byte) bool { return isDigit(b) || b-'A' < 26 || isPhoneSign(b) }
	for from > max(done, start-12) && mayLeadIn(text[from-1]) {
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
