package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/bmatcuk/doublestar/v4"

	"saidwho/internal/text/document"
	"saidwho/scan"
)

const stdinPath = "-"

// A refusal is why an input that exists is not scanned, as opposed to a failure to read it.
type refusal string

func (r refusal) Error() string { return string(r) }

func isRefusal(err error) bool {
	_, ok := errors.AsType[refusal](err)
	return ok
}

// input is a file to scan, or the reason why it cannot be.
type input struct {
	path string
	err  error
	// openFlags is O_NONBLOCK for a plain file, which saves Go four system calls in opening it.
	openFlags int
}

func (in input) read(buffer *bytes.Buffer, source io.Reader) ([]byte, error) {
	if in.err != nil {
		return nil, in.err
	}
	if in.path != stdinPath {
		file, err := os.OpenFile(in.path, os.O_RDONLY|in.openFlags, 0)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		source = file
	}
	buffer.Reset()
	if _, err := buffer.ReadFrom(io.LimitReader(source, scan.MaxBytes+1)); err != nil {
		return nil, err
	}
	limit := scan.MaxBytes
	if buffer.Len() > limit && document.Is(string(buffer.Bytes()[:1<<20])) {
		limit = scan.MaxFileBytes
		if _, err := buffer.ReadFrom(io.LimitReader(source, int64(limit+1-buffer.Len()))); err != nil {
			return nil, err
		}
	}
	if buffer.Len() > limit {
		return nil, refusal(fmt.Sprintf("larger than %d MiB", limit>>20))
	}
	return buffer.Bytes(), nil
}

// walker turns the command's paths into inputs, in a fixed order.
type walker struct {
	paths, exclude []string
	excluded       int
}

func (w *walker) all(yield func(input) bool) {
	for i, path := range w.paths {
		var more bool
		if path == stdinPath {
			more = slices.Index(w.paths, stdinPath) < i || yield(input{path: path})
		} else if info, err := os.Stat(path); err == nil && info.IsDir() {
			more = w.folder(path, ".", yield)
		} else {
			more = yield(input{path: path, err: err})
		}
		if !more {
			return
		}
	}
}

// folder yields what lies under root/relative, and reports whether more is wanted.
func (w *walker) folder(root, relative string, yield func(input) bool) bool {
	entries, err := os.ReadDir(filepath.Join(root, relative))
	if err != nil && !yield(input{path: filepath.Join(root, relative), err: err}) {
		return false
	}
	for _, entry := range entries {
		child := filepath.Join(relative, entry.Name())
		path := filepath.Join(root, child)
		if path == stdinPath {
			path = "./" + path
		}
		more := true
		switch {
		case w.excludes(root, child, entry.IsDir()):
			w.excluded++
		case entry.IsDir():
			more = w.folder(root, child, yield)
		case entry.Type().IsRegular():
			more = yield(input{path: path, openFlags: syscall.O_NONBLOCK})
		default:
			if isFile, err := w.resolve(root, path); isFile || err != nil {
				more = yield(input{path: path, err: err})
			}
		}
		if !more {
			return false
		}
	}
	return true
}

// excludes matches --exclude against a path's last name, its part under root, and the path as it is printed.
// Git's own folder is always left out: it is compressed, and its contents are the work tree's.
func (w *walker) excludes(root, relative string, isFolder bool) bool {
	name := filepath.Base(relative)
	return isFolder && name == ".git" || slices.ContainsFunc(w.exclude, func(glob string) bool {
		glob = filepath.ToSlash(filepath.Clean(glob))
		matches := func(path string) bool { return doublestar.MatchUnvalidated(glob, filepath.ToSlash(path)) }
		return matches(name) || matches(relative) || matches(filepath.Join(root, relative))
	})
}

// resolve judges an entry that is neither a plain file nor a folder. A link is followed only to
// a file under root, or else a hostile folder could have any file of ours printed in a report.
// A link to a folder under root needs no walk, because that folder gets its own.
func (w *walker) resolve(root, path string) (isFile bool, err error) {
	realRoot, err := realPath(root)
	if err != nil {
		return false, err
	}
	target, err := realPath(path)
	if errors.Is(err, fs.ErrNotExist) {
		return false, refusal("a broken link")
	} else if err != nil {
		return false, err
	}
	relative, err := filepath.Rel(realRoot, target)
	if err != nil || !filepath.IsLocal(relative) {
		return false, refusal("a link that leads out of the folder")
	}
	info, err := os.Stat(target)
	if err != nil {
		return false, err
	}
	for part, isFolder := relative, info.IsDir(); part != "."; part, isFolder = filepath.Dir(part), true {
		if w.excludes(root, part, isFolder) {
			return false, refusal("a link to a path that is left out")
		}
	}
	if !info.IsDir() && !info.Mode().IsRegular() {
		return false, refusal("not a regular file")
	}
	return !info.IsDir(), nil
}

func realPath(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}
