package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"runtime"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/dustin/go-humanize"
	"golang.org/x/term"

	"saidwho/internal/text/words"
)

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// A palette colours text if it is true.
type palette bool

// The styles of a palette, as ANSI parameters.
const (
	bold   = "1"
	faint  = "2"
	red    = "1;31"
	green  = "1;32"
	yellow = "1;33"
)

func paletteFor(stream io.Writer) palette {
	// Windows Terminal takes colour codes, and the old console prints them.
	understood := runtime.GOOS != "windows" || os.Getenv("WT_SESSION") != ""
	return palette(isTerminal(stream) && understood && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb")
}

func (p palette) paint(style, text string) string {
	if !bool(p) || style == "" {
		return text
	}
	return "\x1b[" + style + "m" + text + "\x1b[0m"
}

// excerpt makes outside text fit for one line of a terminal, cut to limit characters.
func excerpt(text string, limit int) string {
	for i := range text {
		limit--
		if limit < 0 {
			return words.Visible(text[:i]) + "…"
		}
	}
	return words.Visible(text)
}

// counted writes "1 file" or "1,200 files".
func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return humanize.Comma(int64(n)) + " " + noun
}

// writeTable aligns rows in columns. Cells may hold outside text.
func writeTable(w io.Writer, rows [][]string) {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = words.Visible(cell)
		}
		fmt.Fprintln(table, strings.Join(cells, "\t"))
	}
	table.Flush()
}

// writeJSON writes value as one line, or as several if indent is not empty.
func writeJSON(w io.Writer, value any, indent string) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	return encoder.Encode(value)
}

// progress is a status line that rewrites itself. Off a terminal it shows nothing.
type progress struct {
	terminal io.Writer
	drawn    time.Time
	width    int
}

func newProgress(stream io.Writer) *progress {
	if !isTerminal(stream) {
		return &progress{}
	}
	return &progress{terminal: stream, drawn: time.Now()}
}

func (p *progress) update(status fmt.Stringer) {
	if p.terminal == nil || time.Since(p.drawn) < 100*time.Millisecond {
		return
	}
	p.clear()
	p.width, _ = fmt.Fprint(p.terminal, status)
	p.drawn = time.Now()
}

func (p *progress) clear() {
	if p.width > 0 {
		fmt.Fprintf(p.terminal, "\r%*s\r", p.width, "")
		p.width = 0
	}
}
