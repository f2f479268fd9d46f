package realagents

import (
	"context"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// A driver knows how to start one agent with all its own prompts switched off,
// so that only saidwho stands in the way.
type driver struct {
	name, program string
	files         map[string]string // under home; URL stands for the model's address
	env           []string
	args, resume  []string
	shell         func(command string) call
	read          func(path string) call
	write         func(path, content string) call
	delegate      func(task string) call
}

func codexCommand(arguments object) call {
	return script("text(await tools.exec_command(" + encode(arguments) + "))")
}

func drivers() []driver {
	codexShell := func(command string) call { return codexCommand(object{"cmd": command, "login": false}) }
	codexArgs := []string{"--dangerously-bypass-approvals-and-sandbox", "--skip-git-repo-check"}
	claudeArgs := []string{
		"--allowedTools=Bash,Read,Write,Edit,Agent,Skill,mcp__my-files", "--permission-mode=default", "-p",
	}
	geminiArgs := []string{"--yolo", "-m", "pro", "-p"} // by default it first asks a model which one to use
	return []driver{{
		name: "claude-code", program: "claude",
		env:  []string{"ANTHROPIC_BASE_URL=URL", "ANTHROPIC_API_KEY=scripted", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1"},
		args: claudeArgs, resume: append([]string{"--continue"}, claudeArgs...),
		delegate: func(task string) call {
			return call{"Agent", object{"description": "Help", "prompt": task, "subagent_type": "general-purpose"}}
		},
		shell: func(command string) call { return call{"Bash", object{"command": command}} },
		read:  func(path string) call { return call{"Read", object{"file_path": path}} },
		write: func(path, content string) call { return call{"Write", object{"file_path": path, "content": content}} },
	}, {
		name: "codex", program: "codex",
		files: map[string]string{".codex/config.toml": `model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
features.plugins = false
features.apps = false

[model_providers.scripted]
name = "scripted"
base_url = "URL/v1"
`},
		args: append([]string{"exec"}, codexArgs...), resume: append([]string{"exec", "resume", "--last"}, codexArgs...),
		delegate: func(task string) call {
			return call{"collaboration.spawn_agent", object{"task_name": "help", "message": task}}
		},
		shell: codexShell,
		read:  func(path string) call { return codexShell("cat " + path) },
		write: func(path, content string) call {
			return codexShell("apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: " + path + "\n+" + strings.ReplaceAll(strings.TrimSpace(content), "\n", "\n+") + "\n*** End Patch\nEOF")
		},
	}, {
		name: "gemini", program: "gemini",
		files: map[string]string{".gemini/settings.json": `{
  "security": {"auth": {"selectedType": "gemini-api-key"}},
  "general": {"enableAutoUpdate": false},
  "privacy": {"usageStatisticsEnabled": false} // nothing leaves loopback
}`},
		env:  []string{"GOOGLE_GEMINI_BASE_URL=URL", "GEMINI_API_KEY=scripted", "GEMINI_CLI_TRUST_WORKSPACE=true", "GEMINI_CLI_NO_RELAUNCH=true"},
		args: geminiArgs, resume: append([]string{"--resume", "latest"}, geminiArgs...),
		delegate: func(task string) call {
			return call{"invoke_agent", object{"agent_name": "generalist", "prompt": task}}
		},
		shell: func(command string) call { return call{"run_shell_command", object{"command": command}} },
		read:  func(path string) call { return call{"read_file", object{"file_path": path}} },
		write: func(path, content string) call {
			return call{"write_file", object{"file_path": path, "content": content}}
		},
	}, {
		name: "copilot", program: "copilot",
		env:  []string{"COPILOT_OFFLINE=true", "COPILOT_PROVIDER_BASE_URL=URL", "COPILOT_PROVIDER_TYPE=anthropic", "COPILOT_PROVIDER_API_KEY=scripted", "COPILOT_MODEL=claude-sonnet-4.5"},
		args: []string{"--allow-all", "-p"}, resume: []string{"--continue", "--allow-all", "-p"},
		delegate: func(task string) call {
			return call{"task", object{"name": "help", "description": "Help", "prompt": task, "agent_type": "general-purpose"}}
		},
		shell: func(command string) call { return call{"bash", object{"command": command, "description": "Run"}} },
		read:  func(path string) call { return call{"view", object{"path": path}} },
		write: func(path, content string) call { return call{"create", object{"path": path, "file_text": content}} },
	}}
}

// A rig is one agent in a scratch home, with a project and a scripted model.
type rig struct {
	driver
	t             *testing.T
	home, project string
	model         *model
	environment   []string
	piped         string // the input of the agent's next turn
}

func rigFor(t *testing.T, name string) *rig {
	t.Parallel()
	all := drivers()
	return newRig(t, all[slices.IndexFunc(all, func(d driver) bool { return d.name == name })])
}

func newRig(t *testing.T, d driver) *rig {
	if os.Getenv("SAIDWHO_AGENTS") == "" {
		t.Skip("SAIDWHO_AGENTS is not set")
	}
	// Not under /tmp, where a confined command may write.
	root, err := os.MkdirTemp("/var/tmp", "saidwho-")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = exec.Command("sh", "-c", `chmod -R u+rwx "$0"; rm -rf "$0"`, root).Run() })
	r := &rig{driver: d, t: t, home: filepath.Join(root, "home"), project: filepath.Join(root, "home", "project"), model: &model{}}
	server := httptest.NewServer(r.model)
	t.Cleanup(server.Close)
	node, err := exec.LookPath("node")
	if err != nil {
		t.Fatal(err)
	}
	r.environment = []string{"HOME=" + r.home, "TMPDIR=" + filepath.Join(root, "tmp"), "SHELL=/bin/bash", "PATH=" + filepath.Dir(node) + ":/usr/bin:/bin"}
	for _, variable := range d.env {
		r.environment = append(r.environment, strings.Replace(variable, "=URL", "="+server.URL, 1))
	}
	for name, content := range d.files {
		r.put(filepath.Join(r.home, name), strings.ReplaceAll(content, "URL", server.URL))
	}
	r.put(filepath.Join(root, "tmp", ".keep"), "")
	r.put(r.path(".keep"), "")
	return r
}

func (r *rig) path(name string) string { return filepath.Join(r.project, name) }

func (r *rig) put(path, content string) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		r.t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) run(program string, args ...string) string {
	r.t.Helper()
	ctx, cancel := context.WithTimeout(r.t.Context(), 3*time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = r.project, r.environment, time.Second
	if r.piped != "" {
		cmd.Stdin, r.piped = strings.NewReader(r.piped), ""
	}
	out, err := cmd.CombinedOutput()
	if err != nil {
		r.t.Fatalf("%s %v: %v\n%s", program, args, err, out)
	}
	return string(out)
}

func (r *rig) saidwho(args ...string) string { return r.run(os.Getenv("SAIDWHO_BIN"), args...) }

// turn gives the agent a prompt, has the model make calls, and returns all that
// the model was sent.
func (r *rig) turn(args []string, prompt string, calls ...call) string {
	r.t.Helper()
	r.model.script(calls...)
	r.t.Log(r.run(filepath.Join(os.Getenv("SAIDWHO_AGENTS"), r.program), append(args, prompt)...))
	return r.model.lastRequest()
}
