package helper

import (
	"bytes"
	"encoding/hex"
	"os/exec"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
)

// Git itself must find nothing new but harmless settings in a config that we let through.
func FuzzConfig(f *testing.F) {
	if _, err := exec.LookPath("git"); err != nil {
		f.Skip(err)
	}
	for _, added := range []string{
		"[user]\nname = Ana\n", "[branch \"a.b\"]\n\tremote = origin\r\n", "[user] name = a\n", "[user]\nname = a\\\n[b]\n",
		"[core]\npager = x\n", "[user]\nname = \"a\n[core]\"\n", "# a\\\n[core]\n", "name = !x\n",
	} {
		f.Add("", added)
		f.Add("[user]\n# a\\\n[alias]\n", added)
	}
	f.Fuzz(func(t *testing.T, before, added string) {
		after := before + "\n" + added
		if !changesOnlyHarmlessly(before, after, false) {
			return
		}
		old, _ := riskySettings(before)
		if now, err := riskySettings(after); err == nil && now != old {
			t.Errorf("git reads %q, and before it read %q", now, old)
		}
	})
}

func riskySettings(config string) (risky string, err error) {
	git := exec.Command("git", "config", "--file", "-", "--no-includes", "--list", "--null")
	git.Stdin = strings.NewReader(config)
	list, err := git.Output()
	for line := range strings.SplitSeq(string(list), "\x00") {
		key, value, _ := strings.Cut(line, "\n")
		if first, last := strings.Index(key, "."), strings.LastIndex(key, "."); first != last {
			key = key[:first] + ".*" + key[last:]
		}
		if line != "" && !(setting{key: key, value: value}).isHarmless(false) {
			risky += line + "\n"
		}
	}
	return risky, err
}

func FuzzTree(f *testing.F) {
	f.Add([]byte("100644 a\x0001234567890123456789"+"40000 b c\x0098765432109876543210"), "b c")
	f.Fuzz(func(t *testing.T, tree []byte, name string) {
		found := findEntry(tree, name, sha1Length/2)
		id, _ := hex.DecodeString(found.id)
		if found != (entry{}) && !bytes.Contains(tree, append([]byte(name+"\x00"), id...)) {
			t.Errorf("found %v", found)
		}
	})
}

// The index of patterns must miss nothing that the library matches.
func FuzzPatterns(f *testing.F) {
	f.Add(".github/{a,b}*", "x/.github/ab")
	f.Add("*.y*ml", "ci.yaml")
	f.Add("a/**/b", "a/x/y/b")
	f.Add("{a/b,c}", "a/b")
	f.Fuzz(func(t *testing.T, pattern, file string) {
		pattern, file = "**/"+pattern, "/app/"+file
		isPlain := !strings.ContainsFunc(pattern+file, func(r rune) bool { return r > '~' || r >= 'A' && r <= 'Z' })
		isClean := file == strings.TrimRight(file, "/. ") && !strings.HasSuffix(pattern, "*") && !strings.Contains(file, "//")
		if matches, _ := doublestar.Match(pattern, file); !matches || !isPlain || !isClean || !doublestar.ValidatePattern(pattern) {
			return
		}
		if !NewPatterns([]string{pattern}, "/home", "/app").Names(file) {
			t.Errorf("%q misses %q", pattern, file)
		}
	})
}
