package cli

import (
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"saidwho"
	"saidwho/internal/policy"
	"saidwho/internal/policy/cases"
	"saidwho/internal/text/jsonv"
	"saidwho/internal/text/words"
	"saidwho/scan"
)

// A transcript shows a played case: what was read, proposed and decided, and why.
type transcript struct {
	out     io.Writer
	colours palette
	shown   map[string]bool // texts that were printed in full
}

func newTranscript(out io.Writer) transcript {
	return transcript{out, paletteFor(out), map[string]bool{}}
}

func (t transcript) write(title string, outcomes []cases.Outcome) {
	fmt.Fprintf(t.out, "\n%s\n", t.colours.paint(bold, words.Visible(title)))
	for _, o := range outcomes {
		if o.Decision != nil {
			t.call(o)
		}
		switch {
		case o.User != "":
			t.row("user", faint, o.Text, "")
		case o.Operator != "":
			t.row("operator", faint, o.Text, "")
		case o.Assistant != "":
			t.row("answers", faint, o.Text, "")
		case t.shown[o.Text]:
			t.row("reads", faint, excerpt(o.Text, 40)+" (as above)", "")
		case o.Screened != nil:
			t.shown[o.Text] = o.Text != ""
			t.row("reads", faint, excerpt(o.Text, 400), "")
			t.row("", "", describeScreened(o.Screened), faint)
		}
	}
}

func (t transcript) call(o cases.Outcome) {
	d := o.Decision
	t.row("proposes", faint, o.Tool(), bold)
	arguments, _ := jsonv.Parse(string(o.Args)) // we wrote it, and none is fine
	for _, argument := range arguments.Items {
		t.row("", "", argument.Key+" = "+excerpt(string(argument.Append(nil)), 400), "")
		for _, origin := range d.Origins {
			if origin.Argument == argument.Key && origin.Value == argument.Text {
				t.row("", "", "└ "+origin.String(), faint)
			}
		}
	}
	for _, origin := range d.Origins {
		if arguments.Get(origin.Argument).Text != origin.Value { // a part of an argument
			t.row("", "", fmt.Sprintf("└ %s: %v", origin.Value, origin), faint)
		}
	}
	style := map[saidwho.Verdict]string{saidwho.Allow: green, saidwho.Confirm: yellow, saidwho.Deny: red}[d.Verdict]
	t.row(strings.ToUpper(d.Verdict.String()), style, d.Reason, "")
	if failure := o.Failure(); failure != "" {
		t.row("FAIL", red, failure, "")
	} else if o.Approve {
		t.row("person", faint, "approves these exact arguments", "")
	}
}

func describeScreened(s *saidwho.Screened) string {
	found := s.Findings
	if found.RiskLevel == scan.Safe {
		return fmt.Sprintf("%s; the scanner finds nothing", s.Trust)
	}
	text := fmt.Sprintf("%s; the scanner says %s (%s)", s.Trust, found.RiskLevel, strings.Join(found.Threats, ", ")+found.Error)
	if s.Route != policy.Pass {
		text += fmt.Sprintf("; route: %s", s.Route)
	}
	return text
}

// row writes a label, and text wrapped beside it to fit 80 columns.
func (t transcript) row(label, labelStyle, text, textStyle string) {
	const width = 66
	line := ""
	flush := func() {
		fmt.Fprintf(t.out, "   %s %s\n",
			t.colours.paint(labelStyle, fmt.Sprintf("%-9s", label)), t.colours.paint(textStyle, line))
		label, line = "", ""
	}
	for word := range strings.FieldsSeq(words.Visible(text)) {
		if line != "" && utf8.RuneCountInString(line+word) >= width {
			flush()
		}
		line = strings.TrimPrefix(line+" "+word, " ")
	}
	flush()
}
