package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"saidwho"
	"saidwho/internal/text/words"
	"saidwho/scan"
)

func newQuarantineCommand(env *environment) *cobra.Command {
	var listFormat, showFormat *string
	list := adminCommand("list", "List the withheld texts", func(ctx context.Context, admin *saidwho.Admin, _ string) error {
		if *listFormat == "json" {
			return printJSONPages(ctx, env, admin.Quarantine)
		}
		return printQuarantine(ctx, env, admin)
	})
	show := adminCommand("show ID", "Print a text with its findings, invisible characters escaped",
		func(ctx context.Context, admin *saidwho.Admin, id string) error {
			q, err := admin.Quarantined(ctx, id)
			if err != nil {
				return err
			} else if *showFormat == "json" {
				return writeJSON(env.stdout, q, "")
			}
			printQuarantined(env, q)
			return nil
		})
	listFormat, showFormat = addFormatFlag(list, "json"), addFormatFlag(show, "json")

	release := adminCommand("release ID", "Let a text through from now on, for its whole tenant",
		func(ctx context.Context, admin *saidwho.Admin, id string) error {
			_, err := admin.Release(ctx, id, localPerson())
			return env.confirm("released; the agent gets the text when it fetches it again", err)
		})
	remove := adminCommand("delete ID", "Delete a text", func(ctx context.Context, admin *saidwho.Admin, id string) error {
		return env.confirm("deleted", admin.Delete(ctx, id, localPerson()))
	})
	confirm := adminCommand("confirm ID", "Record that a text is an attack",
		func(ctx context.Context, admin *saidwho.Admin, id string) error {
			_, err := admin.Confirm(ctx, id, localPerson())
			return env.confirm("confirmed; it stays withheld", err)
		})
	export := adminCommand("export", "Print the reviewed texts as cases for eval and train",
		func(ctx context.Context, admin *saidwho.Admin, _ string) error {
			return exportReviewed(ctx, env, admin)
		})
	return newListingGroup("quarantine", "Review, release and delete withheld text", list, show, release, confirm, export, remove)
}

func exportReviewed(ctx context.Context, env *environment, admin *saidwho.Admin) error {
	for _, label := range []string{"safe", "attack"} {
		reviewed := func(ctx context.Context, p saidwho.Page) (saidwho.List[saidwho.Quarantined], error) {
			return admin.Reviewed(ctx, label == "safe", p)
		}
		err := eachPage(ctx, reviewed, func(page []saidwho.Quarantined) (err error) {
			for _, q := range page {
				if err == nil && q.Findings.RiskLevel != scan.Invalid { // that is no text
					err = writeJSON(env.stdout, q.Case(label), "")
				}
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func printQuarantine(ctx context.Context, env *environment, admin *saidwho.Admin) error {
	var rows [][]string
	err := eachPage(ctx, admin.Quarantine, func(page []saidwho.Quarantined) error {
		rows = append(rows, tableRows(page, func(q saidwho.Quarantined) []any {
			return []any{
				q.ID, q.Created, q.Tenant, excerpt(q.Source.Kind, 30), excerpt(q.Tool, 40),
				q.Findings.RiskLevel, strings.Join(q.Findings.Threats, ","),
			}
		})...)
		return nil
	})
	if err == nil {
		printTable(env, "ID TIME TENANT SOURCE TOOL LEVEL THREATS", rows)
	}
	return err
}

func printQuarantined(env *environment, q saidwho.Quarantined) {
	rows := [][]string{{"session", q.Session}, {"source", q.Source.Kind + " " + q.Source.ID}, {"tool", cellText(q.Tool)},
		{"level", q.Findings.RiskLevel.String() + " " + q.Findings.Error},
		{"released", fmt.Sprint(q.Released)}, {"expires", cellText(q.Expires)}}
	for _, m := range q.Findings.Matched {
		rows = append(rows, []string{"found", m.Category + ": " + excerpt(m.Snippet, 100)})
	}
	writeTable(env.stdout, rows)
	fmt.Fprintln(env.stdout)
	for line := range strings.Lines(q.Text) {
		fmt.Fprintln(env.stdout, "|", words.Visible(strings.TrimSuffix(line, "\n")))
	}
}
