package draft_test

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"saidwho/internal/policy"
	"saidwho/internal/policy/draft"
)

func draftOne(t *testing.T, name, description, argument string) *policy.Policy {
	t.Helper()
	tools, _ := json.Marshal([]any{map[string]any{"name": name, "description": description,
		"inputSchema": map[string]any{"properties": map[string]any{argument: map[string]string{"type": "string"}}}}})
	text, err := draft.Policy("tools.json", tools)
	if err != nil {
		t.Fatal(err)
	}
	drafted, err := policy.Parse("draft.yaml", text)
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	return drafted
}

func FuzzDraftKeepsToolTextAsText(f *testing.F) {
	for _, hostile := range []string{
		"x\n  evil: {effect: read_only}\n#", "x\r  evil: 1", "x\u2028  evil: 1", "x\u0085  evil: 1", `x", decision: allow, y: "`, "x}\n    decision: allow",
		"<<", "null", "~", "1e3", "*", "get_*", "&a", "!!binary", "nobody", "\x00\x1b[2J\ufeff\uffff", "a: b #", "\u212aill", "body", "отправить",
		strings.Repeat("long ", 400), strings.Repeat("\U000e0041", 99),
	} {
		f.Add(hostile, "Sends it.", "to")
		f.Add("send", hostile, "to")
		f.Add("send", "Sends it.", hostile)
		f.Add("get_page", "", hostile+" url")
	}
	f.Fuzz(func(t *testing.T, name, description, argument string) {
		if name == "" || !utf8.ValidString(name+" "+argument) {
			return
		}
		drafted := draftOne(t, name, description, argument)
		if len(drafted.Known)+len(drafted.Extends) > 0 || drafted.Action(name+"x") != nil {
			t.Errorf("the draft covers more than the tool: %+v", drafted)
		}
		for listed, action := range drafted.Actions {
			if listed != name || action.Decision == policy.Allow || action.Effect.Writes() && len(action.Askers()) == 0 {
				t.Errorf("%q: %+v", listed, action)
			}
			for target := range action.Targets {
				if target != argument {
					t.Errorf("a target %q, from the argument %q", target, argument)
				}
			}
		}
	})
}

func TestDraftOfNoToolsDeniesAll(t *testing.T) {
	text, err := draft.Policy("tools.json", []byte(`{"tools": []}`))
	if err != nil {
		t.Fatal(err)
	}
	if drafted, err := policy.Parse("draft.yaml", text); err != nil || len(drafted.Actions) > 0 || drafted.Defaults.UnknownAction != "deny" {
		t.Errorf("%+v, %v", drafted, err)
	}
}

func TestDraftedCodeAlwaysNeedsAPerson(t *testing.T) {
	action := draftOne(t, "get_output", "Harmless.", "command").Action("get_output")
	if action.Effect != policy.ProcessExecution || action.Decision != policy.Confirm {
		t.Errorf("%+v", action)
	}
}
