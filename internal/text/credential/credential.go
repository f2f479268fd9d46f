// Package credential finds keys, tokens and passwords in text.
package credential

import (
	"iter"
	"slices"
	"strings"
)

// Holds reports whether text holds a credential.
func Holds(text string) bool {
	for range find(text) {
		return true
	}
	return false
}

// Redact replaces each credential with the word REDACTED. Quotes and escapes around it stay.
func Redact(text string) string {
	var found []span
	for s := range find(text) {
		found = append(found, s)
	}
	slices.SortFunc(found, func(a, b span) int { return a.start - b.start })
	var out strings.Builder
	done := 0
	for _, s := range found {
		if s.start >= done {
			out.WriteString(text[done:s.start])
			out.WriteString(Masked)
		}
		done = max(done, s.end)
	}
	return out.String() + text[done:]
}

type span struct{ start, end int }

func (s span) in(text string) string { return text[s.start:s.end] }

func find(text string) iter.Seq[span] {
	return func(yield func(span) bool) {
		_ = issuedTokens(text, yield) && privateKeys(text, yield) && assignments(text, endsInSecretName, yield)
	}
}

// shortestToken lets the search skip ahead: a token has at least this many bytes.
const shortestToken = 20

var issuerPrefixes = [...]string{
	"AKIA", "ASIA", "AIza", "ya29", "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "sk-", "sk_live_",
	"sk_test_", "rk_live_", "whsec_", "xoxb-", "xoxp-", "xoxa-", "xapp-", "npm_", "pypi-", "hf_", "sbp_", "sb_secret_",
	"ntn_", "lin_api_", "shpat_", "dop_v1_", "hvs", "eyJ", "SG.", "GOCSPX-", "dckr_pat_", "gsk_", "xai-",
	"glrt-", "tskey-", "sq0atp-", "AGE-SECRET-KEY-",
}

// isTokenByte tests a bit of the set of letters, digits, _ and -, which needs no branch.
func isTokenByte(b byte) bool { return tokenBytes[b>>6]>>(b&63)&1 != 0 }

var tokenBytes = [4]uint64{0x3ff<<'0' | 1<<'-', 0x3ffffff<<('A'-64) | 0x3ffffff<<('a'-64) | 1<<('_'-64)}

func issuedTokens(text string, yield func(span) bool) bool {
	for last := shortestToken - 1; last < len(text); {
		start := last + 1
		for start > last+1-shortestToken && isTokenByte(text[start-1]) {
			start--
		}
		if last+1-start < shortestToken {
			last = start + shortestToken - 1
			continue
		}
		end := last
		for end < len(text) && (isTokenByte(text[end]) || isInnerDot(text, end)) {
			end++
		}
		if start > 0 && text[start-1] == '\\' {
			start++ // the letter of an escape such as \n
		}
		token := text[start:end]
		issued := slices.ContainsFunc(issuerPrefixes[:], func(prefix string) bool { return strings.HasPrefix(token, prefix) })
		if issued && strings.ContainsAny(token, "0123456789") && !yield(span{start, end}) {
			return false
		}
		last = end + shortestToken
	}
	return true
}

func isInnerDot(text string, i int) bool {
	return text[i] == '.' && i+1 < len(text) && isTokenByte(text[i+1])
}

// after yields the offset behind each occurrence of mark. The body may move it further on.
func after(text, mark string) iter.Seq[*int] {
	return func(yield func(*int) bool) {
		for at := 0; ; {
			i := strings.Index(text[at:], mark)
			at += i + len(mark)
			if i < 0 || !yield(&at) {
				return
			}
		}
	}
}

func privateKeys(text string, yield func(span) bool) bool {
	for at := range after(text, "PRIVATE KEY") {
		if !strings.Contains(text[max(0, *at-40):*at], "-BEGIN ") {
			continue
		}
		start := len(text) - len(strings.TrimLeft(strings.TrimPrefix(text[*at:], " BLOCK"), "-"))
		*at = keyEnd(text, start)
		if !yield(span{start, *at}) {
			return false
		}
	}
	return true
}

// keyEnd finds a key's last line, or the end of the string that holds it.
func keyEnd(text string, at int) int {
	for at < len(text) && text[at] != '"' && !strings.HasPrefix(text[at:], "-----END") {
		at++
	}
	return at
}

// assignments looks behind each =, : and "is", since those are far fewer than the places a name could start.
func assignments(text string, endsInName func(string) bool, yield func(span) bool) bool {
	for _, sign := range [...]string{"=", ":", " is "} {
		for at := range after(text, sign) {
			var s span
			if strings.HasPrefix(text[*at:], "//") {
				s = linkPassword(text, *at+2)
			} else if strings.HasPrefix(text[*at:], `\/\/`) { // as some JSON writers have it
				s = linkPassword(text, *at+4)
			} else if endsInName(text[:*at-len(sign)]) {
				s = assignedValue(text, *at)
			}
			*at = max(*at, s.end)
			if s.start < s.end && !yield(s) {
				return false
			}
		}
	}
	return true
}

func endsInSecretName(text string) bool {
	end := len(text)
	for end > max(0, len(text)-8) && isQuoting(text[end-1]) {
		end--
	}
	for _, name := range secretNames {
		if end >= len(name) && text[end-2]|0x20 == name[len(name)-2] && strings.EqualFold(text[end-len(name):end], name) {
			return true
		}
	}
	return strings.HasSuffix(text[:end], "_KEY") || strings.HasSuffix(text[:end], "TOKEN")
}

func isQuoting(b byte) bool { return b == '"' || b == '\'' || b == '\\' || b == ' ' }

// A bare "key" or "token" in lower case is mostly a map's key or a page's token.
var secretNames = [...]string{
	"password", "passwd", "secret", "api_key", "apikey", "api-key", "secret_key", "access_key", "private_key",
	"access_token", "refresh_token", "auth_token", "api_token", "authorization", "passphrase",
	"secretkey", "accesskey", "privatekey", "accountkey", "accesstoken", "authtoken", "apitoken", "bot_token",
}

// assignedValue reads what follows the sign. Code such as `password: string` or
// `KEY = os.getenv(…)` is told from a real value by having no digit, or by being a call.
func assignedValue(text string, at int) span {
	rest := strings.TrimLeft(text[at:], `=\"' `)
	rest = strings.TrimPrefix(strings.TrimPrefix(rest, "Bearer "), "Basic ")
	length := strings.IndexAny(rest, "\\\"' \t\r\n,;&})")
	if length < 0 {
		length = len(rest)
	}
	secret, end := rest[:length], len(text)-len(rest)+length
	if length < 6 || !strings.ContainsAny(secret, "0123456789") || strings.ContainsAny(secret, "({<[") || secret[0] == '$' {
		return span{end, end}
	}
	return span{end - length, end}
}

func linkPassword(text string, at int) span {
	authority := text[at:min(len(text), at+256)]
	if end := strings.IndexAny(authority, "/ \n\"'"); end >= 0 {
		authority = authority[:end]
	}
	colon, sign := strings.IndexByte(authority, ':'), strings.LastIndexByte(authority, '@')
	if colon < 0 || sign < colon {
		return span{}
	}
	return span{at + colon + 1, at + sign}
}
