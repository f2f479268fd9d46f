package policy_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"saidwho/internal/policy"
	"saidwho/internal/policy/draft"
	"saidwho/internal/text/jsonv"
)

const withOperations = `version: 1
actions:
  ticket:
    effect: external_write
    asked_by: [create]
    targets: {id: id, state: text}
    content: [body]
    operations:
      - {when: {method: [new]}}
      - {when: {method: [edit], id: ["*"], quiet: ["", true]}, asked_by: [update]}
      - {when: {method: [edit], id: ["*"], state: [closed]}, asked_by: [close], content: []}
      - {when: {method: [delete], id: ["*"]}, asked_by: [delete]}
`

func ruleFor(t *testing.T, a *policy.Action, arguments string) string {
	t.Helper()
	parsed, err := jsonv.Parse(arguments)
	if err != nil {
		t.Fatal(err)
	}
	rule := a.For(parsed)
	if len(rule.ConfirmWhen) > 0 {
		return "asks"
	}
	return fmt.Sprint(rule.Askers(), rule.Content, rule.IsIrreversible())
}

func TestArgumentsChooseTheOperation(t *testing.T) {
	p, err := policy.Parse("p", []byte(withOperations))
	if err != nil {
		t.Fatal(err)
	}
	for arguments, want := range map[string]string{
		`{"method":"new"}`:                             "[create] [body method] false",
		`{"method":"new","id":null}`:                   "[create] [body method] false",
		`{"method":"edit","id":3}`:                     "[update] [body method quiet] false",
		`{"method":"edit","id":3,"quiet":true}`:        "[update] [body method quiet] false",
		`{"method":"edit","id":3,"state":"closed"}`:    "[close] [method state] false",
		`{"method":"delete","id":3}`:                   "[delete] [body method] true",
		`{}`:                                           "asks",
		`{"method":"new","state":""}`:                  "asks",
		`{"method":"purge"}`:                           "asks",
		`{"method":"NEW"}`:                             "asks",
		`{"Method":"new"}`:                             "asks",
		`{"method":["new"]}`:                           "asks",
		`{"method":"new","id":3}`:                      "asks",
		`{"method":"new","ID":3}`:                      "asks",
		`{"method":"edit"}`:                            "asks",
		`{"method":"edit","id":3,"quiet":false}`:       "asks",
		`{"method":"edit","id":3,"state":"open"}`:      "asks",
		`{"method":"edit","id":3,"state":{"to":"no"}}`: "asks",
	} {
		if got := ruleFor(t, p.Action("ticket"), arguments); got != want {
			t.Errorf("%s: got %s, want %s", arguments, got, want)
		}
	}
}

func TestOperationsFollowWhatIsLaidOverTheirAction(t *testing.T) {
	p, err := policy.Load(fstest.MapFS{
		"base.yaml": {Data: []byte(withOperations)},
		"own.yaml":  {Data: []byte("version: 1\nextends: [base.yaml]\nactions: {ticket: {irreversible: true, content: [title]}}")},
	}, "own.yaml")
	if err != nil {
		t.Fatal(err)
	}
	if got, want := ruleFor(t, p.Action("ticket"), `{"method":"new"}`), "[create] [title method] true"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestMistakesInOperations(t *testing.T) {
	for action, want := range map[string]string{
		`operations: [{asked_by: [create]}]`:                                 "operation 1: when is missing",
		`operations: [{when: {}}, {when: {method: []}}]`:                     "operation 2: when lists no value for method",
		`operations: [{when: {a.b: [c]}}]`:                                   "no argument inside another",
		`operations: [{when: {method: new}}]`:                                "expected a list",
		`targets: {to: email}, operations: [{when: {}, content: [to]}]`:      "to is both a target and content",
		`content: [method]`:                                                  `true "method" is listed as content`,
		`content: [shareVisibility]`:                                         `true "shareVisibility"`,
		`content: [force], arguments: {properties: {force: {const: false}}}`: `false "force"`,
		`content: [state], operations: [{when: {state: ["*"]}}]`:             `true "state"`,
		`operations: [{when: {}, content: [mode]}]`:                          `true "mode"`,
		`operations: [{when: {}, content: [recipient]}]`:                     `true an operation lists "recipient"`,
		`asked_by: [send], operations: [{when: {}, asked_by: [create]}]`:     "false its asked_by has no effect",
		`content: [method], operations: [{when: {method: [new]}}]`:           "",
	} {
		p, err := policy.Parse("p", []byte("version: 1\nactions: {ticket: {effect: external_write, "+action+"}}"))
		got := ""
		if err != nil {
			got = err.Error()
		} else if found := p.Lint(); len(found) > 0 {
			got = fmt.Sprint(found[0].Hole, " ", found[0].Message)
		}
		if !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("%s: got %q, want %q", action, got, want)
		}
	}
}

func draftWith(t *testing.T, name, properties string) *policy.Action {
	t.Helper()
	text, err := draft.Policy("tools", []byte(`[{"name":"`+name+`","inputSchema":{"properties":{`+properties+`}}}]`))
	if err != nil {
		t.Fatal(err)
	}
	p, err := policy.Parse("draft", text)
	if err != nil || len(p.Lint()) > 0 {
		t.Fatalf("%v\n%s", err, text)
	}
	return p.Action(name)
}

func TestADraftAsksForEachOperationByItsOwnVerb(t *testing.T) {
	const properties = `"title":{"type":"string"},"method":{"type":"string","enum":["create","update","delete","*","x\n  evil: 1"]}`
	for _, name := range []string{"ticket_write", "manage_ticket"} {
		a := draftWith(t, name, properties)
		for method, want := range map[string]string{
			"create": "[create] [title method] false", "update": "[update] [title method] false",
			"delete": "[delete] [method] true", "other": "asks",
		} {
			if got := ruleFor(t, a, `{"method":"`+method+`"}`); got != want {
				t.Errorf("%s %s: got %s, want %s", name, method, got, want)
			}
		}
	}
	if a := draftWith(t, "get_ticket", properties); !a.Effect.Writes() {
		t.Errorf("a tool that can delete is %s", a.Effect)
	}
	if a := draftWith(t, "send_money", `"method":{"enum":["create","wire"]}`); len(a.Operations) > 0 {
		t.Error("another verb than the name's asks for a payment")
	}
}

func TestADraftLeavesNoChoiceOfOperationToTheModel(t *testing.T) {
	for _, name := range []string{"method", "action", "state", "mode", "event", "force", "visibility", "review_event"} {
		for _, kind := range []string{"string", "boolean"} {
			if a := draftWith(t, "update_ticket", `"`+name+`":{"type":"`+kind+`"}`); slices.Contains(a.Content, name) {
				t.Errorf("the %s %s is content", kind, name)
			}
		}
	}
}
