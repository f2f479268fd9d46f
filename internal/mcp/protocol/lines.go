package protocol

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strings"
)

const BufferSize = 64 << 10

// readLine returns the next line without its ending. Of a line over maxMessage it returns the
// start and errTooLong, and skips the rest.
func readLine(r *bufio.Reader) (string, error) {
	var parts [][]byte
	for size := 0; ; {
		part, err := r.ReadSlice('\n')
		size += len(part)
		switch full := errors.Is(err, bufio.ErrBufferFull); {
		case full && size <= MaxMessage:
			parts = append(parts, bytes.Clone(part))
		case full:
			parts = parts[:1]
		case err != nil && size == 0:
			return "", err
		case size > MaxMessage:
			return string(parts[0]), ErrTooLong
		default:
			var line strings.Builder
			line.Grow(size)
			for _, part := range append(parts, part) {
				line.Write(part)
			}
			return strings.TrimSuffix(strings.TrimSuffix(line.String(), "\n"), "\r"), nil
		}
	}
}

// ReadMessages hands each line that is not blank to handle, until r ends.
func ReadMessages(r io.Reader, handle func(line string, tooLong error)) {
	lines := bufio.NewReaderSize(r, BufferSize)
	for {
		line, err := readLine(lines)
		if err != nil && !errors.Is(err, ErrTooLong) {
			return
		}
		line = strings.TrimPrefix(line, "\ufeff")
		if err != nil || strings.TrimSpace(line) != "" {
			handle(line, err)
		}
	}
}

// OneLine turns line breaks, which in valid JSON are only spacing, into spaces. A reader that
// splits at them would otherwise find a second message inside the one that was judged.
func OneLine(json string) string {
	return strings.ReplaceAll(strings.ReplaceAll(json, "\n", " "), "\r", " ")
}

func WriteLine(w *bufio.Writer, m Message) error {
	_, _ = w.WriteString(OneLine(m.JSON)) // Flush reports any failure
	_ = w.WriteByte('\n')
	return w.Flush()
}
