package hook

import (
	"cmp"
	"context"
	"strings"

	"saidwho"
	"saidwho/internal/agent/handoff"
	"saidwho/internal/core/opening"
)

// Confinement is what an agent's environment and settings say of its commands.
type Confinement struct {
	// Wrapped is set if the agent is set up to run them through Shell, and Certain if its shell will obey that.
	Wrapped, Certain bool
	// Sandboxed is set if its own sandbox holds them, as init sets it.
	Sandboxed bool
}

// findWalls works out whether this event's command runs through Shell, and whether it is sure to be confined.
func (r *run) findWalls(ctx context.Context, c saidwho.Call) (wrapped, confined bool, err error) {
	e := r.event
	tool, input := e.tool()
	isPowerShell := e.powerShell || strings.EqualFold(tool, "PowerShell")
	if c.Tool != "Bash" || isPowerShell || r.Confinement == nil {
		return false, false, nil
	}
	set := r.Confinement(r.Agent)
	confined = set.Certain || set.Sandboxed
	switch r.Agent {
	case "codex":
		confined = r.rollout.confines(e.text("turn_id"), set.Certain)
		set.Wrapped = set.Wrapped && r.rollout.Turn.Walls != hidesState
	case "copilot":
		confined, err = r.copilotIsWrapped(ctx)
		set.Wrapped = confined
	}
	return set.Wrapped, confined && !leavesSandbox(input), err
}

// copilotIsWrapped goes by the word of our extension. A sub-agent has the shell of the one that started it.
func (r *run) copilotIsWrapped(ctx context.Context) (bool, error) {
	desk, session, parent := r.desk(), r.event.session(), r.event.parent()
	if wrapped, err := desk.Wrapped(ctx, session); wrapped || err != nil || parent == "" {
		return wrapped, err
	}
	if wrapped, err := desk.Wrapped(ctx, parent); !wrapped {
		return false, err
	}
	return true, desk.MarkWrapped(ctx, session)
}

// release lets a call go on its way, leaving word for the shell or the gateway that will meet it.
func (r *run) release(ctx context.Context, c saidwho.Call, d saidwho.Decision, how consent) error {
	if !r.wrapped {
		return r.offer(ctx, how != unasked)
	}
	_, input := r.event.tool()
	line := input.Get("command").Text
	ticket := handoff.Ticket{
		Key: r.event.ticketKey(line), Session: r.event.session(), Parent: r.event.parent(), Line: line,
		Open: d.Openings, Asked: how == beingAsked,
	}
	if !c.Confined {
		ticket.Open = opening.Set{Unconfined: true} // it was judged as such, so no openings were worked out
	}
	return r.desk().LeaveTicket(ctx, ticket)
}

// consent is the person's part in a call that goes on.
type consent uint8

const (
	unasked consent = iota
	given
	beingAsked
)

// ticketKey is what readLaunch will find for this call.
func (e event) ticketKey(line string) string {
	switch e.agent {
	case "codex":
		return cmp.Or(e.text("tool_use_id"), line)
	case "gemini": // it drops a leading `sh -c`
		if match := shellWrapper().FindStringSubmatch(line); match != nil {
			line = cmp.Or(oneWord(match[2]), line)
		}
	}
	return strings.TrimSpace(line)
}
