// Package document gets the text out of PDF, Office and OpenDocument files, ZIP archives and mail,
// with whatever a reader would not see: hidden text, comments, metadata and attachments.
package document

import (
	"fmt"
	"io"
	"strings"
	"time"
	"unicode/utf8"
)

// The limits on one file, with all that is inside it.
const (
	MaxBytes    = 64 << 20
	maxText     = 16 << 20
	maxUnpacked = 256 << 20
	maxMembers  = 10_000 // pages, attachments and files in archives
	maxDepth    = 8
	maxTime     = 25 * time.Second
)

// A Part is a page, a sheet, an attachment or the like.
type Part struct {
	Name, Text string
	// RunsOn is set for a page whose text may go on from the part before it.
	RunsOn bool
	// IsFile is set for the bytes of an attached file that is no document. They may not be text.
	IsFile bool
}

// A Document is what could be read of a file.
type Document struct {
	Parts []Part
	// Pictures names the parts that are only a picture or a sound, such as a scanned page.
	Pictures []string
	// Err is the first reason why some of it could not be read.
	Err error
}

// Is reports whether data starts as a document does.
func Is(data string) bool { return formatOf(data) != nil }

func formatOf(data string) func(*reader, string) error {
	switch {
	case strings.HasPrefix(data, "PK\x03\x04"):
		return (*reader).archive
	case isPDF(data):
		return (*reader).pdf
	case isMail(data):
		return (*reader).mail
	}
	return nil
}

// Read reads as much as it can of data, for which Is must hold.
func Read(data string) Document {
	r := reader{budget: &budget{text: maxText, unpacked: maxUnpacked, members: maxMembers, until: time.Now().Add(maxTime)}}
	if len(data) > MaxBytes {
		return Document{Err: fmt.Errorf("larger than %d MiB", MaxBytes>>20)}
	}
	r.file(data)
	return r.Document
}

// A budget is what is left of the limits, and what has been read within them.
type budget struct {
	Document
	text, unpacked, members int
	until                   time.Time
	isSpent                 bool
}

// A reader is at one place in the file.
type reader struct {
	*budget
	place string
	depth int
}

func (r *reader) at(name string) *reader {
	if r.place != "" {
		name = r.place + ", " + name
	}
	return &reader{r.budget, name, r.depth}
}

func (r *reader) fail(err error) {
	if err != nil && r.place != "" {
		err = fmt.Errorf("%s: %w", r.place, err)
	}
	if r.Err == nil {
		r.Err = err
	}
}

func (r *reader) exceed(format string, args ...any) {
	r.fail(fmt.Errorf(format, args...))
	r.isSpent = true
}

// next counts a page or a file, and reports whether to go on.
func (r *reader) next() bool {
	if r.members--; r.members < 0 {
		r.exceed("more than %d pages and files", maxMembers)
	} else if time.Now().After(r.until) {
		r.exceed("not read within %s", maxTime)
	}
	return !r.isSpent
}

func (r *reader) add(part Part) {
	if r.text -= len(part.Text); r.text < 0 {
		r.exceed("more than %d MiB of text", maxText>>20)
	} else if part.Name = r.place; strings.TrimSpace(part.Text) != "" {
		r.Parts = append(r.Parts, part)
	}
}

func (r *reader) addLines(lines []string) { r.add(Part{Text: strings.Join(lines, "\n\n")}) }

// file reads a whole file of any kind.
func (r *reader) file(data string) {
	switch read := formatOf(data); {
	case isPicture(data):
		r.Pictures = append(r.Pictures, r.place)
	case read == nil:
		r.add(Part{Text: data, IsFile: true})
	case r.depth == maxDepth:
		r.exceed("files lie more than %d deep inside each other", maxDepth)
	default:
		defer func() {
			if cause := recover(); cause != nil {
				r.fail(fmt.Errorf("damaged: %v", cause))
			}
		}()
		r.fail(read(&reader{r.budget, r.place, r.depth + 1}, data))
	}
}

var errUnpacked = fmt.Errorf("it unpacks to more than %d MiB", maxUnpacked>>20)

// unpack reads a stream to its end, within the limit.
func (r *reader) unpack(stream io.Reader) (string, error) {
	var data strings.Builder
	n, err := io.Copy(&data, io.LimitReader(stream, int64(r.unpacked)+1))
	if r.unpacked -= int(n); r.unpacked < 0 {
		r.isSpent = true
		return "", errUnpacked
	}
	return data.String(), err
}

// isPicture goes by the first bytes, and by its being no text: a text may start with "GIF89a" too.
func isPicture(data string) bool {
	start := data[:min(len(data), 1024)]
	for _, mark := range [...]string{"\x89PNG", "\xff\xd8\xff", "GIF8", "RIFF", "II*\x00", "MM\x00*", "BM", "ID3", "OggS"} {
		if strings.HasPrefix(start, mark) {
			return strings.Contains(start, "\x00") && !utf8.ValidString(data)
		}
	}
	return len(start) > 8 && start[0] == 0 && start[4:8] == "ftyp"
}
