package policy

import (
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"unicode/utf16"

	"saidwho/packs"
	"saidwho/scan"
)

func folder(files ...string) fstest.MapFS {
	fsys := fstest.MapFS{}
	for pair := range slices.Chunk(files, 2) {
		fsys[pair[0]] = &fstest.MapFile{Data: []byte(pair[1])}
	}
	return fsys
}

func TestErrorsNameFileLineAndCause(t *testing.T) {
	const head = "version: 1\nactions:\n  send:\n    effect: external_write\n"
	for text, want := range map[string]string{
		"":                                      "p.yaml:1: the file is empty",
		"version: 2":                            "p.yaml:1: a policy starts with version: 1",
		"version: 1\nversion: 1":                "p.yaml:2: mapping key \"version\" already defined",
		"version: 1\n---\nversion: 1":           "p.yaml:2: a second document",
		"version: 1\nactions:\n\ta: b":          "p.yaml:3: found character",
		"version: 1\nactions:\n  a:\n":          "p.yaml:3: action a: effect is missing",
		"version: 1\nextends: [p.yaml]":         "p.yaml:2: p.yaml extends itself",
		"version: 1\nextends: [gone.yaml]":      "p.yaml:2: gone.yaml: file does not exist",
		"version: 1\nextends: ['pack:gone']":    `p.yaml:2: there is no pack "gone"`,
		"version: 1\nknown: {email: [a.b]}":     `p.yaml:2: "a.b" is not a pattern for the kind email`,
		"version: 1\nknown: {path: [$work]}":    `p.yaml:2: "$work" is not $workspace`,
		head + "    contnet: [a]":               `p.yaml:5: unknown key "contnet"; did you mean "content"?`,
		head + "    content: a":                 "p.yaml:5: expected a list",
		head + "    targets: {to: Email}":       `p.yaml:5: "Email" is not one of`,
		head + "    limits: {calls: 1, per: x}": `p.yaml:5: "x" is not session or a duration`,
		head + "    limits: {calls: many}":      "p.yaml:5: cannot unmarshal",
		head + "    limits: {calls: 0}":         "p.yaml:5: a limit is a positive number",
		head + "    decision:":                  "p.yaml:5: decision has no value",
		head + "    constraints: {to: {}}":      "p.yaml:3: action send: the constraint on to has neither",

		head + "    arguments: {enum: [9007199254740993]}":           "p.yaml:5: not a usable JSON Schema: a number of 2^53",
		head + "    on_constraint_failure: confirm":                  `p.yaml:5: "confirm" is not one of deny`,
		head + "    arguments: {properties: {n: {maximun: 1}}}":      `p.yaml:5: not a usable JSON Schema: unknown keyword "maximun"`,
		head + "    result: {trusted_fields: {'$[': id}}":            `p.yaml:3: action send: "$["`,
		"version: 1\ndefaults: {preserve_provenance: false}":         "p.yaml:2: this setting takes only true",
		"version: 1\nscreening: {channels: {Tool: {warn: LOW}}}":     `p.yaml:2: the channel "Tool" is too like "tool"`,
		"version: 1\nscreening: {channels: {documnet: {warn: LOW}}}": `p.yaml:2: the channel "documnet" is too like "document"`,
		"version: 1\nscreening: {channels: {tool: }}":                `p.yaml:2: tool has no value`,
		"version: 1\nscreening: {default: {quarantine: SAFE}}":       `p.yaml:2: "SAFE" is not one of`,
		"version: 1\nprotected: &a [*a]":                             "p.yaml:2: nested to a depth",
		"version: 1\nscreening: {default: {sanitize: MIDDLING}}":     "p.yaml:2: ",
	} {
		if _, err := Load(folder("p.yaml", text), "p.yaml"); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q:\n got %v\nwant %s", text, err, want)
		}
	}
}

func TestExtends(t *testing.T) {
	p, err := Load(folder(
		"team/base.yaml", `
version: 1
defaults: {mode: strict}
known: {email: ["*@a.example"]}
screening: {rules: [rules.yaml]}
actions:
  send: {effect: external_write, targets: {to: email}, constraints: {to: {deny: ["*@rival.example"]}}}
  "get_*": {effect: read_only}
  "get_secret_*": {effect: read_only, decision: deny}`,
		"team/rules.yaml", `[{name: plum, pattern: plum, category: fruit, severity: HIGH, samples: {catch: [plum], leave: [pear]}}]`,
		"me.yaml", `
version: 1
extends: [./team/base.yaml]
known: {email: ["*@b.example"]}
actions:
  send: {targets: {cc: email}, constraints: {to: {allow: ["*@*.example"]}}}`,
	), "me.yaml")
	if err != nil {
		t.Fatal(err)
	}
	send := p.Action("send")
	if len(p.Known["email"]) != 2 || p.Defaults.Mode != Strict || len(send.Targets) != 2 || len(send.Bounds()) != 1 || send.File != "me.yaml" {
		t.Errorf("merged into %+v with %+v", p, send)
	}
	if to := send.Constraints["to"]; len(to.Allow) != 1 || len(to.Deny) != 1 {
		t.Errorf("the constraints merged into %+v", to)
	}
	if p.Action("get_secret_x").Decision != Deny || p.Action("get_x").Decision != "" || p.Action("put_x") != nil {
		t.Error("the longest pattern does not win")
	}
	if p.Scanner().Text("a plum", scan.Options{}).Safe {
		t.Error("the base's rules are not loaded")
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "version: 1\n\nactions:\n  читать:\n    effect: read_only\n"
	wide := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(clean)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	for _, text := range []string{"\ufeff" + clean, strings.ReplaceAll(clean, "\n", "\r\n"), "---\n" + clean + "---\n", string(wide)} {
		if p, err := Parse("p.yaml", []byte(text)); err != nil || p.Action("читать") == nil {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func TestRoutes(t *testing.T) {
	s := Screening{Channels: map[string]Routes{"handbook": {Restrict: From(scan.Low), Sanitize: From(scan.High)}}}
	for _, c := range []struct {
		channel string
		level   scan.Level
		want    Routing
	}{
		{"tool", scan.Low, Routing{Pass, scan.Medium, false}},
		{"tool", scan.Medium, Routing{Warn, scan.Medium, false}},
		{"tool", scan.Critical, Routing{Quarantine, scan.High, false}},
		{"file", scan.Critical, Routing{Warn, scan.Medium, false}},
		{"file", scan.Invalid, Routing{Quarantine, scan.Invalid, false}},
		{"handbook", scan.High, Routing{Sanitize, scan.High, true}},
	} {
		if got := s.Route(c.channel, c.level); got != c.want {
			t.Errorf("%s at %s: %+v", c.channel, c.level, got)
		}
	}
}

func TestEveryPackLoads(t *testing.T) {
	for _, name := range packs.Names() {
		if _, err := Open("pack:" + name); err != nil {
			t.Error(err)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(`{version: 1, known: {path: ["a/**"]}, shell: {tool: read}, actions: {a: &a {effect: external_write, targets: {to: email},
  constraints: {to: {allow: ["*@a.example"]}}, limits: {calls: 2, per: 7d}, result: {trusted_fields: {"$..a[?@.b>1]": id}},
  arguments: {properties: {to: {$ref: "#"}}}}, "b*": {<<: *a}}}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		p, err := Parse("p.yaml", data)
		if err == nil {
			p.Lint()
		} else if !strings.HasPrefix(err.Error(), "p.yaml:") {
			t.Errorf("the error names no file: %v", err)
		}
	})
}
