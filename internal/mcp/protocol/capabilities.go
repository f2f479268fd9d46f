package protocol

import (
	"strings"

	"saidwho/internal/text/jsonv"
)

// CapabilityFor names what a client must have to be asked a server's question, or nothing for another method.
func CapabilityFor(method string) string {
	switch method {
	case "elicitation/create", "sampling/createMessage", "roots/list":
		capability, _, _ := strings.Cut(method, "/")
		return capability
	}
	return ""
}

// CheckCapability refuses a server's question if the client has not declared all that it needs.
func CheckCapability(capabilities jsonv.Value, question Message) error {
	kind := CapabilityFor(question.Method())
	declared := capabilities.Get(kind)
	if kind == "" || declared.Kind != jsonv.Object {
		return Refuse(CodeMethodNotFound, "the client has not declared that it can answer this")
	}
	able := true
	switch {
	case kind == "elicitation" && question.Get("params", "mode").Text == "url":
		able = declared.Get("url").Kind == jsonv.Object
	case kind == "elicitation":
		able = CanElicit(capabilities)
	case kind == "sampling" && !question.Get("params", "tools").Empty():
		able = declared.Get("tools").Kind == jsonv.Object
	}
	if !able {
		return Refuse(CodeInvalidParams, "the client has not declared this kind of %s", kind)
	}
	return nil
}

// CanElicit reports whether the client shows forms. A capability that names no mode means that it does.
func CanElicit(capabilities jsonv.Value) bool {
	modes := capabilities.Get("elicitation")
	return modes.Kind == jsonv.Object && (modes.Get("form").Kind == jsonv.Object || modes.Get("url").Kind == jsonv.Missing)
}
