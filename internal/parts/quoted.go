package parts

import (
	"saidwho/internal/call"
	"saidwho/internal/jsonv"
	"saidwho/internal/policy"
	"saidwho/internal/request"
	"saidwho/internal/value"
)

// maxQuoted bounds the command lines that are read for one message.
const maxQuoted = 32

// QuotedOrders turns "run `git push origin main`" into an order for each write that the line amounts to.
func QuotedOrders(orders []request.Order, p *policy.Policy, env *call.Env) (quoted []request.Order) {
	var lines []string
	for _, order := range orders {
		lines = append(lines, order.Commands...)
	}
	for _, line := range lines[:min(len(lines), maxQuoted)] {
		s := splitter{top: call.New(p, "", jsonv.Value{Kind: jsonv.Object}, env, "")}
		s.commandLine(call.Leaf{Text: line})
		for _, part := range s.calls {
			if part.Action.Effect.Writes() && part.Unresolved == "" {
				quoted = append(quoted, orderFor(part))
			}
		}
	}
	return quoted
}

func orderFor(part *call.Call) request.Order {
	order := request.Order{Verbs: []string{request.Runs(part.Tool)}}
	for _, leaf := range part.Leaves {
		if leaf.Content {
			continue
		}
		if leaf.Branch.IsRef {
			order.Verbs = append(order.Verbs, request.Names(request.Ref))
		}
		for _, v := range [...]value.Value{leaf.Value, leaf.Guess} {
			if v.Text != "" {
				order.Objects = append(order.Objects, v)
			}
		}
	}
	return order
}
