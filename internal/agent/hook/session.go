package hook

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"saidwho"
	"saidwho/internal/core/call/parts"
	"saidwho/internal/core/value"
	"saidwho/internal/policy"
	"saidwho/internal/storage/keyring"
)

// placeTTL outlasts a session's state, so that a session which lost it is known to have a past.
const placeTTL = 365 * 24 * time.Hour

// startDelay is how long a prompt waits for the start of its session, where an agent reports both at once.
const startDelay = 500 * time.Millisecond

// place returns where the session works.
func (r *run) place(ctx context.Context, id, parent string) (p place, err error) {
	vault := keyring.Vault{Store: r.state.Store, Keys: r.state.Keys, Kind: "hook_place", TTL: placeTTL}
	note, err := vault.Get(ctx, id)
	if r.dialect.startsLate && r.event.stage == prompted && parent == "" {
		for since := time.Now(); note == nil && err == nil && time.Since(since) < startDelay; {
			time.Sleep(10 * time.Millisecond)
			note, err = vault.Get(ctx, id)
		}
	}
	seen := note != nil
	if !seen && err == nil && parent != "" {
		note, err = vault.Get(ctx, parent)
	}
	if err == nil && note == nil {
		p = findPlace(r.event.root())
		p.Began = r.event.beginsConversation()
		note, err = json.Marshal(p)
	}
	if err == nil && !seen {
		err = vault.Put(ctx, id, note)
	}
	if err != nil {
		return p, err
	}
	return p, json.Unmarshal(note, &p)
}

func (r *run) open(ctx context.Context, p *policy.Policy) error {
	o := saidwho.SessionOptions{ID: r.Agent + ":" + r.event.session(), Partial: r.dialect.blind, MayMissResults: true}
	if parent := r.event.text("parentAgentId", "parent_agent_id"); parent != "" && parent != r.event.session() {
		o.Parent = r.Agent + ":" + parent
	}
	place, err := r.place(ctx, o.ID, o.Parent)
	if err != nil {
		return err
	}
	r.workspace = place.Workspace
	o.Workspace, o.Home, o.Scratch, o.Remotes = place.Workspace, place.Home, place.Scratch, place.Remotes
	// Either of the first two events may be the one that opens the session.
	o.Resume = !place.Began || time.Since(place.Since) > time.Minute

	options := saidwho.Options{Store: r.state.Store, Key: r.state.Key, OwnPaths: r.state.Paths, OwnFiles: slices.Clone(r.OwnFiles), Resolve: links{}.resolve}
	here, _ := os.Getwd() // only a relative --policy needs it
	for _, file := range p.Files() {
		options.OwnFiles = append(options.OwnFiles, joined(here, file))
	}
	if place.Workspace != "" {
		if own, err := repositoryPolicy(place.Workspace); err != nil {
			return err
		} else if own != nil {
			options.Tighten = append(options.Tighten, own)
		}
		if slices.Contains(p.Known[value.Path], "$workspace") {
			p.Known[value.Path] = append(p.Known[value.Path], worktrees(place.Workspace)...)
		}
		options.OwnFiles = append(options.OwnFiles, joined(place.Workspace, repositoryFile), joined(r.event.root(), repositoryFile))
		options.OwnFiles = append(options.OwnFiles, r.event.switched(parts.Switches(place.Workspace, r.event.root()))...)
	}
	for _, other := range options.Tighten {
		for _, file := range other.Files() {
			options.OwnFiles = append(options.OwnFiles, joined(place.Workspace, file))
		}
	}
	r.tightened = len(options.Tighten) > 0
	if r.guard, err = saidwho.New(p, options); err != nil {
		return err
	}
	r.session, err = r.guard.Open(ctx, o)
	return err
}

// repositoryPolicy reads nothing outside the workspace, whatever the file links to or extends.
func repositoryPolicy(workspace string) (*policy.Policy, error) {
	if _, err := os.Lstat(filepath.Join(workspace, repositoryFile)); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	root, err := os.OpenRoot(workspace)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	return policy.Load(root.FS(), repositoryFile)
}
