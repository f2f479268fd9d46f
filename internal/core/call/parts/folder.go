package parts

import (
	"path"
	"strings"

	"saidwho/internal/core/call"
	"saidwho/internal/core/value"
)

// FolderOf returns the place that a person thinks of when work on a path outside the project is put to them:
// its repository, or else its folder. It is never the home folder, one that holds the project, or one of the system's.
func FolderOf(env *call.Env, file string, isFolder bool) string {
	isTooWide := func(folder string) bool {
		_, holdsHome := value.Within(folder, env.Home)
		_, holdsWorkspace := value.Within(folder, env.Workspace)
		// Programs and their settings lie in places such as ~/.local/bin, ~/Library and /usr.
		below, inHome := value.Within(env.Home, folder)
		isSystem := !inHome || strings.HasPrefix(below, ".") || strings.HasPrefix(below+"/", "Library/") || below == "bin"
		_, isBeside := value.Within(path.Dir(env.Workspace), folder)
		return holdsHome || holdsWorkspace || isSystem && (inHome || !isBeside || path.Dir(env.Workspace) == "/")
	}
	folder := file
	if !isFolder {
		folder = path.Dir(file)
	}
	if repo := env.Repository(folder); repo != nil && !isTooWide(repo.Root) {
		return repo.Root
	}
	if isTooWide(folder) {
		return file
	}
	return folder
}
