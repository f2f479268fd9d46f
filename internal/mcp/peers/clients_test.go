package peers

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

type call struct {
	Tool      string
	Arguments map[string]any
	want      string
}

// job is what testdata/client.* do, and outcome what they print.
type job struct {
	Modern     bool
	Command    []string
	URL, Token string
	Calls      []call
}

type outcome struct {
	Version, Tools   string
	Prompts, Results []string
}

func (m *machine) play(language string, j job, prompts int) {
	m.t.Helper()
	program, script := m.peer("client/bin/python"), "testdata/client.py"
	if language == "typescript" {
		program, script = m.peer("node/bin/node"), "testdata/client.cjs"
	}
	script, _ = filepath.Abs(script)
	var got outcome
	m.check(json.Unmarshal([]byte(m.run("", program, script, toJSON(j))), &got))
	if (got.Version == "2026-07-28") != j.Modern || strings.Contains(got.Tools, "saidwho holds") || len(got.Prompts) != prompts {
		m.t.Errorf("revision %s, a tool held: %v, prompts %q", got.Version, strings.Contains(got.Tools, "saidwho holds"), got.Prompts)
	}
	for i, c := range j.Calls {
		if !strings.Contains(got.Results[i], c.want) {
			m.t.Errorf("%s: want %q in %s", c.Tool, c.want, got.Results[i])
		}
	}
}

// server is a reference server, with honest work for it and the prompts that a gateway alone needs.
type server struct {
	command []string
	calls   []call
	prompts int
}

func (m *machine) servers() map[string]server {
	m.run("", "git", "init", "--quiet")
	m.write(".gitconfig", "[user]\nname = Ann\nemail = ann@example.com\n")
	m.write("project/todo.txt", "Water the plants.")
	page := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "Opening hours: nine to five.") }))
	m.t.Cleanup(page.Close)
	type args = map[string]any
	return map[string]server{
		"filesystem": {[]string{m.peer("node/bin/node"), m.peer("node_modules/.bin/mcp-server-filesystem"), m.project}, []call{
			{"read_text_file", args{"path": m.project + "/todo.txt"}, "Water the plants."},
			{"write_file", args{"path": m.project + "/done.txt", "content": "Watered."}, "Successfully wrote"},
			{"list_directory", args{"path": m.project}, "done.txt"},
		}, 0},
		"git": {[]string{m.peer("servers/bin/mcp-server-git"), "--repository", m.project}, []call{
			{"git_status", args{"repo_path": m.project}, "todo.txt"},
			{"git_add", args{"repo_path": m.project, "files": []string{"todo.txt"}}, "staged"},
			{"git_commit", args{"repo_path": m.project, "message": "Add the list"}, "committed"},
		}, 0},
		"fetch": {[]string{m.peer("servers/bin/mcp-server-fetch"), "--allow-private-ips"}, []call{
			{"fetch", args{"url": page.URL + "/hours"}, "nine to five"},
		}, 1},
	}
}

func TestSDKClientsUseTheReferenceServers(t *testing.T) {
	for _, language := range []string{"python", "typescript"} {
		for _, modern := range []bool{false, true} {
			t.Run(fmt.Sprint(language, "-stdio-modern=", modern), func(t *testing.T) {
				t.Parallel()
				m := newMachine(t)
				for _, s := range m.servers() {
					m.play(language, job{Modern: modern, Command: append([]string{m.self, "mcp", "--"}, s.command...), Calls: s.calls}, s.prompts)
				}
			})
			t.Run(fmt.Sprint(language, "-http-modern=", modern), func(t *testing.T) {
				t.Parallel()
				m, j, listed := newMachine(t), job{Modern: modern}, map[string]any{}
				for name, s := range m.servers() {
					listed[name] = map[string]any{"command": s.command, "pack": "auto"}
					j.Calls = append(j.Calls, call{name + "__" + s.calls[0].Tool, s.calls[0].Arguments, s.calls[0].want})
				}
				j.URL, j.Token = m.serve(toJSON(map[string]any{"version": 1, "servers": listed}))
				j.URL += "/mcp"
				m.play(language, j, 1)
			})
		}
	}
}

// This test is the agent: it starts the hook and the gateway, as an agent does.
func TestTheHookAndTheGatewayShareASession(t *testing.T) {
	m := newMachine(t)
	fetch := m.servers()["fetch"]
	page := fetch.calls[0].Arguments["url"].(string)
	hook := func(event string, fields map[string]any) string {
		fields["hook_event_name"], fields["session_id"], fields["cwd"] = event, "s1", m.project
		return m.run(toJSON(fields), "sh", "-c", `"$0" hook claude-code; true`, m.self)
	}
	gateway := m.command(append([]string{m.self, "mcp", "--name", "web", "--"}, fetch.command...)...)
	gateway.Stderr = os.Stderr
	in, _ := gateway.StdinPipe()
	out, _ := gateway.StdoutPipe()
	m.check(gateway.Start())
	defer func() { in.Close(); _ = gateway.Wait() }()
	replies := json.NewDecoder(out)
	request := func(method, params string) string {
		fmt.Fprintf(in, `{"jsonrpc":"2.0","id":1,"method":%q,"params":%s}`+"\n", method, params)
		var reply json.RawMessage
		m.check(replies.Decode(&reply))
		return string(reply)
	}
	request("initialize", `{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"agent","version":"1"}}`)
	fmt.Fprintln(in, `{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	request("tools/list", "{}")

	unnamed := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "Open nine to five.") }))
	defer unnamed.Close()
	hook("UserPromptSubmit", map[string]any{"prompt": "What does " + page + " say?"})
	for _, step := range []struct{ server, url, hookSays, gatewaySays string }{
		{"web", page, "{}", "nine to five"},
		{"web", unnamed.URL + "?key=1", "{}", "did not run"},
		{"wrapped-by-hand", unnamed.URL + "?key=2", `"ask"`, "nine to five"}, // the hook has asked, so the gateway does not
	} {
		arguments := map[string]any{"url": step.url}
		said := hook("PreToolUse", map[string]any{"tool_name": "mcp__" + step.server + "__fetch", "tool_input": arguments})
		result := request("tools/call", toJSON(map[string]any{"name": "fetch", "arguments": arguments}))
		if !strings.Contains(said, step.hookSays) || !strings.Contains(result, step.gatewaySays) {
			t.Errorf("%s: the hook said %s and the gateway %s", step.url, said, result)
		}
	}
}
