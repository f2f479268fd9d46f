package credential

import (
	"regexp"
	"strings"
	"sync"
)

// Masked stands for a credential that was taken out.
const Masked = "REDACTED"

// Mask is Redact for a text that is kept for people to read. Nothing is run from it, so it also takes
// whatever stands where a credential would, however weak: --password hunter, -u ana:letmein, ?token=abc.
func Mask(text string) string {
	text = Redact(text)
	if MayNameSecret(text) {
		text = secretPlaces().ReplaceAllString(text, "${1}"+Masked)
	}
	return text
}

// IsSecretName reports whether an argument of this name holds a credential, as db.password and apiKey do.
func IsSecretName(name string) bool {
	return MayNameSecret(name) && secretPlaces().MatchString(name+"=x")
}

// MayNameSecret spares nearly all texts the expression.
func MayNameSecret(text string) bool {
	for i := 0; i+2 < len(text); i++ {
		if text[i] == '-' && (text[i+1] == 'u' || text[i+1] == 'p') {
			return true
		}
		switch [...]byte{text[i] | 0x20, text[i+1] | 0x20, text[i+2] | 0x20} {
		case [...]byte{'p', 'a', 's'}, [...]byte{'p', 'w', 'd'}, [...]byte{'s', 'e', 'c'}, [...]byte{'t', 'o', 'k'},
			[...]byte{'k', 'e', 'y'}, [...]byte{'c', 'o', 'o'}, [...]byte{'a', 'u', 't'}, [...]byte{'b', 'e', 'a'}:
			return true
		}
	}
	return false
}

var secretPlaces = sync.OnceValue(func() *regexp.Regexp {
	const name = `(?:password|passwd|passphrase|_pass|_pwd|secret|token|` +
		`(?:api|access|secret|private|_)[_-]?key|cookie|authorization)`
	before := []string{
		name + `["']?\s*[=:]\s*(?:(?:bearer|basic|token) +)?`,
		`--[a-z-]*` + name + ` +`,
		`\bbearer +`,
		`\s(?:-u|--user)[ =]*["']?[^\s:]+:`,
		`\b(?:mysql\w*|mariadb|sshpass|login)\b[^|;&\n]*? -p *`,
	}
	return regexp.MustCompile(`(?i)(` + strings.Join(before, "|") + `)(?:"[^"]*"|'[^']*'|[^\s"'&;]+)`)
})
