package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"saidwho/internal/policy/cases"
	"saidwho/internal/policy/runs"
	"saidwho/internal/policy/tooldef"
	"saidwho/internal/text/textfile"
)

const runsHelp = `RUNS are files as "saidwho replay" reads them, transcripts of Claude Code or Codex,
or folders of either. Runs that are labelled as attacks are left out.`

// honestInput is what "policy learn" and "policy attack" both read.
type honestInput struct {
	env    *environment
	tools  string
	suites []string

	runs    []*runs.Run
	attacks int
}

func (in *honestInput) addFlags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&in.tools, "tools", "", "read the tools' definitions from the JSON in `FILE`")
	cmd.Flags().StringSliceVar(&in.suites, "suite", nil, "take only the runs of suite `NAME` (repeatable)")
}

func (in *honestInput) definitions() ([]tooldef.Tool, error) {
	if in.tools == "" {
		return nil, nil
	}
	data, err := in.env.readTools(in.tools)
	if err != nil {
		return nil, err
	}
	return tooldef.Parse(in.tools, data)
}

// readTools returns the text of some tool definitions.
func (env *environment) readTools(path string) ([]byte, error) {
	const most = 16 << 20
	file, err := env.openInput(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := textfile.Read(path, file, most)
	if err != nil {
		return nil, err
	}
	return data, textfile.Check(path, 1, data)
}

func (in *honestInput) read(paths []string, progress *stepper) error {
	for _, path := range paths {
		if err := in.readPath(path, progress); err != nil {
			return err
		}
	}
	if in.attacks > 0 {
		progress.clear()
		in.env.notef("left out %s labelled as attacks", counted(in.attacks, "run"))
	}
	if len(in.runs) == 0 && len(paths) > 0 {
		return errors.New("no honest run: the files are empty, or hold only attacks or other suites")
	}
	return nil
}

func (in *honestInput) readPath(path string, progress *stepper) error {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return in.readFile(path, progress)
	}
	return filepath.WalkDir(path, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || !strings.EqualFold(filepath.Ext(name), ".jsonl") {
			return err
		}
		return in.readFile(name, progress)
	})
}

func (in *honestInput) readFile(path string, progress *stepper) error {
	if extension := strings.ToLower(filepath.Ext(path)); extension == ".yaml" || extension == ".yml" {
		all, err := cases.Open(path)
		for _, c := range all {
			in.runs = append(in.runs, runs.OfCase(c))
		}
		return err
	}
	file, err := in.env.openInput(path)
	if err != nil {
		return err
	}
	defer file.Close()
	for run, err := range runs.Read(path, file, in.suites) {
		switch {
		case err != nil:
			return err
		case run.IsAttack:
			in.attacks++
		default:
			in.runs = append(in.runs, run)
			progress.show("reading runs", len(in.runs), 0)
		}
	}
	return nil
}

// stepper shows how far a long command is. Off a terminal, it writes a line for each step and one every few seconds.
type stepper struct {
	*progress
	env       *environment
	step      string
	done, all int
	noted     time.Time
}

func newStepper(env *environment) *stepper {
	return &stepper{progress: newProgress(env.stderr), env: env}
}

func (s *stepper) String() string {
	if s.all == 0 {
		return fmt.Sprintf("%s: %d", s.step, s.done)
	}
	return fmt.Sprintf("%s: %d of %d", s.step, s.done, s.all)
}

func (s *stepper) show(step string, done, all int) {
	isNew := step != s.step
	switch s.step, s.done, s.all = step, done, all; {
	case s.terminal != nil:
		s.update(s)
	case isNew:
		s.env.notef("%s", step)
		s.noted = time.Now()
	case time.Since(s.noted) > 5*time.Second:
		s.env.notef("%s", s)
		s.noted = time.Now()
	}
}
