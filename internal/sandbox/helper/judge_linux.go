package helper

import (
	"path"
	"strings"

	"golang.org/x/sys/unix"
)

// A change is what a call does to a path.
type change uint8

const (
	writeFile change = iota // make it, or change what is in it
	makeFolder
	makeOther // a link, a pipe or a socket
	replace   // rename a file onto it
	remove    // or rename it away
	alter     // its mode, owner or times
	inquire   // only ask whether it could be written
)

// A ruling says who makes a change.
type ruling uint8

const (
	byKernel  ruling = iota // in /dev and /proc
	privately               // in the command's own view
	really                  // by the helper, on the machine
	ifVetted                // really, once its content has been checked
)

// judge rules on a change, and reports a refusal.
func (c *call) judge(t *target, what change) (ruling, error) {
	how, refused := c.rule(t, what)
	switch {
	case refused == "" && how >= really:
		return how, c.rules.lock()
	case refused == "":
		return how, nil
	case what != inquire && !strings.Contains(t.path, "/__pycache__"): // Python tries that for every module
		c.report(refused, t.path)
	}
	return 0, unix.EROFS
}

func (c *call) rule(t *target, what change) (ruling, Kind) {
	r, z := c.rules, c.rules.zoneOf(t.path)
	switch {
	case z.kind == kernels:
		return byKernel, ""
	case r.isUntouchable(t.path) || strings.Contains(t.path, draftPrefix):
		return 0, Protected
	case c.preparesZone(z, t, what):
		return really, ""
	case z.isReal():
		if how, allowed := c.ruleOnReal(z, t, what); allowed {
			return how, ""
		}
	case r.isPrivate(z, t.path) && !c.view.isShown(z, t.path):
		return privately, ""
	case what == inquire && t.path == r.Home: // tools ask before they make their folder
		return privately, ""
	}
	return c.ruleOnDraft(z, t, what)
}

// preparesZone reports a step towards a path that may be written: a draft of it, or its folder.
func (c *call) preparesZone(z zone, t *target, what change) bool {
	if what == makeFolder {
		return c.rules.leadsToOpening(t.path) || z.kind != checkout && c.git.startsWorktree(c, t.path)
	}
	return c.rules.drafts[t.path] && what != makeOther && what != replace
}

// ruleOnDraft refuses all but a new file beside an opened one.
func (c *call) ruleOnDraft(z zone, t *target, what change) (ruling, Kind) {
	if c.rules.isBesideOpening(t.path) {
		if z.kind == home && !c.view.isShown(z, t.path) && !exists(t.path) {
			c.rules.unseen[t.path] = true
			return privately, ""
		} else if what == writeFile && !t.exists {
			c.rules.drafts[t.path] = true
			return really, ""
		}
	}
	if z.isReal() {
		return 0, Protected
	}
	return 0, Outside
}

func (c *call) ruleOnReal(z zone, t *target, what change) (how ruling, allowed bool) {
	if c.rules.lock() != nil {
		return 0, false
	}
	if place, ok := c.rules.inGitFolder(z, t.path); ok {
		return c.git.ruleInFolder(c, place, t, what)
	}
	if c.rules.isProtected(z, t.path) {
		return c.git.ruleOnProtected(c, t, what)
	}
	if t.is(unix.S_IFLNK) && what != alter && c.rules.isNeededAsItIs(z, t.path) {
		return 0, false
	}
	return really, true
}

func exists(file string) bool {
	var stat unix.Stat_t
	return unix.Lstat(file, &stat) == nil
}

// refuse reports a protected path.
func (c *call) refuse(file string) error {
	c.report(Protected, file)
	return unix.EROFS
}

// onMachine makes a change to the real file.
func (c *call) onMachine(t *target, do func(dir int, name string) error) error {
	return inFolder(c.view.machine, t.path, do)
}

// inPlace is a path to a name in an open folder, for calls that take no folder.
func inPlace(dir int, name string) string { return path.Join(ownFile(dir), name) }
