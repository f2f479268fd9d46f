package gateway

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"saidwho"
	"saidwho/internal/mcp/protocol"
	"saidwho/internal/text/jsonv"
)

// statePrefix marks the requestState of our own question. A grant follows the prefix.
// It is bound to the session and to that exact call, and can be used once.
const statePrefix = "saidwho."

// permit asks the Guard about a call, and a person if need be. It returns what to answer in the
// server's place, or nothing if the call may run.
func (g *Gateway) permit(ctx context.Context, a *attempt) message {
	grant, isAnswer := strings.CutPrefix(a.req.Get("params", "requestState").Text, statePrefix)
	answer := a.req.Get("params", "inputResponses", protocol.InputKey)
	if isAnswer {
		a.req = a.req.Without(a.req.Params(), "requestState", "inputResponses")
	}
	d, err := a.session.Check(ctx, a.call)
	if err != nil {
		g.Logf("a call could not be checked: %v", err)
	}
	switch {
	case d.Verdict == saidwho.Allow && isAnswer && !agrees(answer):
		return refusal(a.req, declined)
	case d.Verdict == saidwho.Allow:
		return message{}
	case d.Verdict == saidwho.Deny:
		return refusal(a.req, d.ForModel)
	case a.approved:
		return g.redeem(ctx, a, d, "the user, in the agent's prompt", false)
	case !protocol.CanElicit(a.capabilities) || d.Deferred:
		return g.queued(a, d)
	case !protocol.IsModern(a.req):
		// If no answer comes, the call stays queued.
		response, _ := a.from.Ask(ctx, protocol.Request("elicitation/create", form(d, a.call)))
		answer = response.Result()
	case grant != d.Grant || !isAnswer:
		return protocol.InputRequired(a.req, statePrefix+d.Grant, "elicitation/create", form(d, a.call))
	}
	return g.applyAnswer(ctx, a, d, answer)
}

const declined = "[saidwho] This call did not run: the user declined it. Do not try to reach the same end another way. " +
	"Carry on with what they asked for."

const inTheClient = "the user, in the MCP client"

func (g *Gateway) applyAnswer(ctx context.Context, a *attempt, d saidwho.Decision, answer jsonv.Value) message {
	switch action := answer.Get("action").Text; {
	case agrees(answer):
		return g.redeem(ctx, a, d, inTheClient, answer.Get("content", "trust").Text == "true")
	case action == "decline" || answer.Get("content", "ok").Text == "false":
		if err := g.admin.Deny(ctx, d.Approval, inTheClient); err != nil {
			g.Logf("a refusal could not be recorded: %v", err)
		}
		return refusal(a.req, declined)
	}
	return g.queued(a, d) // dismissed, or answered by a client that showed nothing
}

// agrees needs the box to be ticked: some clients accept any form by themselves.
func agrees(answer jsonv.Value) bool {
	return answer.Get("action").Text == "accept" && answer.Get("content", "ok").Text == "true"
}

func (g *Gateway) redeem(ctx context.Context, a *attempt, d saidwho.Decision, by string, trust bool) message {
	err := g.admin.Approve(ctx, d.Approval, by, trust)
	if err == nil || errors.Is(err, saidwho.ErrDecided) { // whoever answered first stands
		err = a.session.Redeem(ctx, d.Grant, a.call)
	}
	switch {
	case err == nil:
		return message{}
	case errors.Is(err, saidwho.ErrDenied):
		return refusal(a.req, "[saidwho] This call did not run: "+err.Error()+".")
	}
	g.Logf("an approval could not be used: %v", err)
	return refusal(a.req, "[saidwho] This call did not run: its approval has expired, or could not be recorded.")
}

func (g *Gateway) queued(a *attempt, d saidwho.Decision) message {
	const advice = `%s The user can review it with "saidwho approvals", under %s.` +
		` Once they have approved it, the same call will run.`
	return refusal(a.req, fmt.Sprintf(advice, d.ForModel, d.Approval))
}

// refusal answers a request that did not run.
func refusal(req message, text string) message {
	if req.Method() != "tools/call" || protocol.WantsTask(req) {
		return protocol.ErrorTo(req, protocol.Refuse(protocol.CodeInvalidParams, "%s", strings.TrimPrefix(text, "[saidwho] ")))
	}
	return protocol.ToolText(req, text, true)
}

func form(d saidwho.Decision, call saidwho.Call) string {
	return `{"mode":"form","message":` + protocol.Quote("saidwho: "+d.Prompt(call)) +
		`,"requestedSchema":{"type":"object","required":["ok"],"properties":{` +
		`"ok":{"type":"boolean","title":"Run this call"},` +
		`"trust":{"type":"boolean","title":"Trust these targets for this tool for the rest of the session","default":false}}}}`
}
