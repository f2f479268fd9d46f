package hook

import "testing"

func TestTheShellFindsTheKeyThatTheHookLeft(t *testing.T) {
	gemini := func(line string) string {
		return "shopt -u dotglob; _bgpids_file=/tmp/a/bgpids.tmp" + geminiOpening + line + geminiClosing
	}
	const claude = `source /s.sh 2>/dev/null || true && { 'eval' 'unset a' || :; } && eval `
	for _, c := range []struct{ agent, line, script string }{
		{"claude-code", `echo 'a' $B ~`, claude + `'echo '"'"'a'"'"' $B ~' < /dev/null && pwd -P >| /tmp/cwd`},
		{"claude-code", "cat <<E\na\nE", claude + "'cat <<E\na\nE' && pwd -P >| '/tmp/my files/cwd'"},
		{"claude-code", `a && eval push && pwd -P >| b`, claude + `'a && eval push && pwd -P >| b' && pwd -P >| /tmp/cwd`},
		{"gemini", " make\n", gemini("make")},
		{"gemini", `bash -c 'echo "$A"'`, gemini(`echo "$A"`)},
		{"gemini", "a" + geminiOpening + "push", gemini("a" + geminiOpening + "push")},
		{"copilot", "make ", "make "},
	} {
		l := readLaunch(c.agent, c.script)
		if want := (event{agent: c.agent}).ticketKey(c.line); l.key != want || l.folderFile == "b" {
			t.Errorf("%s: got %+v, want the key %q", c.agent, l, want)
		}
	}
}
