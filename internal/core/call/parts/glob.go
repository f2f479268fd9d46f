package parts

import (
	"path"
	"slices"
	"strings"

	"saidwho/internal/shell"
)

// anyName, as the last name of a path, is matched by every glob.
const anyName = "\x00"

// reaches reports whether a glob, in any letter case, can match a path or, for
// a tree, a folder that holds it.
func reaches(glob, name string, tree bool) bool {
	if name == "" {
		return false
	}
	names := strings.Split(strings.ToLower(name), "/")
	// at[i] says that the segments so far can match the first i names.
	at, dots := make([]bool, len(names)+1), false
	at[0] = true
	for segment := range strings.SplitSeq(strings.ToLower(strings.TrimSuffix(glob, "/")), "/") {
		if segment == "**" { // from find, whose patterns match hidden names too
			dots = true
			for i := 1; i < len(at); i++ {
				at[i] = at[i] || at[i-1]
			}
			continue
		}
		for i := len(names); i > 0; i-- {
			at[i] = at[i-1] && matchesName(segment, names[i-1], dots)
		}
		at[0] = false
		if !slices.Contains(at, true) {
			return false
		}
	}
	return at[len(names)] || tree
}

func reachesAny(glob string, names []string, tree bool) bool {
	return slices.ContainsFunc(names, func(name string) bool { return reaches(glob, name, tree) })
}

func matchesName(segment, name string, dots bool) bool {
	if segment == name || name == anyName {
		return true
	}
	if !shell.IsGlob(segment) || !dots && strings.HasPrefix(name, ".") && !strings.HasPrefix(segment, ".") {
		return false
	}
	// Shells and Go differ on brackets, so what stands in them matches anything.
	if before, rest, ok := strings.Cut(segment, "["); ok && strings.Contains(rest, "]") {
		segment = before + "?*" + rest[strings.LastIndex(rest, "]")+1:]
	}
	ok, _ := path.Match(segment, name)
	return ok
}

// mayClimb reports whether a glob such as .*/x can leave its folder, as it does in older shells.
func mayClimb(glob string) bool {
	folders := strings.Split(glob, "/")
	_, deep, _ := strings.Cut(glob, "/**/")
	return strings.Contains(deep+"/", "/../") || slices.ContainsFunc(folders[:len(folders)-1], func(segment string) bool {
		return shell.IsGlob(segment) && matchesName(segment, "..", false)
	})
}
