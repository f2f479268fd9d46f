package hook

import (
	"cmp"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"saidwho/internal/text/jsonv"
)

// filesMeant returns the first of a file tool's arguments as every path that the agent may make of it. All are judged.
func (e event) filesMeant(tool, dir string, arguments jsonv.Value) (jsonv.Value, error) {
	given := arguments.Items[0]
	names := []jsonv.Value{given}
	if given.Kind == jsonv.Array {
		names = given.Items
	}
	all := jsonv.Value{Kind: jsonv.Array, Key: given.Key, Items: withTidied(names)}
	for _, name := range all.Items {
		var others []string
		switch {
		case e.agent == "gemini":
			others = geminiReadings(dir, name.Text)
		case strings.Contains(name.Text, ".."):
			// An agent may drop "link/.." as text, where the kernel would follow the link.
			others = []string{filepath.Clean(joined(dir, name.Text))}
		}
		if tool == "replace" && !arguments.Get("old_string").Empty() && geminiWouldSearch(dir, name.Text) {
			return given, fmt.Errorf("there is no file %q, and Gemini CLI would guess; give the full path", name.Text)
		}
		for _, other := range others {
			// Not every agent takes ~ for the home folder, which matters if the path then climbs out of it.
			climbsFromTilde := strings.HasPrefix(name.Text, "~") && strings.Contains(name.Text, "..")
			if climbsFromTilde || Resolve(other) != Resolve(unclean(dir, name.Text)) {
				all.Items = append(all.Items, text(other))
			}
		}
	}
	if len(all.Items) == len(names) {
		return given, nil
	}
	return all, nil
}

// withTidied adds what Claude Code makes of each path after the hook: it trims it, and composes its accents.
func withTidied(names []jsonv.Value) []jsonv.Value {
	all := slices.Clone(names)
	for _, name := range names {
		if tidied := norm.NFC.String(strings.TrimFunc(name.Text, isJavaScriptSpace)); tidied != name.Text {
			all = append(all, text(cmp.Or(tidied, ".")))
		}
	}
	return all
}

// unclean is joined, but it keeps "..".
func unclean(dir, name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return dir + "/" + name
}

// geminiSpellings are the names that Gemini tries: it drops NUL characters, and the @ of a mention.
func geminiSpellings(name string) []string {
	name = strings.ReplaceAll(name, "\x00", "")
	if mentioned, ok := strings.CutPrefix(name, "@"); ok {
		return []string{name, strings.TrimLeft(mentioned, `/\`)}
	}
	return []string{name}
}

// geminiReadings follows its resolveToRealPath, which decodes %2e and the like and then follows links.
// A path goes through that more than once, so %252e is a dot too.
func geminiReadings(dir, name string) (readings []string) {
	const mostPasses = 6
	for _, spelling := range geminiSpellings(name) {
		path := filepath.Clean(joined(dir, spelling))
		readings = append(readings, path)
		if decoded, err := url.PathUnescape(path); err == nil && decoded != path {
			path = filepath.Clean(decoded)
			readings = append(readings, path)
		}
		for range mostPasses {
			resolved := Resolve(path)
			decoded, err := url.PathUnescape(resolved)
			if err != nil || decoded == resolved {
				break
			}
			path = filepath.Clean(decoded)
			readings = append(readings, path)
		}
	}
	return readings
}

// geminiWouldSearch reports whether an edit names no file as it stands. Gemini then searches all its
// folders for a path that ends so: ci.yml becomes .github/workflows/ci.yml.
func geminiWouldSearch(dir, name string) bool {
	if filepath.IsAbs(name) {
		return false
	}
	spellings := geminiSpellings(name)
	tried := spellings[len(spellings)-1]
	// A real folder such as @types keeps its @.
	if top, _, _ := strings.Cut(spellings[0], "/"); exists(filepath.Join(dir, top)) {
		tried = spellings[0]
	}
	path := filepath.Join(dir, tried)
	if decoded, err := url.PathUnescape(path); err == nil && !exists(decoded) {
		return true
	}
	return !exists(path)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
