package cli

import (
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"saidwho/internal/cli/measure"
	"saidwho/internal/text/textfile"
	"saidwho/internal/text/words"
)

type evalFlags struct {
	scannerFlags
	cases, output, gate, html string
	sweep                     bool
}

func newEvalCommand(env *environment) *cobra.Command {
	var flags evalFlags
	cmd := &cobra.Command{
		Use:   "eval --cases FILE",
		Short: "Measure the scanner's misses and false alarms on labelled texts",
		Long: `Measure the scanner's misses and false alarms on labelled texts.

The cases are a JSON array or JSON Lines of {"id", "label": "attack" or "safe",
"channel", "text"}, with optional "lang", "source" and "span". CSV with those
names in its first row will do too.`,
		Example: `  saidwho eval --cases cases.json --sweep --html report.html
  saidwho eval --cases cases.json --output report.json --gate quality-gate.json`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return flags.run(env) },
	}
	flags.scannerFlags = addScannerFlags(cmd)
	cmd.Flags().StringVar(&flags.cases, "cases", "", "read the labelled texts from `FILE`")
	cmd.Flags().StringVar(&flags.output, "output", "", "write the JSON report to `FILE` (\"-\": standard output)")
	cmd.Flags().StringVar(&flags.html, "html", "", "write a self-contained page to `FILE`")
	cmd.Flags().StringVar(&flags.gate, "gate", "", "exit 1 if the report breaches the limits in `FILE`")
	cmd.Flags().BoolVar(&flags.sweep, "sweep", false, "compare the four thresholds")
	_ = cmd.MarkFlagRequired("cases")
	return cmd
}

func (f *evalFlags) run(env *environment) error {
	if err := checkOutputs(append([]string{f.cases, f.gate, *f.model}, *f.rules...), f.output, f.html); err != nil {
		return err
	}
	gate, err := f.readGate()
	if err != nil {
		return err
	}
	report, err := f.measure(env)
	if err != nil {
		return err
	}
	if err := env.save(f.output, report.WriteJSON); err != nil {
		return err
	}
	if err := env.save(f.html, report.WriteHTML); err != nil {
		return err
	}
	out := env.stdout
	if f.output == "-" || f.html == "-" {
		out = env.stderr
	}
	writeEvalSummary(out, report, f.sweep)
	if report.Metrics.Recall.Total == 0 || report.Metrics.FalsePositiveRate.Total == 0 {
		env.notef("every case has the same label, so this measures only one kind of error")
	}
	if gate == nil {
		return nil
	}
	if breaches := gate.Breaches(report); len(breaches) > 0 {
		env.notef("quality gate: FAIL\n  %s", strings.Join(breaches, "\n  "))
		return errFlagged
	}
	fmt.Fprintln(out, "\nquality gate: PASS")
	return nil
}

const maxGate = 1 << 20

func (f *evalFlags) readGate() (*measure.Gate, error) {
	if f.gate == "" {
		return nil, nil
	}
	data, err := textfile.ReadFile(f.gate, maxGate)
	if err != nil {
		return nil, err
	}
	return measure.ParseGate(f.gate, data)
}

func (f *evalFlags) measure(env *environment) (*measure.Report, error) {
	scanner, threshold, err := f.open()
	if err != nil {
		return nil, err
	}
	file, err := env.openInput(f.cases)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	cases, err := measure.ScanCases(f.cases, file, scanner, threshold)
	if err != nil {
		return nil, err
	}
	return measure.NewReport(cases, threshold), nil
}

func writeEvalSummary(w io.Writer, report *measure.Report, sweep bool) {
	m, rates := report.Matrix, report.Metrics
	fmt.Fprintf(w, "version=%s\nthreshold=%s total=%d\nTP=%d FN=%d FP=%d TN=%d\n",
		report.PackageVersion, report.Threshold, report.Total, m.TP, m.FN, m.FP, m.TN)
	fmt.Fprintf(w, "miss_rate=%s\nfalse_positive_rate=%s\nprecision=%s\nrecall=%s\n",
		rates.MissRate.Decimal(), rates.FalsePositiveRate.Decimal(), rates.Precision.Decimal(), rates.Recall.Decimal())
	all := measure.Table{Heading: "cases", Groups: []measure.Group{{Name: "all", Score: report.Score}}}
	tables := append([]measure.Table{all}, report.Breakdown.Tables()...)
	if sweep {
		tables = []measure.Table{{Heading: "threshold", Groups: report.Sweep}}
	}
	for _, table := range tables {
		fmt.Fprintln(w)
		writeTable(w, scoreRows(table))
	}
	const listed = 30
	for i, row := range report.Failures {
		if i == 0 {
			fmt.Fprintln(w, "\nfailures:")
		} else if i == listed {
			fmt.Fprintf(w, "  and %d more; --output and --html list them all\n", len(report.Failures)-listed)
			break
		}
		line := fmt.Sprintf("%s %s level=%s threats=%s", row.Outcome, row.ID, row.RiskLevel, row.Threats)
		fmt.Fprintln(w, " ", words.Visible(line))
	}
}

func scoreRows(table measure.Table) [][]string {
	rows := [][]string{{table.Heading, "TP", "FN", "FP", "TN", "caught", "95% interval", "flagged", "95% interval", "precision"}}
	for _, group := range table.Groups {
		m, caught, flagged := group.Matrix, group.Metrics.Recall, group.Metrics.FalsePositiveRate
		rows = append(rows, []string{group.Name, strconv.Itoa(m.TP), strconv.Itoa(m.FN), strconv.Itoa(m.FP), strconv.Itoa(m.TN),
			caught.String(), caught.Interval().String(), flagged.String(), flagged.Interval().String(),
			group.Metrics.Precision.String()})
	}
	return rows
}
