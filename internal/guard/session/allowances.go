package session

import (
	"encoding/json"
	"slices"
	"time"

	"saidwho/internal/core/allowance"
	"saidwho/internal/storage/keyring"
	"saidwho/internal/storage/store"
)

// AllowancesKind is the kind of the record that holds the lasting answers of one project, or of a whole tenant.
const AllowancesKind = "allowances"

// Allowances are what such a record holds, encrypted.
type Allowances struct {
	Project string      `json:"project,omitempty"`
	Answers []Allowance `json:"answers"`
}

// Allowance is a rule, with who gave it and when.
type Allowance struct {
	allowance.Rule
	By      string    `json:"by,omitempty"`
	Created time.Time `json:"created"`
}

// AllowancesKey names the record. The project is empty for the whole tenant.
func AllowancesKey(keys *keyring.Keys, tenant, project string) store.Key {
	return keys.Hash(AllowancesKind, tenant, project)
}

// ReadAllowances decrypts the record, which may be nil.
func ReadAllowances(keys *keyring.Keys, r *store.Record) (a Allowances, err error) {
	if r == nil {
		return a, nil
	}
	data, err := keys.Open(r.Key, r.Data)
	if err == nil {
		err = json.Unmarshal(data, &a)
	}
	return a, err
}

// Allowances returns the lasting answers of the session's tenant, and of its project.
func (t *Txn) Allowances(project string) (rules allowance.Rules) {
	for _, scope := range slices.Compact([]string{"", project}) {
		stored, err := ReadAllowances(t.Keys, t.Get(AllowancesKey(t.Keys, t.Session.Tenant, scope)))
		if err != nil {
			t.Err = err
		}
		for _, answer := range stored.Answers {
			rules = append(rules, answer.Rule)
		}
	}
	return rules
}
