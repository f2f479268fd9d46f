package api

import (
	"context"
	"net/http"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"saidwho/internal/service/auth"
	"saidwho/internal/storage/keyring"
)

const (
	retryHeader = "Idempotency-Key"
	replayedFor = 10 * time.Minute
)

func retryKey(r *http.Request) string { return r.Header.Get(retryHeader) }

func (a *api) run(route route, r *http.Request, body []byte) (any, error) {
	if route.keyReplays && retryKey(r) != "" {
		return a.once(r, body, route)
	}
	return route.run(r, body)
}

// once gives a retry the answer of the request that succeeded. If that answer could not be kept,
// the retry is refused as a second use would be.
func (a *api) once(r *http.Request, body []byte, route route) (any, error) {
	caller := auth.From(r.Context())
	vault := keyring.Vault{Store: a.Store, Keys: a.keys, Kind: "reply", Tenant: caller.Tenant, TTL: replayedFor}
	name := vault.Keys.Hash("retry", caller.Name, route.name, r.PathValue("id"), retryKey(r), string(body)).String()
	if first, err := vault.Get(r.Context(), name); first != nil || err != nil {
		return jsontext.Value(first), err
	}
	out, err := route.run(r, body)
	if err != nil {
		return nil, err
	}
	if reply, err := json.Marshal(out); err == nil {
		_ = vault.Put(context.WithoutCancel(r.Context()), name, reply)
	}
	return out, nil
}
