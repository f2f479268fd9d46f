package proxy

import (
	"slices"

	"saidwho/internal/proxy/wire"
)

// findPastedResults finds the results that a client sent under the user's role. If a call has had no
// result and a user's message comes next, that message is the result.
func (c *catchUp) findPastedResults() {
	if c.providerHasHistory() { // the provider insists on each result
		return
	}
	var due []wire.ToolCall
	answered := false
	for i := range c.request.Events {
		if i == c.had && c.from.continues && c.from.bare { // the client left the calls out
			due, answered = c.from.released(), false
		}
		switch e := &c.request.Events[i]; {
		case fromModel(*e):
			if answered {
				due, answered = nil, false
			}
			if e.Kind == wire.Call && e.Source != wire.Provider {
				due = append(due, e.Call)
			}
		case e.Kind == wire.Result && (e.Source == "" || e.Source == wire.Provider):
			due = nil
		case e.Kind != wire.User && e.Source != wire.Attachment, e.Media: // text may follow an image
		case len(due) > 0:
			c.takeAsResult(i)
			e.Call, due = due[0], due[1:]
			answered = true
		default:
			if _, was := slices.BinarySearch(c.from.Pasted, i); was {
				c.takeAsResult(i)
			}
		}
	}
}

func (c *catchUp) takeAsResult(event int) {
	e := &c.request.Events[event]
	e.Kind, e.Source = wire.Result, wire.Attachment
	c.at.Pasted = append(c.at.Pasted, event)
}

// released lists the calls of the point's reply that reached the client, without their arguments.
func (p point) released() (calls []wire.ToolCall) {
	for _, j := range p.Calls {
		if j.Refusal == "" {
			calls = append(calls, wire.ToolCall{ID: j.ID, Tool: j.Tool, Arguments: "{}"})
		}
	}
	return calls
}
