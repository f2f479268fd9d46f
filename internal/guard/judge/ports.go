package judge

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"saidwho/internal/core/call"
	"saidwho/internal/core/call/parts"
	"saidwho/internal/core/call/project"
	"saidwho/internal/core/provenance"
	"saidwho/internal/core/value"
	"saidwho/internal/guard/session"
)

func loadPorts(t *session.Txn) *note[[]int] { return loadNote[[]int](t, "ports") }

// openPorts are the local ports that the user has named, or the project's settings when the session began.
func openPorts(t *session.Txn) []int { return loadPorts(t).Value }

// Survey notes what a project's files list as its session begins, before the session can have changed them.
func Survey(t *session.Txn, env *call.Env) {
	files := project.Files(env.Workspace)
	ports, dependencies := loadPorts(t), loadDependencies(t)
	ports.Value, dependencies.Value.Had = project.Ports(files), withoutRepeats(project.Dependencies(files))
	ports.save(t)
	dependencies.save(t)
	noteGuarded(t, env)
}

// HearPorts opens the local ports that a message names, as "localhost:5432" or "port 5432", and closes those that it bans.
func HearPorts(t *session.Txn, speech provenance.Speech, text string) {
	named, banned := portsAmong(speech.Mentioned, text), portsAmong(speech.Banned, text)
	if speech.Weight != provenance.InFull {
		named = nil
	}
	if len(speech.Banned) > 0 { // "don't touch the database on port 5432" bans the database, and only mentions the port
		isBare := func(port int) bool { return !strings.Contains(text, ":"+strconv.Itoa(port)) }
		named = slices.DeleteFunc(named, isBare)
	}
	if len(named)+len(banned) == 0 {
		return
	}
	ports := loadPorts(t)
	all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(ports.Value, named))))
	ports.Value = slices.DeleteFunc(all, func(port int) bool { return slices.Contains(banned, port) })
	ports.save(t)
}

// portsAmong goes by the values that were read in a message, so that pasted text names no port.
func portsAmong(values []value.Value, text string) (ports []int) {
	var afterPort []string
	if strings.Contains(text, "ort ") {
		afterPort = regexp.MustCompile(`\b[Pp]ort \d+`).FindAllString(text, -1)
	}
	for _, v := range values {
		if v.Kind == value.URL {
			if port, ok := parts.LocalPort(v.Text); ok {
				ports = append(ports, port)
			}
		} else if slices.ContainsFunc(afterPort, func(phrase string) bool { return phrase[len("port "):] == v.Text }) {
			if port, ok := project.Port(v.Text); ok {
				ports = append(ports, port)
			}
		}
	}
	return ports
}
