package value

import "strings"

// Windows opens one file under many spellings. The functions here reduce a path on a drive to one
// spelling, on any system. They return "" if we cannot tell which file a path names.

// HasDrive reports whether a path starts with a drive, as in C:/ or C:\.
func HasDrive(text string) bool {
	return len(text) > 2 && isLetter(text[0]) && text[1] == ':' && (text[2] == '/' || text[2] == '\\')
}

// withDrive adds the drive to a path that starts at the root. On drive C:, both \tools and /c/tools
// name C:/tools.
func withDrive(text, drive string) string {
	slashed := strings.ReplaceAll(text, `\`, "/")
	top, rest, _ := strings.Cut(strings.TrimPrefix(slashed, "/"), "/")
	switch {
	case (strings.HasPrefix(slashed, "//?/") || strings.HasPrefix(slashed, "//./")) && HasDrive(text[4:]):
		return text[4:]
	case strings.HasPrefix(slashed, "//"), len(text) > 1 && text[1] == ':' && !HasDrive(text):
		return "" // another machine's share, or a drive's own current folder
	case !strings.HasPrefix(slashed, "/"), text[0] == '/' && (top == "tmp" || top == "dev"): // Git Bash's own folders
		return text
	case text[0] == '/' && len(top) == 1: // Git Bash's way to name a drive
		return top + ":/" + rest
	}
	return drive + slashed
}

// plainNames drops what Windows ignores at the end of a name: dots, spaces and a :stream.
func plainNames(text string) string {
	names := strings.Split(strings.ReplaceAll(text[2:], `\`, "/"), "/")
	for i, name := range names {
		if name == "" || name == "." || name == ".." {
			continue
		}
		name, _, _ = strings.Cut(name, ":")
		names[i] = strings.TrimRight(name, ". ")
		if names[i] == "" {
			return ""
		}
	}
	return text[:2] + strings.Join(names, "/")
}
