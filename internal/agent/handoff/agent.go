package handoff

import (
	"fmt"
	"os"
	"strings"

	"saidwho/internal/base/wordlist"
)

// process is a running program. Its start time tells it from an earlier one with the same id.
type process struct {
	parent  int
	name    string
	started string
}

// launchers only pass a command line on, so they stand between an agent and its hook or servers.
const launchers = " sh bash dash ash zsh ksh fish env nice timeout cmd powershell pwsh npm npx uv uvx disclaimer saidwho "

// agentProcess finds the program that this process works for: its nearest ancestor that is no launcher.
func agentProcess() (id int, p process) {
	id = os.Getppid()
	for range 32 {
		p, err := inspect(id)
		name, _, _ := strings.Cut(strings.TrimSuffix(strings.ToLower(p.name), ".exe"), " ")
		if err != nil || p.parent <= 1 || !wordlist.Has(launchers, name) {
			return id, p
		}
		id = p.parent
	}
	return 0, process{}
}

// agent names that program. Every gateway and hook that one client starts gets the same name.
func agent() string { return nameOf(agentProcess()) }

func nameOf(id int, p process) string {
	host, _ := os.Hostname() // machines can share a database
	return fmt.Sprintf("%s/%d/%s", host, id, p.started)
}

// AgentArguments returns the arguments that the agent was started with, or none if the system does not tell.
func AgentArguments() []string {
	id, _ := agentProcess()
	words := commandLine(id)
	return words[min(1, len(words)):]
}

// alive reports whether the process that started then is still running.
func alive(id int, started string) bool {
	p, err := inspect(id)
	return err == nil && p.started == started
}
