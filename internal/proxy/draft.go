package proxy

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"sync"

	"saidwho"
	"saidwho/internal/policy"
	"saidwho/internal/policy/draft"
)

// maxDrafts bounds the drafts that are kept in memory, and those that one run saves.
const maxDrafts = 256

// drafts holds a Guard for each set of tools.
type drafts struct {
	mu     sync.Mutex
	guards map[digest]*saidwho.Guard
	made   int
}

// guardFor returns the Guard for a request with those tools, given in the format of Chat Completions.
func (h *Handler) guardFor(tools []byte) (*saidwho.Guard, error) {
	if len(tools) == 0 {
		return h.o.Guard, nil
	}
	key, d := digestOf(string(tools)), &h.drafts
	d.mu.Lock()
	defer d.mu.Unlock()
	if guard := d.guards[key]; guard != nil {
		return guard, nil
	}
	name := fmt.Sprintf("draft-%.8s.yaml", key)
	var drafted *policy.Policy
	text, err := draft.Policy(name, tools)
	if err == nil {
		drafted, err = policy.Parse(name, text)
	}
	if err != nil {
		return nil, failf(http.StatusBadRequest, "drafting a policy from the request's tools: %w", err)
	}
	if d.made%maxDrafts == 0 {
		d.guards = map[digest]*saidwho.Guard{}
	}
	d.made++
	if d.made <= maxDrafts && h.o.DraftDir != "" {
		h.saveDraft(filepath.Join(h.o.DraftDir, name), text)
	}
	d.guards[key] = h.o.Guard.WithPolicy(drafted)
	return d.guards[key], nil
}

// saveDraft leaves an existing file alone: the operator may have begun to edit it.
func (h *Handler) saveDraft(path string, text []byte) {
	_, err := os.Stat(path)
	if err != nil {
		if err = os.MkdirAll(filepath.Dir(path), 0o700); err == nil {
			err = os.WriteFile(path, text, 0o600)
		}
	}
	if err != nil {
		h.o.Log.Warn("the drafted policy is in use, but could not be saved", "error", err)
		return
	}
	h.o.Log.Info("drafted a policy from a request's tools; to tune it, edit the file and pass it as --policy", "file", path)
}
