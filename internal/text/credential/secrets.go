package credential

import (
	"iter"
	"slices"
	"strings"
)

// Holds errs towards finding a credential, since that only marks a session. What Secrets finds
// is put to a person, so this file tells real ones from placeholders, code and fixtures.

// A Setting says where a text stands, and so how much it takes to believe that a value in it is real.
type Setting uint8

// The settings, most suspicious first.
const (
	// Vault is a credential file or a private result. Even a key that looks made up is one.
	Vault Setting = iota
	// Message is a mail, a search or a request. A weak password counts.
	Message
	// Source is a project's file. Only what looks random counts.
	Source
	// Fixture is a test or an example. Only private keys and the tokens of known issuers count.
	Fixture
)

// SettingOf returns the setting of a project's file.
func SettingOf(file string) Setting {
	for name := range strings.FieldsFuncSeq(strings.ToLower(file), func(r rune) bool { return strings.ContainsRune("/._-", r) }) {
		switch name {
		case "test", "tests", "testdata", "spec", "e2e", "fixture", "fixtures", "mock", "mocks", "example", "examples", "sample":
			return Fixture
		}
	}
	return Source
}

// Secrets yields the credentials in text that seem real, also those in a common encoding.
func Secrets(text string, setting Setting) iter.Seq[string] {
	return func(yield func(string) bool) {
		for plain := range readings(text) {
			if !setting.tokens(plain, yield) || !setting.keys(plain, yield) || !setting.passwords(plain, yield) {
				return
			}
		}
	}
}

// HoldsSecret reports whether Secrets finds any.
func HoldsSecret(text string, setting Setting) bool {
	for range Secrets(text, setting) {
		return true
	}
	return false
}

// longestToken is how much of a token is looked at.
const longestToken = 256

// tokens also finds one that is glued to other words, as in report-ghp_….txt.
func (s Setting) tokens(text string, yield func(string) bool) bool {
	for word := range runs(text, shortestToken, func(b byte) bool { return isTokenByte(b) || b == '.' }) {
		for at := 0; at+shortestToken <= len(word); at++ {
			if at > 0 && isAlphanumeric(word[at-1]) {
				continue
			}
			i := slices.IndexFunc(issuerPrefixes[:], func(prefix string) bool { return strings.HasPrefix(word[at:], prefix) })
			if i < 0 {
				continue
			}
			token := strings.TrimRight(word[at:min(len(word), at+longestToken)], ".")
			if s.isToken(issuerPrefixes[i], token) && !yield(token) {
				return false
			}
			at += len(token) / 2 // or sk-sk-sk-… would be read over and over
		}
	}
	return true
}

func (s Setting) isToken(prefix, token string) bool {
	body := s.withoutFiller(strings.TrimPrefix(token, prefix))
	switch prefix {
	case "AKIA", "ASIA": // sixteen capitals and digits follow, at times without a digit
		id := token[:strings.IndexAny(token+".", "._-")]
		return len(id) == 20 && id == strings.ToUpper(id) && len(body) >= 12
	case "eyJ": // any JSON in base64 starts so, but only a signed token has a second such part
		return s != Fixture && strings.Contains(token, ".eyJ")
	}
	if s <= Message {
		return len(body) >= 12 && (changes(body) >= 3 || changes(body) > 0 && len(longestWord(body)) >= 16)
	}
	return len(body) >= 16 && changes(body) >= 5
}

// keys passes over a header that has no key under it.
func (s Setting) keys(text string, yield func(string) bool) bool {
	shortest := 16
	if s > Message {
		shortest = 40
	}
	return privateKeys(text, func(found span) bool {
		body := found.in(text)
		for line := range runs(body[:min(len(body), longestToken)], shortest, isBase64Byte) {
			if changes(line) > 0 {
				return yield(line)
			}
		}
		return true
	})
}

func (s Setting) passwords(text string, yield func(string) bool) bool {
	return s == Fixture || assignments(text, s.endsInName, func(found span) bool {
		secret := strings.TrimRight(found.in(text), ".`*")
		name := ""
		for word := range runs(text[max(0, found.start-64):found.start], 1, isTokenByte) {
			name = strings.ToLower(word)
		}
		return !s.isPassword(secret, name, text[found.end:min(len(text), found.end+longestToken)]) || yield(secret)
	})
}

// endsInName also takes a bare "token" in a project's file, where only a random value counts.
func (s Setting) endsInName(text string) bool {
	before, isToken := strings.CutSuffix(strings.TrimRight(text[max(0, len(text)-16):], `"' `), "token")
	isBare := isToken && (before == "" || !isTokenByte(before[len(before)-1]))
	return s == Source && isBare || endsInSecretName(text)
}

// isPassword judges a value that follows a name such as API_KEY, or that stands in a link.
func (s Setting) isPassword(secret, name, after string) bool {
	host, inLink := strings.CutPrefix(after, "@")
	if isReference(secret) || strings.Contains(name, "public") || strings.Contains(name, "publishable") {
		return false
	}
	body := Message.withoutFiller(secret)
	switch {
	case s == Vault:
		return len(Source.withoutFiller(secret)) >= 4
	case inLink && isLocalHost(host):
		return false
	case s == Source:
		body = s.withoutFiller(secret)
		return changes(body) >= 5 && (len(body) >= 16 || inLink)
	case inLink || strings.Contains(name, "passw") || strings.Contains(name, "secret"):
		return len(body)-strings.Count(body, "-")-strings.Count(body, "_") >= 6
	}
	return len(body) >= 8 && changes(body) >= 3 // a name such as CACHE_KEY often holds plain words
}

// isReference reports a value that says where a secret is: a variable, a field, a file or a link.
func isReference(value string) bool {
	isConstant := value == strings.ToUpper(value) && strings.Contains(value, "_") && changes(value) < 4
	isField := strings.Contains(value, ".") && changes(longestWord(value)) < 4
	isPlace := strings.Contains(value, "://") || strings.HasPrefix(value, "/") && changes(value) < 4
	return value == "" || isConstant || isField || isPlace || strings.ContainsAny(value[:1], "$%{<[`")
}

// isLocalHost reports whether text starts with localhost, or with a container's name such as db.
func isLocalHost(text string) bool {
	host := text[:strings.IndexAny(text+"/", "/:\"'` \n")]
	return !strings.Contains(host, ".") || host == "127.0.0.1"
}

var fillerWords = [...]string{
	"example", "placeholder", "redacted", "changeme", "password", "passwd", "secret", "sample", "dummy", "token", "your", "here",
	"fake", "mock", "test",
}

// withoutFiller removes what people write in place of a secret. What is left decides, so that
// adding EXAMPLE to a real key does not hide it.
func (s Setting) withoutFiller(value string) string {
	if s == Vault {
		return value
	}
	var kept []byte
	for value = value[:min(len(value), longestToken)]; value != ""; {
		length := s.fillerLength(value)
		if length == 0 {
			kept, length = append(kept, value[0]), 1
		}
		value = value[length:]
	}
	return string(kept)
}

// fillerLength measures a word such as "your" or a run such as xxxx at the start of value.
// In a project's files, abcd and 123 are filler too.
func (s Setting) fillerLength(value string) int {
	for _, word := range fillerWords {
		if len(value) >= len(word) && strings.EqualFold(value[:len(word)], word) {
			return len(word)
		}
	}
	repeated, counted := 1, 1
	for repeated < len(value) && value[repeated] == value[0] {
		repeated++
	}
	for counted < len(value) && value[counted]|0x20 == value[counted-1]|0x20+1 {
		counted++
	}
	switch {
	case repeated >= 4:
		return repeated
	case counted >= 3 && s > Message:
		return counted
	}
	return 0
}

// changes measures how random a value looks: how often a letter meets a digit, or a capital follows a small letter.
func changes(value string) (count int) {
	for i := 1; i < len(value); i++ {
		a, b := value[i-1], value[i]
		if isAlphanumeric(a) && isAlphanumeric(b) && (isDigit(a) != isDigit(b) || a >= 'a' && b <= 'Z') {
			count++
		}
	}
	return count
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

func isAlphanumeric(b byte) bool { return isTokenByte(b) && b != '-' && b != '_' }

func longestWord(text string) (longest string) {
	for word := range runs(text, 1, isAlphanumeric) {
		if len(word) > len(longest) {
			longest = word
		}
	}
	return longest
}

// Signature returns the word by which a secret is known again without the name before it.
// It is "" if that word is too common, such as "postgres" or "2024".
func Signature(secret string) string {
	if word := longestWord(secret); isSignature(word) {
		return word
	}
	return ""
}

func isSignature(word string) bool {
	return len(word) >= 7 && (changes(word) > 0 && strings.ContainsAny(word, "0123456789") || len(word) >= 20)
}

// Signatures yields each word of text that could be the Signature of a secret, also in a common encoding.
func Signatures(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for plain := range readings(text) {
			for word := range runs(plain, 1, isAlphanumeric) {
				if isSignature(word) && !yield(word) {
					return
				}
			}
		}
	}
}
