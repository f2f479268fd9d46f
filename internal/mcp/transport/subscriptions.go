package transport

import (
	"context"
	"slices"
	"strings"

	"saidwho/internal/mcp/protocol"
	"saidwho/internal/text/jsonv"
)

// subscribedBy names the field of subscriptions/listen that asks for a notification, if one does.
func subscribedBy(note message) string {
	switch note.Method() {
	case "notifications/tools/list_changed":
		return "toolsListChanged"
	case "notifications/prompts/list_changed":
		return "promptsListChanged"
	case "notifications/resources/list_changed":
		return "resourcesListChanged"
	case "notifications/resources/updated":
		return "resourceSubscriptions"
	}
	return ""
}

// listener is a modern client's subscription to a legacy server.
type listener struct {
	listen message
	to     client
}

// Notify hands a change notice to the subscriptions that asked for it.
func (b *legacyBridge) Notify(ctx context.Context, note message) {
	for _, l := range b.wanting(subscribedBy(note), note.Get("params", "uri").Text) {
		l.to.Notify(ctx, note.With(l.listen.ID().Raw(l.listen.JSON), "params", "_meta", protocol.MetaSubscription))
	}
}

func (b *legacyBridge) wanting(field, uri string) []*listener {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(b.listeners), func(l *listener) bool {
		filter := l.listen.Get("params", "notifications", field)
		// A notice may be about a part of the resource.
		covers := func(subscribed jsonv.Value) bool { return strings.HasPrefix(uri, subscribed.Text) }
		return filter.Text != "true" && !slices.ContainsFunc(filter.Items, covers)
	})
}

// listen serves subscriptions/listen from the notifications that the server sends anyway.
func (b *legacyBridge) listen(ctx context.Context, u *Upstream, req message, to client) (message, error) {
	g, l, filter := u.greeting.Load(), u.link.Load(), req.Get("params", "notifications")
	var granted, uris []string
	for _, list := range []string{"tools", "prompts", "resources"} {
		if filter.Get(list+"ListChanged").Text == "true" && g.capability(list, "listChanged").Text == "true" {
			granted = append(granted, `"`+list+`ListChanged":true`)
		}
	}
	for _, uri := range filter.Get("resourceSubscriptions").Items {
		params := `{"uri":` + protocol.Quote(uri.Text) + `}`
		subscribe := protocol.Request("resources/subscribe", params)
		if response, err := l.Call(ctx, subscribe, protocol.Nobody{}); err != nil || response.Failed() {
			continue
		}
		uris = append(uris, protocol.Quote(uri.Text))
		defer func() {
			if len(b.wanting("resourceSubscriptions", uri.Text)) == 0 {
				u.start(l.life, protocol.Request("resources/unsubscribe", params))
			}
		}()
	}
	if uris != nil {
		granted = append(granted, `"resourceSubscriptions":`+protocol.Array(uris))
	}
	to.Notify(ctx, protocol.Acknowledgement(req, "{"+strings.Join(granted, ",")+"}"))
	self := &listener{req, to}
	b.mu.Lock()
	b.listeners = append(b.listeners, self)
	b.mu.Unlock()
	defer func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.listeners = slices.DeleteFunc(b.listeners, func(other *listener) bool { return other == self })
	}()
	yieldTurn(ctx)
	select {
	case <-ctx.Done():
		return message{}, context.Cause(ctx)
	case <-l.life.Done():
		return message{}, context.Cause(l.life)
	}
}
