package configfile

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"saidwho/internal/text/textfile"
)

const (
	byteOrderMark = "\uFEFF"
	maxBytes      = 64 << 20
)

// A Change is an edit to one file that is not yet saved.
type Change interface {
	// Diff is "" when the file is already as wanted.
	Diff() string
	Save() error
}

// original is a file as it was read, or last saved.
type original struct {
	Path   string
	raw    []byte // nil if there was no file
	before string // raw as text
}

func read(path string) (original, error) {
	if info, err := os.Stat(path); err == nil && (!info.Mode().IsRegular() || info.Size() > maxBytes) {
		return original{}, fmt.Errorf("%s is not an ordinary file of at most %d MiB", path, maxBytes>>20)
	}
	raw, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return original{}, err
	}
	text, err := textfile.Decode(raw)
	if err != nil {
		return original{}, fmt.Errorf("%s: %w", path, err)
	}
	return original{path, raw, string(text)}, nil
}

// Name is the file's path.
func (o *original) Name() string { return o.Path }

// Exists reports whether there was a file.
func (o *original) Exists() bool { return o.raw != nil }

func (o *original) lineEnd() string {
	if strings.Contains(o.before, "\r\n") {
		return "\r\n"
	}
	return "\n"
}

func (o *original) diff(after string) string {
	before := o.before
	if o.raw == nil && after != before {
		before = ""
	}
	context := udiff.DefaultContextLines
	if filepath.Base(o.Path) == ".env" {
		context = 0 // the lines round ours hold keys
	}
	diff, _ := udiff.ToUnified(o.Path, o.Path, before, udiff.Lines(before, after), context) // the edits fit the text
	return diff
}

func (o *original) save(after string) error {
	if after == o.before {
		return nil
	}
	data := []byte(after)
	if bytes.HasPrefix(o.raw, []byte(byteOrderMark)) {
		data = []byte(byteOrderMark + after)
	}
	if err := replace(o.Path, o.raw, data); err != nil {
		return err
	}
	o.raw, o.before = data, after
	return nil
}

// replace puts data in a file in one step, if the file still holds old. It keeps
// the file's mode, and writes through a symbolic link, as dotfile managers make.
func replace(path string, old, data []byte) error {
	if now, _ := os.ReadFile(path); !bytes.Equal(now, old) {
		return fmt.Errorf("%s was changed by another program meanwhile", path)
	}
	mode := fs.FileMode(0o600)
	if _, err := os.Lstat(path); err == nil {
		target, err := filepath.EvalSymlinks(path)
		if err != nil {
			return fmt.Errorf("%s is a broken link: %w", path, err)
		}
		info, err := os.Stat(target)
		if err != nil {
			return err
		}
		path, mode = target, info.Mode().Perm()
		if mode&0o200 == 0 {
			return fmt.Errorf("%s is read-only", path)
		}
	}
	if bytes.HasPrefix(data, []byte("#!")) {
		mode |= 0o100
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	temporary, err := os.CreateTemp(filepath.Dir(path), ".saidwho-*")
	if err != nil {
		return err
	}
	defer os.Remove(temporary.Name())
	_, err = temporary.Write(data)
	if err := errors.Join(err, temporary.Chmod(mode), temporary.Sync(), temporary.Close()); err != nil {
		return err
	}
	return os.Rename(temporary.Name(), path)
}

// Self returns the path by which other programs should start this one: the
// name on PATH if that is this file, since a package manager keeps it valid
// across upgrades.
func Self() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	if onPath, err := exec.LookPath("saidwho"); err == nil {
		a, errA := os.Stat(self)
		b, errB := os.Stat(onPath)
		if errA == nil && errB == nil && os.SameFile(a, b) {
			return filepath.Abs(onPath)
		}
	}
	return self, nil
}
