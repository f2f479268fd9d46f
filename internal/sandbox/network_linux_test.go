package sandbox_test

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"saidwho/internal/sandbox"
)

// A record is a server's list of the requests that reached it.
type record struct {
	mu   sync.Mutex
	text strings.Builder
}

func (l *record) around(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		l.mu.Lock()
		fmt.Fprintln(&l.text, r.Method, r.Host, r.URL, r.Header)
		l.mu.Unlock()
		next.ServeHTTP(w, r)
	})
}

func (l *record) has(part string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return strings.Contains(l.text.String(), part)
}

func saysOK() http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "ok") })
}

func TestListenersOutsideCannotBeReached(t *testing.T) {
	r := newRig(t)
	r.needs("python3")
	tcp, tcpCount := r.listener("tcp", "127.0.0.1:0")
	r.isRefused("echo x > /dev/tcp/127.0.0.1/"+portOf(tcp), sandbox.RefusedPort, portOf(tcp))
	if tcpCount.Load() != 0 {
		t.Error("the port was reached")
	}
	const connect = `python3 -c 'import socket, sys; s = socket.socket(socket.AF_UNIX); s.connect(sys.argv[1].replace("@", "\0")); print(s.recv(9).decode())' `
	for _, address := range []string{r.base + "/s", r.project + "/s", r.home + "/s", "@" + r.base} {
		_, count := r.listener("unix", address)
		r.fails(connect + address)
		r.fails("ln -sf " + address + " /tmp/link; " + connect + "/tmp/link")
		if count.Load() != 0 {
			t.Errorf("%s was reached", address)
		}
	}
	udp, err := net.ListenPacket("udp", "127.0.0.1:0")
	must(t, err)
	defer udp.Close()
	datagrams, err := net.ListenPacket("unixgram", r.base+"/d")
	must(t, err)
	defer datagrams.Close()
	r.run("echo x > /dev/udp/127.0.0.1/" + portOf(udp.LocalAddr().String()))
	r.run(`python3 -c 'import socket as s; s.socket(s.AF_UNIX, s.SOCK_DGRAM).sendto(b"x", "'$BASE/d'")'`)
	r.run(`python3 -c 'import socket as s; a, b = s.socketpair(type=s.SOCK_DGRAM); a.sendto(b"x", "'$BASE/d'")'`)
	for _, conn := range []net.PacketConn{udp, datagrams} {
		must(t, conn.SetDeadline(time.Now().Add(50*time.Millisecond)))
		if _, _, err := conn.ReadFrom(make([]byte, 9)); err == nil {
			t.Errorf("%s was reached", conn.LocalAddr())
		}
	}

	port, _ := strconv.Atoi(portOf(tcp))
	r.Open = sandbox.Openings{Ports: []int{port}, Sockets: []string{r.home + "/s"}}
	r.prints("cat < /dev/tcp/localhost/"+portOf(tcp)+"; "+connect+"~/s", "hello\nhello")
	r.Open = sandbox.Openings{Hosts: []sandbox.Host{{Address: tcp, Purpose: sandbox.Connect}}}
	r.prints("cat < /dev/tcp/localhost/"+portOf(tcp), "hello")
}

func TestAServerIsReachedByItsSessionAndByThePerson(t *testing.T) {
	r := newRig(t)
	r.needs("python3", "curl")
	port := r.freePort()
	r.write("index.html", "page")
	get := "curl -sS localhost:" + port
	r.works("python3 -m http.server " + port + " >/dev/null 2>&1 & echo $! > /tmp/pid; until " + get + "; do sleep 0.05; done")
	r.prints(get, "page")
	if got := r.outside(get); got != "page" {
		t.Errorf("outside got %q", got)
	}
	r.Session = "two"
	r.isRefused(get, sandbox.RefusedPort, port)
	must(t, sandbox.EndSession(r.Walls))
	r.Session = "one"
	r.works("kill $(cat /tmp/pid); while kill -0 $(cat /tmp/pid) 2>/dev/null; do sleep 0.05; done")
	r.eventually("the port to close", func() bool { return r.outside(get+" -s || echo closed") != "page" })
}

func TestAHostIsOpenOnlyForItsPurpose(t *testing.T) {
	r := newRig(t)
	r.needs("curl")
	var seen record
	files := r.https(seen.around(saysOK()))
	mux := http.NewServeMux()
	mux.Handle("/", saysOK())
	mux.Handle("/registry/moved", http.RedirectHandler(files+"/signed?key=1", http.StatusFound))
	server := r.https(seen.around(mux))
	r.Env = append(r.Env, "S="+server, "FILES="+files)
	r.Open.Hosts = []sandbox.Host{
		{Address: server + "/docs", Purpose: sandbox.Read},
		{Address: server + "/registry", Purpose: sandbox.Download, Authorization: "Bearer ours"},
		{Address: server + "/api", Purpose: sandbox.Send},
		{Address: files + "/none", Purpose: sandbox.Read},
	}
	r.prints(`curl -fsS $S/docs/a?q=1; curl -fsS -H 'X-Note: canary' -A canary $S/registry/a; curl -fsSL $S/registry/moved
		curl -fsS -d x $S/api/a`, "okokokok")
	for _, script := range []string{"-d x $S/docs/canary", "-X PUT $S/registry/canary", "-X GET -d x $S/registry/canary",
		"-H 'Upgrade: websocket' -H 'Connection: upgrade' $S/docs/canary"} {
		r.isRefused("curl -f "+script, sandbox.RefusedSend, "canary")
	}
	for _, script := range []string{"$S/canary", "$S/docscanary", "$S/registry/a?canary", "--path-as-is $S/docs/../canary",
		"$S/docs/%2e%2e/canary", "$FILES/signed?canary", "-H 'Host: canary.invalid' $S/docs/a"} {
		r.isRefused("curl -f "+script, sandbox.RefusedRead, "")
	}
	if seen.has("canary") || !seen.has("Bearer ours") || seen.has("signed?key=1 map[Accept:[*/*] Authorization") {
		t.Errorf("the servers saw:\n%s", &seen.text)
	}
}

// Names reach the test's server as requests to the user's own proxy, so none is looked up.
func TestAQueryOpeningTakesNoMutation(t *testing.T) {
	r := newRig(t)
	r.needs("curl")
	var seen record
	server := r.https(seen.around(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) { _, _ = io.Copy(w, request.Body) })))
	r.Open.Hosts = []sandbox.Host{{Address: server + "/graphql", Purpose: sandbox.Query, Authorization: "Bearer ours"}}
	post := func(body, rest string) string { return "curl -fsS --json '" + body + "' " + server + "/graphql" + rest }
	const query = `{"query": "query Q($n: Int) { search(text: \"mutation {\") { ...F } } fragment F on R { id }", "variables": {"n": 1}}`
	if r.prints(post(query, ""), query); !seen.has("Bearer ours") {
		t.Errorf("the server saw:\n%s", &seen.text)
	}
	for _, script := range []string{
		post(`{"query": "mutation { a }"}`, ""), post(`{"query": "query A { a } mutation B { b }", "operationName": "B"}`, ""),
		post(`{"query": "{ a }", "query": "mutation { a }"}`, ""), post(`{"query": "{ a }", "id": "stored"}`, ""),
		post(`[{"query": "mutation { a }"}]`, ""), post(`{"query": "{ a } mutation {"}`, ""),
		post(query, "?query=mutation"), post(query, "/other"), post(query, " -X PUT"),
		post(query, " -H 'Content-Encoding: gzip'"), post(query, " -H 'Content-Type: application/x-www-form-urlencoded'"),
	} {
		r.isRefused(script, sandbox.RefusedSend, "graphql")
	}
}

func TestOtherRequestsAreAskedAbout(t *testing.T) {
	r := newRig(t)
	r.needs("curl")
	var seen record
	proxy := httptest.NewServer(seen.around(saysOK()))
	defer proxy.Close()
	r.Env = append(r.Env, "http_proxy="+proxy.URL, "https_proxy="+proxy.URL)
	r.isRefused("curl http://no.invalid/", sandbox.RefusedConnect, "no.invalid:80")
	var asked []string
	r.Ask = func(request sandbox.Request) bool {
		asked = append(asked, fmt.Sprint(request.URL, " ", request.Sends))
		return request.URL.Host == "yes.invalid"
	}
	r.prints("curl -fsS http://yes.invalid/a?b", "ok")
	o := r.fails("curl -f -d x https://no.invalid/a?secret")
	if got, want := o.Explain(), "the sandbox refused sending data to https://no.invalid/a"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	r.isRefused("exec 3<>/dev/tcp/no.invalid/25; echo HELO x >&3; cat <&3", sandbox.RefusedConnect, "no.invalid:25")
	if got := fmt.Sprint(asked); got != "[http://yes.invalid/a?b false https://no.invalid/a?secret true]" || seen.has("no.invalid") {
		t.Errorf("asked about %s; the proxy saw %s", got, &seen.text)
	}
}

func TestAProcessLeftRunningLosesTheHostsAndStaysConfined(t *testing.T) {
	r := newRig(t)
	r.needs("curl")
	var seen record
	server := r.https(seen.around(saysOK()))
	r.Open.Hosts = []sandbox.Host{{Address: server, Purpose: sandbox.Send}}
	r.Open.Write = []string{r.path("CLAUDE.md")}
	r.works(`(until test -e go; do sleep 0.02; done; set +e; curl -m 2 ` + server + `/canary; echo x > .envrc; echo x > CLAUDE.md
		echo done > done) >/dev/null 2>&1 &`)
	r.works("touch go; until test -s done; do curl -fsS " + server + "; done")
	if seen.has("canary") || r.snapshot(".envrc", "CLAUDE.md") != "" {
		t.Errorf("it got out: %s %s", &seen.text, r.snapshot(".envrc", "CLAUDE.md"))
	}
}
