package webhook

import (
	"context"
	"encoding/base64"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	signing "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"saidwho/internal/secret"
	"saidwho/internal/store"
)

func TestTwoReplicasRetryAndDeliverOnce(t *testing.T) {
	key := "whsec_" + base64.StdEncoding.EncodeToString([]byte(strings.Repeat("k", 32)))
	verifier, _ := signing.NewWebhook(key)
	var requests atomic.Int32
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if err := verifier.Verify(body, r.Header); err != nil || !strings.Contains(string(body), `"action":"pay"`) {
			t.Errorf("%v: %s", err, body)
		}
		if requests.Add(1) == 1 {
			http.Redirect(w, r, "/elsewhere", http.StatusTemporaryRedirect)
		}
	}))
	defer receiver.Close()

	keys, _ := secret.New(make([]byte, secret.KeySize))
	shared := new(store.Memory)
	waiting := store.Record{Kind: store.KindApproval, State: store.StatePending, Expires: time.Now().Add(time.Hour)}
	_ = shared.Update(t.Context(), store.Key{}, func(store.Tx) (store.Change, error) { return store.Change{Records: []store.Record{waiting}}, nil })
	describe := func(_ context.Context, n *Notice) error {
		n.Action = "pay"
		return nil
	}
	announce := func(wantSent int, wantFailure bool) {
		t.Helper()
		replica, err := New(receiver.URL, strings.Repeat("next", 8)+" "+key, shared, keys)
		if err != nil {
			t.Fatal(err)
		}
		if sent, err := replica.Announce(t.Context(), describe); sent != wantSent || (err != nil) != wantFailure {
			t.Fatalf("sent %d, %v", sent, err)
		}
	}
	announce(0, true)
	announce(0, false)
	time.Sleep(1250 * time.Millisecond)
	announce(1, false)
	announce(0, false)
	if requests.Load() != 2 {
		t.Errorf("%d requests", requests.Load())
	}
	if _, err := New(receiver.URL, "c2hvcnQ=", shared, keys); err == nil {
		t.Error("a short secret was accepted")
	}
}

func TestTheReceiverSaysWhenToTryAgain(t *testing.T) {
	never := time.Now().Add(time.Hour)
	for answer, want := range map[refusal]time.Duration{
		{500, ""}: 2 * time.Second, {429, "90"}: 90 * time.Second, {503, "soon"}: 2 * time.Second, {410, ""}: time.Hour,
		{503, time.Now().Add(10 * time.Minute).UTC().Format(http.TimeFormat)}: 10 * time.Minute,
	} {
		if got := time.Until(nextTry(answer, 2, never)); (got - want).Abs() > 1500*time.Millisecond {
			t.Errorf("%v: in %v, want %v", answer, got, want)
		}
	}
}
