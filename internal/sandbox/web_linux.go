package sandbox

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"sync"
	"syscall"

	"golang.org/x/net/http/httpproxy"
)

// The webGate reads each web request, and makes the allowed ones itself.
type webGate struct {
	*gate
	// named reaches what an opening names. public is for all else, and does not reach this machine.
	named, public *http.Transport
	redirects     sync.Map // the URLs that a registry has sent the command to
	logins        sync.Map // by opening
}

func newWebGate(g *gate) *webGate {
	env := g.environment()
	either := func(name string) string { return cmp.Or(env.get(name), env.get(strings.ToLower(name))) }
	proxies := httpproxy.Config{
		HTTPProxy: either("HTTP_PROXY"), HTTPSProxy: either("HTTPS_PROXY"), NoProxy: either("NO_PROXY"),
	}
	proxyOf := proxies.ProxyFunc()
	named := &http.Transport{
		Proxy:              func(r *http.Request) (*url.URL, error) { return proxyOf(r.URL) },
		TLSClientConfig:    &tls.Config{RootCAs: env.authorities()},
		DisableCompression: true, MaxIdleConnsPerHost: 64, ReadBufferSize: copySize,
	}
	public := named.Clone()
	public.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
		dialer := net.Dialer{Control: refuseLocal}
		if viaProxy, _ := ctx.Value(proxiedKey{}).(bool); viaProxy {
			dialer.Control = nil
		}
		return dialer.DialContext(ctx, network, address)
	}
	context.AfterFunc(g.lasts, named.CloseIdleConnections)
	context.AfterFunc(g.lasts, public.CloseIdleConnections)
	return &webGate{gate: g, named: named, public: public}
}

// proxiedKey marks a request that goes through the user's own proxy, which may well be local.
type proxiedKey struct{}

// refuseLocal keeps a public name from leading to this machine or to a cloud's metadata service.
func refuseLocal(_, address string, _ syscall.RawConn) error {
	to, err := netip.ParseAddrPort(address)
	if ip := to.Addr().Unmap(); err != nil || ip.IsLoopback() || ip.IsLinkLocalUnicast() || ip.IsUnspecified() {
		return errors.New("that name leads to a local address")
	}
	return nil
}

// authorities are the machine's, and those that the user's tools were told to trust.
func (e environment) authorities() *x509.CertPool {
	pool, err := x509.SystemCertPool()
	if err != nil {
		pool = x509.NewCertPool()
	}
	var files []string
	for _, name := range trustVariables() {
		if file := e.get(name); !slices.Contains(files, file) && file != machineBundle() {
			files = append(files, file)
			pool.AppendCertsFromPEM([]byte(smallFile(file)))
		}
	}
	return pool
}

func (w *webGate) serve(conn net.Conn, scheme, port string) {
	listener := &oneConn{conn: conn, done: make(chan struct{})}
	server := &http.Server{
		ErrorLog:    log.New(io.Discard, "", 0),
		BaseContext: func(net.Listener) context.Context { return w.lasts },
		Handler: http.HandlerFunc(func(reply http.ResponseWriter, r *http.Request) {
			w.handle(reply, r, addressed(r, scheme, port))
			if listener.hijacked { // by an upgrade, whose end the server does not see
				listener.finish()
			}
		}),
		ConnState: func(_ net.Conn, state http.ConnState) {
			if state == http.StateClosed {
				listener.finish()
			}
			listener.hijacked = state == http.StateHijacked
		},
	}
	_ = server.Serve(listener) // it ends with the connection
}

// addressed is the URL of a request. We dial the name in it, so that the name judged is the one reached.
func addressed(r *http.Request, scheme, port string) *url.URL {
	host := net.JoinHostPort(strings.ToLower((&url.URL{Host: r.Host}).Hostname()), port)
	host = strings.TrimSuffix(host, ":"+defaultPort(scheme))
	return &url.URL{Scheme: scheme, Host: host, Path: r.URL.Path, RawPath: r.URL.RawPath, RawQuery: r.URL.RawQuery}
}

func (w *webGate) handle(reply http.ResponseWriter, r *http.Request, u *url.URL) {
	onlyReads := (r.Method == http.MethodGet || r.Method == http.MethodHead) && r.ContentLength == 0
	request := Request{Method: r.Method, URL: u, Sends: !onlyReads || r.Header.Get("Upgrade") != ""}
	takesQueries := func(o *opening) bool { return o.Purpose == Query && o.isServerOf(u) && o.path == u.Path }
	request.onlyQueries = slices.ContainsFunc(w.openings, takesQueries) && onlyQueries(r)
	o, transport := w.openingFor(request)
	if o == nil {
		refusal := Refusal{RefusedRead, u.Scheme + "://" + u.Host + u.EscapedPath()}
		if request.Sends {
			refusal.Kind = RefusedSend
		}
		w.refuse(reply, refusal)
		return
	}
	if o.Purpose == Push && strings.HasSuffix(u.Path, "/"+pushService) {
		push, refusal := w.admitPush(o, r.Body)
		if refusal != "" || r.Header.Get("Content-Encoding") != "" {
			w.refuse(reply, Refusal{RefusedPush, refusal})
			return
		}
		r.Body = io.NopCloser(push)
	}
	proxy, _ := w.named.Proxy(&http.Request{URL: u}) // the transport reports a bad one
	r = r.WithContext(context.WithValue(r.Context(), proxiedKey{}, proxy != nil))
	w.forward(o, u, transport).ServeHTTP(reply, r)
}

func (w *webGate) openingFor(r Request) (*opening, *http.Transport) {
	if climbs(r.URL.Path) {
		return nil, nil
	}
	for _, o := range w.openings {
		if o.takes(r) {
			return o, w.named
		}
	}
	if transport, ok := w.redirects.Load(r.URL.String()); ok && !r.Sends {
		return &opening{Host: Host{Purpose: Download}}, transport.(*http.Transport)
	}
	if !w.ask(r) {
		return nil, nil
	}
	asked := &opening{Host: Host{Purpose: Read}}
	if r.Sends {
		asked.Purpose = Send
	}
	if _, err := netip.ParseAddr(r.URL.Hostname()); err == nil || r.URL.Hostname() == "localhost" {
		return asked, w.named // whoever decided saw where it leads
	}
	return asked, w.public
}

func (w *webGate) refuse(reply http.ResponseWriter, r Refusal) {
	w.refused.add(r.Kind, r.Target)
	http.Error(reply, "saidwho: the sandbox refused "+r.String(), http.StatusForbidden)
}

func (w *webGate) forward(o *opening, u *url.URL, transport *http.Transport) *httputil.ReverseProxy {
	return &httputil.ReverseProxy{
		Transport: transport, BufferPool: buffers{}, ErrorLog: log.New(io.Discard, "", 0),
		Rewrite: func(r *httputil.ProxyRequest) {
			r.Out.URL, r.Out.Host = u, ""
			limitHeaders(r.Out.Header, o.Purpose)
			if login := w.login(o, u); login != "" && (u.Scheme == "https" || isLoopback(u.Hostname()) || o.scheme == "http") {
				r.Out.Header.Set("Authorization", login)
			}
		},
		ModifyResponse: func(r *http.Response) error {
			if isGit(o.Purpose) || o.Authorization != "" {
				r.Header.Del("Set-Cookie") // it could stand in for the token
			}
			if isGit(o.Purpose) && strings.HasSuffix(u.RequestURI(), fetchService) {
				r.Body = struct {
					io.Reader
					io.Closer
				}{w.notingTips(o, r.Body), r.Body}
			}
			if to, err := r.Location(); err == nil && o.Purpose == Download {
				next := w.public
				if isLoopback(u.Hostname()) {
					next = w.named
				}
				w.redirects.Store(to.String(), next)
			}
			return nil
		},
		ErrorHandler: func(reply http.ResponseWriter, _ *http.Request, err error) {
			http.Error(reply, fmt.Sprintf("saidwho: cannot reach %s: %v", u.Host, err), http.StatusBadGateway)
		},
	}
}

// longestHeader fits what package managers ask for, and little else.
const longestHeader = 200

func limitHeaders(header http.Header, purpose Purpose) {
	needed := []string{"Accept", "Accept-Encoding", "Range", "If-None-Match", "If-Modified-Since"}
	if isGit(purpose) { // with no Accept-Encoding, as we read the list of refs
		needed = []string{"Accept", "Content-Type", "Content-Encoding", "Git-Protocol", "User-Agent"}
	}
	for name, values := range header {
		isNeeded := slices.Contains(needed, name) && len(values) == 1 && len(values[0]) <= longestHeader
		overridesMethod := strings.Contains(name, "Method")
		keepsOwn := purpose == Send || (purpose == Read || purpose == Query) && !overridesMethod
		if !keepsOwn && !isNeeded {
			delete(header, name)
		}
	}
	if purpose == Download {
		header.Set("User-Agent", "saidwho")
	}
}

const copySize = 256 << 10

var bufferPool = sync.Pool{New: func() any { return new([copySize]byte) }}

type buffers struct{}

func (buffers) Get() []byte  { return bufferPool.Get().(*[copySize]byte)[:] }
func (buffers) Put(b []byte) { bufferPool.Put((*[copySize]byte)(b)) }

// oneConn is a listener that gives one connection, and ends when that has.
type oneConn struct {
	conn            net.Conn
	given, hijacked bool
	once            sync.Once
	done            chan struct{}
}

func (l *oneConn) Accept() (net.Conn, error) {
	if !l.given {
		l.given = true
		return l.conn, nil
	}
	<-l.done
	return nil, net.ErrClosed
}

func (l *oneConn) finish()        { l.once.Do(func() { close(l.done) }) }
func (l *oneConn) Close() error   { return nil }
func (l *oneConn) Addr() net.Addr { return l.conn.LocalAddr() }
