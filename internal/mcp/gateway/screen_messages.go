package gateway

import (
	"context"
	"errors"
	"slices"
	"strings"

	"saidwho/internal/mcp/protocol"
	"saidwho/internal/text/jsonv"
)

// toolResult screens the result of a call, or of a task that stands for one.
func (s *screening) toolResult(ctx context.Context, req message) (message, error) {
	result := s.Result()
	blocks, structured := result.Get("content"), result.Get("structuredContent")
	s.about.Failed = result.Get("isError").Text == "true"
	text := onlyText(blocks)
	repeated := structured.Kind != jsonv.Missing && structured.Raw(s.JSON) == text.Text
	hasOthers := s.rest(ctx, text, structured, s.requestState(req))
	if structured.Kind != jsonv.Missing && !repeated {
		s.structure(ctx, structured)
	}
	before := len(s.edits)
	isEmpty := !hasOthers && structured.Kind == jsonv.Missing
	if text.Kind == jsonv.String || isEmpty { // even an empty result taints
		s.text(ctx, text)
	}
	if repeated && len(s.edits) > before {
		s.structure(ctx, structured)
	}
	if s.withheld != "" {
		return s.noticeAsResult(req), s.err
	}
	if blocks.Kind == jsonv.Array && len(s.notices) > 0 {
		s.edits = append(s.edits, blocks.Extend(protocol.TextBlock(strings.Join(s.notices, "\n"))))
	}
	return s.shown()
}

// onlyText returns the text of the one block that has any, or else a missing value.
func onlyText(blocks jsonv.Value) (only jsonv.Value) {
	for _, block := range blocks.Items {
		text := block.Get("text")
		if text.Kind != jsonv.String {
			continue
		}
		if only.Kind != jsonv.Missing {
			return jsonv.Value{}
		}
		only = text
	}
	return only
}

// noticeAsResult stands for a tool's result that is withheld, in a form that the client can read.
func (s *screening) noticeAsResult(req message) message {
	if protocol.WantsTask(req) {
		return refusal(req, s.withheld)
	}
	// Clients that expect structured content accept its absence only from an error.
	notice := protocol.ToolText(req, s.withheld, s.about.Failed || s.Get("result", "structuredContent").Kind != jsonv.Missing)
	if req.Method() == "tasks/result" {
		task := protocol.Quote(req.Get("params", "taskId").Text)
		return notice.With(task, "result", "_meta", protocol.MetaRelatedTask, "taskId")
	}
	return notice
}

// response screens the answer to any request but tools/list.
func (s *screening) response(ctx context.Context, req message) (message, error) {
	method := req.Method()
	switch {
	case s.Failed():
		s.about.Failed = true
		s.rest(ctx)
		if s.withheld != "" {
			return protocol.ErrorTo(req, protocol.Refuse(protocol.ErrorCode(s.message), "%s", s.withheld)), s.err
		}
		return s.shown()
	case method == "tools/call" || method == "tasks/result":
		return s.toolResult(ctx, req)
	case method == "initialize" || method == "server/discover":
		return s.greeting(ctx)
	}
	s.whole(ctx, s.requestState(req))
	switch {
	case s.withheld == "" || s.err != nil:
		return s.shown()
	case protocol.ListKey(method) != "":
		return s.entries(ctx, req)
	case method == "resources/read":
		uri, text := protocol.Quote(protocol.Subject(req).Text), protocol.Quote(s.withheld)
		return protocol.ResultTo(req, `{"contents":[{"uri":`+uri+`,"mimeType":"text/plain","text":`+text+`}]}`), nil
	case method == "prompts/get":
		return protocol.ResultTo(req, `{"messages":[{"role":"user","content":`+protocol.TextBlock(s.withheld)+`}]}`), nil
	}
	return message{}, errors.New(s.withheld)
}

// greeting withholds a server's instructions without making the server unusable.
func (s *screening) greeting(ctx context.Context) (message, error) {
	instructions := s.Get("result", "instructions")
	s.rest(ctx, instructions)
	if s.withheld != "" {
		return message{}, errors.New(s.withheld)
	}
	if instructions.Kind > jsonv.Null {
		s.structure(ctx, instructions)
		if s.withheld != "" {
			s.edits = append(s.edits, instructions.Replace(protocol.Quote(s.withheld)))
		}
	}
	return s.shown()
}

// entries screens a list one entry at a time, and leaves out those that are withheld.
func (s *screening) entries(ctx context.Context, req message) (message, error) {
	list := s.Get("result", protocol.ListKey(req.Method()))
	var kept []string
	for _, entry := range list.Items {
		one := s.of(protocol.Compose("[" + entry.Raw(s.JSON) + "]"))
		one.rest(ctx)
		if one.err != nil {
			return message{}, one.err
		}
		if one.withheld == "" {
			shown := one.Edited(one.edits...).JSON
			kept = append(kept, shown[1:len(shown)-1])
		}
	}
	return s.aroundList(ctx, list, kept)
}

// aroundList screens what stands beside a list whose entries are already dealt with.
func (s *screening) aroundList(ctx context.Context, list jsonv.Value, entries []string) (message, error) {
	s.edits, s.withheld = nil, ""
	s.rest(ctx, list)
	if s.withheld != "" {
		return message{}, errors.New(s.withheld)
	}
	if !slices.EqualFunc(list.Items, entries, func(was jsonv.Value, now string) bool { return was.Raw(s.JSON) == now }) {
		s.edits = append(s.edits, list.Replace(protocol.Array(entries)))
	}
	return s.shown()
}

// unprompted screens a server's notification or request.
func (s *screening) unprompted(ctx context.Context) (message, error) {
	s.whole(ctx)
	if s.withheld != "" {
		return message{}, errors.New(s.withheld)
	}
	return s.shown()
}
