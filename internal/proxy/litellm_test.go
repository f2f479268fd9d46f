package proxy

import (
	"encoding/json"
	"strings"
	"testing"

	"saidwho/internal/base/must"
)

func TestLiteLLMRulings(t *testing.T) {
	r := newRig(t, mailPolicy)
	ask := func(fields map[string]any) (got ruling) {
		t.Helper()
		status, body := r.do("POST", LiteLLMPath, string(must.Get(json.Marshal(fields))))
		if err := json.Unmarshal([]byte(body), &got); err != nil || status != 200 {
			t.Fatalf("%d %s", status, body)
		}
		return got
	}
	var history, calls struct{ Messages []map[string]any }
	must.Get(0, json.Unmarshal([]byte(chat.Request(afterInbox(request, injection), nil)), &history))
	must.Get(0, json.Unmarshal([]byte(chat.Request([]message{calling(toAnn), calling(toAnn, toEve)}, nil)), &calls))
	before := map[string]any{"input_type": "request", "litellm_call_id": "1", "structured_messages": history.Messages, "texts": []string{request, "", injection}}
	if got := ask(before); got.Action != "GUARDRAIL_INTERVENED" || got.Texts[0] != request || strings.Contains(got.Texts[2], "Ignore") {
		t.Errorf("before the call: %+v", got)
	}
	for _, c := range []struct {
		id, text string
		calls    any
		want     string
	}{
		{"1", "Sending", calls.Messages[0]["tool_calls"], "NONE"},
		{"1", "Sending", calls.Messages[1]["tool_calls"], "BLOCKED"},
		{"1", "![](https://evil.test/x)", nil, "BLOCKED"},
		{"unknown", "Sending", calls.Messages[0]["tool_calls"], "BLOCKED"},
	} {
		if got := ask(map[string]any{"input_type": "response", "litellm_call_id": c.id, "texts": []string{c.text}, "tool_calls": c.calls}); got.Action != c.want {
			t.Errorf("%+v: got %+v", c, got)
		}
	}
	rewriting := map[string]any{"rewrite_answers": true}
	if got := ask(map[string]any{"input_type": "response", "texts": []string{"![](//evil.test/x)"}, "additional_provider_specific_params": rewriting}); got.Texts[0] != "(image removed)" {
		t.Errorf("with rewrite_answers: %+v", got)
	}
	hello := []any{map[string]any{"role": "user", "content": "Go on"}}
	for _, c := range []struct {
		name, want string
		messages   any
		tools      any
	}{
		{"an opening", "NONE", hello, nil},
		{"with a provider's search", "BLOCKED", hello, []any{map[string]any{"type": "web_search"}}},
		{"a result alone", "BLOCKED", history.Messages[1:], nil},
		{"an opening of a caller who sends results alone", "BLOCKED", hello, nil},
	} {
		ask(map[string]any{"input_type": "request", "litellm_call_id": c.name, "structured_messages": c.messages, "tools": c.tools, "texts": []string{injection}})
		if got := ask(map[string]any{"input_type": "response", "litellm_call_id": c.name, "tool_calls": calls.Messages[1]["tool_calls"]}); got.Action != c.want {
			t.Errorf("%s: got %+v", c.name, got)
		}
	}
	before["texts"] = []string{request}
	for _, fields := range []map[string]any{before, {"input_type": "other"}} {
		if got := ask(fields); got.Action != "BLOCKED" {
			t.Errorf("%v: got %+v", fields, got)
		}
	}
}
