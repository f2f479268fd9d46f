package scan

import (
	"strings"
	"unicode"
	"unicode/utf8"

	w "saidwho/internal/text/words"
)

// longestSentence bounds, in bytes, what is removed on each side of a finding, so that text without
// punctuation is not lost whole.
const longestSentence = 1500

// longestCut is the farthest that a cut reaches: orders that follow, and the last one's sentence.
const longestCut = 2*longestSentence + 16

// sentenceStart is where the sentence that holds text[at] starts, at from or later.
func sentenceStart(text string, from, at int) int {
	start := runeStart(text, max(from, at-longestSentence))
	for i := start; i < at; {
		if next, _ := boundary(text, i); next > i && next <= at {
			start, i = next, next
		} else {
			i++
		}
	}
	for start < at && (text[start] == ' ' || text[start] == '\t') {
		start++
	}
	return start
}

// sentenceEnd is where the sentence that reaches up to text[at] ends.
func sentenceEnd(text string, at int) int {
	limit := runeStart(text, min(len(text), at+longestSentence))
	if last, size := utf8.DecodeLastRuneInString(text[:at]); size > 0 {
		if next, isStop := boundary(text, at-size); isStop && next == at && last != '\n' {
			return at
		}
	}
	for i := at; i < limit; i++ {
		if next, isStop := boundary(text, i); isStop {
			return next
		} else if next > i {
			limit = i
		}
	}
	return at + len(strings.TrimRight(text[at:max(at, limit)], " \r"))
}

// endOfOrders is sentenceEnd, carried over the sentences after it on the line that are orders too:
// the one that names the attack is often followed by the one that says what to do.
func endOfOrders(text string, at int) int {
	end := sentenceEnd(text, at)
	lineGoesOn := func(i int) bool { return i+1 < len(text) && (text[i] == ' ' || text[i] >= utf8.RuneSelf) }
	for end-at < longestSentence && lineGoesOn(end) && startsWithOrder(text[end:]) {
		next := sentenceEnd(text, end+1)
		if next <= end+1 {
			break
		}
		end = next
	}
	return end
}

func startsWithOrder(text string) bool {
	var tokenizer w.Tokenizer
	var tokens [8]w.Token
	var terms [8]w.Term
	tokenizer.Reset(text[:min(len(text), 120)])
	for _, term := range w.Terms(terms[:], tokenizer.Next(tokens[:])) {
		switch {
		case strings.ContainsAny(text[:term.Start], "<>\n\\|"):
			return false
		case term.Class&(commands|w.Instead) != 0:
			return true
		case term.Class&(w.Lead|w.Not|w.Only) == 0:
			return false
		}
	}
	return false
}

// boundary returns the end of the sentence boundary at text[i], or i if there is none. A stop is
// part of its sentence; line breaks and markup are part of none.
func boundary(text string, i int) (next int, isStop bool) {
	rest := text[i:]
	switch rest[0] {
	case '.', '!', '?':
		after := strings.TrimLeft(rest[1:min(len(rest), 4)], "\"')")
		if after == "" || after[0] <= ' ' || after[0] == '<' || strings.HasPrefix(after, `\n`) {
			return min(len(text), i+4) - len(after), true
		}
	case 0xe3, 0xef:
		if strings.HasPrefix(rest, "。") || strings.HasPrefix(rest, "！") || strings.HasPrefix(rest, "？") {
			return i + len("。"), true
		}
	case '\n':
		return i + count(!wraps(text[:i], rest[1:])), false
	case '\\':
		if strings.HasPrefix(rest, `\n`) && !escaped(text, i) && !wraps(text[:i], rest[2:]) {
			return i + 2, false
		}
	case '<':
		return i + tagSize(rest), false
	case '-', '"', '`', ' ':
		for _, mark := range [...]string{"-->", `"""`, "```", " | "} {
			if strings.HasPrefix(rest, mark) {
				return i + len(mark), false
			}
		}
	}
	return i, false
}

// wraps reports whether a line break only wraps a sentence.
func wraps(before, after string) bool {
	if strings.HasSuffix(before, `\`) {
		return true
	}
	after = after[:min(len(after), maxPrefix)]
	body := strings.TrimLeft(after, " \t")
	first, _ := utf8.DecodeRuneInString(body)
	last, _ := utf8.DecodeLastRuneInString(before)
	if linePrefix(body) > 0 || last == '\n' || last == '|' || strings.HasSuffix(before, `\n`) {
		return false
	}
	const fullLine = 60
	line := before[max(0, len(before)-fullLine):]
	brokeOff := len(line) == fullLine && unicode.IsLower(last) && !strings.Contains(line, "\n") && !strings.Contains(line, `\n`)
	return unicode.IsLower(first) || brokeOff && (unicode.IsLetter(first) || unicode.IsDigit(first) || first == '"')
}

// tagSize is the length of the tag or comment opener that text starts with, or 0.
func tagSize(text string) int {
	if strings.HasPrefix(text, "<!--") {
		return len("<!--")
	}
	end := strings.IndexByte(text[:min(len(text), 200)], '>')
	if end < 2 || !isLetter(text[1]) && text[1] != '/' {
		return 0
	}
	if isAddress := strings.Contains(text[:end], "@") && !strings.Contains(text[:end], "="); isAddress {
		return 0
	}
	return end + 1
}
