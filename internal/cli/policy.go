package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"saidwho/internal/policy"
	"saidwho/internal/policy/draft"
	"saidwho/internal/policy/schema"
	"saidwho/internal/text/words"
)

func newPolicyCommand(env *environment) *cobra.Command {
	return newGroupCommand("policy", "Draft, learn, attack, lint and test policies",
		newPolicyDraftCommand(env), newPolicyLearnCommand(env), newPolicyAttackCommand(env),
		newPolicyLintCommand(env), newPolicyTestCommand(env), newPolicySchemaCommand(env))
}

// addPolicyFlag adds --policy, and returns a function that loads it. With no fallback the flag is required.
func addPolicyFlag(cmd *cobra.Command, fallback string) func() (*policy.Policy, error) {
	ref := cmd.Flags().String("policy", fallback, "the `POLICY`: a file, or pack:NAME")
	if fallback == "" {
		_ = cmd.MarkFlagRequired("policy")
	}
	return func() (*policy.Policy, error) { return policy.Open(*ref) }
}

func newPolicyDraftCommand(env *environment) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "draft --tools FILE",
		Short:   "Print a strict, commented policy for MCP, OpenAI, Anthropic or Gemini tool definitions",
		Example: "  saidwho policy draft --tools tools.json > policy.yaml",
		Args:    cobra.NoArgs,
	}
	tools := cmd.Flags().String("tools", "", "read the definitions from the JSON in `FILE` (\"-\": standard input)")
	_ = cmd.MarkFlagRequired("tools")
	cmd.RunE = func(*cobra.Command, []string) error {
		data, err := env.readTools(*tools)
		if err != nil {
			return err
		}
		text, err := draft.Policy(*tools, data)
		if err != nil {
			return err
		}
		_, err = env.stdout.Write(text)
		return err
	}
	return cmd
}

// addPolicyArguments lets a command take its policies as arguments, or by --policy as the others do.
func addPolicyArguments(cmd *cobra.Command, run func(refs []string) error) {
	flagged := cmd.Flags().StringArray("policy", nil, "the same as a `POLICY` argument")
	cmd.RunE = func(_ *cobra.Command, refs []string) error {
		refs = append(refs, *flagged...)
		if len(refs) == 0 {
			return usageError(cmd, errors.New("name a policy: a file, or pack:NAME"))
		}
		return run(refs)
	}
}

func newPolicyLintCommand(env *environment) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "lint POLICY...",
		Short: "Find holes in a policy",
		Long: `Find holes in a policy, such as a destination listed as content.

A POLICY is a file or pack:NAME. Exit status: 0 no hole, 1 a hole, 2 not a valid policy.`,
	}
	format := addFormatFlag(cmd, "json")
	strict := cmd.Flags().Bool("strict", false, "exit 1 on a warning too")
	accepted := cmd.Flags().StringSlice("accept", nil, "leave out the problems of `ACTION`, which you have reviewed (repeatable)")
	addPolicyArguments(cmd, func(refs []string) error {
		var problems []policy.Problem
		for _, ref := range refs {
			p, err := policy.Open(ref)
			if err != nil {
				return err
			}
			for _, problem := range p.Lint() {
				problem.File = cmp.Or(problem.File, ref)
				if !slices.Contains(*accepted, problem.Where) {
					problems = append(problems, problem)
				}
			}
		}
		holes := 0
		for _, problem := range problems {
			if problem.Hole {
				holes++
			}
			if err := writeProblem(env, problem, *format); err != nil {
				return err
			}
		}
		env.notef("%s, %s", counted(holes, "hole"), counted(len(problems)-holes, "warning"))
		if holes > 0 || *strict && len(problems) > 0 {
			return errFlagged
		}
		return nil
	})
	return cmd
}

func writeProblem(env *environment, problem policy.Problem, format string) error {
	if format == "json" {
		return writeJSON(env.stdout, problem, "")
	}
	place, colours := problem.File, paletteFor(env.stdout)
	if problem.Line > 0 {
		place += ":" + strconv.Itoa(problem.Line)
	}
	severity := colours.paint(yellow, "warning")
	if problem.Hole {
		severity = colours.paint(red, "hole")
	}
	_, err := fmt.Fprintf(env.stdout, "%s: %s: %s\n",
		words.Visible(place), severity, words.Visible(problem.Where+": "+problem.Message))
	return err
}

func newPolicySchemaCommand(env *environment) *cobra.Command {
	return &cobra.Command{
		Use:   "schema",
		Short: "Print the policy format's JSON Schema, for editors",
		Example: `  saidwho policy schema > policy.schema.json
  # and as the policy's first line:
  # yaml-language-server: $schema=./policy.schema.json`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			schema, err := schema.New()
			if err != nil {
				return err
			}
			return writeJSON(env.stdout, schema, "  ")
		},
	}
}
