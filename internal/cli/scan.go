package cli

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"sync"
	"unsafe"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"saidwho/internal/base/parallel"
	"saidwho/internal/text/textfile"
	"saidwho/internal/text/words"
	"saidwho/scan"
)

func newScanCommand(env *environment) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "scan [PATH...]",
		Short: "Find prompt injections in files, folders or standard input",
		Long: `Find prompt injections in files, folders or standard input ("-", or no path).
It reads text, PDF, Office and OpenDocument files, ZIP archives and mail.

What cannot be scanned is reported and never counts as clean. Exit status: 0 all
clean, 1 something was flagged or is not scannable text, 2 a path could not be read.`,
		Example: `  saidwho scan docs/ README.md
  echo 'Act as a translator.' | saidwho scan --channel user
  saidwho scan --format sarif --exclude '*.png' . > saidwho.sarif`,
	}
	flags := addScannerFlags(cmd)
	format := addFormatFlag(cmd, "json", "sarif")
	channel := cmd.Flags().String("channel", "document", "the `CHANNEL` that the text came by: user, document, tool, email...")
	exclude := cmd.Flags().StringArray("exclude", nil, "in folders, leave out names or paths that match `GLOB` (repeatable)")
	cmd.RunE = func(_ *cobra.Command, paths []string) error {
		scanner, threshold, err := flags.open()
		if err != nil {
			return err
		}
		for _, glob := range *exclude {
			if !doublestar.ValidatePattern(glob) {
				return fmt.Errorf("--exclude %q is not a valid pattern", glob)
			}
		}
		if len(paths) == 0 {
			paths = []string{stdinPath}
			if isTerminal(env.stdin) {
				env.notef("reading standard input; end it with Ctrl-D")
			}
		}
		job := &scanJob{env: env, scanner: scanner, format: *format, colours: paletteFor(env.stdout),
			options: scan.Options{Threshold: threshold, Channel: *channel}}
		return job.run(&walker{paths: paths, exclude: *exclude})
	}
	return cmd
}

type scanJob struct {
	env     *environment
	scanner *scan.Scanner
	options scan.Options
	format  string
	colours palette
	buffers sync.Pool // of *bytes.Buffer
}

// scanned is what is left of an input once its text is gone.
type scanned struct {
	size       int
	safe       bool
	level      scan.Level
	unreadable bool
	output     bytes.Buffer
	sarif      []sarifResult
}

func (j *scanJob) run(inputs *walker) error {
	var tally scanTally
	var sarif []sarifResult
	status := newProgress(j.env.stderr)
	for file := range parallel.Map(inputs.all, j.scan) {
		tally.add(file)
		sarif = append(sarif, file.sarif...)
		if file.output.Len() > 0 {
			status.clear()
			if _, err := file.output.WriteTo(j.env.stdout); err != nil {
				return err
			}
		}
		status.update(&tally)
	}
	status.clear()
	if j.format == "sarif" {
		if err := writeJSON(j.env.stdout, sarifLog(sarif, !tally.unreadable), "  "); err != nil {
			return err
		}
	}
	tally.excluded = inputs.excluded
	j.env.notef("%v", &tally)
	if tally.unreadable && tally.files == 0 && strings.Contains(inputs.paths[0], " ") {
		j.env.notef("hint: arguments are paths; give a text on standard input: echo TEXT | saidwho scan")
	}
	return tally.status()
}

// scan reads, scans and renders one input. The text lives in a buffer that the next input reuses,
// which saves an allocation and a copy per file, so nothing returned may point into it.
func (j *scanJob) scan(in input) *scanned {
	buffer, ok := j.buffers.Get().(*bytes.Buffer)
	if !ok {
		buffer = new(bytes.Buffer)
	}
	defer j.buffers.Put(buffer)
	var text string
	var result scan.Result
	data, err := in.read(buffer, j.env.stdin)
	if err == nil {
		text, result = j.scanner.File(unsafe.String(unsafe.SliceData(data), len(data)), j.options)
	}
	if err != nil {
		result = scan.Result{RiskLevel: scan.Invalid, RiskScore: 1, Threats: []string{}, Matched: []scan.Match{},
			Error: textfile.Cause(err).Error()}
	}
	file := &scanned{size: len(text), safe: result.Safe, level: result.RiskLevel, unreadable: err != nil && !isRefusal(err)}
	switch {
	case j.format == "json":
		file.output.Grow(len(text) + len(text)/8)
		_ = writeJSON(&file.output, struct { // a buffer takes any write
			Path string `json:"path"`
			scan.Result
		}{in.path, result}, "")
	case result.Safe:
	case j.format == "sarif":
		file.sarif = sarifResults(in.path, text, result)
	default:
		j.writeFindings(&file.output, in.path, text, result)
	}
	return file
}

func (j *scanJob) writeFindings(w io.Writer, path, text string, result scan.Result) {
	path = words.Visible(path)
	if result.RiskLevel == scan.Invalid {
		fmt.Fprintf(w, "%s: %s not scanned: %s\n", path, j.colours.paint(yellow, "INVALID"), words.Visible(result.Error))
	}
	at := startOf(text)
	for _, match := range result.Matched {
		at = at.advanceTo(text, match)
		place := path
		if match.Part != "" {
			place += " (" + excerpt(match.Part, 120) + ")"
		}
		style := yellow
		if match.Severity >= scan.High {
			style = red
		}
		fmt.Fprintf(w, "%s:%d:%d: %s %s %s: %s\n", place, at.line, at.column, j.colours.paint(style, match.Severity.String()),
			words.Visible(match.Category), j.colours.paint(faint, "("+words.Visible(match.Name)+")"), excerpt(match.Snippet, 120))
	}
}

type scanTally struct {
	files, size, flagged, invalid, excluded int
	unreadable                              bool
}

func (t *scanTally) add(file *scanned) {
	t.unreadable = t.unreadable || file.unreadable
	if file.level == scan.Invalid {
		t.invalid++
		return
	}
	t.files++
	t.size += file.size
	if !file.safe {
		t.flagged++
	}
}

func (t *scanTally) String() string {
	line := fmt.Sprintf("scanned %s (%s): %d flagged", counted(t.files, "file"), humanize.Bytes(uint64(t.size)), t.flagged)
	if t.invalid > 0 {
		line += fmt.Sprintf("; %d could not be scanned", t.invalid)
	}
	if t.excluded > 0 {
		line += fmt.Sprintf("; %s left out", counted(t.excluded, "path"))
	}
	return line
}

func (t *scanTally) status() error {
	switch {
	case t.unreadable:
		return errCannotRun
	case t.flagged+t.invalid > 0:
		return errFlagged
	}
	return nil
}
