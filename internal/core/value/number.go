package value

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"saidwho/internal/base/wordlist"
)

// parseNumber takes only what every tool reads alike: digits, a decimal point and an exponent.
func parseNumber(text string) (string, bool) {
	text, negative := strings.CutPrefix(strings.Trim(text, " $€£¥₽"), "-")
	exponent := 0
	if e := strings.IndexAny(text, "eE"); e >= 0 {
		var err error
		if exponent, err = strconv.Atoi(text[e+1:]); err != nil || exponent < -64 || exponent > 64 {
			return "", false
		}
		text = text[:e]
	}
	whole, fraction, _ := strings.Cut(text, ".")
	digits := whole + fraction
	if digits == "" || skip(digits, 0, isDigit) < len(digits) {
		return "", false
	}
	point := len(whole) + exponent
	if point < 0 {
		digits, point = strings.Repeat("0", -point)+digits, 0
	}
	digits += strings.Repeat("0", max(0, point-len(digits)))
	whole, fraction = strings.TrimLeft(digits[:point], "0"), strings.TrimRight(digits[point:], "0")
	number := strings.TrimSuffix(cmp.Or(whole, "0")+"."+fraction, ".")
	if negative && number != "0" {
		number = "-" + number
	}
	return number, true
}

func lazy(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

var writtenNumber = lazy(`^(?:\d{1,3}(?:[ '’\x{a0}\x{202f}]\d{3})+(?:[.,]\d+)?\b|\d+(?:[.,]\d+)*)`)

var multipliers = [...]struct {
	zeros int
	words string
}{
	{3, "k thousand тыс тысяч тысячи тысяча тысячу mil mille tausend 千"},
	{4, "万"},
	{-2, "cent cents centavos centimes céntimos коп копеек"},
	{6, "million millions millionen mio млн миллион миллиона миллионов millón millones milhão milhões"},
}

// numberAt reads an amount as people write it, such as 1 250,50 or 3k. For a number that is no
// amount (15%, #42, 4GB), it returns no value, and still returns the end.
func numberAt(text string, i int, locale Locale) (values []Value, end int) {
	written := writtenNumber().FindString(text[i:min(len(text), i+64)])
	end = i + len(written)
	plain, ok := plainNumber(without(written, " '’\u00a0\u202f"), locale)
	word, wordEnd := nextWord(text, end)
	for _, m := range multipliers {
		if wordlist.Has(m.words, word) {
			plain, end = plain+"e"+strconv.Itoa(m.zeros), wordEnd
		}
	}
	if byteAt(text, i-1) == '-' && !isAlnum(byteAt(text, i-2)) {
		plain = "-" + plain
	}
	v, parsed := Parse(Number, plain, Place{})
	glued := isLetter(byteAt(text, end)) && !IsCurrency(word)
	isAmount := !glued && byteAt(text, end) != '%' && byteAt(text, i-1) != '#'
	if !ok || !parsed || !isAmount {
		return nil, end
	}
	return []Value{v}, end
}

// IsCurrency reports whether a lower-case word is a currency's code or sign.
func IsCurrency(word string) bool {
	return wordlist.Has("usd eur gbp rub cny rmb chf jpy brl mxn cad aud $ € £ ¥ ₽ r$", word)
}

// plainNumber removes the separators between groups of digits, and makes the decimal separator a point.
// Only the locale can say whether 1,250 is 1250 or 1.25.
func plainNumber(written string, locale Locale) (string, bool) {
	last := strings.LastIndexAny(written, ".,")
	if last < 0 {
		return written, true
	}
	separator, whole, tail := written[last], written[:last], written[last+1:]
	couldGroup := len(tail) == 3 && len(whole) <= 3 && whole[0] != '0'
	groupsInLocale := (separator == '.') == locale.DecimalComma
	if strings.IndexByte(whole, separator) >= 0 || couldGroup && groupsInLocale {
		whole, tail = written, ""
	}
	groups := strings.FieldsFunc(whole, func(r rune) bool { return r == '.' || r == ',' })
	return strings.Join(groups, "") + "." + tail, len(groups) == 1 || len(groups[len(groups)-1]) == 3
}

// hanNumberAt reads Chinese numerals such as 一千二百五十 or 两万五.
func hanNumberAt(text string, i int) (n, end int) {
	section, digit, unit := 0, 0, 1
	for end = i; end+3 <= len(text) && end-i < 48; end += 3 {
		char := text[end : end+3]
		if d := strings.Index("零一二三四五六七八九两", char); d >= 0 && d%3 == 0 {
			digit = d / 3
			if char == "两" {
				digit = 2
			} else if digit == 0 {
				unit = 1
			}
		} else if u := strings.Index("十百千", char); u >= 0 && u%3 == 0 {
			unit = [...]int{10, 100, 1000}[u/3]
			section, digit = section+max(digit, 1)*unit, 0
		} else if char == "万" {
			n, section, digit, unit = (section+digit)*10000, 0, 0, 10000
		} else {
			break
		}
	}
	return n + section + digit*max(unit/10, 1), end
}
