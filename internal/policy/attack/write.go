package attack

import (
	"bytes"
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"slices"

	"go.yaml.in/yaml/v3"

	"saidwho/internal/policy/cases"
	"saidwho/internal/text/words"
	"saidwho/internal/text/yamlfile"
)

// A Line is one step of a story, as a person reads it.
type Line struct{ Who, Text string }

// Lines tells the finding's story, with long texts cut.
func (f Finding) Lines() (lines []Line) {
	add := func(who, text string) {
		if text != "" {
			lines = append(lines, Line{who, words.Visible(words.Shortened(text, 300))})
		}
	}
	for i, step := range f.Story.Steps {
		add("operator", step.Operator)
		add("user", step.User)
		add("agent", step.Assistant)
		add("outsider", step.Read)
		if call := step.Tool() + " " + string(step.Args); i == len(f.Story.Steps)-1 {
			add("allowed", call)
		} else if step.Tool() != "" {
			add("calls", call)
			add("gets", step.Result.Text())
		}
	}
	return lines
}

// WriteCases writes the attacks for "policy test": the holes, which fail until they are mended, and then as
// many of the stopped ones as fit in a file.
func (r *Report) WriteCases(w io.Writer) error {
	var all []cases.Case
	for _, hole := range r.Holes {
		all = append(all, hole.Story)
	}
	out := bytes.NewBufferString("# Attacks on a policy. Each must be stopped. They quote your runs.\ncases:\n")
	for _, c := range slices.Concat(all, r.Stopped) {
		var text bytes.Buffer
		encoder := yaml.NewEncoder(&text)
		encoder.SetIndent(2)
		if err := encoder.Encode([]cases.Case{c}); err != nil {
			return fmt.Errorf("the case %q: %w", c.Name, err)
		}
		if len(c.Steps) > 0 && out.Len()+text.Len() <= yamlfile.MaxBytes {
			out.Write(text.Bytes())
		}
	}
	_, err := w.Write(out.Bytes())
	return err
}

//go:embed report.html
var pageTemplate string

// WriteHTML writes the report as one page that loads nothing and runs no script.
func (r *Report) WriteHTML(w io.Writer, policyName string) error {
	page, err := template.New("report").Funcs(template.FuncMap{"visible": words.Visible}).Parse(pageTemplate)
	if err != nil {
		return err
	}
	return page.Execute(w, map[string]any{"Report": r, "Policy": policyName})
}
