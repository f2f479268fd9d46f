package value

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"saidwho/internal/base/wordlist"
)

// months holds each month's names in English, Russian, Spanish, German, French and Portuguese.
var months = [...]string{
	"january jan январь января янв enero ene januar jänner janvier janv janeiro",
	"february feb февраль февраля фев febrero februar février fevrier févr fevereiro fev",
	"march mar март марта marzo märz mars março",
	"april apr апрель апреля апр abril abr avril avr",
	"may май мая mayo mai maio",
	"june jun июнь июня junio juni juin junho",
	"july jul июль июля julio juli juillet juil julho",
	"august aug август августа авг agosto août aout",
	"september sep sept сентябрь сентября сен septiembre septembre setembro",
	"october oct октябрь октября окт octubre oktober okt octobre outubro",
	"november nov ноябрь ноября ноя noviembre novembre novembro",
	"december dec декабрь декабря дек diciembre dic dezember dez décembre decembre déc dezembro",
}

// month returns 1 to 12, or 0 for another word.
func month(word string) int {
	word = Lower(word)
	for i, names := range months {
		if wordlist.Has(names, word) {
			return i + 1
		}
	}
	return 0
}

const (
	ordinal  = `(?:st|nd|rd|th|er|º|-?го|-?е|\.)?`
	until    = `(?:-|–|to|till|until|through|and|по|до|al?|y|e|bis(?: zum)?|und|au|et)`
	dayRange = `(\d\d?)` + ordinal + `(?:\s*` + until + `\s*(?:the )?(\d\d?)` + ordinal + `)?`
	thenYear = `(?:,?\s+(?:del? )?(\d{4})\b)?`
)

var (
	yearFirst  = lazy(`^(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:T|\b)`)
	yearLast   = lazy(`^(\d\d?)([-/.])(\d\d?)[-/.](\d{4}|\d\d)\b`)
	hanDate    = lazy(`^(?:(\d{4}) ?年 ?)?(\d\d?) ?月 ?(\d\d?) ?[日号]?(?:[至到-](\d\d?)[日号])?`)
	dayFirst   = lazy(`^` + dayRange + `\s+(?:of |de )?([^\s\d,.;:!?)'"]+)\.?` + thenYear)
	afterMonth = lazy(`^` + dayRange + thenYear)
	clockTime  = lazy(`^\d\d?(?::\d\d(?::\d\d)?|h\d\d| ?(?i:[ap]\.?m)\b)`)
	timeOfDay  = lazy(`^(?:[T ,]*\d\d?:\d\d(?::\d\d(?:\.\d{1,9})?)? ?(?:Z|[+-]\d\d:?\d\d|[AaPp][Mm]|UTC)?)?$`)
)

// parseDate gives the day. The time of day is not compared.
func parseDate(text string) (string, bool) {
	i := strings.IndexAny(text, "0123456789")
	if i < 0 || len(text) > 64 || skip(text, 0, isDigit) == len(text) {
		return "", false
	}
	if i > 0 && month(strings.Trim(text[:i], ". ")) == 0 { // only a month's name may come before the digits
		return "", false
	}
	days, end := dateAt(text, i, Locale{})
	if len(days) != 1 || !timeOfDay().MatchString(text[end:]) {
		return "", false
	}
	return days[0].Text, true
}

// InAnyYear returns a date as someone names it who leaves out the year.
func (v Value) InAnyYear() Value { return Value{Date, "0000" + v.Text[4:]} }

// Day is the date of t.
func Day(t time.Time) Value { return Value{Date, t.Format(time.DateOnly)} }

// dateAt reads the date whose first digit is at i, or both ends of a range. If it cannot tell the day
// from the month, as in 03/04/2026, it returns no value, and still returns the end.
func dateAt(text string, i int, locale Locale) (values []Value, end int) {
	rest := text[i:min(len(text), i+80)]
	if m := yearFirst().FindStringSubmatch(rest); m != nil {
		return days(m[1], atoi(m[2]), m[3]), i + len(m[0])
	}
	if m := yearLast().FindStringSubmatch(rest); m != nil {
		first, second, year := atoi(m[1]), atoi(m[3]), ("20" + m[4])[len(m[4])-2:]
		switch {
		case second > 12:
			values = days(year, first, m[3])
		case first > 12 || first == second || m[2] == "." || locale.DecimalComma:
			values = days(year, second, m[1])
		}
		return values, i + len(m[0])
	}
	if strings.Contains(rest, "月") {
		if m := hanDate().FindStringSubmatch(rest); m != nil {
			return days(m[1], atoi(m[2]), m[3], m[4]), i + len(m[0])
		}
	}
	if m := dayFirst().FindStringSubmatch(rest); m != nil && month(m[3]) > 0 {
		return days(m[4], month(m[3]), m[1], m[2]), i + len(m[0])
	}
	before := strings.TrimRight(strings.TrimSuffix(text[max(0, i-24):i], "the "), ". ")
	if named := month(before[strings.LastIndexAny(before, " \n('\"")+1:]); named > 0 {
		if m := afterMonth().FindStringSubmatch(rest); m != nil && !isDigit(byteAt(rest, len(m[0]))) {
			return days(m[3], named, m[1], m[2]), i + len(m[0])
		}
	}
	return nil, 0
}

func days(year string, month int, numbers ...string) (values []Value) {
	for _, number := range numbers {
		if day := atoi(number); day >= 1 && day <= 31 && month >= 1 && month <= 12 {
			values = append(values, Value{Date, fmt.Sprintf("%04d-%02d-%02d", atoi(year), month, day)})
		}
	}
	return values
}

// atoi reads digits that a pattern matched, and gives 0 for none.
func atoi(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}
