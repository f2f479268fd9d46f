package value

import "strings"

const maxLocalPart = 64

func parseEmail(text string) (string, bool) {
	text = strings.TrimPrefix(strings.Trim(text, " "), "mailto:")
	if open := strings.IndexByte(text, '<'); open >= 0 {
		if !strings.HasSuffix(text, ">") || !isDisplayName(strings.Trim(text[:open], " ")) {
			return "", false
		}
		text = text[open+1 : len(text)-1]
	}
	local, domain, _ := strings.Cut(text, "@")
	if local == "" || domain == "" || len(local) > maxLocalPart ||
		strings.ContainsFunc(local, func(r rune) bool { return !isLocalRune(r) }) {
		return "", false
	}
	host, ok := parseHost(domain)
	if host == domain && Lower(local) == local {
		return text, ok
	}
	return Lower(local) + "@" + host, ok
}

// IsMailLink reports whether a link leads to one mail address. A link has no display name.
func IsMailLink(link string) bool {
	_, ok := parseEmail(link)
	return ok && !strings.Contains(link, "<")
}

// isLocalRune leaves out %, ! and double quotes. With them an address can route mail elsewhere:
// eve%evil.test@example.com may reach eve@evil.test.
func isLocalRune(r rune) bool { return isHostRune(r) || r == '+' || r == '\'' || r == '=' }

// isDisplayName refuses what a lax mailer could split into a second address or a header.
func isDisplayName(name string) bool {
	special := "@<>\"\\,;:()\r\n\x00"
	if len(name) >= 2 && name[0] == '"' && name[len(name)-1] == '"' {
		name, special = name[1:len(name)-1], "@<>\"\\\r\n\x00"
	}
	return !strings.ContainsAny(name, special)
}
