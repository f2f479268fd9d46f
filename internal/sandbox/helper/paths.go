package helper

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Within reports whether path is dir or lies below it. Nothing is within "".
func Within(dir, path string) bool {
	rest, ok := strings.CutPrefix(path, dir)
	return ok && dir != "" && (rest == "" || rest[0] == '/' || dir == "/")
}

// WithinAny is Within for any of dirs.
func WithinAny(dirs []string, path string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return Within(dir, path) })
}

// SmallFile returns the start of a regular file, or "" for anything else.
func SmallFile(path string) string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	text, _ := io.ReadAll(io.LimitReader(file, 4<<20)) // callers treat a part as they treat none
	return string(text)
}

// ReplaceFile writes a file so that no reader sees half of it.
func ReplaceFile(path, text string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), "new")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	defer file.Close()
	if _, err := file.WriteString(text); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}
