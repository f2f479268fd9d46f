package intent

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

type span struct{ start, end int }

// withoutPasted drops what the user marked as someone else's: lines quoted with >, and all that
// follows a forwarded message's header.
func withoutPasted(text string) (own string, hadPasted bool) {
	var out strings.Builder
	for line := range strings.Lines(text) {
		trimmed := strings.ToLower(strings.TrimSpace(line))
		if header := strings.Trim(trimmed, "-: "); header != trimmed && isForwardHeader(header) {
			return out.String(), true
		}
		if strings.HasPrefix(trimmed, ">") {
			line, hadPasted = "\n", true
		}
		out.WriteString(line)
	}
	return out.String(), hadPasted
}

func isForwardHeader(line string) bool {
	switch line {
	case "forwarded message", "begin forwarded message", "original message", "пересылаемое сообщение", "исходное сообщение",
		"mensaje reenviado", "weitergeleitete nachricht", "message transféré", "mensagem encaminhada", "转发的邮件":
		return true
	}
	return false
}

const longestQuote = 1000

// closers gives the marks that can end a quotation which r opens.
func closers(r rune) string {
	switch r {
	case '\'', '"', '`':
		return string(r)
	case '“', '„':
		return "”“"
	case '‘':
		return "’"
	case '«':
		return "»"
	case '「', '『', '《':
		return "」』》"
	}
	return ""
}

// quotations finds what stands between quotation marks or code fences.
func quotations(text string) (quotes []span) {
	unclosedUntil := map[rune]int{} // so that a row of opening marks is searched once
	for i, before := 0, ' '; i < len(text); {
		r, size := utf8.DecodeRuneInString(text[i:])
		start, end := i+size, -1
		if strings.HasPrefix(text[i:], "```") {
			start, size = i+3, 3
			end = strings.Index(text[start:], "```")
			if end >= 0 {
				end += start
			}
		} else if marks := closers(r); marks != "" && !isSpacedLetter(before) && i >= unclosedUntil[r] {
			end = closingMark(text, start, marks)
			if end < 0 {
				unclosedUntil[r] = start + len(quotable(text, start))/2
			}
		}
		i, before = start, r
		if end >= 0 {
			quotes = append(quotes, span{start, end})
			_, closer := utf8.DecodeRuneInString(text[end:])
			i = end + max(size, closer)
		}
	}
	return quotes
}

func quotable(text string, start int) string {
	line, _, _ := strings.Cut(text[start:min(len(text), start+longestQuote)], "\n")
	return line
}

// closingMark passes over apostrophes, which have a letter behind them.
func closingMark(text string, start int, marks string) int {
	for i, r := range quotable(text, start) {
		if strings.ContainsRune(marks, r) {
			if after, _ := utf8.DecodeRuneInString(text[start+i+utf8.RuneLen(r):]); !isSpacedLetter(after) {
				return start + i
			}
		}
	}
	return -1
}

func isSpacedLetter(r rune) bool {
	return (unicode.IsLetter(r) || unicode.IsDigit(r)) && !unicode.Is(unicode.Han, r)
}
