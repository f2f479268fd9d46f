package helper

import (
	"bufio"
	"bytes"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"syscall"
)

// startGit runs the machine's git in the command's view and network, so that a repository can make
// it do no more than read. The helper's loop reaps it.
func (w *walls) startGit(args ...string) (input, output *os.File, err error) {
	git, err := w.lookPath("git", func(dir string) bool { return w.rules.zoneOf(dir).kind == outside && Within("/", dir) })
	if err != nil {
		return nil, nil, err
	}
	theirInput, input, err := os.Pipe()
	if err != nil {
		return nil, nil, err
	}
	defer theirInput.Close()
	output, theirOutput, err := os.Pipe()
	if err != nil {
		return nil, nil, errors.Join(err, input.Close())
	}
	defer theirOutput.Close()
	err = w.view.mounts.do(func() error {
		if err := errors.Join(w.network.namespace.enter(), dropRights()); err != nil {
			return err
		}
		_, err := syscall.ForkExec(git, append([]string{"git", "--no-replace-objects"}, args...), &syscall.ProcAttr{
			Env:   []string{"GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL="},
			Files: []uintptr{theirInput.Fd(), theirOutput.Fd(), os.Stderr.Fd()},
		})
		return err
	})
	if err != nil {
		return nil, nil, errors.Join(err, input.Close(), output.Close())
	}
	return input, output, nil
}

// gitOutput is "" if git fails.
func (w *walls) gitOutput(args ...string) string {
	input, output, err := w.startGit(args...)
	if err != nil {
		return ""
	}
	input.Close()
	defer output.Close()
	text, _ := io.ReadAll(output)
	return string(text)
}

// objects reads commits and trees. It checks each against its id, as commands can write the repository.
// What cannot be read is empty.
type objects struct {
	input  io.WriteCloser
	output io.ReadCloser
	reader *bufio.Reader
	known  map[string][]byte
}

func newObjects(input io.WriteCloser, output io.ReadCloser) *objects {
	return &objects{input, output, bufio.NewReader(output), map[string][]byte{}}
}

// Descends reports whether a commit has an ancestor. It asks "git cat-file --batch" on these streams, and closes them.
func Descends(input io.WriteCloser, output io.ReadCloser, commit, ancestor string) bool {
	o := newObjects(input, output)
	defer o.close()
	for queue := []string{commit}; len(queue) > 0; queue = queue[1:] {
		if queue[0] == ancestor {
			return true
		} else if _, seen := o.known[queue[0]]; !seen {
			queue = append(queue, o.headers(queue[0], "parent")...)
		}
	}
	return false
}

func (w *walls) openObjects(gitFolder string) *objects {
	input, output, _ := w.startGit("--git-dir", gitFolder, "cat-file", "--batch") // nil files fail when used
	return newObjects(input, output)
}

func (o *objects) close() {
	o.input.Close()
	o.output.Close()
}

// The lengths of ids, in hexadecimal.
const (
	sha1Length   = 40
	sha256Length = 64
)

func objectID(kind string, content []byte, length int) string {
	hash := sha1.New()
	if length == sha256Length {
		hash = sha256.New()
	}
	fmt.Fprintf(hash, "%s %d\x00%s", kind, len(content), content)
	return hex.EncodeToString(hash.Sum(nil))
}

func (o *objects) read(id string) []byte {
	if content, ok := o.known[id]; ok || len(id) != sha1Length && len(id) != sha256Length {
		return content
	}
	o.known[id] = nil
	fmt.Fprintln(o.input, id)
	header, _ := o.reader.ReadString('\n')
	var echoed, kind string
	var size int
	if _, err := fmt.Sscan(header, &echoed, &kind, &size); err != nil {
		return nil
	} else if size < 0 || size > largestVersion {
		o.close()
		return nil
	}
	content := make([]byte, size+1)
	if _, err := io.ReadFull(o.reader, content); err == nil && objectID(kind, content[:size], len(id)) == id {
		o.known[id] = content[:size]
	}
	return o.known[id]
}

// headers returns the values of one header of a commit or a tag.
func (o *objects) headers(id, name string) (values []string) {
	head, _, _ := bytes.Cut(o.read(id), []byte("\n\n"))
	for line := range strings.SplitSeq(string(head), "\n") {
		if value, ok := strings.CutPrefix(line, name+" "); ok {
			values = append(values, value)
		}
	}
	return values
}

// parents are a commit's, or what a tag points to.
func (o *objects) parents(id string) []string {
	return append(o.headers(id, "parent"), o.headers(id, "object")...)
}

// An entry is a file or a folder in a tree.
type entry struct{ mode, id string }

// entry returns what a commit has at a path, or the zero entry.
func (o *objects) entry(commit, file string) (found entry) {
	trees := o.headers(commit, "tree")
	if len(trees) == 0 {
		return entry{}
	}
	found.id = trees[0]
	for name := range strings.SplitSeq(file, "/") {
		found = findEntry(o.read(found.id), name, len(commit)/2)
	}
	return found
}

func findEntry(tree []byte, name string, idBytes int) entry {
	for {
		label, rest, ok := bytes.Cut(tree, []byte{0})
		if !ok || len(rest) < idBytes {
			return entry{}
		}
		if mode, own, _ := bytes.Cut(label, []byte(" ")); string(own) == name {
			return entry{string(mode), hex.EncodeToString(rest[:idBytes])}
		}
		tree = rest[idBytes:]
	}
}
