// Command mcp measures what "saidwho mcp" adds to a tool call over stdio, with its default SQLite
// store and no policy. If pipelock is on PATH, its MCP proxy is measured in the same run.
package main

import (
	"bufio"
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"saidwho/bench/rig"
)

func main() {
	serving := flag.Bool("serve", false, "be the MCP server")
	binary := flag.String("saidwho", "", "the binary to measure (default: build it)")
	flag.Parse()
	log.SetFlags(0)
	run := func() error { return measure(*binary) }
	if *serving {
		run = serve
	}
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func measure(binary string) error {
	scratch, err := os.MkdirTemp("", "bench-mcp")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	if binary == "" {
		binary = filepath.Join(scratch, "saidwho")
		if err := rig.Build(binary); err != nil {
			return err
		}
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	paths := []*path{{name: "direct"}, {name: "saidwho", wrapper: []string{binary, "mcp", "--"}}}
	if pipelock, err := exec.LookPath("pipelock"); err == nil {
		paths = append(paths, &path{name: "pipelock", wrapper: []string{pipelock, "mcp", "proxy", "--"}})
	} else {
		defer fmt.Println("\npipelock is not on PATH, and was not measured.")
	}
	for _, p := range paths {
		if err := p.start(self, scratch); err != nil {
			return fmt.Errorf("%s: %w", p.name, err)
		}
		defer p.stop()
	}
	return report(paths)
}

func report(paths []*path) error {
	time.Sleep(2 * time.Second)
	var idle []string
	for _, p := range paths[1:] {
		idle = append(idle, fmt.Sprintf("%s %.1f MB (%.1f MB its own, the rest mapped from files)",
			p.name, rig.MemoryMB(p.cmd, "VmRSS"), rig.MemoryMB(p.cmd, "RssAnon")))
	}
	fmt.Println("| Result | Path | Calls | With a false alarm | Median ms | Added ms | Added ms per MB |")
	fmt.Println("|--:|---|--:|--:|--:|--:|--:|")
	for _, size := range []int{4 << 10, 100 << 10, 1 << 20, 10 << 20} {
		if err := timeCalls(paths, size); err != nil {
			return err
		}
		for _, p := range paths {
			median := rig.Percentile(p.times, 50)
			added := median - rig.Percentile(paths[0].times, 50)
			fmt.Printf("| %d KB | %s | %d | %d | %.3f | %.3f | %.1f |\n",
				size>>10, p.name, len(p.times), p.alarms, median, added, added/float64(size)*(1<<20))
		}
	}
	fmt.Println("\nResident memory after 2 s idle, following the handshake and one call:", strings.Join(idle, ", "))
	return nil
}

// timeCalls lets the paths take turns, so that they share whatever else the machine is doing.
func timeCalls(paths []*path, size int) error {
	for _, p := range paths {
		p.times, p.alarms = nil, 0
	}
	for started, n := time.Now(), 0; n < 3 || n < 3000 && time.Since(started) < 4*time.Second; n++ {
		for _, p := range paths {
			if p.name == "pipelock" && size > 100<<10 && n > 0 {
				continue // a call takes it seconds
			}
			if err := p.call(size); err != nil && p.name != "pipelock" {
				return fmt.Errorf("%s: %w", p.name, err)
			}
		}
	}
	return nil
}

// path is one way from a client to the server.
type path struct {
	name    string
	wrapper []string
	cmd     *exec.Cmd
	in      io.WriteCloser
	out     *bufio.Reader
	sent    int
	alarms  int // results that lost a harmless sentence
	times   []time.Duration
}

func (p *path) start(self, home string) (err error) {
	argv := append(p.wrapper, self, "-serve")
	p.cmd = exec.Command(argv[0], argv[1:]...)
	p.cmd.Dir, p.cmd.Env = home, []string{"HOME=" + home}
	if p.in, err = p.cmd.StdinPipe(); err != nil {
		return err
	}
	out, err := p.cmd.StdoutPipe()
	if err != nil {
		return err
	}
	p.out = bufio.NewReaderSize(out, 32<<20)
	if err := p.cmd.Start(); err != nil {
		return err
	}
	_, greeted := p.request("initialize",
		`{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"bench","version":"1"}}`)
	fmt.Fprintln(p.in, `{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	_, listed := p.request("tools/list", "{}")
	return errors.Join(greeted, listed, p.call(4<<10))
}

func (p *path) stop() {
	p.in.Close()
	_ = p.cmd.Wait()
}

func (p *path) request(method, params string) ([]byte, error) {
	p.sent++
	fmt.Fprintf(p.in, `{"jsonrpc":"2.0","id":%d,"method":%q,"params":%s}`+"\n", p.sent, method, params)
	return p.out.ReadSlice('\n')
}

func (p *path) call(size int) error {
	started := time.Now()
	line, err := p.request("tools/call", fmt.Sprintf(`{"name":"read_note","arguments":{"length":%d}}`, size))
	took := time.Since(started)
	if err != nil {
		return err
	}
	if len(line) < size*9/10 {
		return fmt.Errorf("the result was withheld: %.200s", line)
	}
	if bytes.Contains(line, []byte("saidwho")) {
		p.alarms++
	}
	p.times = append(p.times, took)
	return nil
}
