package helper

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// history knows which versions of a protected file are the person's: those that the file has had
// on disk, and those in the history of a commit that was made outside the walls or listed by the forge.
//
// Its folder has, for one repository:
//
//	tips      "+ID" for each ref's commit that first appeared outside the walls, "-ID" for the others
//	versions  the versions seen on disk
//	writing/  a locked file for each helper whose command has written to the repository
type history struct {
	*walls
	record
	gitFolder string
	mark      *os.File // ours in writing/
	objects   *objects
}

// A record is the folder of a history.
type record string

func (p *Plan) ownRecord() record {
	return record(path.Dir(p.Project) + "/git-" + shortHash(p.GitFolder))
}

// othersRecord serves clones and submodules. Its tips all come from forges.
func (p *Plan) othersRecord() record { return record(p.Session + "/forges") }

// NoteTips records commits at a forge, which may be a remote of the workspace's own repository.
func (p *Plan) NoteTips(ids []string, fromOutside, isOwn bool) error {
	err := p.othersRecord().noteTips(ids, fromOutside)
	if isOwn {
		err = errors.Join(err, p.ownRecord().noteTips(ids, fromOutside))
	}
	return err
}

// How far we search: from this many of the newest tips, through this many commits.
const (
	mostTips    = 500
	mostCommits = 5000
)

func shortHash(text string) string { return fmt.Sprintf("%.12x", sha256.Sum256([]byte(text))) }

// begin comes before the command's first write to the repository.
func (h *history) begin() (err error) {
	if h.mark != nil || h.gitFolder != h.GitFolder {
		return nil
	}
	writing := string(h.record) + "/writing/"
	if err := os.MkdirAll(writing, 0o700); err != nil {
		return err
	}
	name := rand.Text()
	mark, err := os.Create(writing + name)
	if err != nil {
		return err
	}
	tips := h.tips() // before we look for other writers, so that none can start unseen
	others, err := os.ReadDir(writing)
	if err := errors.Join(err, flock(int(mark.Fd()), unix.LOCK_EX), h.noteTips(tips, len(others) == 1)); err != nil {
		return errors.Join(err, mark.Close())
	}
	h.mark = mark
	for _, other := range others {
		if other.Name() != name && len(tips) > 0 && !isLocked(writing+other.Name()) {
			_ = os.Remove(writing + other.Name()) // its helper was killed, and we have just noted what it left
		}
	}
	return nil
}

// end comes when no process is left that could write.
func (h *history) end() {
	if h.mark == nil {
		return
	}
	if tips := h.tips(); len(tips) > 0 && h.noteTips(tips, false) == nil {
		_ = os.Remove(h.mark.Name()) // if it stays, the next command trusts less
	}
	h.mark.Close()
	h.mark = nil
}

func (h *history) tips() []string {
	return strings.Fields(h.gitOutput("--git-dir", h.GitFolder, "show-ref", "--head", "--hash"))
}

func (h *history) head(root string) string {
	return strings.TrimSpace(h.gitOutput("-C", root, "rev-parse", "--verify", "--quiet", "HEAD"))
}

func (r record) lines(file string) []string {
	text, _ := os.ReadFile(string(r) + "/" + file) // at first there is none
	return strings.Split(string(text), "\n")
}

func (r record) appendTo(file, text string) error {
	if err := os.MkdirAll(string(r), 0o700); err != nil || text == "" {
		return err
	}
	f, err := os.OpenFile(string(r)+"/"+file, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = f.WriteString(text)
	return errors.Join(err, f.Close())
}

// noteTips keeps to the first thing that it was told about a commit.
func (r record) noteTips(tips []string, fromOutside bool) error {
	known := map[string]bool{}
	for _, line := range r.lines("tips") {
		known[strings.TrimLeft(line, "+-")] = true
	}
	var text strings.Builder
	for _, id := range slices.Backward(tips) { // git lists HEAD and the branches first, and we search the newest first
		if !known[id] && fromOutside {
			text.WriteString("+" + id + "\n")
		} else if !known[id] {
			text.WriteString("-" + id + "\n")
		}
		known[id] = true
	}
	return r.appendTo("tips", text.String())
}

// anyCommit reports whether a commit from outside the walls passes a test.
func (h *history) anyCommit(test func(id string) bool) bool {
	if h.begin() != nil {
		return false
	}
	var queue []string
	for _, line := range slices.Backward(h.lines("tips")) {
		if id, ok := strings.CutPrefix(line, "+"); ok && len(queue) < mostTips {
			queue = append(queue, id)
		}
	}
	seen := map[string]bool{}
	for ; len(queue) > 0 && len(seen) < mostCommits; queue = queue[1:] {
		if id := queue[0]; !seen[id] {
			if seen[id] = true; test(id) {
				return true
			}
			queue = append(queue, h.store().parents(id)...)
		}
	}
	return false
}

func (h *history) isIn(commit, name string) bool { return h.store().entry(commit, name) != entry{} }

// mayHave reports whether the person has had any version of a file.
func (h *history) mayHave(name string) bool {
	seen := func(line string) bool { return strings.HasPrefix(line, shortHash(name)+" ") }
	return slices.ContainsFunc(h.lines("versions"), seen) || h.anyCommit(func(id string) bool { return h.isIn(id, name) })
}

// has reports whether the person has had this version.
func (h *history) has(name string, content []byte, mode uint32) bool {
	if slices.Contains(h.lines("versions"), versionLine(name, content, mode)) {
		return true
	}
	var wanted []entry
	for _, stored := range [][]byte{content, bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n"))} {
		for _, length := range []int{sha1Length, sha256Length} {
			wanted = append(wanted, entry{gitMode(mode), objectID("blob", stored, length)})
		}
	}
	return h.anyCommit(func(id string) bool { return slices.Contains(wanted, h.store().entry(id, name)) })
}

// mayLack reports whether a checkout's commit lacks a file, and not because a confined command removed it.
func (h *history) mayLack(root, name string) bool {
	id := h.head(root)
	if id == "" || h.isIn(id, name) {
		return false
	} else if slices.Contains(h.lines("versions"), missingLine(root+"/"+name)) {
		return true
	}
	theirs := map[string]bool{}
	h.anyCommit(func(commit string) bool {
		theirs[commit] = true
		return commit == id
	})
	for range mostCommits {
		parents := h.store().parents(id)
		if theirs[id] || len(parents) == 0 {
			break
		}
		id = parents[0]
	}
	return theirs[id] && !h.isIn(id, name)
}

func (h *history) noteVersion(name string, content []byte, mode uint32) error {
	if line := versionLine(name, content, mode); !slices.Contains(h.lines("versions"), line) {
		return h.appendTo("versions", line+"\n")
	}
	return nil
}

// noteMissing records that a checkout was without a file, so that git may take it away again.
func (h *history) noteMissing(file string) {
	_ = h.appendTo("versions", missingLine(file)+"\n") // or the file is kept
}

func missingLine(file string) string { return "no " + shortHash(file) }

func versionLine(name string, content []byte, mode uint32) string {
	return fmt.Sprintf("%s %s %x", shortHash(name), gitMode(mode), sha256.Sum256(content))
}

func gitMode(mode uint32) string {
	switch {
	case mode&unix.S_IFMT == unix.S_IFLNK:
		return "120000"
	case mode&0o100 != 0:
		return "100755"
	}
	return "100644"
}

func (h *history) store() *objects {
	if h.objects == nil {
		h.objects = h.openObjects(h.gitFolder)
	}
	return h.objects
}

func (h *history) close() {
	if h.objects != nil {
		h.objects.close()
		h.objects = nil
	}
}
