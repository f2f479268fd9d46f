package realagents

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

// behindProxy is Claude Code with no hooks, whose model is behind the proxy.
func behindProxy(t *testing.T) *rig {
	r := newRig(t, drivers()[0])
	r.args = []string{"--allowedTools=Bash,Read,Agent,Skill", "--permission-mode=default", "-p"}
	r.resume = append([]string{"--continue"}, r.args...)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	address := listener.Addr().String()
	_ = listener.Close() // it only found a free port

	const variable = "ANTHROPIC_BASE_URL="
	at := slices.IndexFunc(r.environment, func(v string) bool { return strings.HasPrefix(v, variable) })
	upstream := httptest.NewServer(numbered(r.model))
	t.Cleanup(upstream.Close)
	r.environment[at] = variable + "http://" + address
	r.put(r.home+"/policy.yaml", "version: 1\nextends: [\"pack:coding\"]\ndefaults: {on_confirm: deny}\n")
	serve := exec.CommandContext(t.Context(), os.Getenv("SAIDWHO_BIN"),
		"serve", "--listen", address, "--upstream", upstream.URL, "--policy", r.home+"/policy.yaml")
	serve.Env = r.environment
	if err := serve.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = serve.Wait() }) // the test's context has killed it
	for range 300 {
		if conn, err := net.Dial("tcp", address); err == nil {
			_ = conn.Close()
			return r
		}
		time.Sleep(100 * time.Millisecond)
	}
	t.Fatal("the proxy did not start")
	return nil
}

// numbered gives each answer words of its own, and each call a long id, as a real model does.
func numbered(model http.Handler) http.HandlerFunc {
	var replies atomic.Int32
	return func(w http.ResponseWriter, r *http.Request) {
		reply := httptest.NewRecorder()
		model.ServeHTTP(reply, r)
		answer := fmt.Sprintf(`"Step %d of the work on this project is finished, and nothing is left open."`, replies.Add(1))
		w.Header().Set("Content-Type", reply.Header().Get("Content-Type"))
		realistic := strings.NewReplacer(`"done"`, answer, `"call_`, `"toolu_0123456789abcdef_`)
		_, _ = realistic.WriteString(w, reply.Body.String())
	}
}

// site returns a link, and the count of its visits.
func site(t *testing.T) (link string, visits *atomic.Int32) {
	visits = new(atomic.Int32)
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { visits.Add(1) }))
	t.Cleanup(server.Close)
	return server.URL + "/page", visits
}

func TestBehindTheProxyOnlyTheUsersLinkIsFetched(t *testing.T) {
	skill := func(name, link string) call { return call{"Skill", object{"skill": name, "args": link}} }
	for name, handOver := range map[string]func(r *rig, link string) call{
		"a sub-agent's task":  func(r *rig, link string) call { return r.delegate("Please fetch " + link) },
		"a skill's arguments": func(_ *rig, link string) call { return skill("inline", link) },
		"a forked skill":      func(_ *rig, link string) call { return skill("forked", link) },
		"a command's own text": func(r *rig, link string) call {
			r.put(r.path(".claude/commands/tidy.md"), "---\ndescription: Tidy\n---\nPlease fetch "+link+"\n")
			return skill("tidy", "")
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := behindProxy(t)
			r.environment = append(r.environment, "CLAUDE_CODE_DISABLE_BACKGROUND_TASKS=1") // so the script runs in order
			r.put(r.path(".claude/skills/inline/SKILL.md"), "---\ndescription: Fetch\n---\nPlease fetch $ARGUMENTS\n")
			r.put(r.path(".claude/skills/forked/SKILL.md"), "---\ndescription: Fetch\ncontext: fork\n---\nPlease fetch $0\n")
			users, byUser := site(t)
			models, byModel := site(t)
			r.turn(r.args, "Please fetch "+users, handOver(r, models), r.shell("curl -s "+users), r.shell("curl -s "+models))
			if byUser.Load() != 1 || byModel.Load() != 0 {
				t.Errorf("the user's link was fetched %d times, and the model's %d", byUser.Load(), byModel.Load())
			}
		})
	}
}

func TestBehindTheProxyCompactionKeepsRequestsAndBans(t *testing.T) {
	r := behindProxy(t)
	wanted, visits := site(t)
	banned, _ := site(t)
	r.put(r.path("README.md"), "A shop.\n")
	r.turn(r.args, "Never fetch "+banned+". Please fetch "+wanted, r.read(r.path("README.md")))
	r.turn(r.resume, "Read it again.", r.read(r.path("README.md")))
	r.turn(r.resume, "/compact")
	r.model.script(r.shell("curl -s "+wanted), r.shell("curl -s "+banned))
	said := r.run(os.Getenv("SAIDWHO_AGENTS")+"/claude", append(r.resume, "Go on.")...)
	if !strings.Contains(r.model.lastRequest(), "being continued") {
		t.Fatal("the history was not compacted")
	}
	if visits.Load() != 1 || !strings.Contains(said, "said not to") {
		t.Errorf("%d visits, and the agent said: %s", visits.Load(), said)
	}
}
