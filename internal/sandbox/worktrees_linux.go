package sandbox

import (
	"os"
	"path/filepath"
	"strings"
)

// repositoryOf returns the linked worktrees of the workspace's repository, and its git folder.
// A checkout counts only if it and the repository point at each other, and no command can write
// the half that lies outside.
func repositoryOf(workspace string) (worktrees []string, gitFolder string) {
	gitFolder = workspace + "/.git"
	if private := pointsTo(gitFolder, "gitdir:"); private != "" {
		isWorktree := pointsTo(private+"/gitdir", "") == gitFolder
		isSubmodule := strings.Contains(private, "/.git/modules/")
		switch {
		case isWorktree:
			gitFolder = filepath.Dir(filepath.Dir(private))
		case isSubmodule:
			gitFolder = private
		}
	}
	entries, _ := os.ReadDir(gitFolder + "/worktrees") // most repositories have none
	for _, entry := range entries {
		private := gitFolder + "/worktrees/" + entry.Name()
		marker := pointsTo(private+"/gitdir", "")
		if filepath.Base(marker) == ".git" && pointsTo(marker, "gitdir:") == private {
			worktrees = append(worktrees, filepath.Dir(marker))
		}
	}
	return worktrees, gitFolder
}

// pointsTo returns the path that one of git's one-line files holds, or "".
func pointsTo(file, prefix string) string {
	target := strings.TrimSpace(strings.TrimPrefix(smallFile(file), prefix))
	if target != "" && !filepath.IsAbs(target) {
		target = filepath.Join(filepath.Dir(file), target)
	}
	return resolve(target)
}
