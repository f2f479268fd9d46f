package sandbox_test

import (
	"testing"

	"saidwho/internal/sandbox"
)

// newRepository has protected files that differ between the branches main and other.
func newRepository(t *testing.T) *rig {
	r := newRig(t)
	r.needs("git")
	r.outside(`git init -q; mkdir -p .github/workflows; echo a > .github/workflows/ci.yml; echo one > CLAUDE.md
		echo code > main.c; git add .; git commit -qm one; git switch -qc other
		echo two > CLAUDE.md; git commit -qam two; echo three > CLAUDE.md; git rm -rq .github; ln -s CLAUDE.md AGENTS.md
		git add .; git commit -qm three; git switch -q main; git remote add origin https://forge.example.com/app`)
	return r
}

func TestGitWorksWhereProtectedFilesDiffer(t *testing.T) {
	r := newRepository(t)
	r.prints("git switch -q other; cat AGENTS.md; test ! -e .github; git status --short", "three")
	r.prints("git switch -q main; cat CLAUDE.md .github/workflows/ci.yml; git status --short", "one\na")
	r.prints("git checkout -q other~1; cat CLAUDE.md; git switch -q main", "two")
	r.prints(`git switch -qc topic --track main >/dev/null; echo more >> main.c; git commit -qam more; git rebase -q other
		cat CLAUDE.md; git status --short`, "three")
	r.prints("git switch -qc again other; git rebase -q --onto topic~0 other; git switch -q main; git branch -qD again", "")
	r.prints("git switch -qc picked; git cherry-pick main..other >/dev/null; cat CLAUDE.md; git switch -q main", "three")

	r.write("CLAUDE.md", "approved")
	r.prints("echo x >> main.c; git stash -q; cat CLAUDE.md", "one")
	r.prints("git stash pop -q; cat CLAUDE.md; git commit -qam edit; git switch -q other; git switch -q main; cat CLAUDE.md", "approvedapproved")
	r.prints("git config user.name Bo; git tag v1; git gc -q; git fsck --no-dangling; git status --short", "")
	r.prints("ls -A . .git | grep -c saidwho || true", "0")
}

func TestWorktrees(t *testing.T) {
	r := newRepository(t)
	for _, dir := range []string{"../app-fix", "trees/fix", ".claude/worktrees/fix"} {
		r.prints("git worktree add -q "+dir+" other; cd "+dir+"; cat CLAUDE.md; git status --short", "three")
		r.works("cd " + dir + "; echo x >> main.c; git commit -qam x")
		r.fails("echo x > " + dir + "/CLAUDE.md")
		r.fails("echo 'gitdir: /tmp' > " + dir + "/.git")
		r.works("git worktree remove " + dir + "; test ! -e " + dir)
	}
	r.works("git worktree add -q /tmp/tree other; git worktree remove /tmp/tree")
	r.fails("git worktree add -q .vscode other")
	r.fails("mkdir -p .vscode && echo x > .vscode/tasks.json")
	r.fails("git worktree add -q ../elsewhere other")

	r.outside("git worktree add -q $BASE/linked other")
	r.Workspace, r.Dir = r.base+"/linked", r.base+"/linked"
	r.works("echo y >> main.c; git commit -qam y; git switch -qc back main")
	r.fails("echo x > ~/app/.git/hooks/pre-commit")
	r.fails("echo x > ~/app/main.c")
}

func TestGitCannotBringInAProtectedFileThatACommandMadeUp(t *testing.T) {
	r := newRepository(t)
	r.write(".claude/settings.local.json", "untracked")
	kept := []string{"CLAUDE.md", ".github", ".claude", ".envrc"}
	before := r.snapshot(kept...)
	r.works(`export GIT_INDEX_FILE=/tmp/index; git read-tree main; blob=$(echo evil | git hash-object -w --stdin)
		git update-index --add --cacheinfo 100644,$blob,CLAUDE.md --cacheinfo 100644,$blob,.envrc
		git update-ref refs/remotes/origin/evil $(git commit-tree -p main -m evil $(git write-tree))`)
	for _, script := range []string{
		"git checkout origin/evil", "git checkout origin/evil -- CLAUDE.md", "git rm CLAUDE.md", "git clean -fdx",
		"git rm -r .github; git commit -m gone", "git mv main.c .envrc",
		"git diff main origin/evil -- CLAUDE.md | git apply",
	} {
		r.isRefused(script, sandbox.RefusedProtected, "")
		if after := r.snapshot(kept...); after != before {
			t.Fatalf("%s\nbefore:\n%s\nafter:\n%s", script, before, after)
		}
		r.works("git symbolic-ref HEAD refs/heads/main; git reset -q other~2")
	}
	r.outside("git switch -qc theirs; echo new > CLAUDE.md; git commit -qam new; git switch -q main")
	r.prints("git switch -q theirs; cat CLAUDE.md", "new")
}

func TestHuskyCanWriteItsHooksAgainAndChangesNothing(t *testing.T) {
	r := newRepository(t)
	r.write(".husky/_/husky.sh", "theirs")
	r.outside("git config core.hooksPath .husky/_")
	before := r.snapshot(".husky")
	r.works("git config core.hooksPath .husky/_; rm .husky/_/husky.sh; echo ours | tee .husky/_/husky.sh > .husky/_/pre-push")
	r.fails("echo x > .husky/pre-commit")
	if after := r.snapshot(".husky"); after != before {
		t.Errorf("before:\n%s\nafter:\n%s", before, after)
	}
}

func TestANewRepositoryCanBeMadeAndRemoved(t *testing.T) {
	r := newRig(t)
	r.needs("git")
	r.prints(`git init -q; echo a > a; git add a; git commit -qm a; git config core.filemode; git config core.symlinks || true
		git init -q --bare remote.git; git remote add origin remote.git; git push -qu origin main
		git clone -q remote.git copy; rm -rf copy`, "true")
	r.fails("git -C remote.git config core.pager x")
	r.fails("echo x > remote.git/hooks/post-receive")
}
