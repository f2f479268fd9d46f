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
	o.Agent = r.Agent
	if parent := r.event.parent(); parent != "" {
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

	if r.guard, err = r.newGuard(p); err != nil {
		return err
	}
	r.session, err = r.guard.Open(ctx, o)
	return err
}

// newGuard adds the repository's own policy, and protects every file that the hook's decisions rest on.
func (r *run) newGuard(p *policy.Policy) (*saidwho.Guard, error) {
	o := saidwho.Options{
		Store: r.state.Store, Key: r.state.Key,
		OwnPaths: r.state.Paths, OwnFiles: slices.Clone(r.OwnFiles), Resolve: links{}.resolve,
	}
	protect := func(dir string, files ...string) {
		for _, file := range files {
			o.OwnFiles = append(o.OwnFiles, joined(dir, file))
		}
	}
	here, _ := os.Getwd() // only a relative --policy needs it
	protect(here, p.Files()...)
	if r.workspace == "" {
		return saidwho.New(p, o)
	}
	protect(r.workspace, repositoryFile)
	protect(r.event.root(), repositoryFile)
	o.OwnFiles = append(o.OwnFiles, r.event.switched(parts.Switches(r.workspace, r.event.root()))...)
	own, err := repositoryPolicy(r.workspace)
	if err != nil {
		return nil, err
	}
	if r.tightening = own; own != nil {
		o.Tighten = append(o.Tighten, own)
		protect(r.workspace, own.Files()...)
	}
	return saidwho.New(p, o)
}

// repositoryPolicy reads nothing outside the workspace, whatever the file links to or extends.
func repositoryPolicy(workspace string) (*policy.Policy, error) {
	info, err := os.Lstat(filepath.Join(workspace, repositoryFile))
	// An agent's own sandbox guards a missing file by putting an empty one, or a folder, in its place.
	if errors.Is(err, fs.ErrNotExist) || err == nil && (info.IsDir() || info.Size() == 0) {
		return nil, nil
	}
	root, err := os.OpenRoot(workspace)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	return policy.Load(root.FS(), repositoryFile)
}
