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

func isAbsolute(text string) bool { return strings.HasPrefix(text, "/") || HasDrive(text) }

func (p Place) parse(text string) (string, bool) {
	if HasDrive(p.Dir) {
		text = withDrive(text, p.Dir[:2])
	}
	text = p.anchor(text)
	if HasDrive(text) {
		text = plainNames(text)
	}
	if p.Resolve != nil && isAbsolute(text) {
		text = p.Resolve(text) // before cleaning, since link/.. is the parent of the link's target
	}
	if HasDrive(text) {
		text = strings.ToUpper(text[:1]) + ":" + path.Clean(text[2:])
	}
	if text == "" || isAmbiguous(text) {
		return "", false
	}
	return path.Clean(text), true
}

// anchor replaces ~ with the home folder, and puts Dir before a relative path.
func (p Place) anchor(text string) string {
	if rest, tilde := strings.CutPrefix(text, "~"); tilde {
		isOwnHome := rest == "" || rest[0] == '/' || rest[0] == '\\'
		if isOwnHome && p.Home != "" {
			return p.Home + rest
		}
		return text
	}
	if p.Dir == "" || text == "" || isAbsolute(text) || strings.Contains(text, "://") {
		return text
	}
	return p.Dir + "/" + text
}

// isAmbiguous reports a path that tools read in different ways. For example, a\b is one name or two,
// and %2e%2e is a name or the parent folder.
func isAmbiguous(text string) bool {
	escapedClimb := strings.Contains(text, "%") && climbs(text)
	climbsFromHome := text[0] == '~' && !strings.HasPrefix(path.Clean(text), "~")
	return escapedClimb || climbsFromHome || strings.ContainsAny(text, "\\\x00\r\n") || strings.Contains(text, "://")
}

// Within returns the part of a canonical path below dir, and whether it is dir or lies in it.
func Within(dir, name string) (rest string, ok bool) {
	rest, ok = strings.CutPrefix(name, strings.TrimSuffix(dir, "/"))
	if dir == "" || !ok || rest != "" && rest[0] != '/' {
		return "", false
	}
	return strings.TrimPrefix(rest, "/"), true
}
