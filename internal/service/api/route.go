package api

import (
	"net/http"
	"reflect"
	"time"

	"saidwho/internal/service/server"
)

type route struct {
	pattern, name, summary string
	access                 server.Access
	in, out                reflect.Type
	run                    func(r *http.Request, body []byte) (any, error)
	// The key in a retry's header either stands in for the body's id, or fetches the first answer again.
	keyIsID, keyReplays bool
	maxBody             int
}

func newRoute[In, Out any](
	pattern string, access server.Access, name string, fn func(*http.Request, *In) (Out, error), summary string,
) route {
	return route{
		pattern: pattern, name: name, summary: summary, access: access, maxBody: maxBody,
		in: reflect.TypeFor[In](), out: reflect.TypeFor[Out](),
		run: func(r *http.Request, body []byte) (any, error) {
			in := new(In)
			if err := decode(r, body, in); err != nil {
				return nil, err
			}
			return fn(r, in)
		},
	}
}

// small limits a route to bodies that need no turn. It is for one that takes little input, or that
// runs so long that it would keep other large bodies waiting.
func (r route) small() route { r.maxBody = largeBody / 2; return r }

func (r route) withID() route   { r.keyIsID = true; return r }
func (r route) replayed() route { r.keyReplays = true; return r }

func (a *api) handler(route route) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, release, err := a.readBody(r, route.maxBody)
		defer release()
		if err != nil {
			answer(w, nil, err)
			return
		}
		out, err := a.run(route, r, body)
		if len(body) >= largeBody { // a caller who does not read must not keep the turn
			_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(time.Minute))
		}
		answer(w, out, err)
	}
}
