package cli

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"saidwho/internal/cli/measure"
)

func newTrainCommand(env *environment) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "train --cases FILE --output FILE",
		Short: "Adapt the scanner to your own labelled texts",
		Long: `Adapt the scanner to your own labelled texts.

The cases are those of "saidwho eval". Harmless texts alone will do. Give the file
to scan and eval with --model, or to a policy with screening.model.
Exit status: 1 if the model forgets the built-in attacks; it is then not written.`,
		Example: `  saidwho train --cases cases.csv --output team.model
  saidwho quarantine export | cat - mail.jsonl | saidwho train --cases - --output team.model`,
		Args: cobra.NoArgs,
	}
	cases := cmd.Flags().String("cases", "", "read the labelled texts from `FILE`")
	output := cmd.Flags().String("output", "", "write the model to `FILE`")
	_ = cmd.MarkFlagRequired("cases")
	_ = cmd.MarkFlagRequired("output")
	cmd.RunE = func(*cobra.Command, []string) error {
		if err := checkOutputs([]string{*cases}, *output, ""); err != nil {
			return err
		}
		file, err := env.openInput(*cases)
		if err != nil {
			return err
		}
		defer file.Close()
		t, err := measure.Train(*cases, file)
		if err != nil {
			return err
		}
		out := env.stdout
		if *output == "-" {
			out = env.stderr
		}
		writeTraining(out, t)
		if t.Forgets() {
			env.notef("not written: the model forgets too many built-in attacks. Look for attacks that are labelled safe.")
			return errFlagged
		}
		return env.save(*output, func(w io.Writer) error {
			_, err := w.Write(t.Model)
			return err
		})
	}
	return cmd
}

func writeTraining(w io.Writer, t *measure.Training) {
	fmt.Fprintf(w, "On %d of the %d cases, kept aside from a trial model:\n\n", t.Before.Total, t.Cases)
	groups := []measure.Group{{Name: "before", Score: t.Before.Score}, {Name: "after", Score: t.After.Score}}
	writeTable(w, scoreRows(measure.Table{Heading: "scanner", Groups: groups}))
	fmt.Fprintf(w, "\nThe final model learns from all the cases. It still catches %d of %d built-in attacks.\n", t.Remembered,
		t.Attacks)
}
