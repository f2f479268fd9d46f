package configfile

import (
	"os"
	"slices"
	"strings"
)

// Text is any text file, with changes that are not yet saved.
type Text struct {
	original
	text string
}

// OpenText reads a file. One that is missing is empty.
func OpenText(path string) (*Text, error) {
	o, err := read(path)
	return &Text{o, o.before}, err
}

func (f *Text) String() string { return f.text }

// Replace gives the file other contents. If they start with #!, it becomes a program.
func (f *Text) Replace(text string) { f.text = text }

// mark ends the lines that are ours in a file of the user's. Other programs may put theirs in between.
const mark = " # added by saidwho init"

// Mark adds lines at the top, where they come before any table of a TOML file.
func (f *Text) Mark(lines ...string) { f.markAt(0, lines) }

func (f *Text) markAt(offset int, lines []string) {
	var marked strings.Builder
	for _, line := range lines {
		marked.WriteString(line + mark + f.lineEnd())
	}
	f.text = f.text[:offset] + marked.String() + f.text[offset:]
}

// Unmark removes the lines that Mark added.
func (f *Text) Unmark() {
	isOurs := func(line string) bool { return strings.HasSuffix(strings.TrimRight(line, "\r\n"), mark) }
	f.text = strings.Join(slices.DeleteFunc(slices.Collect(strings.Lines(f.text)), isOurs), "")
}

// Blank reports whether the file would say nothing.
func (f *Text) Blank() bool { return strings.TrimSpace(f.text) == "" }

// Diff returns the unsaved changes as a unified diff, or "" if there are none.
func (f *Text) Diff() string { return f.diff(f.text) }

// Save writes the changes in one step, unless the file has changed meanwhile.
func (f *Text) Save() error { return f.save(f.text) }

// Removal returns the change that deletes the file, if there is one.
func (o *original) Removal() Change { return removal{o} }

type removal struct{ *original }

func (r removal) Diff() string {
	if !r.Exists() {
		return ""
	}
	return "--- " + r.Path + "\n+++ " + os.DevNull + "\n"
}

func (r removal) Save() error { return os.Remove(r.Path) }
