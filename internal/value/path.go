package value

import (
	"path"
	"strings"
)

// Place is where relative paths start. The zero Place leaves them relative.
type Place struct {
	Dir, Home string
	// Resolve follows the symbolic links of an absolute path. Nil takes paths as they are written.
	Resolve func(path string) string
}

func isAbsolute(text string) bool { return strings.HasPrefix(text, "/") || hasDrive(text) }

func (p Place) parse(text string) (string, bool) {
	if hasDrive(p.Dir) {
		text = withDrive(text, p.Dir[:2])
	}
	if rest, ok := strings.CutPrefix(text, "~"); ok && (rest == "" || rest[0] == '/' || rest[0] == '\\') && p.Home != "" {
		text = p.Home + rest
	} else if !ok && !isAbsolute(text) && p.Dir != "" && text != "" && !strings.Contains(text, "://") {
		text = p.Dir + "/" + text
	}
	if hasDrive(text) {
		text = plainNames(text)
	}
	if p.Resolve != nil && isAbsolute(text) {
		text = p.Resolve(text) // before cleaning: .. behind a link climbs from the link's target
	}
	if hasDrive(text) {
		text = strings.ToUpper(text[:1]) + ":" + path.Clean(text[2:])
	}
	// A backslash or an escaped dot is a separator or a climb to some tools and a letter to others.
	if text == "" || strings.ContainsAny(text, "\\\x00\r\n") || strings.Contains(text, "://") ||
		strings.Contains(text, "%") && climbs(text) || text[0] == '~' && !strings.HasPrefix(path.Clean(text), "~") {
		return "", false
	}
	return path.Clean(text), true
}

// Within returns the part of a canonical path below dir, and whether it is dir or lies in it.
func Within(dir, name string) (rest string, ok bool) {
	rest, ok = strings.CutPrefix(name, strings.TrimSuffix(dir, "/"))
	if dir == "" || !ok || rest != "" && rest[0] != '/' {
		return "", false
	}
	return strings.TrimPrefix(rest, "/"), true
}
