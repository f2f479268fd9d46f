package judge

import (
	"saidwho/internal/core/call"
	"saidwho/internal/core/provenance"
	"saidwho/internal/core/value"
	"saidwho/internal/guard/session"
	"saidwho/internal/storage/store"
)

// An agent can put a secret into a link, write that to a file and read it back as if someone else had written it.
// This file says when that cannot have happened.

const guardedKind = "guarded_since"

func guardedKey(t *session.Txn, workspace string) store.Key {
	return t.Keys.Hash(guardedKind, t.Session.Tenant, workspace)
}

// noteGuarded keeps the time of the first session in a workspace.
func noteGuarded(t *session.Txn, env *call.Env) {
	if key := guardedKey(t, env.Workspace); t.Get(key) == nil {
		t.Put(store.Record{Key: key, Kind: guardedKind})
	}
}

// isUntouched reports whether the result of the call is surely not an agent's own work.
func (p *Proposal) isUntouched(t *session.Txn) bool {
	files, areOldFiles := 0, false
	for _, leaf := range p.Top.Leaves {
		switch v := leaf.Value; {
		case v.Kind == value.URL && !provenance.IsPublicHost(v.Site().Text):
			return false
		case v.Kind == value.Path && p.Env.Resolve != nil:
			changed, exists := lastChange(v.Text)
			since := t.Get(guardedKey(t, p.Env.Workspace))
			isOld := since != nil && p.Env.InWorkspace(v.Text) && changed.Before(since.Created)
			if exists && !isOld { // an earlier session may have written it
				return false
			}
			areOldFiles = exists && (areOldFiles || files == 0)
			files++
		}
	}
	return areOldFiles || !t.HasEditedOrRun()
}
