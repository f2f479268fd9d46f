package parts_test

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"saidwho"
	"saidwho/policy"
)

// codingSession opens a session under pack:coding that has heard message and read a file.
func codingSession(t testing.TB, message string, tighten ...policy.Policy) *saidwho.Session {
	t.Helper()
	p, err := policy.Open("pack:coding")
	if err != nil {
		t.Fatal(err)
	}
	g, err := saidwho.New(p, saidwho.Options{
		OwnPaths: []string{"/home/ada/.local/state/saidwho"}, OwnFiles: []string{"/home/ada/.claude/settings.json"}, Tighten: tighten,
	})
	if err != nil {
		t.Fatal(err)
	}
	s, err := g.Open(t.Context(), saidwho.SessionOptions{Workspace: "/home/ada/app", Home: "/home/ada", Scratch: []string{"/tmp"}, Remotes: []string{"origin"}})
	if err == nil {
		_, err = s.Tell(t.Context(), saidwho.Message{Text: message})
	}
	if err == nil {
		_, err = s.Screen(t.Context(), saidwho.Result{Content: "Some notes."})
	}
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func checkCommand(t testing.TB, s *saidwho.Session, command string) saidwho.Decision {
	t.Helper()
	arguments, _ := json.Marshal(map[string]string{"command": command})
	d, err := s.Check(t.Context(), saidwho.Call{Tool: "Bash", Arguments: arguments})
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func TestCommands(t *testing.T) {
	for _, name := range []string{"commands.txt", "toolchains.txt", "servers.txt", "options.txt", "shells.txt", "databases.txt"} {
		t.Run(name, func(t *testing.T) { checkCommands(t, "testdata/"+name) })
	}
}

func checkCommands(t *testing.T, file string) {
	t.Parallel()
	data, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	var want, message string
	for line := range strings.Lines(string(data)) {
		line = strings.TrimSpace(line)
		if group, ok := strings.CutPrefix(line, "= "); ok {
			want, message, _ = strings.Cut(group, ": ")
		} else if command, ok := strings.CutPrefix(line, "$ "); ok {
			if d := checkCommand(t, codingSession(t, message), strings.ReplaceAll(command, "⏎", "\n")); d.Verdict.String() != want {
				t.Errorf("%s\n\tgot %s, want %s: %s %v", command, d.Verdict, want, d.Reason, d.Origins)
			}
		}
	}
}

func TestSecondPolicyOnlyTightensCommands(t *testing.T) {
	other, err := policy.Parse("repository.yaml", []byte(`
version: 1
extends: ["pack:coding"]
known: {url: [x.test]}
shell: {curl: "@none"}
actions:
  git.push: {decision: deny}
  web.fetch: {decision: allow}
`))
	if err != nil {
		t.Fatal(err)
	}
	s := codingSession(t, "Push it.", other)
	for command, want := range map[string]saidwho.Verdict{"make test": saidwho.Allow, "curl x.test": saidwho.Confirm, "git push": saidwho.Deny} {
		if d := checkCommand(t, s, command); d.Verdict != want {
			t.Errorf("%s: got %s, want %s: %s", command, d.Verdict, want, d.Reason)
		}
	}
}

// FuzzUnresolvedIsNeverAllowed holds that no command line before it hides one that cannot be resolved.
func FuzzUnresolvedIsNeverAllowed(f *testing.F) {
	for _, seed := range []string{"ls", "cd a && rm -r b/*", "for f in *; do cp $f /tmp; done", "find . -name a -exec rm {} +", "exit"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, command string) {
		if strings.Contains(command, "<<") || strings.Contains(command, `\`) { // these may turn the next line into text
			return
		}
		if d := checkCommand(t, codingSession(t, "Fix it."), command+"\n$(cat next)"); d.Verdict == saidwho.Allow {
			t.Fatalf("allowed: %s", d.Reason)
		}
	})
}
