package cli

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"saidwho/internal/policy"
	"saidwho/internal/policy/draft"
	"saidwho/internal/policy/learn"
	"saidwho/internal/policy/survey"
	"saidwho/internal/policy/tooldef"
)

func newPolicyLearnCommand(env *environment) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "learn --tools FILE RUNS...",
		Short: "Print a policy that lets your honest runs pass",
		Long: `Print a policy that lets your honest runs pass.

It starts from a draft of --tools, or from --policy. Each change says how many
prompts it removes and when it is safe, and has passed lint and "policy attack".
A change that only a person can judge is commented out, as a question.

` + runsHelp,
		Example: `  saidwho policy learn --tools tools.json runs.jsonl > policy.yaml
  saidwho policy learn --policy policy.yaml runs.jsonl > better.yaml`,
		Args: cobra.MinimumNArgs(1),
	}
	in, options := honestInput{env: env}, learn.Options{}
	in.addFlags(cmd)
	start := cmd.Flags().String("policy", "", "start from this `POLICY`: a file, or pack:NAME")
	cmd.Flags().BoolVar(&options.Confined, "confined", false, "decide as if commands ran inside the sandbox")
	cmd.MarkFlagsOneRequired("tools", "policy")
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		return learnPolicy(cmd.Context(), &in, *start, paths, options)
	}
	return cmd
}

func learnPolicy(ctx context.Context, in *honestInput, start string, paths []string, options learn.Options) error {
	definitions, err := in.definitions()
	if err != nil {
		return err
	}
	base, err := startingPolicy(start, definitions)
	if err != nil {
		return err
	}
	progress := newStepper(in.env)
	defer progress.clear()
	if err := in.read(paths, progress); err != nil {
		return err
	}
	options.Progress = progress.show
	lesson, err := learn.Policy(ctx, base, survey.New(in.runs, base, definitions), options)
	if progress.clear(); err != nil {
		return err
	}
	summary := fmt.Sprintf("%s and %s from %s; %d of them are quiet (%d before), with %s (%d before)",
		counted(lesson.Changes, "change"), counted(lesson.Questions, "question"), counted(lesson.After.Runs, "run"),
		lesson.After.Quiet, lesson.Before.Quiet, counted(lesson.After.Prompts, "prompt"), lesson.Before.Prompts)
	_, err = io.WriteString(in.env.stdout, lesson.Text)
	in.env.notef("%s", summary)
	return err
}

const learnedHeader = `# Drafted from the tools' definitions, and then loosened where honest runs showed the need.
# Check each effect, and each "Safe only if". To answer a question with yes, take the # from the lines below it.
version: 1

defaults:
  unknown_action: deny

actions:`

// startingPolicy is the user's, or else an empty one, with a drafted rule for each tool that it lacks.
func startingPolicy(ref string, definitions []tooldef.Tool) (*policy.Policy, error) {
	if ref == "" {
		return policy.Parse("the drafted policy", append([]byte(learnedHeader), draft.Actions(definitions)...))
	}
	p, err := policy.Open(ref)
	if err != nil {
		return nil, err
	}
	return learn.WithDrafts(p, slices.DeleteFunc(slices.Clone(definitions),
		func(t tooldef.Tool) bool { return p.Action(t.Name) != nil }))
}
