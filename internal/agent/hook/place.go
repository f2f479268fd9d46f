package hook

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"saidwho/internal/core/value"
	"saidwho/internal/text/textfile"
)

// A place is where a session works. It is found once, when the session starts,
// so that nothing the agent does can widen it.
type place struct {
	Since time.Time
	// Began is set if the agent said, at that time, that the conversation has no past.
	Began     bool
	Workspace string
	Home      string
	Scratch   []string
	Remotes   []string
}

func findPlace(dir string) place {
	home, _ := os.UserHomeDir() // without one, ~ is not resolved, and asks
	p := place{Since: time.Now(), Home: Resolve(home), Remotes: []string{"origin"}}
	// A folder that holds the home folder is neither a project nor scratch.
	holdsHome := func(dir string) bool {
		_, holds := value.Within(dir, p.Home)
		return holds
	}
	p.Scratch = slices.DeleteFunc(slices.Compact([]string{Resolve(os.TempDir()), Resolve("/tmp")}), holdsHome)
	dir = Resolve(dir)
	if !filepath.IsAbs(dir) || holdsHome(dir) {
		return p
	}
	p.Workspace = dir
	for ; !holdsHome(dir) && dir != parent(dir); dir = parent(dir) {
		if _, err := os.Stat(dir + "/.git"); err == nil {
			p.Workspace, p.Remotes = dir, append(p.Remotes, remotes(dir)...)
			break
		}
	}
	return p
}

// smallFile returns the text of one of a project's settings files, or "" for anything
// that is missing, huge, or could keep a reader waiting.
func smallFile(name string) string {
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	text, _ := textfile.ReadFile(name, 1<<20)
	return string(text)
}

func parent(dir string) string { return filepath.ToSlash(filepath.Dir(dir)) }

// remotes returns the name, the address and the OWNER/NAME of each remote of
// the repository at root. Running git would cost more than the whole hook.
func remotes(root string) []string {
	gitDir := root + "/.git"
	if link := smallFile(gitDir); link != "" { // a worktree or a submodule
		gitDir = joined(root, strings.TrimSpace(strings.TrimPrefix(link, "gitdir:")))
		if common := smallFile(gitDir + "/commondir"); common != "" {
			gitDir = joined(gitDir, strings.TrimSpace(common))
		}
	}
	return remotesIn(smallFile(gitDir + "/config"))
}

func remotesIn(config string) (found []string) {
	inRemote := false
	for line := range strings.Lines(config) {
		line = strings.TrimSpace(line)
		key, address, _ := strings.Cut(line, "=")
		if strings.HasPrefix(line, "[") {
			var name string
			if name, inRemote = strings.CutPrefix(line, `[remote "`); inRemote {
				name, _, _ = strings.Cut(name, `"]`)
				found = append(found, name)
			}
		} else if inRemote && strings.EqualFold(strings.TrimSpace(key), "url") {
			address = strings.Trim(address[:strings.IndexAny(address+";", ";#")], "\" \t")
			_, name, _ := strings.Cut(address, "://")
			if name == "" {
				name = strings.Replace(address, ":", "/", 1)
			}
			name = strings.TrimSuffix(name[strings.LastIndex(name, "@")+1:], ".git")
			found = append(found, address, name, strings.TrimPrefix(name, "github.com/"))
		}
	}
	return slices.DeleteFunc(found, func(name string) bool { return name == "" })
}

// maxLinks is the kernel's own limit on Linux.
const maxLinks = 40

// links remembers, for the moment that a hook runs, where each name points: ""
// if it is no link. The same few folders are asked about many times.
type links map[string]string

func (l links) read(name string) string {
	target, known := l[name]
	if !known {
		target, _ = os.Readlink(name)
		l[name] = target
	}
	return target
}

// storedName undoes the letter case and the short names, such as GIT~1, that Windows also opens a file by.
func storedName(name string) string {
	if runtime.GOOS == "windows" {
		if stored, err := filepath.EvalSymlinks(name); err == nil {
			return filepath.ToSlash(stored)
		}
	}
	return name
}

// Resolve follows symbolic links as the hook does, for any surface on the same machine.
func Resolve(name string) string { return links{}.resolve(name) }

// resolve follows the symbolic links in an absolute path whose end need not
// exist. Unlike filepath.EvalSymlinks it follows a dangling link, as a write does.
func (l links) resolve(name string) string {
	if !filepath.IsAbs(name) {
		return name
	}
	volume := filepath.VolumeName(name)
	done, rest := volume+"/", filepath.ToSlash(name[len(volume):])
	for followed := 0; rest != ""; {
		var step string
		step, rest, _ = strings.Cut(rest, "/")
		next := filepath.ToSlash(filepath.Join(done, step))
		// These lead elsewhere in the agent's process than in ours.
		if next == "/proc/self" || next == "/proc/thread-self" || next == "/dev/fd" {
			return strings.TrimSuffix(next+"/"+rest, "/")
		}
		target := l.read(next)
		if target == "" || followed >= maxLinks {
			done = storedName(next)
			continue
		}
		followed++
		if filepath.IsAbs(target) {
			volume = filepath.VolumeName(target)
			done, target = volume+"/", target[len(volume):]
		}
		rest = filepath.ToSlash(target) + "/" + rest
	}
	return done
}
