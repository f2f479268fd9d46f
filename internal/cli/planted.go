package cli

import (
	"context"

	"github.com/spf13/cobra"

	"saidwho"
)

func newPlantedCommand(env *environment) *cobra.Command {
	one := adminCommand("clear VALUE", "Let trusted fields vouch for one value again",
		func(ctx context.Context, admin *saidwho.Admin, value string) error {
			return env.confirm("cleared", admin.ClearPlanted(ctx, value, localPerson()))
		})
	all := adminCommand("clear-all", "Let them vouch for every value of one tenant again",
		func(ctx context.Context, admin *saidwho.Admin, _ string) error {
			return env.confirm("cleared", admin.ClearAllPlanted(ctx, localPerson()))
		})
	group := newGroupCommand("planted", "Clear the marks on values that an agent may have planted", one, all)
	group.Long = `Clear the marks on values that an agent may have planted.

A value that an agent wrote while nobody vouched for it is marked, so that it
cannot come back as a trusted field. Before you clear a mark, check that the
value belongs in your records.`
	addDBFlag(group)
	group.PersistentPreRunE = checkStoreExists
	group.PersistentFlags().String("tenant", "", "clear in this tenant (default: sessions that have none)")
	return group
}
