package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"saidwho"
)

func newApprovalsCommand(env *environment) *cobra.Command {
	var format *string
	list := adminCommand("list", "List the waiting calls, with their arguments and who said each",
		func(ctx context.Context, admin *saidwho.Admin, _ string) error {
			if *format == "json" {
				return printJSONPages(ctx, env, admin.Approvals)
			}
			return printApprovals(ctx, env, admin)
		})
	format = addFormatFlag(list, "json")

	var trust bool
	approve := adminCommand("approve ID", "Let a call run once",
		func(ctx context.Context, admin *saidwho.Admin, id string) error {
			return env.confirm("approved", admin.Approve(ctx, id, localPerson(), trust))
		})
	approve.Flags().BoolVar(&trust, "trust", false, "also vouch for its targets, for that action, for the rest of the session")
	deny := adminCommand("deny ID", "Refuse a call", func(ctx context.Context, admin *saidwho.Admin, id string) error {
		return env.confirm("denied", admin.Deny(ctx, id, localPerson()))
	})
	return newListingGroup("approvals", "List and decide the calls that wait for a person", list, approve, deny)
}

func printApprovals(ctx context.Context, env *environment, admin *saidwho.Admin) error {
	note := nothingToList
	err := eachPage(ctx, admin.Approvals, func(page []saidwho.Approval) error {
		for _, a := range page {
			printApproval(env, a)
			note = `hint: run "saidwho approvals approve ID", with --trust to vouch for its targets too, ` +
				`or "saidwho approvals deny ID"`
		}
		return nil
	})
	return env.confirm(note, err)
}

func printApproval(env *environment, a saidwho.Approval) {
	fmt.Fprintln(env.stdout, paletteFor(env.stdout).paint(bold, a.ID))
	left := time.Until(a.Expires).Round(time.Second)
	rows := [][]string{{"session", a.Session}, {"rule", a.Rule}, {"expires", "in " + left.String()}}
	for _, row := range [][]string{{"tenant", a.Tenant}, {"folder", a.Dir}, {"request", a.Request}} {
		if row[1] != "" {
			rows = append(rows, row)
		}
	}
	writeTable(env.stdout, rows)
	fmt.Fprintf(env.stdout, "%s\n\n", a.Prompt())
}
