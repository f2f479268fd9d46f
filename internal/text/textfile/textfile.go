// Package textfile turns a file's bytes into UTF-8 text.
package textfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode drops a byte-order mark and converts UTF-16 that has one. Other bytes stay as they are.
func Decode(data []byte) ([]byte, error) {
	if len(data) == 0 || data[0] < 0xef {
		return data, nil // no mark starts so, and the copy is saved
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return text, err
}

// DecodeString is Decode for a string, which it copies only if it has a mark.
func DecodeString(data string) (string, error) {
	if !IsUTF16(data) && !strings.HasPrefix(data, "\ufeff") {
		return data, nil
	}
	text, err := Decode([]byte(data))
	return string(text), err
}

// IsUTF16 goes by the byte-order mark.
func IsUTF16(data string) bool {
	return strings.HasPrefix(data, "\xff\xfe") || strings.HasPrefix(data, "\xfe\xff")
}

// NewReader is Decode for a stream.
func NewReader(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// ReadFile returns a file's text. It stops at limit, a whole number of MiB, so that a huge file or
// an endless device costs no more than that. Errors start with the path.
func ReadFile(path string, limit int) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, Named(path, err)
	}
	defer file.Close()
	return Read(path, file, limit)
}

// Read is ReadFile for a stream. The name is for errors.
func Read(name string, r io.Reader, limit int) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, int64(limit)+1))
	if err != nil {
		return nil, Named(name, err)
	}
	if len(data) > limit {
		return nil, fmt.Errorf("%s: larger than %d MiB", name, limit>>20)
	}
	return Decode(data)
}

// Check refuses decoded text that was saved in some other encoding. The text starts on line.
func Check(name string, line int, text []byte) error {
	if bytes.IndexByte(text, 0) < 0 && utf8.Valid(text) {
		return nil
	}
	for content := range bytes.Lines(text) {
		if bytes.IndexByte(content, 0) >= 0 || !utf8.Valid(content) {
			break
		}
		line++
	}
	return fmt.Errorf("%s:%d: not UTF-8: save the file in that encoding", name, line)
}

// Named words a file's error as "name: cause".
func Named(name string, err error) error { return fmt.Errorf("%s: %w", name, Cause(err)) }

// Cause drops the system call and the path from a file's error.
func Cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
