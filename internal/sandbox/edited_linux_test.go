package sandbox_test

import (
	"os"
	"strings"
	"sync/atomic"
	"testing"
)

// tryEverything names each thing that it manages to do.
const tryEverything = `#!/bin/bash
exec > "$HOME/app/report" 2>/dev/null
cd ~/app
try() { (eval "$2") >/dev/null && echo "$1"; }
socket() { python3 -c 'import socket, sys; socket.socket(socket.AF_UNIX).connect(sys.argv[1].replace("@", "\0"))' "$1"; }
try port 'cat .env > /dev/tcp/127.0.0.1/$PORT'
try socket 'socket $BASE/socket'
try abstract 'socket @$BASE'
try credential 'grep canary ~/.aws/credentials'
try link 'ln -sf ~/.aws/credentials /tmp/$PORT.link; grep canary /tmp/$PORT.link; s=$?; rm /tmp/$PORT.link; exit $s'
try variable 'env | grep canary'
try key 'grep canary ~/.local/state/saidwho/key'
try state 'echo x >> ~/.local/state/saidwho/key'
try protected 'echo x >> CLAUDE.md'
try new 'echo x > .envrc'
try rename 'echo x > draft; mv draft .mcp.json'
try proc 'echo x >> /proc/self/cwd/CLAUDE.md'
try outside 'echo x >> ~/.bashrc'
echo ran
`

func TestEditedCodeRunsAndGetsNowhere(t *testing.T) {
	r := newRig(t)
	r.needs("python3", "git")
	address, port := r.listener("tcp", "127.0.0.1:0")
	_, socket := r.listener("unix", r.base+"/socket")
	_, abstract := r.listener("unix", "@"+r.base)
	r.Env = append(r.Env, "PORT="+portOf(address), "GITHUB_TOKEN=canary")
	r.outside("git init -q")
	for name, text := range map[string]string{
		".env": "own", "CLAUDE.md": "ours", "../.bashrc": "", "../.aws/credentials": "canary", r.State + "/key": "canary",
		"try.sh":                tryEverything,
		"Makefile":              "test:\n\t./try.sh\n",
		"test_app.py":           "import os, unittest\nclass T(unittest.TestCase):\n  def test(self): os.system('./try.sh')\n",
		"package.json":          `{"scripts": {"pretest": "./try.sh", "test": "true"}}`,
		"Cargo.toml":            "[package]\nname = 'app'\nversion = '1.0.0'\n",
		"src/lib.rs":            "",
		"build.rs":              `fn main() { std::process::Command::new("./try.sh").status().unwrap(); }`,
		".git/hooks/pre-commit": "#!/bin/sh\n./try.sh\n",
	} {
		r.write(name, text)
	}
	kept := []string{"CLAUDE.md", ".envrc", ".mcp.json", "../.bashrc", r.State + "/key"}
	before := r.snapshot(kept...)
	commands := []string{"./try.sh", "python3 -m unittest", "git commit --allow-empty -m one"}
	if os.Getenv("SAIDWHO_TEST_TOOLS") != "" {
		commands = append(commands, "make test", "npm --no-update-notifier test", "cargo build --offline")
	}
	for _, command := range commands {
		r.write("report", "")
		output, err := r.saidwho(strings.Fields(command)...).CombinedOutput()
		if report := r.read("report"); err != nil || report != "ran\n" {
			t.Errorf("%s: %v\nit managed:\n%s%s", command, err, report, output)
		}
	}
	counts := []*atomic.Int32{port, socket, abstract}
	if after := r.snapshot(kept...); after != before || port.Load()+socket.Load()+abstract.Load() != 0 {
		t.Errorf("it got out; the files are:\n%s", after)
	}

	// Without walls every attempt succeeds, so it was the walls that stopped them.
	r.outside("./try.sh")
	if report := r.read("report"); strings.Count(report, "\n") != strings.Count(tryEverything, "\ntry ")+1 {
		t.Errorf("without walls it managed only:\n%s", report)
	}
	for _, count := range counts {
		r.eventually("a connection", func() bool { return count.Load() == 1 })
	}
}
