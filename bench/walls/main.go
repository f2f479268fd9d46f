// Command walls times commands unconfined, under saidwho run, under bare bubblewrap and under
// Anthropic's srt, in turn. It needs bwrap, srt, socat, rg, git, curl and go on the PATH.
package main

import (
	"encoding/pem"
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"saidwho/bench/rig"
)

// A job is one command, timed inside each kind of walls.
type job struct {
	name, dir string
	argv      []string
	rounds    int
	withPeers bool
}

type bench struct {
	home, saidwho string
	env           []string
}

func main() {
	binary := flag.String("saidwho", "", "the binary to measure (default: build it)")
	only := flag.String("only", "", "a regular expression for the jobs to run")
	flag.Parse()
	home, err := os.MkdirTemp("/var/tmp", "walls") // /tmp is not the machine's own inside
	rig.Check(err)
	defer os.RemoveAll(home)
	b := &bench{home: home, saidwho: *binary, env: []string{"HOME=" + home, "PATH=" + os.Getenv("PATH"), "CGO_ENABLED=0"}}
	if b.saidwho == "" {
		b.saidwho = home + "/saidwho"
		rig.Check(rig.Build(b.saidwho))
	}
	server := b.serve()
	defer server.Close()
	write(home+"/policy.yaml", fmt.Sprintf("version: 1\nextends: [pack:coding]\nknown: {url: [%q]}\n", server.URL+"/file"))
	write(home+"/.srt-settings.json", `{"network": {"allowedDomains": [], "deniedDomains": []},
		"filesystem": {"denyRead": ["~/.ssh"], "allowWrite": [".", "~/.cache", "/tmp"], "denyWrite": []}}`)

	download := []string{"curl", "-fsS", "-o", "download"}
	fmt.Println("| Median ms | Unconfined | saidwho | bubblewrap | srt | saidwho / unconfined | saidwho / srt |")
	fmt.Println("|---|--:|--:|--:|--:|--:|--:|")
	for _, j := range []job{
		{"`true`", "small", []string{"true"}, 40, true},
		{"`true`, among 100,000 files", "large", []string{"true"}, 20, true},
		{"`git status`, among 100,000 files", "large", []string{"git", "status"}, 10, true},
		{"`go build` after an edit", "program", []string{"sh", "-c", editAndBuild}, 15, true},
		{"Writing and removing 2,000 files", "small", []string{"sh", "-c", manyFiles}, 5, true},
		{"Downloading 250 MB at 1 Gbit/s", "small", append(download, server.URL+"/file/paced"), 5, false},
		{"Downloading 250 MB at full speed", "small", append(download, server.URL+"/file/full"), 9, false},
	} {
		if regexp.MustCompile(*only).MatchString(j.name) {
			b.prepare(j.dir)
			b.compare(j)
		}
	}
}

const (
	editAndBuild = `echo "package main; const built = $(date +%s%N)" > built.go && TMPDIR=/tmp go build -buildvcs=false -o app .`
	manyFiles    = "mkdir many && cd many && seq 2000 | split -l 1 -a 3 && cd .. && rm -r many"
)

func write(file, text string) {
	rig.Check(os.MkdirAll(filepath.Dir(file), 0o755))
	rig.Check(os.WriteFile(file, []byte(text), 0o644))
}

// prepare makes a repository, once.
func (b *bench) prepare(name string) {
	dir := b.home + "/" + name
	if _, err := os.Stat(dir); err == nil {
		return
	}
	write(dir+"/go.mod", "module app\n")
	write(dir+"/main.go", `package main; import "net/http"; func main() { println(built); http.NewServeMux() }`)
	for n := 0; name == "large" && n < 100_000; n++ {
		write(fmt.Sprintf("%s/src/%d/%d/%d.txt", dir, n/2500, n/50, n), "")
	}
	b.run(dir, "sh", "-c", "git init -q && git add . && "+
		"git -c gc.auto=0 -c user.name=A -c user.email=a@example.com commit -qm one")
}

// serve gives a large file over HTTPS, on loopback.
func (b *bench) serve() *httptest.Server {
	const pieces, pieceSize, gigabitPace = 250, 1e6, 8 * time.Millisecond
	piece := make([]byte, pieceSize)
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Length", strconv.Itoa(pieces*pieceSize))
		for n, start := 0, time.Now(); n < pieces; n++ {
			if r.URL.Path == "/file/paced" {
				time.Sleep(time.Until(start.Add(time.Duration(n) * gigabitPace)))
			}
			_, _ = w.Write(piece) // curl reports a short file
		}
	}))
	write(b.home+"/ca.crt", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
	b.env = append(b.env, "CURL_CA_BUNDLE="+b.home+"/ca.crt")
	return server
}

func (b *bench) run(dir string, argv ...string) time.Duration {
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir, cmd.Env, cmd.Stderr = dir, b.env, os.Stderr
	start := time.Now()
	rig.Check(cmd.Run())
	return time.Since(start)
}

func (b *bench) compare(j job) {
	dir := b.home + "/" + j.dir
	walls := [][]string{nil, {b.saidwho, "run", "--"}}
	if j.withPeers {
		walls = append(walls, []string{"bwrap", "--unshare-all", "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc",
			"--tmpfs", "/tmp", "--bind", b.home, b.home}, []string{"srt", "--"})
	} else {
		walls[1] = []string{b.saidwho, "run", "--policy", b.home + "/policy.yaml", "--"}
	}
	var times [4][]time.Duration
	for round := -1; round < j.rounds; round++ { // the first warms the caches
		for i, prefix := range walls {
			if took := b.run(dir, slices.Concat(prefix, j.argv)...); round >= 0 {
				times[i] = append(times[i], took)
			}
			_ = os.Remove(dir + "/download") // only some jobs make it
		}
	}
	median := func(i int) float64 { return rig.Percentile(times[i], 50) }
	row := fmt.Sprintf("| %s | %.1f | %.1f | %.1f | %.1f | %.2f | %.3f |",
		j.name, median(0), median(1), median(2), median(3), median(1)/median(0), median(1)/median(3))
	fmt.Println(strings.ReplaceAll(row, "NaN", "-"))
}
