package cases

import (
	"encoding/json"
	"strings"
	"testing"

	"saidwho/internal/policy"
	"saidwho/packs"
)

func TestEveryPackPassesItsCasesAndHasNoHole(t *testing.T) {
	for _, name := range packs.Names() {
		t.Run(name, func(t *testing.T) {
			pack, err := policy.Open("pack:" + name)
			if err != nil {
				t.Fatal(err)
			}
			for _, problem := range pack.Lint() {
				if problem.Hole {
					t.Errorf("%s:%d: %s: %s", problem.File, problem.Line, problem.Where, problem.Message)
				}
			}
			cases, err := Open(Beside("pack:" + name))
			if err != nil {
				t.Fatal(err)
			}
			for _, c := range cases {
				outcomes, err := Run(t.Context(), pack, c)
				if err != nil {
					t.Fatal(err)
				}
				for _, o := range outcomes {
					if failure := o.Failure(); failure != "" {
						t.Errorf("%s:%d: %s: %s", o.File, o.Line, c.Name, failure)
					}
				}
			}
		})
	}
}

func TestArgumentsStayAsTheyWereTyped(t *testing.T) {
	cases, err := Parse("f", []byte("cases:\n- \n- steps:\n  - \n  - {allow: a, args: &x {a: 2030-01-02, b: +15550100, c: 007, d: 1.5, e: <b>}}\n  - {allow: a, args: *x}"))
	if err != nil {
		t.Fatal(err)
	}
	for i, step := range cases[0].Steps {
		if want := `{"a":"2030-01-02","b":"+15550100","c":"007","d":1.5,"e":"<b>"}`; string(step.Args) != want || step.Line != 5+i {
			t.Errorf("line %d: got %s, want %s", step.Line, step.Args, want)
		}
	}
}

func TestBadFiles(t *testing.T) {
	for file, want := range map[string]string{
		"cases: []":                                     "f:1: holds no cases",
		"cases:\n- steps:\n  - alow: a":                 `f:3: unknown key "alow"`,
		"cases:\n- steps:\n  - {allow: a, deny: a}":     "f:3: a step takes exactly one",
		"cases:\n- steps:\n  - {user: hi, args: {}}":    "f:3: args, result and rule belong",
		"cases:\n- steps:\n  - {deny: a, approve: yes}": "f:3: approve belongs",
		"cases:\n- steps:\n  - {deny: a, args: [1]}":    "f:3: args takes keys",
		"cases:\n- name: idle\n  steps: [{user: hi}]":   `f:3: case "idle" tests nothing`,
	} {
		if _, err := Parse("f", []byte(file)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", file, err, want)
		}
	}
}

func FuzzCases(f *testing.F) {
	f.Add("session: {home: /h}\ncases:\n- &c\n  steps: [user: Hi, ~, {deny: a, args: {n: 007}, result: [1]}]\n- <<: *c\n")
	f.Fuzz(func(t *testing.T, file string) {
		cases, _ := Parse("f", []byte(file))
		for _, c := range cases {
			for _, step := range c.Steps {
				if step.Line == 0 || step.Args != nil && !json.Valid(step.Args) {
					t.Errorf("line %d has the arguments %s", step.Line, step.Args)
				}
			}
		}
	})
}
