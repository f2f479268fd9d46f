package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"
)

func usageError(cmd *cobra.Command, err error) error {
	return withHint(err, "run \"%s --help\"", cmd.CommandPath())
}

// newGroupCommand holds subcommands. Unlike a bare cobra parent, it fails on a mistyped one.
func newGroupCommand(use, short string, commands ...*cobra.Command) *cobra.Command {
	group := &cobra.Command{
		Use:                        use,
		Short:                      short,
		Args:                       cobra.ArbitraryArgs,
		SuggestionsMinimumDistance: 2,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return cmd.Help()
			}
			err := fmt.Errorf("unknown command %q", args[0])
			if meant := meantCommand(cmd, args[0]); meant != "" {
				return withHint(err, "did you mean %q?", meant)
			}
			return usageError(cmd, err)
		},
	}
	group.AddCommand(commands...)
	return group
}

// meantCommand prefers a forgotten word to a slip of the keys: "lint" is "policy lint", not "init".
func meantCommand(group *cobra.Command, word string) string {
	if group.Flags().Lookup(word) != nil {
		return "--" + word
	}
	for _, child := range group.Commands() {
		for _, grandchild := range child.Commands() {
			if grandchild.Name() == word {
				return child.Name() + " " + word
			}
		}
	}
	if near := group.SuggestionsFor(word); len(near) > 0 {
		return near[0]
	}
	return ""
}

// explainArguments has cmd and all under it show their form when an argument is missing or extra.
// Cobra alone calls a file's name an unknown command.
func explainArguments(cmd *cobra.Command) {
	for _, child := range cmd.Commands() {
		explainArguments(child)
	}
	accept := cmd.Args
	if accept == nil {
		return
	}
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		err := cmd.ValidateRequiredFlags()
		if accept(cmd, args) != nil {
			err = errors.New("an argument is missing")
			for i, arg := range args {
				if accept(cmd, args[:i]) == nil {
					err = fmt.Errorf("unexpected argument %q", arg)
				}
			}
		}
		if err != nil {
			return withHint(err, "the form is %q; --help has more", cmd.UseLine())
		}
		return nil
	}
}
