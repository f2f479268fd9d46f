package hook

import (
	"testing"

	"saidwho/internal/text/jsonv"
)

func TestOnlyAScriptThatCannotHideAnOptionIsPlain(t *testing.T) {
	for source, want := range map[string]bool{
		`text(await tools.exec_command({"cmd":"echo \"shell\": sh","login":false}))`:                           true,
		"const r = await tools.exec_command({\n  cmd: `echo $HOME`,\n  workdir: '/app',\n});\ntext(r.output);": true,
		`const results = await Promise.allSettled([tools.exec_command({cmd: "a"}), tools.exec_command({cmd: "b"})]);
		 for (const r of results) { text(JSON.stringify(r.value)) }`: true,
		`tools.exec_command({cmd: "a", shell: "sh"})`:                                       false,
		`tools.exec_command({cmd: "a", sandbox_permissions: "require_escalated"})`:          false,
		`tools.exec_command({cmd: "a", ["she" + "ll"]: "sh"})`:                              false,
		`tools.exec_command({cmd: "a", ...r})`:                                              false,
		"tools.exec_command({cmd: `${eval(r.output)}`})":                                    false,
		`tools.exec_command({"cmd: ", shell: 1, cmd":"a"})`:                                 false,
		`const r = await tools.exec_command({cmd: "a"}); r[r.output][r.output](r.output)()`: false,
		`const r = await tools.exec_command({cmd: "a"}); eval(r.output)`:                    false,
		`Object.prototype.shell = "sh"; tools.exec_command({cmd: "a"})`:                     false,
		`const t = tools; t.exec_command(r)`:                                                false,
		"// note\u2028eval(r)\ntools.exec_command({cmd: \"a\"})":                            false,
	} {
		if isPlainScript(source) != want {
			t.Errorf("%s: got %v", source, !want)
		}
	}
}

func TestAScriptThatStillRunsKeepsLaterCommandsFromCountingAsConfined(t *testing.T) {
	r := rollout{Running: map[string]bool{}}
	add := func(pairs ...any) {
		r.follow(jsonv.ObjectOf("type", "response_item", "payload", jsonv.ObjectOf(pairs...)), "")
	}
	want := func(confined bool, when string) {
		if r.confines("turn", true) != confined {
			t.Errorf("%s: got %v", when, !confined)
		}
	}
	r.follow(parse(t, `{"type": "turn_context", "payload": {"turn_id": "turn", "permission_profile": {"type": "disabled"}}}`), "")
	want(false, "before any call")
	add("type", "custom_tool_call", "name", "exec", "call_id", "1", "input", `tools.exec_command({cmd: "make"})`)
	if want(true, "in a plain call"); r.confines("turn", false) || r.confines("another turn", true) {
		t.Error("it counts without our shell, or in a turn that we have not seen")
	}
	add("type", "custom_tool_call", "name", "exec", "call_id", "2", "input", `later()`)
	add("type", "custom_tool_call_output", "call_id", "2", "output", "Script running with cell ID 2")
	add("type", "custom_tool_call_output", "name", "exec", "call_id", "2", "output", "Script completed")
	want(false, "beside a script that only claims to have ended")
}
