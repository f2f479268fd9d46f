package parts

import (
	"saidwho/internal/core/call"
	"saidwho/internal/core/intent"
	"saidwho/internal/core/value"
	"saidwho/internal/policy"
	"saidwho/internal/text/jsonv"
)

// maxQuoted bounds the command lines that are read for one message.
const maxQuoted = 32

// QuotedOrders turns "run `git push origin main`" into an order for each write that the line amounts to.
func QuotedOrders(orders []intent.Order, p *policy.Policy, env *call.Env) (quoted []intent.Order) {
	var lines []string
	isOffered := map[string]bool{}
	for _, order := range orders {
		for _, line := range order.Commands {
			lines, isOffered[line] = append(lines, line), order.Offered
		}
	}
	for _, line := range lines[:min(len(lines), maxQuoted)] {
		s := splitter{top: call.New(p, "", jsonv.Value{Kind: jsonv.Object}, env, "")}
		s.commandLine(call.Leaf{Text: line})
		for _, part := range s.calls {
			if part.Action.Effect.Writes() && part.Unresolved == "" {
				quoted = append(quoted, orderFor(part, isOffered[line]))
			}
		}
	}
	return quoted
}

func orderFor(part *call.Call, isOffered bool) intent.Order {
	order := intent.Order{Verbs: []string{intent.Runs(part.Tool)}, Offered: isOffered}
	for _, leaf := range part.Leaves {
		if leaf.Content {
			continue
		}
		if leaf.Branch.IsRef {
			order.Verbs = append(order.Verbs, intent.Names(intent.Ref))
		}
		for _, v := range [...]value.Value{leaf.Value, leaf.Guess} {
			if v.Text != "" {
				order.Objects = append(order.Objects, v)
			}
		}
	}
	return order
}
