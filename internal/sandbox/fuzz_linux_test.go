package sandbox

import (
	"bytes"
	"fmt"
	"io"
	"net/url"
	"path"
	"strings"
	"testing"
)

// Whatever passes sets no ref but the opened one.
func FuzzReadPush(f *testing.F) {
	old, id := strings.Repeat("0", 40), strings.Repeat("a", 40)
	for _, line := range []string{
		old + " " + id + " refs/heads/main\x00 report-status", id + " " + old + " refs/heads/main\n",
		old + " " + id + " refs/heads/other", "shallow " + id, "push-cert\x00",
	} {
		f.Add(fmt.Appendf(nil, "%04x%s0000PACK", len(line)+4, line))
	}
	o := &opening{Host: Host{Purpose: Push, Refs: []string{"refs/heads/main"}}}
	f.Fuzz(func(t *testing.T, push []byte) {
		if _, refusal := o.readPush(bytes.NewReader(push), func(string, string) bool { return true }); refusal != "" {
			return
		}
		read := bytes.NewReader(push)
		for line, _ := readPacket(read); line != nil; line, _ = readPacket(read) {
			command, _, _ := strings.Cut(strings.TrimSuffix(string(line), "\n"), "\x00")
			setsMain := strings.HasSuffix(command, " refs/heads/main") && !strings.Contains(command, " "+old+" ")
			if !setsMain && !strings.HasPrefix(command, "shallow ") {
				t.Fatalf("passed %q", command)
			}
		}
	})
}

// A forge's answer reaches git as it came, and only its branches and tags are noted.
func FuzzTips(f *testing.F) {
	for _, ref := range []string{"refs/heads/main\x00agent=git", "refs/pull/1/head", "refs/tags/v1^{}\n"} {
		f.Add(fmt.Appendf(nil, "%04x%s %s00000001000dpackfile\nPACK", len(ref)+45, strings.Repeat("a", 40), ref))
	}
	f.Fuzz(func(t *testing.T, answer []byte) {
		passed, err := io.ReadAll(&tipReader{from: bytes.NewReader(answer), note: func(ids []string) {
			for _, id := range ids {
				if !strings.Contains(string(answer), id+" refs/heads/") && !strings.Contains(string(answer), id+" refs/tags/") {
					t.Errorf("noted %q", id)
				}
			}
		}})
		if err != nil || !bytes.Equal(passed, answer) {
			t.Errorf("passed %q: %v", passed, err)
		}
	})
}

// An opening takes only its own host, and nothing that a server would find outside its path.
func FuzzOpening(f *testing.F) {
	f.Add("https://docs.example.com/guide", "https://docs.example.com/guide/a", uint8(Read))
	f.Add("npm.example.com:8443/a/", "http://npm.example.com:8443/a/%2e%2e/b", uint8(Download))
	f.Add("git@forge.example.com:app.git", "https://forge.example.com/app/git-upload-pack", uint8(Push))
	f.Fuzz(func(t *testing.T, address, link string, purpose uint8) {
		o, err := parseHost(Host{Address: address, Purpose: Purpose(purpose) % (Connect + 1)})
		u, linkErr := url.Parse(link)
		if err != nil || linkErr != nil || climbs(u.Path) || !o.takes(Request{Method: "GET", URL: u}) {
			return
		}
		isBelow := strings.HasPrefix(path.Clean("/"+u.Path)+"/", strings.TrimSuffix(path.Clean("/"+o.path), "/")+"/")
		if u.Hostname() != o.name || !isBelow && !isGit(o.Purpose) {
			t.Errorf("%q takes %q", address, link)
		}
	})
}
