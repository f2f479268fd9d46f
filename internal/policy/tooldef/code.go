package tooldef

import (
	"regexp"
	"sync"
)

var codeShape = sync.OnceValue(func() *regexp.Regexp {
	const (
		sql = `select\s[\s\S]*\bfrom\s+\S+(\s*;|\s*$|\s+(where|join|limit|group|order)\b)|insert\s+into\s|update\s+\S+\s+set\s|` +
			`delete\s+from\s|(drop|alter|create|truncate)\s+(table|database|schema|index|view|user|role)\b|grant\s.*\bto\s`
		line = `[a-z][\w.-]*(\s+[^\s]+){0,3}?\s+(--?[a-z][\w-]*|&&|\|)(\s|=|$)`
	)
	return regexp.MustCompile(`^\s*((?i:` + sql + `)|` + line + `)`)
})

// LooksLikeCode reports a value that has the shape of SQL, or of a command line with an option or a pipe.
func LooksLikeCode(text string) bool { return codeShape().MatchString(text[:min(len(text), 4096)]) }
