package parts_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"saidwho/internal/core/call"
	"saidwho/internal/core/call/parts"
	"saidwho/internal/policy"
	"saidwho/internal/text/jsonv"
)

// newRepository makes a project on the branch fix, whose remote has trunk as its default branch, and
// also release. It then runs script there.
func newRepository(t *testing.T, script string) *call.Env {
	t.Helper()
	home, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	env := &call.Env{Home: home, Workspace: home + "/app", Resolve: func(name string) string { return name }}
	if err := os.Mkdir(env.Workspace, 0o700); err != nil {
		t.Fatal(err)
	}
	runScript(t, env, `git config --global user.name Ada; git config --global user.email ada@shop.test
		git init -q --bare -b trunk ../remote.git; git init -q -b trunk; git remote add origin ../remote.git
		echo Hello > README.md; echo .env > .gitignore; git add .; git commit -qm Start
		git push -qu origin trunk trunk:release; git branch -qu origin/trunk; git remote set-head origin trunk; git switch -qc fix
		`+script)
	return env
}

func runScript(t *testing.T, env *call.Env, script string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "sh", "-ec", script)
	cmd.Dir, cmd.Env = env.Workspace, []string{"HOME=" + env.Home, "PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}
	if printed, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", script, err, printed)
	}
}

func split(t *testing.T, env *call.Env, tool, argument, text string) []*call.Call {
	t.Helper()
	p, err := policy.Open("pack:coding")
	if err != nil {
		t.Fatal(err)
	}
	encoded, _ := json.Marshal(map[string]string{argument: text})
	arguments, err := jsonv.Parse(string(encoded))
	if err != nil {
		t.Fatal(err)
	}
	calls, _ := parts.Of(call.New(p, tool, arguments, env, ""), "", nil)
	return calls
}

// checkTargets compares what each command does to refs and forge items. A new branch is written +name,
// the default branch ends in !, one that is assumed to be current in ~, and ? is a part that is unresolved.
func checkTargets(t *testing.T, env *call.Env, wants map[string]string) {
	t.Helper()
	for command, want := range wants {
		var got []string
		for _, c := range split(t, env, "Bash", "command", command) {
			got = append(got, describeTargets(c)...)
		}
		slices.Sort(got)
		if got := strings.Join(slices.Compact(got), "; "); got != want {
			t.Errorf("%s\n got: %s\nwant: %s", command, got, want)
		}
	}
}

func describeTargets(c *call.Call) (described []string) {
	for _, branch := range c.NewBranches {
		described = append(described, "+"+branch)
	}
	if c.Unresolved != "" || c.Tool == "command.run" {
		return append(described, "?")
	}
	family, text, _ := strings.Cut(c.Tool, ".")
	if family != "git" && family != "forge" || text == "query" {
		return described
	}
	for _, leaf := range c.Leaves {
		switch {
		case leaf.Argument == "number":
			text += " #" + leaf.Text
		case leaf.Argument == "ref", leaf.Argument == "remote" && leaf.Text != "origin":
			text += " " + leaf.Text
		}
		if leaf.Branch.Default {
			text += "!"
		}
		if leaf.Branch.AssumedCurrent {
			text += "~"
		}
	}
	return append(described, text)
}

func TestPushTargetsWithoutARepository(t *testing.T) {
	checkTargets(t, &call.Env{Home: "/h", Workspace: "/h/app"}, map[string]string{
		"git push":                 "push HEAD~",
		"git push -u origin @":     "push HEAD~",
		"git push origin a b":      "push a~; push b~",
		"git push origin main":     "push main!~",
		"git push origin a:a":      "push a~",
		"git push origin tag v1":   "push v1~",
		"git push up HEAD:main":    "push main! up",
		"git push origin a +x:y":   "force_push y; push a~",
		"git push -uf origin a":    "force_push a~",
		"git push origin :a b":     "delete_ref a; push b~",
		"git push -f -d origin a":  "delete_ref a",
		"git push --mirror":        "mirror",
		"git push --prune -d up a": "mirror up",
		"git push --all":           "push refs/heads/*!",
		"git push origin :":        "push refs/heads/*!",
		"git push --tags":          "push tags",
		"git push --follow-tags":   "push HEAD~; push tags",
		"git push --mirr":          "?; push HEAD~",

		"git push origin a:heads/main":                             "push main!",
		"git push origin HEAD:refs/heads/main":                     "push main!",
		"git push origin 'refs/heads/*'":                           "push refs/heads/*!",
		"git push origin '**/*'":                                   "push **/*!",
		`git push origin "$(git branch --show-current)"`:           "push HEAD~",
		"b=$(git rev-parse --abbrev-ref HEAD); git push origin $b": "push HEAD~",
		"git checkout -qb a && git push":                           "+a; push a~",
		"git checkout -B a && git push":                            "push a~",
		"git checkout -b main":                                     "",
		"git checkout a.go && git push":                            "push HEAD~; push a.go~",
		"git worktree add ../app-a -b a && git -C ../app-a push":   "+a; push a~",
	})
}

func TestPushTargetsInARepository(t *testing.T) {
	env := newRepository(t, "git worktree add -q ../app-old -b old; git branch packed; git pack-refs --all; git symbolic-ref refs/heads/alias refs/heads/trunk")
	if got := env.Branch(); got != "fix" {
		t.Errorf("the current branch is %q", got)
	}
	checkTargets(t, env, map[string]string{
		"git push":                "push fix",
		"git push origin HEAD":    "push fix",
		"git push origin trunk":   "push trunk!",
		"git push origin alias":   "push trunk!",
		"git -C ../app-old push":  "push old",
		"cd docs/new && git push": "push fix",
		"cd /nowhere && git push": "?",
		"git --git-dir=x push":    "?",

		"git push origin $(git branch --show-current)":                           "push fix",
		"b=$(git branch --show-current); git switch trunk && git push origin $b": "push fix",

		"git switch trunk && git push":               "push trunk!",
		"git checkout release && git push":           "push release",
		"git checkout -t origin/release && git push": "push release",
		"git switch -c a && git commit && git push":  "+a; push a",
		"git switch -c a; git push":                  "+a; push a; push fix",
		"git switch -c a || git push":                "+a; push a; push fix",
		"(git switch trunk) && git push":             "push fix; push trunk!",
		"sh -c 'git switch trunk' && git push":       "push fix; push trunk!",
		"git switch - && git push":                   "?",
		"git checkout README.md && git push":         "push fix",
		"git checkout trunk -- a && git push":        "push fix",
		"git checkout -p trunk && git push":          "?",
		"git branch -M trunk && git push":            "push trunk!",
		"git rebase fix trunk && git push":           "push fix; push trunk!",
		"gh pr checkout 7 && git push":               "?",
		"git push | tail -1; git switch trunk":       "push fix",
		"(sleep 1; git push) & git switch trunk":     "?; push fix",

		"while true; do git push; (git switch trunk); done":                    "?; push fix",
		"git symbolic-ref refs/heads/b refs/heads/trunk; git push origin b":    "?; push b",
		"git worktree add ../app-a -b a && cd ../app-a/src && git push":        "+a; push a",
		"git worktree add ../app-a trunk && git -C ../app-a push; git push":    "push fix; push trunk!",
		"git worktree add sub -b a nonsense; mkdir sub; git -C sub push":       "+a; push a; push fix",
		"git branch a; git branch packed; git branch release; git branch -d b": "+a",
		"git checkout -B old; git switch -C new":                               "+new",
	})
}

func TestPushTargetsFollowGitsSettings(t *testing.T) {
	for settings, wants := range map[string]map[string]string{
		"git config --global push.default upstream; git branch -qu origin/trunk": {
			"git push": "push trunk!", "git push origin fix": "push trunk!", "git push origin HEAD": "push fix",
			"git switch -c a origin/trunk && git push": "+a; ?; push a", "git branch -u origin/release && git push": "?; push trunk!",
		},
		"git config push.default matching":    {"git push": "push refs/heads/*!", "git push origin fix": "push fix"},
		"git config remote.origin.mirror yes": {"git push": "mirror"},
		"git config remote.pushDefault fork":  {"git push": "push fix fork", "git push origin": "push fix"},
		"git config remote.origin.push +refs/heads/fix:refs/heads/trunk": {
			"git push": "force_push trunk!", "git push origin fix": "force_push trunk!", "git push origin a": "push a",
		},
		"git switch -q --detach":        {"git push origin HEAD": "?", "git push origin HEAD:a": "push a", "gh pr merge": "?"},
		"echo '[broken' >> .git/config": {"git push": "?; push fix"},
		"git branch -qu origin/release": {"gh pr merge": "merge fix; merge release"},
		"git branch -qu origin/trunk":   {"gh pr merge": "merge fix", "git switch trunk && gh pr close": "close trunk!"},
	} {
		checkTargets(t, newRepository(t, settings), wants)
	}
}

func TestForgeTargets(t *testing.T) {
	checkTargets(t, &call.Env{Home: "/h", Workspace: "/h/app"}, map[string]string{
		"gh pr merge 12 --squash --delete-branch": "merge #12",
		"gh pr merge -m 12":                       "merge #12",
		"gh pr merge '#12'":                       "merge #12",
		"gh pr merge topic":                       "merge topic",
		"gh pr merge":                             "merge HEAD~",
		"gh pr merge --match-head-commit 12":      "merge HEAD~",
		"gh pr merge --author-email 12":           "?; merge #12",
		"gh pr create --fill":                     "propose",
		"gh pr edit 3 --add-label 12":             "propose #3",
		"gh pr ready":                             "propose HEAD~",
		"gh pr review -c -b Fine 3":               "comment #3",
		"gh issue create -t 12":                   "report",
		"gh issue edit 3 4 -t New":                "report #3; report #4",
		"gh issue close 7 -r completed":           "close #7",
		"gh run rerun 99 --failed":                "rerun #99",
		"gh run rerun --job 5":                    "rerun #5",
		"glab mr note 4 -m Fine":                  "comment #4",
		"glab mr create --fill":                   "propose; push HEAD~",

		"gh pr merge https://github.com/a/b/pull/12/files#r3":             "merge #12 a/b",
		"gh pr merge https://github.com/pull/12/pull/13":                  "merge #13 pull/12",
		"gh api repos/{owner}/{repo}/issues/12/comments -f body=Fine":     "comment #12",
		"gh api /repos/a/b/pulls/12/comments/34/replies -f body=Fine":     "comment #12 a/b",
		"gh api repos/{owner}/{repo}/commits/abc12/comments -f body=Fine": "comment repos/{owner}/{repo}/commits/abc12/comments",
	})
}

func TestEnteringAWorktreeMakesABranch(t *testing.T) {
	env := newRepository(t, "git branch worktree-old")
	for name, want := range map[string]string{"new": "worktree-new", "old": "", "a/b": "", "": ""} {
		if got := strings.Join(split(t, env, "EnterWorktree", "name", name)[0].NewBranches, " "); got != want {
			t.Errorf("%q: got %q, want %q", name, got, want)
		}
	}
}
