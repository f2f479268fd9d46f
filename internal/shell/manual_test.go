package shell

import (
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// An option that is wrongly declared to take a value hides the next word, and the reverse shifts the operands.
func TestGitsOptionsAreDeclaredAsGitListsThem(t *testing.T) {
	dir := t.TempDir()
	git := func(args ...string) string {
		command := exec.CommandContext(t.Context(), "git", args...)
		command.Dir, command.Env = dir, []string{"HOME=" + dir, "LC_ALL=C"}
		printed, _ := command.CombinedOutput() // -h ends with a status
		return string(printed)
	}
	git("init")
	listed := regexp.MustCompile(`(?m)^    (?:(-\w)(?:, )?)?(?:--(?:\[no-\])?([\w-]+))?( [<(.])?`)
	checked := 0
	for name := range strings.FieldsSeq(git("--list-cmds=builtins")) {
		v := new(Vocabulary)
		c := invocation{reader: v.newReader(here()), name: "git"}
		for _, l := range v.lines("git") {
			c.candidates = append(c.candidates, l.entry())
		}
		c.applyEntries()
		if !c.subcommand(name, nil) {
			continue
		}
		for _, match := range listed.FindAllStringSubmatch(git(name, "-h"), -1) {
			for _, option := range []string{match[1], "--" + match[2]} {
				kind := c.entry.options[option]
				if slices.Contains([]role{"", "no"}, kind) {
					continue
				}
				checked++
				if takesValue := match[3] != ""; takesValue == (kind == flag) {
					t.Errorf("git %s %s is declared as %s, but git lists %q", name, option, kind, match[0])
				}
			}
		}
	}
	if checked < 100 {
		t.Errorf("only %d options were found in git's help", checked)
	}
}
