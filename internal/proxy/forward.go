package proxy

import (
	"cmp"
	"errors"
	"net/http"
	"net/http/httputil"
	"sync"
)

// errRelayed stops the reverse proxy from copying a reply that has been filtered instead.
var errRelayed = errors.New("relayed")

// forward sends the request upstream, with the body b if there is one. relay takes over a successful reply.
func (h *Handler) forward(w http.ResponseWriter, r *http.Request, b *body, relay func(*http.Response) error) {
	proxy := httputil.ReverseProxy{Transport: h.transport, BufferPool: &h.buffers, ErrorLog: h.errorLog}
	proxy.Rewrite = func(p *httputil.ProxyRequest) {
		aim(p.Out.URL, h.upstream)
		p.Out.Host = ""
		for _, name := range []string{"Upgrade", "Connection", "X-Http-Method-Override", "Expect"} {
			p.Out.Header.Del(name)
		}
		if b != nil {
			p.Out.Header.Del("Accept-Encoding") // the transport asks for what it can decode
			b.attach(p.Out)
		}
	}
	proxy.ModifyResponse = func(reply *http.Response) error {
		switch encoding := reply.Header.Get("Content-Encoding"); {
		case b == nil:
			return nil
		case encoding != "" && encoding != "identity":
			return errors.New("its reply is compressed in a way that was not asked for")
		case reply.StatusCode >= http.StatusBadRequest:
			return h.checkError(reply)
		case reply.StatusCode >= http.StatusMultipleChoices:
			return errors.New("it answered with a redirect, which would lead the client around the guard; check --upstream")
		case relay == nil:
			return nil
		}
		return cmp.Or(relay(reply), errRelayed)
	}
	proxy.ErrorHandler = func(w http.ResponseWriter, r *http.Request, err error) {
		if !errors.Is(err, errRelayed) {
			h.fail(w, r, failf(http.StatusBadGateway, "the upstream: %w", err))
		}
	}
	proxy.ServeHTTP(w, r)
}

type bufferPool struct{ pool sync.Pool }

const bufferSize = 64 << 10

func (p *bufferPool) Get() []byte {
	if buffer, ok := p.pool.Get().(*[bufferSize]byte); ok {
		return buffer[:]
	}
	return make([]byte, bufferSize)
}

func (p *bufferPool) Put(buffer []byte) { p.pool.Put((*[bufferSize]byte)(buffer)) }
