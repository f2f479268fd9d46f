package parts

import (
	"strings"
	"unicode"

	"saidwho/internal/core/call"
	"saidwho/internal/core/value"
)

// IsProtected also knows a protected file by a name that only some file systems take for it.
// Which kind holds the project cannot be told from a path: any may be mounted anywhere.
func IsProtected(c *call.Call, file string) bool {
	return matchesProtected(c, file) || isProtectedAlias(c, file)
}

func isProtectedAlias(c *call.Call, file string) bool {
	plain := plainSpelling(file)
	return plain != file && matchesProtected(c, plain)
}

func matchesProtected(c *call.Call, file string) bool {
	return c.Env.Match(c.Policy.Protected, value.Value{Kind: value.Path, Text: file}, value.Wide) != call.NoMatch
}

// plainSpelling undoes what macOS and Windows ignore in a name: invisible characters,
// letters that fold to ASCII, final dots and blanks, and the name of a stream.
func plainSpelling(file string) string {
	names := strings.Split(file, "/")
	for i, name := range names {
		if i > 0 { // the first may be a drive
			name, _, _ = strings.Cut(name, ":")
		}
		var plain strings.Builder
		for _, r := range name {
			plain.WriteString(folded(r))
		}
		names[i] = strings.TrimRight(plain.String(), ". ")
	}
	return strings.Join(names, "/")
}

// folded follows Unicode's full case folding, for the letters that it turns into ASCII.
func folded(r rune) string {
	switch {
	case r == 'ſ':
		return "s"
	case r == 'ß' || r == 'ẞ':
		return "ss"
	case r >= 'ﬀ' && r <= 'ﬆ':
		return [...]string{"ff", "fi", "fl", "ffi", "ffl", "st", "st"}[r-'ﬀ']
	case r > unicode.MaxASCII && unicode.Is(unicode.Cf, r):
		return ""
	}
	return string(r)
}
