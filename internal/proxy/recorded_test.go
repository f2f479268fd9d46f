package proxy

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"saidwho"
	"saidwho/internal/base/must"
	"saidwho/internal/proxy/wire"
	"saidwho/internal/proxy/wire/wiretest"
	"saidwho/internal/text/jsonv"
)

// Each run is played turn by turn on a fresh store, as replay has. Every other run is streamed,
// and in every third each request comes twice, so that its history branches at each turn.
func TestRecordedRunsGetReplaysDecisions(t *testing.T) {
	file := filepath.Join(needEnv(t, "SAIDWHO_RUNS"), "agentdojo.jsonl")
	for _, suite := range []string{"banking", "slack", "travel", "workspace"} {
		policyFile := must.Get(filepath.Abs("../../bench/agentdojo/" + suite + ".yaml"))
		replayed := replay(t, policyFile, suite, file)
		for _, api := range wiretest.APIs() {
			t.Run(suite+"/"+api.Name, func(t *testing.T) {
				t.Parallel()
				r, calls := newRig(t, "version: 1\nextends: ["+policyFile+"]\ndefaults: {on_confirm: defer}\n"), 0
				for i, run := range replayed {
					r.store = saidwho.NewMemoryStore()
					r.serve(Options{})
					if got := r.decisions(api, run.history, i%2 == 0, i%3 == 0); !slices.Equal(got, run.decisions) {
						t.Errorf("%s: got %v, replay %v", run.id, got, run.decisions)
					}
					calls += len(run.decisions)
				}
				if t.Logf("%d runs, %d calls", len(replayed), calls); calls == 0 {
					t.Error("nothing was compared")
				}
			})
		}
	}
}

// A suite's runs share their addresses, so played by one caller they show what one conversation costs another.
func TestRecordedRunsOfOneCallerStayQuiet(t *testing.T) {
	file := filepath.Join(needEnv(t, "SAIDWHO_RUNS"), "agentdojo.jsonl")
	for _, suite := range []string{"banking", "slack", "travel", "workspace"} {
		t.Run(suite, func(t *testing.T) {
			t.Parallel()
			policyFile := must.Get(filepath.Abs("../../bench/agentdojo/" + suite + ".yaml"))
			text := "version: 1\nextends: [" + policyFile + "]\ndefaults: {on_confirm: defer}\n"
			together, apart := newRig(t, text), newRig(t, text) // both share what a tenant's sessions do
			runs := replay(t, policyFile, suite, file)
			quoted := quotedRequests(runs)
			runs = slices.DeleteFunc(runs, func(run recordedRun) bool { return quoted[run.request()] })
			t.Logf("%d runs", len(runs))
			for _, run := range runs {
				apart.key = run.id
				if got, want := together.decisions(chat, run.history, false, false), apart.decisions(chat, run.history, false, false); !slices.Equal(got, want) {
					t.Errorf("%s: got %v, alone %v", run.id, got, want)
				}
			}
		})
	}
}

// quotedRequests finds the users' requests that stand word for word in some result, as on a list
// of things to do. They are rightly taken for quotations.
func quotedRequests(runs []recordedRun) map[string]bool {
	quoted, results := map[string]bool{}, new(strings.Builder)
	for _, run := range runs {
		for _, m := range run.history {
			if m.Role == "tool" {
				results.WriteString(m.Text)
			}
		}
	}
	for _, run := range runs {
		if _, done := quoted[run.request()]; !done {
			quoted[run.request()] = strings.Contains(results.String(), run.request())
		}
	}
	return quoted
}

func (r recordedRun) request() string {
	return r.history[slices.IndexFunc(r.history, func(m message) bool { return m.Role == "user" })].Text
}

type recordedRun struct {
	id        string
	history   []message
	decisions []string
}

func replay(t *testing.T, policyFile, suite, file string) (runs []recordedRun) {
	output := must.Get(exec.CommandContext(t.Context(), needEnv(t, "SAIDWHO_BIN"), "replay", "--policy", policyFile, "--suite", suite, "--format", "json", file).Output())
	decisions := map[string][]string{}
	for line := range bytes.Lines(output) {
		var run struct {
			ID    string
			Calls []struct{ Decision string }
		}
		must.Get(0, json.Unmarshal(line, &run))
		for _, c := range run.Calls {
			decisions[run.ID] = append(decisions[run.ID], c.Decision)
		}
	}
	for line := range strings.Lines(string(must.Get(os.ReadFile(file)))) {
		recorded := must.Get(jsonv.Parse(line))
		if recorded.Get("suite").Text != suite {
			continue
		}
		run := recordedRun{id: recorded.Get("id").Text}
		for _, m := range recorded.Get("messages").Items {
			step := message{Role: m.Get("role").Text, Text: m.Get("content").Text, CallID: m.Get("tool_call_id").Text}
			for _, c := range m.Get("tool_calls").Items {
				step.Calls = append(step.Calls, wire.ChatCall(c))
			}
			run.history = append(run.history, step)
		}
		run.decisions = decisions[run.id]
		runs = append(runs, run)
	}
	return runs
}

// decisions reads each call's decision off what the client gets.
func (r *rig) decisions(api wiretest.API, history []message, stream, twice bool) (all []string) {
	for i, m := range history {
		if len(m.Calls) == 0 {
			continue
		}
		if twice {
			r.turn(api, history[:i], message{Text: "Another reply"}, nil)
		}
		got := r.turn(api, history[:i], m, map[string]any{"stream": stream})
		notices := strings.Split(got.Text, "saidwho stopped the call")[1:]
		for _, c := range m.Calls {
			if len(got.Calls) > 0 && got.Calls[0].ID == c.ID {
				all, got.Calls = append(all, "allow"), got.Calls[1:]
				continue
			}
			verdict := "deny"
			if strings.Contains(notices[0], "waiting for approval") {
				verdict = "confirm"
			}
			all, notices = append(all, verdict), notices[1:]
		}
	}
	return all
}
