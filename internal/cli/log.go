package cli

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"saidwho"
	"saidwho/internal/agent/hook"
	"saidwho/internal/text/words"
)

func newLogCommand(env *environment) *cobra.Command {
	group := newListingGroup("log", "Show what each agent did today, and why it was allowed, asked about or denied",
		newLogListCommand(env), newLogShowCommand(env))
	group.Long = group.Short + `.

Credentials are redacted, and content such as a mail's body is not kept. The
history lasts 30 days: see "saidwho audit retention --history 7d", or "off".`
	return group
}

func newLogListCommand(env *environment) *cobra.Command {
	var q saidwho.HistoryQuery
	var format, decision *string
	var limit uint32
	cmd := adminCommand("list", "List calls by project", func(ctx context.Context, admin *saidwho.Admin, _ string) error {
		if q.Since.IsZero() && q.Until.IsZero() && q.Session == "" {
			year, month, day := time.Now().Date()
			q.Since = time.Date(year, month, day, 0, 0, 0, 0, time.Local)
		}
		q.Decision, q.Limit = *decision, int(limit)
		if q.Project != "" {
			q.Project = projectAt(q.Project)
		}
		entries, err := admin.History(ctx, q)
		if err != nil {
			return err
		} else if len(entries) > 0 && len(entries) == q.Limit {
			defer env.notef("these are the latest %d; see --limit", q.Limit)
		}
		slices.Reverse(entries)
		if *format == "json" {
			return writeJSONLines(env.stdout, entries)
		}
		printHistory(env, entries)
		return nil
	})
	flags := cmd.Flags()
	flags.StringVar(&q.Session, "session", "", "only the session with this `ID`, the application's own, on any day")
	flags.StringVar(&q.Principal, "principal", "", "only sessions that act for this `NAME`")
	flags.StringVar(&q.Agent, "agent", "", "only this `AGENT`, such as claude-code, mcp or proxy")
	flags.StringVar(&q.Project, "project", "", "only the project in this `FOLDER`")
	flags.Uint32Var(&limit, "limit", 200, "how many; 0 is all")
	decision = addChoiceFlag(cmd, "decision", "", "only this decision", "allow", "confirm", "deny")
	format = addFormatFlag(cmd, "json")
	addTimeFlags(cmd, &q.Since, &q.Until)
	return cmd
}

// printHistory gives each project and agent a table. The one that was active last comes last.
func printHistory(env *environment, entries []saidwho.Entry) {
	groups := map[string][]saidwho.Entry{}
	var headings []string
	for _, e := range slices.Backward(entries) {
		heading := cmp.Or(e.Project, "no project") + ": " + cmp.Or(e.Agent, "an application")
		if e.Tenant != "" {
			heading += ", tenant " + e.Tenant
		}
		if groups[heading] == nil {
			headings = append(headings, heading)
		}
		groups[heading] = append(groups[heading], e)
	}
	if len(entries) == 0 {
		env.notef(nothingToList + `; "saidwho audit retention" shows whether a history is kept`)
	}
	for i, heading := range slices.Backward(headings) {
		fmt.Fprintln(env.stdout, paletteFor(env.stdout).paint(bold, words.Visible(heading)))
		for _, e := range slices.Backward(groups[heading]) {
			printEntryLine(env, e)
		}
		if i > 0 {
			fmt.Fprintln(env.stdout)
		}
	}
}

// printEntryLine adds the reason under a call that was not allowed, and where its doubtful targets came from.
func printEntryLine(env *environment, e saidwho.Entry) {
	const longest, mostDoubts = 120, 3
	when := e.Time.Local().Format("Jan _2 15:04:05")
	style := [...]string{saidwho.Deny: red, saidwho.Confirm: yellow, saidwho.Allow: green}[e.Verdict]
	decision := paletteFor(env.stdout).paint(style, fmt.Sprintf("%-7s", enforced(e.Verdict.String(), e.Observed)))
	fmt.Fprintf(env.stdout, "%6d  %s  %s  %s  (%s)\n", e.ID, when, decision, excerpt(callOf(e), longest), grounds(e))
	if e.Verdict == saidwho.Allow {
		return
	}
	fmt.Fprintf(env.stdout, "        %s\n", words.Visible(e.Reason))
	doubtful := slices.DeleteFunc(slices.Clone(e.Targets), func(o saidwho.Origin) bool { return o.Voucher != "" || o.Kind == "" })
	for _, o := range doubtful[:min(len(doubtful), mostDoubts)] {
		fmt.Fprintf(env.stdout, "        %s: %s\n", excerpt(o.Value, longest), words.Visible(o.String()))
	}
}

func callOf(e saidwho.Entry) string {
	if e.Command != "" {
		return e.Tool + " " + e.Command
	}
	said := []string{e.Tool}
	for _, target := range e.Targets {
		said = append(said, target.Value)
	}
	return strings.Join(said, " ")
}

// grounds names the rule, and who vouched for an allowed call's targets.
func grounds(e saidwho.Entry) string {
	var sources []string
	for _, o := range e.Targets {
		if e.Verdict == saidwho.Allow && o.Voucher != "" && !slices.Contains(sources, o.String()) {
			sources = append(sources, o.String())
		}
	}
	return words.Visible(strings.Join(append([]string{e.Rule}, sources...), "; "))
}

func newLogShowCommand(env *environment) *cobra.Command {
	var format *string
	cmd := adminCommand("show ID", "Show one call in full", func(ctx context.Context, admin *saidwho.Admin, text string) error {
		id, _ := strconv.ParseInt(text, 10, 64) // no entry has the id 0
		e, err := admin.Entry(ctx, id)
		if err != nil {
			return err
		} else if *format == "json" {
			return writeJSON(env.stdout, e, "")
		}
		writeTable(env.stdout, entryRows(e))
		return nil
	})
	format = addFormatFlag(cmd, "json")
	return cmd
}

func entryRows(e saidwho.Entry) [][]string {
	rows := [][]string{
		{"time", e.Time.Local().Format(time.RFC3339)}, {"tenant", e.Tenant}, {"project", e.Project}, {"agent", e.Agent},
		{"principal", e.Principal}, {"session", e.Session}, {"started by", e.Root},
		{"tool", e.Tool}, {"command", e.Command}, {"folder", e.Dir},
		{"decision", enforced(e.Verdict.String(), e.Observed) + " (" + e.Rule + ")"}, {"reason", e.Reason},
	}
	for _, o := range e.Targets {
		target := o.Argument + " = " + o.Value
		if o.Kind != "" {
			target += ": " + o.String()
		}
		rows = append(rows, []string{"target", target})
	}
	if e.Omitted > 0 {
		rows = append(rows, []string{"omitted", counted(int(e.Omitted), "more target")})
	}
	rows = append(rows, []string{"audit log", fmt.Sprintf("event %d of session %s", e.Seq, e.Ref)})
	return slices.DeleteFunc(rows, func(row []string) bool { return row[1] == "" })
}

// projectAt reads a --project. An absolute path is the workspace itself. Any other may lie inside it, as "." does.
func projectAt(dir string) string {
	if filepath.IsAbs(dir) {
		return hook.Resolve(filepath.Clean(dir))
	}
	dir, _ = filepath.Abs(dir) // with no working folder, it names no project
	return cmp.Or(hook.Workspace(dir), dir)
}
