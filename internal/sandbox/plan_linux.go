package sandbox

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"saidwho/internal/sandbox/helper"
)

// newPlan turns a command's walls and openings into paths that have no links in them.
func newPlan(c *Command, gate *gate) (*helper.Plan, error) {
	dir, err := filepath.Abs(c.Dir)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(c.sessionFolder(), 0o700); err != nil {
		return nil, err
	}
	env := c.environment()
	p := &helper.Plan{
		Dir: resolve(dir), Home: resolve(env.get("HOME")), Workspace: resolve(c.Workspace),
		Session: c.sessionFolder(), Project: c.folder("projects", resolve(c.Workspace)),
		Protected: c.Protected, ReadOnly: bothSpellings(c.ReadOnly),
		Write: slices.DeleteFunc(resolveAll(c.Open.Write), c.isInOwnTemp), Sockets: resolveAll(c.Open.Sockets),
		Ports: c.Open.Ports, ProxiedPorts: gate.localPorts(),
		Caches: env.cacheFolders(), Files: map[string][]byte{},
	}
	if p.Home == "/" || !isFolder(p.Home) {
		p.Home = ""
	}
	if p.Workspace != "" {
		if !isFolder(p.Workspace) {
			return nil, fmt.Errorf("the workspace %s is not a folder", c.Workspace)
		}
		if p.Home != "" && helper.Within(p.Workspace, p.Home) {
			return nil, fmt.Errorf("the workspace %s holds your home folder: name a project's folder", c.Workspace)
		}
		p.Worktrees, p.GitFolder = repositoryOf(p.Workspace)
	}
	c.hide(p, env)
	p.Files[resolve("/etc/resolv.conf")] = []byte("nameserver " + helper.OwnAddress + "\n")
	inside := env.inside(c.Open)
	if err := gate.prepare(p, &inside); err != nil {
		return nil, err
	}
	p.Shown = slices.Concat(namedInTemp(c.Args), filepath.SplitList(env.get("PATH")), resolveAll(c.Open.Read))
	p.Args, p.Env = asBytes(c.Args), asBytes(inside)
	return p, nil
}

func (w Walls) sessionFolder() string { return w.folder("sessions", w.Session) }

// isInOwnTemp reports a path that the session's commands have made in their own /tmp, or that lies in a folder of theirs.
// Opening the machine's path of that name would take it from them.
func (w Walls) isInOwnTemp(path string) bool {
	rest, inTemp := strings.CutPrefix(path, "/tmp/")
	top, _, isBelow := strings.Cut(rest, "/")
	return inTemp && !exists("/tmp/"+top) && (isBelow || exists(w.sessionFolder()+"/tmp/"+top))
}

func (w Walls) folder(kind, name string) string {
	sum := sha256.Sum256([]byte(name))
	return filepath.Join(resolve(w.State), "sandbox", kind, hex.EncodeToString(sum[:12]))
}

// namedInTemp finds the machine's temporary files that a command line names, such as a script
// that the agent has just written. The command's own /tmp would hide them.
func namedInTemp(args []string) []string {
	line := strings.Join(args, " ")
	if !strings.Contains(line, "/tmp/") {
		return nil
	}
	return regexp.MustCompile(`/tmp/[^\s/'"\\;:,|&<>()]+`).FindAllString(line, 100)
}

// asBytes keeps JSON from changing text that is not UTF-8.
func asBytes(texts []string) (list [][]byte) {
	for _, text := range texts {
		list = append(list, []byte(text))
	}
	return list
}

// resolve follows the links in the part of a path that exists.
func resolve(path string) string {
	if !filepath.IsAbs(path) {
		return ""
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	path = filepath.Clean(path)
	return filepath.Join(cmp.Or(resolve(filepath.Dir(path)), "/"), filepath.Base(path))
}

func resolveAll(paths []string) (resolved []string) {
	for _, path := range paths {
		if path = resolve(path); path != "" {
			resolved = append(resolved, path)
		}
	}
	return resolved
}

// bothSpellings gives a link as well as its target, as replacing either changes what is read.
func bothSpellings(paths []string) []string {
	both := resolveAll(paths)
	for _, path := range paths {
		both = append(both, filepath.Join(resolve(filepath.Dir(path)), filepath.Base(path)))
	}
	return both
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func smallFile(path string) string { return helper.SmallFile(path) }
