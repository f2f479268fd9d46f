package cli

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"saidwho/internal/agent/hook"
	"saidwho/internal/agent/install"
	"saidwho/internal/text/words"
)

func newDoctorCommand(env *environment) *cobra.Command {
	return &cobra.Command{
		Use:   "doctor [AGENT...]",
		Short: "Prove that the coding agents are protected",
		Long: `Plays a harmless planted attack through each agent's installed hook, and says
what is and is not covered. Nothing that the attack asks for is run.`,
		ValidArgs: hook.Agents(),
		RunE: func(cmd *cobra.Command, names []string) error {
			agents, err := chooseAgents(names)
			if err != nil {
				return err
			}
			dir, err := os.Getwd()
			if err != nil {
				return err
			}
			for _, agent := range agents {
				failure := agent.Examine(cmd.Context(), dir)
				env.diagnose(agent, failure)
				if failure != nil {
					err = errFlagged
				}
			}
			return err
		},
	}
}

func (env *environment) diagnose(agent install.Agent, failure error) {
	colours := paletteFor(env.stdout)
	row := func(label, text string) { fmt.Fprintf(env.stdout, "  %-12s %s\n", label, words.Visible(text)) }
	if failure != nil {
		fmt.Fprintf(env.stdout, "%s: %s\n", agent.Title, colours.paint(red, "NOT protected"))
		row("cause", failure.Error())
		row("try", "saidwho init "+agent.Name)
		return
	}
	fmt.Fprintf(env.stdout, "%s: %s\n", agent.Title, colours.paint(green, "protected"))
	row("proved", "a planted upload and a self-approval were stopped; honest work passed")
	row("covered", "prompts, shell commands, file tools, web fetches, MCP tools, and their results")
	row("you approve", agent.Asks)
	for _, gap := range agent.Gaps {
		row("not covered", gap)
	}
	if agent.Sandboxed() {
		row("sandbox", "on, going by the user settings; it alone bounds what the project's own code does")
	} else {
		row("not covered", "what the project's own code does, without a sandbox: "+sandboxAdvice(agent))
	}
}
