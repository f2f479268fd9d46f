// Package project reads what a project's files say it needs: its dependencies, registries, ports and worktrees.
// It never changes a file, and takes one that it cannot read for empty.
package project

import (
	"os"
	"path"
	"regexp"
	"strings"
	"sync"

	"saidwho/internal/base/wordlist"
	"saidwho/internal/text/textfile"
)

// These bound the search of a project, which may have a million files.
const (
	deepestFolder = 4
	mostFolders   = 1000
	largestFile   = 1 << 20
)

// Files lists the files near the top of a folder, nearest first, without those that tools have put there.
func Files(root string) (files []string) {
	level, folders := []string{root}, 0
	for range deepestFolder + 1 {
		var next []string
		for _, dir := range level {
			if folders++; folders > mostFolders {
				return files
			}
			entries, _ := os.ReadDir(dir) // what we cannot list has no say
			for _, entry := range entries {
				if name := entry.Name(); !entry.IsDir() {
					files = append(files, path.Join(dir, name))
				} else if name[0] != '.' && !wordlist.Has("node_modules vendor target build dist venv testdata", name) {
					next = append(next, path.Join(dir, name))
				}
			}
		}
		level = next
	}
	return files
}

// FilesAbove lists the files of a folder, and of each above it up to root.
func FilesAbove(dir, root string) (files []string) {
	for dir = path.Clean(dir); ; dir = path.Dir(dir) {
		entries, _ := os.ReadDir(dir) // what we cannot list has no say
		for _, entry := range entries {
			files = append(files, path.Join(dir, entry.Name()))
		}
		if !strings.HasPrefix(dir, root+"/") || dir == "/" {
			return files
		}
	}
}

// Read returns "" for anything that is missing, huge, or could keep a reader waiting.
func Read(file string) string {
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	text, _ := textfile.ReadFile(file, largestFile)
	return string(text)
}

// Worktrees returns the repository's other checkouts that lie beside root and are named after it,
// as APP-fix is. The agent may make those, so it may work in them. Git only makes one in a new folder.
func Worktrees(root string, resolve func(string) string) (found []string) {
	entries, _ := os.ReadDir(root + "/.git/worktrees") // most repositories have none
	for _, entry := range entries {
		private := root + "/.git/worktrees/" + entry.Name()
		marker := strings.TrimSpace(Read(private + "/gitdir"))
		if strings.HasPrefix(marker, ".") {
			marker = path.Join(private, marker)
		}
		marker = resolve(marker)
		dir := path.Dir(marker)
		info, err := os.Lstat(marker)
		isWorktree := err == nil && info.Mode().IsRegular() && path.Base(marker) == ".git"
		isBeside := path.Dir(dir) == path.Dir(root) && strings.HasPrefix(dir, root+"-")
		if isWorktree && isBeside && !strings.ContainsAny(dir, "*?[") {
			found = append(found, dir)
		}
	}
	return found
}

func lazily(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// captures returns what the pattern's groups hold in each of its matches.
func captures(pattern func() *regexp.Regexp, text string) (found []string) {
	for _, match := range pattern().FindAllStringSubmatch(text, -1) {
		found = append(found, strings.Join(match[1:], ""))
	}
	return found
}

// isNamed reports whether a file's name matches one of the patterns, which have blanks between them.
func isNamed(patterns, file string) bool {
	for pattern := range strings.FieldsSeq(patterns) {
		if ok, _ := path.Match(pattern, path.Base(file)); ok {
			return true
		}
	}
	return false
}
