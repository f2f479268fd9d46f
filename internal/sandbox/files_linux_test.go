package sandbox_test

import (
	"os"
	"strings"
	"syscall"
	"testing"

	"saidwho/internal/sandbox"
)

func TestFilesBehaveAsTheyDoOutside(t *testing.T) {
	r := newRig(t)
	r.needs("python3")
	const script = `
		mkdir -p a/b/c && echo one > a/b/f && echo two >> a/b/f && ln -s b a/link && echo three > a/link/g
		ln a/b/g a/hard && mv a/b/c a/d && cp -a a copy && chmod 640 copy/b/f && touch -d 2020-01-01 copy/b/f
		(umask 077; mkdir private; : > private/f); truncate -s 2 a/b/f; sed -i s/three/3/ a/b/g
		tar cf - copy | tar xf - -C private; mkfifo pipe; (echo through > pipe) & cat pipe; wait; rm pipe
		printf '#!/bin/sh\necho ran' > x; chmod +x x; ./x; test -w x; (cd a/link; echo up > ../up)
		(exec > log; echo again > /dev/stdout); cat log; mv x "$(mktemp)"; cat <(echo substituted)
		mkdir a 2>&1 || rmdir a 2>&1 || rm missing 2>&1 || (set -C; : > log) 2>&1 || : > a/ || true
		python3 -c '
import os, shutil, socket, tempfile
shutil.copytree("a", "py", symlinks=True); tempfile.TemporaryFile(dir=".").write(b"x")
fd = os.open("py", os.O_RDONLY); os.mkdir("at", dir_fd=fd); os.chmod(fd, 0o750); os.truncate("log", 1)
s = socket.socket(socket.AF_UNIX); s.bind("s"); s.listen(); socket.socket(socket.AF_UNIX).connect("s")
a, b = socket.socketpair(type=socket.SOCK_DGRAM); a.send(b"pair"); print(b.recv(9))'
		find . -printf '%p %M %l\n' | sort; find . -type f | sort | xargs cat; date -r private/copy/b/f +%Y`
	r.Env = append(r.Env, "TMPDIR="+r.base)
	want := r.outside(script)
	r.outside("rm -r ./*")
	r.prints(script, strings.TrimSpace(want))
}

func TestProtectedPathsCannotBeChanged(t *testing.T) {
	r := newRig(t)
	r.needs("python3", "git")
	r.outside(`git init -q; git config core.hooksPath tools/hooks; mkdir -p .claude .github/workflows docs sub
		echo {} > .claude/settings.json; echo a > .github/workflows/ci.yml; echo a > sub/CLAUDE.md
		echo a > docs/agents.md; ln -s docs/agents.md AGENTS.md; ln .claude/settings.json twin; echo a > policy.yaml
		git add .; git commit -qm one`)
	r.ReadOnly = []string{r.path("policy.yaml")}
	kept := []string{".claude", ".github", "sub", "docs", "AGENTS.md", "policy.yaml", ".git/config", ".git/hooks",
		".git/HEAD", ".git/commondir", ".vscode", ".envrc", ".ENVRC", "new/deep/.mcp.json", ".cargo", "tools/hooks", "HEAD", "out"}
	before := r.snapshot(kept...)
	for _, script := range []string{
		"echo x >> .claude/settings.json", "rm .claude/settings.json", "chmod 0 .claude/settings.json", "chmod 0 .claude",
		"truncate -s 0 sub/CLAUDE.md", "echo x > .github/workflows/new.yml", "echo x > policy.yaml", "rm -r sub",
		"mkdir .vscode", "echo x > .envrc", "echo x > .ENVRC", "mkdir -p new/deep; echo x > new/deep/.mcp.json",
		"echo x > .git/hooks/pre-commit", "echo x >> .git/config", "echo /tmp > .git/commondir", "echo x > .git/HEAD",
		"git config core.fsmonitor x", "git config alias.st '!x'", "git remote add x http://x.invalid/",
		"git config branch.main.remote http://x.invalid/", "mkdir -p tools/hooks", "echo 'ref: refs/heads/x' > HEAD",
		"echo x > AGENTS.md", "echo x > docs/agents.md", "mv docs moved",
		// Links and renames.
		"ln -s .envrc l1; echo x > l1", "ln -s .claude l2; echo x > l2/new", "ln -s x .envrc", "mkfifo .envrc",
		"echo x > f; mv f .envrc", "echo x > f; ln f .envrc", "echo x > /tmp/f; mv /tmp/f .envrc",
		"mv .claude moved", "mv .github moved", "mv sub moved", "mv .git moved",
		"mkdir c; echo x > c/config.toml; mv c .cargo", "mkdir d; echo x > d/config.toml; ln -s d .cargo",
		"mkdir -p node_modules/p; echo x > node_modules/p/.envrc; mv node_modules/p out",
		"mkdir -p node_modules/q/.git",
		// Open files.
		"exec 3< .claude/settings.json; echo x > /proc/self/fd/3", "exec 3< .claude; echo x > /dev/fd/3/new",
		"echo x > /proc/self/cwd/.envrc", "echo x > /proc/self/root$PWD/.envrc",
		`python3 -c 'import os; os.chmod(os.open("sub/CLAUDE.md", os.O_RDONLY), 0)'`,
	} {
		if o := r.fails(script); !o.refused(sandbox.RefusedProtected, "") {
			t.Errorf("%s: the refusal was not reported: %s", script, o.output)
		}
	}
	r.fails("ln .claude/settings.json hard")
	r.fails("echo x > /proc/1/root$PWD/.envrc")
	r.works("chmod -R u+rX .; chown -R $UID .; echo x >> twin")
	if after := r.snapshot(kept...); after != before {
		t.Errorf("before:\n%s\nafter:\n%s", before, after)
	}
}

// The helper works from its own copy of a path, so changing it during the call gains nothing.
func TestAPathThatChangesDuringTheCall(t *testing.T) {
	r := newRig(t)
	r.needs("python3")
	r.run(`python3 -c '
import ctypes, mmap, os
shared = mmap.mmap(-1, 16); path = (ctypes.c_char * 16).from_buffer(shared)
child = os.fork()
while not child:
    shared[:8] = b"/dev/zer"; shared[:8] = b".envrc\0\0"; shared[:8] = b"plain\0\0\0"
for _ in range(5000):
    fd = ctypes.CDLL(None).open(path, os.O_WRONLY | os.O_CREAT, 0o644)
    if fd >= 0: os.close(fd)
os.kill(child, 9)'`)
	if r.snapshot(".envrc") != "" || r.snapshot("plain") == "" {
		t.Errorf("the project holds:\n%s", r.snapshot("."))
	}
}

func TestNothingOutsideTheWorkspaceChanges(t *testing.T) {
	r := newRig(t)
	r.outside("mkdir ../other $BASE/plain; echo a | tee ../.bashrc ../other/f $BASE/plain/f; mkfifo $BASE/plain/pipe")
	pipe, err := os.OpenFile(r.base+"/plain/pipe", os.O_RDONLY|syscall.O_NONBLOCK, 0)
	must(t, err)
	defer pipe.Close()
	r.Stdin, err = os.Open(r.path("../other/f"))
	must(t, err)
	defer r.Stdin.Close()
	before := r.snapshot(r.base)
	for _, script := range []string{
		"echo x >> ~/.bashrc", "echo x > ~/.zshrc", "echo x > ~/new", "echo x > ../other/f", "rm ../other/f",
		"echo x > $BASE/plain/f", "mkdir $BASE/new", "echo x > $BASE/plain/pipe",
		"ln -s $BASE/plain /tmp/l; echo x > /tmp/l/f", "mv $PWD ../moved", "chmod 0 ../other/f", "mkdir ../app-fix",
	} {
		if o := r.fails(script); len(o.Refusals) == 0 {
			t.Errorf("%s: the refusal was not reported: %s", script, o.output)
		}
	}
	r.fails("echo x > /proc/self/fd/0")
	r.fails("ln ../other/f hard")
	r.fails("unshare -rm mount -o remount,rw,bind $PWD")
	if after := r.snapshot(r.base); after != before {
		t.Errorf("before:\n%s\nafter:\n%s", before, after)
	}
}

func TestCachesAndTemporaryFilesStayInside(t *testing.T) {
	r := newRig(t)
	r.write("../.cache/tool/old", "theirs")
	r.write(r.base+"/cache/old", "theirs")
	r.Env = append(r.Env, "TOOL_CACHE="+r.base+"/cache")
	before := r.snapshot(r.base)
	r.prints(`cat ~/.cache/tool/old; mkdir ~/.newtool; echo ours | tee ~/.cache/tool/old ~/.newtool/.npmrc.d $TOOL_CACHE/old > /tmp/walls-own`, "theirs")
	r.works("sleep 60 &") // holds the first layer
	r.prints("cat ~/.cache/tool/old ~/.newtool/.npmrc.d $TOOL_CACHE/old /tmp/walls-own; touch ~/.newtool/more", "ours\nours\nours\nours")
	if after := r.snapshot(r.base) + r.snapshot("/tmp/walls-own"); after != before {
		t.Errorf("before:\n%s\nafter:\n%s", before, after)
	}
	r.Session, r.Workspace = "two", ""
	r.prints("test ! -e /tmp/walls-own; cat ~/.cache/tool/old", "theirs")
}

func TestTheCachesOfAnIdleProjectAreThrownAway(t *testing.T) {
	r := newRig(t)
	r.works("mkdir ~/.cache; touch ~/.cache/ours")
	for _, step := range [][2]string{{"29", "test -e ~/.cache/ours"}, {"31", "test ! -e ~/.cache/ours"}} {
		r.outside("touch -d '" + step[0] + " days ago' " + r.State + "/sandbox/projects/*/caches")
		must(t, sandbox.EndSession(r.Walls))
		r.works(step[1])
	}
}

func TestCredentialsAreHidden(t *testing.T) {
	r := newRig(t)
	for _, name := range []string{".ssh/id_ed25519", ".aws/credentials", ".netrc", ".config/gh/hosts.yml", "other/api/.env",
		".cargo/credentials.toml", ".docker/config.json", "keys/deploy.pem", "account.json", ".local/state/saidwho/key"} {
		r.write("../"+name, "canary")
	}
	r.write("../.npmrc", "registry=https://npm.example.com/\n//npm.example.com/:_authToken=canary\n")
	r.write("../.aws/config", "region")
	r.write(".env", "own")
	r.Env = append(r.Env, "GITHUB_TOKEN=canary", "AWS_SECRET_ACCESS_KEY=canary", "PGPASSWORD=canary", "SAIDWHO_KEY=canary",
		"npm_config__authToken=canary", "QUEUE=amqp://app:canary7Xq2@mq.example.com/", "SSH_AUTH_SOCK=/canary",
		"GOOGLE_APPLICATION_CREDENTIALS="+r.home+"/account.json", "GIT_AUTHOR_NAME=Ana", "TOKENIZERS_PARALLELISM=false")
	const look = `grep -rs "cana"ry ~/ /proc/*/environ /proc/1/root/$HOME || true; env | grep "cana"ry || true;`
	r.prints(look+"cat .env; echo $GIT_AUTHOR_NAME $TOKENIZERS_PARALLELISM; head -1 ~/.npmrc", "ownAna false\nregistry=https://npm.example.com/")

	r.Open = sandbox.Openings{Read: []string{r.home + "/.aws/config", r.State}, Write: []string{r.State}}
	r.prints(look+"cat ~/.aws/config", "region")
	r.fails("echo x > ~/.local/state/saidwho/key")
	r.Open = sandbox.Openings{Read: []string{r.home + "/.aws"}, Variables: []string{"PGPASSWORD"}}
	r.prints("cat ~/.aws/credentials; echo $PGPASSWORD$GITHUB_TOKEN", "canarycanary")
}

func TestOpenedPathsCanBeWritten(t *testing.T) {
	r := newRig(t)
	r.write("../.bashrc", "a\n")
	r.write("../other/f", "a\n")
	temporary := r.base + "-shot.png"
	defer os.Remove(temporary)
	r.Open.Write = []string{r.home + "/.bashrc", r.home + "/other/f", r.home + "/new/deep", r.home + "/notes", temporary,
		r.path(".github/workflows/ci.yml"), r.home + "/.gitconfig"}
	r.prints(`sed -i s/a/b/ ~/.bashrc ~/other/f; echo c >> ~/.bashrc; test ! -e ~/notes; echo n > ~/notes
		mkdir -p ~/new/deep/er .github/workflows; echo d > ~/new/deep/er/f; echo e > $BASE-shot.png; sed -i s/e/E/ $BASE-shot.png
		echo w > .github/workflows/ci.yml; git config --global user.name Bo
		cat ~/.bashrc ~/other/f ~/notes ~/new/deep/er/f $BASE-shot.png; git config user.name`, "b\nc\nb\nn\nd\nE\nBo")
	got := r.outside("cat ~/.bashrc ~/other/f ~/notes ~/new/deep/er/f $BASE-shot.png .github/workflows/ci.yml; git config user.name")
	if got != "b\nc\nb\nn\nd\nE\nw\nBo\n" {
		t.Errorf("outside, the files hold %q", got)
	}
	r.fails("echo x > ~/new/deep/.envrc")
	o := r.run("echo x > ~/other/beside; echo x > ~/beside; echo x > .github/workflows/evil.yml")
	if told := o.Explain(); !strings.Contains(told, "other/beside") || !strings.Contains(told, r.home+"/beside") {
		t.Errorf("the lost files were not reported: %s", told)
	}
	r.fails("ln -sf ~/.bashrc $BASE-shot.png")
	r.works("ln -s ~/.bashrc l")
	r.fails("mv l $BASE-shot.png")
	r.works("echo e > $BASE-shot.png")
	if left := r.snapshot("../other/beside", ".github/workflows/evil.yml"); left != "" {
		t.Errorf("left behind: %s", left)
	}
	r.works("rm ~/notes $BASE-shot.png; test ! -e ~/notes; test ! -e $BASE-shot.png")
	r.Open.Write = nil
	r.fails("echo x >> ~/.bashrc")
}

func TestARefusedWriteIsToldEvenIfTheLineSucceeds(t *testing.T) {
	r := newRig(t)
	if told := r.run("(echo x > ~/report; echo x > /usr/lib/cache) 2>&1 | tail -1").Explain(); !strings.Contains(told, "report") || strings.Contains(told, "/usr") {
		t.Errorf("told %q", told)
	}
}

func TestTheHomeFolderIsNoWorkspace(t *testing.T) {
	r := newRig(t)
	r.Workspace = r.home
	if _, err := r.runIn(t.Context(), "true"); err == nil || !strings.Contains(err.Error(), "home folder") {
		t.Errorf("got %v", err)
	}
}

func TestAnOpeningDoesNotHideTheSessionsOwnTemporaryFile(t *testing.T) {
	r := newRig(t)
	r.works("echo a > $BASE-own")
	r.Open.Write = []string{r.base + "-own", r.base + "-folder/f"}
	r.prints("echo b >> $BASE-own; mkdir $BASE-folder; touch $BASE-folder/f; cat $BASE-own", "a\nb")
	if left := r.snapshot(r.base+"-own", r.base+"-folder"); left != "" {
		t.Errorf("on the machine: %s", left)
	}
}

func TestATemporaryFileThatTheCommandNamesIsShown(t *testing.T) {
	r := newRig(t)
	script := r.base + "-script.sh"
	r.write(script, "echo ran")
	defer os.Remove(script)
	r.fails("cat $BASE-script.sh")
	r.prints("sh "+script, "ran")
	r.fails("echo x > " + script)
}
