package shell

import (
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"testing"
)

func here() Place {
	return Place{Dir: "/h/w", Home: "/h", Workspace: "/h/w", Scratch: "/tmp"}
}

// isNote reports the parts that package parts tests.
func isNote(p Part) bool {
	return slices.Contains([]string{GitHistory, MayWrite, NeedsOutside, WallsDoNotHelp, WritesUnknown, RunsUnseen, Unpacks, Downloads, NewWorktree}, p.Action)
}

func describe(parts []Part) string {
	var all []string
	for _, p := range parts {
		if isNote(p) {
			continue
		}
		text := strings.TrimSpace(p.Action + " " + strings.ReplaceAll(p.Path, Unknown, "…"))
		for _, name := range slices.Sorted(maps.Keys(p.Args)) {
			text += fmt.Sprintf(" %s=%s", name, strings.Join(p.Args[name], ","))
		}
		if p.Unresolved != "" {
			text = "?"
		}
		all = append(all, text)
	}
	return strings.Join(slices.Compact(all), "; ")
}

// examples reads lines of "command => parts", with ⏎ for a line break.
func examples(t testing.TB) (commands, wants []string) {
	data, err := os.ReadFile("testdata/parts.txt")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(data)) {
		if command, want, ok := strings.Cut(line, " =>"); ok {
			commands, wants = append(commands, strings.ReplaceAll(command, "⏎", "\n")), append(wants, strings.TrimSpace(want))
		}
	}
	return commands, wants
}

func TestRead(t *testing.T) {
	commands, wants := examples(t)
	for i, command := range commands {
		if got := describe(new(Vocabulary).Read(command, here())); got != wants[i] {
			t.Errorf("%s\n got: %s\nwant: %s", command, got, wants[i])
		}
	}
}

func TestBuiltinVocabularyParses(t *testing.T) {
	for text := range strings.Lines(builtinText) {
		if text = strings.TrimSpace(text); text == "" || text[0] == '#' {
			continue
		}
		key, meaning, ok := strings.Cut(text, ": ")
		if _, err := parseEntry(key, meaning); err != nil || !ok {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func TestUsersExtendTheVocabulary(t *testing.T) {
	v, err := NewVocabulary(map[string]string{"acme": "@ask", "acme gen": "read... -o=write", "make": "@ask"})
	if err != nil {
		t.Fatal(err)
	}
	for command, want := range map[string]string{
		"acme gen a -o b": "file.write /h/w/b; file.read /h/w/a",
		"acme wipe":       "command.run command=acme wipe",
		"make all":        "command.run command=make all",
	} {
		if got := describe(v.Read(command, here())); got != want {
			t.Errorf("%s: got %s, want %s", command, got, want)
		}
	}
	if _, err := NewVocabulary(map[string]string{"acme": "wirte"}); err == nil || !strings.Contains(err.Error(), `"wirte" is not a role`) {
		t.Errorf("a misspelt role gave %v", err)
	}
}

func TestLimitsEndUnresolved(t *testing.T) {
	for name, command := range map[string]string{
		"length":    strings.Repeat("a", maxLineBytes+1),
		"doubling":  "a=xxxxxxxx;" + strings.Repeat("a=$a$a;", 60),
		"braces":    "rm " + strings.Repeat("{a,b}", 40),
		"recursion": "f() { f; f; }; f",
		"operands":  "rm f{1..5000}",
		"wrappers":  strings.Repeat("env ", 100) + "ls",
		"loops":     strings.Repeat("for a in 1 2 3 4 5 6 7 8; do ", 12) + "ls" + strings.Repeat("; done", 12),
		"nesting":   strings.Repeat("$(", 100_000),
	} {
		if !slices.ContainsFunc(new(Vocabulary).Read(command, here()), func(p Part) bool { return p.Unresolved != "" }) {
			t.Errorf("%s: every part was resolved", name)
		}
	}
}

// FuzzRead holds that the reader never panics, that only a read is left with an
// unknown value, and that nothing before a command hides it.
func FuzzRead(f *testing.F) {
	commands, _ := examples(f)
	for _, command := range commands {
		f.Add(command)
	}
	f.Fuzz(func(t *testing.T, command string) {
		for _, p := range new(Vocabulary).Read(command, here()) {
			if (p.Action == "") == (p.Unresolved == "") {
				t.Fatalf("%+v is neither an action nor unresolved", p)
			}
			if p.Action != FileRead && !known(p.Path, fmt.Sprint(p.Args)) {
				t.Fatalf("%+v holds an unknown value", p)
			}
		}
		if strings.Contains(command, "<<") || strings.Contains(command, `\`) { // these may turn the next line into text
			return
		}
		parts := new(Vocabulary).Read(command+"\n\n$(cat next)", here())
		if !slices.ContainsFunc(parts, func(p Part) bool { return p.Unresolved != "" }) {
			t.Fatalf("an unknown program passed as %s", describe(parts))
		}
	})
}

func BenchmarkRead(b *testing.B) {
	for b.Loop() {
		new(Vocabulary).Read("cd web && npm run build 2>&1 | tail -20; git status --short", here())
	}
}

func TestBuiltInPatternsAreValid(t *testing.T) {
	lines := builtinLines()
	for i := range lines {
		for _, pattern := range strings.FieldsFunc(lines[i].key, func(r rune) bool { return r == ' ' || r == '|' }) {
			if _, err := path.Match(pattern, ""); err != nil {
				t.Errorf("%s: %v", pattern, err)
			}
		}
	}
}

func TestProgramsOnThisMachine(t *testing.T) {
	place := Place{Dir: "/app", Workspace: "/app", Exists: func(file string) bool {
		return file == "/app/node_modules/.bin/acme" || file == "/usr/bin/other"
	}}
	for line, asks := range map[string]bool{
		"npx acme a": false, "npx acme@2 a": true, "npx other a": true, "pnpm dlx acme a": true, "uv run mine a": false, "uv run other a": true,
	} {
		parts := new(Vocabulary).Read(line, place)
		if slices.ContainsFunc(parts, func(p Part) bool { return p.Action != CodeRun && !isNote(p) }) != asks {
			t.Errorf("%s: %+v", line, parts)
		}
	}
}
