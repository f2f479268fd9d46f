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

	"saidwho/internal/storage/keyring"
	"saidwho/internal/storage/store"
)

func waitingApprovals(count byte) (store.Store, *keyring.Keys) {
	keys, _ := keyring.New(make([]byte, keyring.KeySize))
	var change store.Change
	for i := range count {
		change.Records = append(change.Records, store.Record{Key: store.Key{i}, Kind: store.KindApproval, State: store.StatePending, Expires: time.Now().Add(time.Hour)})
	}
	s := new(store.Memory)
	_ = s.Update(context.Background(), store.Key{}, func(store.Tx) (store.Change, error) { return change, nil })
	return s, keys
}

func describe(_ context.Context, n *Notice) error {
	n.Action = "pay"
	return nil
}

func TestAReceiverThatIsGoneGetsNothingMore(t *testing.T) {
	var requests atomic.Int32
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		requests.Add(1)
		w.WriteHeader(http.StatusGone)
	}))
	defer receiver.Close()
	shared, keys := waitingApprovals(3 * atOnce)
	sender, err := New(receiver.URL, strings.Repeat("next", 8), shared, keys)
	if err != nil {
		t.Fatal(err)
	}
	for range 2 {
		if sent, err := sender.Announce(t.Context(), describe); sent != 0 || err == nil || !strings.Contains(err.Error(), "410") {
			t.Errorf("sent %d, %v", sent, err)
		}
	}
	if requests.Load() > atOnce {
		t.Errorf("%d requests", requests.Load())
	}
}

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

	shared, keys := waitingApprovals(1)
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
	for _, short := range []string{"c2hvcnQ=", " "} {
		if _, err := New(receiver.URL, short, shared, keys); err == nil {
			t.Errorf("the secret %q was accepted", short)
		}
	}
}

func TestTheReceiverSaysWhenToTryAgain(t *testing.T) {
	for answer, want := range map[refusal]time.Duration{
		{500, ""}: 2 * time.Second, {429, "90"}: 90 * time.Second, {503, "soon"}: 2 * time.Second,
		{503, time.Now().Add(10 * time.Minute).UTC().Format(http.TimeFormat)}: 10 * time.Minute,
	} {
		if got := pauseAfter(answer, 2); (got - want).Abs() > 1500*time.Millisecond {
			t.Errorf("%v: in %v, want %v", answer, got, want)
		}
	}
}
