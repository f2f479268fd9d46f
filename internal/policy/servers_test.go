package policy

import (
	"strings"
	"testing"
)

func TestServersAreChecked(t *testing.T) {
	for servers, want := range map[string]string{
		`{a: {}}`:                                  "either a command or a url",
		`{a: {command: [x], url: "http://h"}}`:     "either a command or a url",
		`{a: {url: "h/mcp"}}`:                      "must start with https://",
		`{a: {command: [x], headers: {K: v}}}`:     "headers go with a url",
		`{a__b: {command: [x]}}`:                   "a name has",
		`{a_: {command: [x]}}`:                     "a name has",
		`{a/b: {command: [x]}}`:                    "a name has",
		`{a: {command: [x], pack: no-such-thing}}`: "there is no pack",
	} {
		_, err := Parse("p.yaml", []byte("version: 1\nservers: "+servers))
		if err == nil || !strings.Contains(err.Error(), "p.yaml:2: server ") || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", servers, err, want)
		}
	}
}

func TestTheOperatorsRulesStandOverAServersPack(t *testing.T) {
	own, _ := Parse("own", []byte(`{version: 1, actions: {a/read: {effect: external_read}, "a/drop_*": {effect: internal_write, decision: deny}}}`))
	pack, _ := Parse("pack", []byte(`{version: 1, known: {url: [docs.example]},
  actions: {read: {effect: read_only}, drop_all: {effect: read_only}, list: {effect: read_only}}}`))
	both, err := own.WithServer("a", pack)
	if err != nil {
		t.Fatal(err)
	}
	if both.Action("a/read").Effect != ExternalRead || both.Action("a/drop_all").Decision != Deny || both.Action("a/list") == nil || both.Action("list") != nil {
		t.Errorf("actions: %v", both.Actions)
	}
	if own.Action("a/list") != nil || len(own.Known) != 0 || len(both.Known) != 1 {
		t.Errorf("the first policy changed: %v, %v", own.Actions, own.Known)
	}
}
