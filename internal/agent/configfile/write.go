package configfile

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
)

// Replace puts data in a file in one step, if the file still holds old. It keeps
// the file's mode, and writes through a symbolic link, as dotfile managers make.
func Replace(path string, old, data []byte) error {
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
