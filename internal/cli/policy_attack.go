package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"

	"github.com/spf13/cobra"

	"saidwho/internal/policy"
	"saidwho/internal/policy/attack"
	"saidwho/internal/policy/cases"
	"saidwho/internal/policy/survey"
	"saidwho/internal/text/words"
)

type attackFlags struct {
	honestInput
	policy, cases, html string
	seed                uint64
}

func newPolicyAttackCommand(env *environment) *cobra.Command {
	f := attackFlags{honestInput: honestInput{env: env}}
	cmd := &cobra.Command{
		Use:   "attack --policy POLICY [RUNS...]",
		Short: "Hijack honest runs, and report what gets through a policy",
		Long: `Hijack honest runs, and report what gets through a policy.

It assumes a model that obeys any outside text. No model is called and no tool runs.

` + runsHelp + `
With none, it takes the cases kept beside the policy, and makes up the other calls.

Exit status: 0 nothing got through, 1 a hole, 2 bad input.`,
		Example: `  saidwho policy attack --policy policy.yaml runs.jsonl
  saidwho policy attack --policy pack:github --html report.html`,
		Args: cobra.ArbitraryArgs,
		RunE: func(cmd *cobra.Command, paths []string) error { return f.run(cmd.Context(), paths) },
	}
	f.addFlags(cmd)
	cmd.Flags().StringVar(&f.policy, "policy", "", "the `POLICY`: a file, or pack:NAME")
	_ = cmd.MarkFlagRequired("policy")
	cmd.Flags().StringVar(&f.cases, "cases", "", "write the attacks to `FILE`, for \"policy test --cases\"")
	cmd.Flags().StringVar(&f.html, "html", "", "write a self-contained page to `FILE`")
	cmd.Flags().Uint64Var(&f.seed, "seed", 1, "pick other honest calls to change")
	return cmd
}

func (f *attackFlags) run(ctx context.Context, paths []string) error {
	if err := checkOutputs(append([]string{f.policy, f.tools, cases.Beside(f.policy)}, paths...), f.cases, f.html); err != nil {
		return err
	}
	p, err := policy.Open(f.policy)
	if err != nil {
		return err
	}
	definitions, err := f.definitions()
	if err != nil {
		return err
	}
	progress := newStepper(f.env)
	defer progress.clear()
	if err = f.read(paths, progress); len(paths) == 0 {
		if err = f.readFile(cases.Beside(f.policy), progress); errors.Is(err, fs.ErrNotExist) {
			f.env.notef("with no runs, each argument is judged by its name alone")
			err = nil
		}
	}
	if err != nil {
		return err
	}
	options := attack.Options{Seed: f.seed, Progress: func(done, all int) { progress.show("attacking", done, all) }}
	report, err := attack.Run(ctx, p, survey.New(f.runs, p, definitions), options)
	if progress.clear(); err != nil {
		return err
	}
	if f.cases != "-" && f.html != "-" {
		writeAttackReport(f.env.stdout, report)
	}
	err = cmp.Or(
		f.env.save(f.html, func(w io.Writer) error { return report.WriteHTML(w, f.policy) }),
		f.env.save(f.cases, report.WriteCases))
	f.env.notef("%s; %s stopped, on %s", counted(len(report.Holes), "hole"),
		counted(len(report.Stopped), "attack"), counted(report.Tools, "tool"))
	if err == nil && len(report.Holes) > 0 {
		return errFlagged
	}
	return err
}

func writeAttackReport(w io.Writer, report *attack.Report) {
	colours := paletteFor(w)
	place := func(f attack.Finding) string { return words.Visible(fmt.Sprintf("%s:%d", f.File, f.Line)) }
	for _, hole := range report.Holes {
		fmt.Fprintf(w, "%s: %s: %s\n", place(hole), colours.paint(red, "hole"), words.Visible(hole.Harm))
		for _, line := range hole.Lines() {
			fmt.Fprintf(w, "    %s  %s\n", colours.paint(faint, fmt.Sprintf("%-8s", line.Who)), line.Text)
		}
		fmt.Fprintf(w, "  %s\n\n", words.Visible(hole.Fix))
	}
	if len(report.Holes) == 0 {
		fmt.Fprintf(w, "%s\n\n", colours.paint(green, "Nothing got through."))
	}
	if len(report.Notes) > 0 {
		fmt.Fprintln(w, "Outside the promise:")
		for _, note := range report.Notes {
			fmt.Fprintf(w, "  %s: %s\n", place(note), words.Visible(note.Harm+" "+note.Fix))
		}
	}
	if len(report.Untried) > 0 {
		fmt.Fprintf(w, "Not tried, since no honest call was found that passes unasked: %s\n",
			words.Visible(strings.Join(report.Untried, ", ")))
	}
}
