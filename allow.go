package saidwho

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"mvdan.cc/sh/v3/syntax"

	"saidwho/internal/core/allowance"
	"saidwho/internal/core/value"
	"saidwho/internal/guard/session"
	"saidwho/internal/storage/audit"
	"saidwho/internal/storage/store"
)

// Allowance is a lasting yes. It stops a question, and never lifts a denial or the user's ban.
type Allowance struct {
	// Kind is host, upload, port, path, package, command, action, tool or address. docs/asking.md says what each covers.
	Kind  string `json:"kind"`
	Value string `json:"value"`
	// Project is the workspace in which it holds. If empty, it holds in all of the tenant's sessions.
	Project string `json:"project,omitempty"`
	Tenant  string `json:"tenant,omitempty"`
	// By and Created say who gave it, and when.
	By      string    `json:"by,omitempty"`
	Created time.Time `json:"created,omitzero"`
}

// Check reports an answer that Allow would refuse for its kind, its value or its project.
func (a Allowance) Check() error {
	_, _, err := a.parse()
	return err
}

func (a Allowance) parse() (rule allowance.Rule, project string, err error) {
	if rule, err = allowance.Parse(a.Kind, a.Value); err != nil {
		return rule, "", fmt.Errorf("%w: %w", ErrInvalid, err)
	}
	folder, isPlain := value.Parse(value.Path, a.Project, value.Place{})
	if a.Project != "" && !isPlain {
		return rule, "", fmt.Errorf("%w: the project is not a plain path", ErrInvalid)
	}
	return rule, folder.Text, nil
}

// mostAllowances bounds what a check has to read, for one project or for the tenant as a whole.
const mostAllowances = 1000

// Allow gives a lasting answer, which open sessions follow too. Giving it again changes nothing.
// by names the person in the audit log.
func (a *Admin) Allow(ctx context.Context, given Allowance, by string) error {
	return a.changeAllowances(ctx, given, store.EventAllowed, by, func(all answers, r allowance.Rule) (answers, error) {
		if len(all) >= mostAllowances {
			return nil, fmt.Errorf("%w: there are %d lasting answers already; move some to the policy", ErrInvalid, len(all))
		}
		return append(without(all, r), session.Allowance{Rule: r, By: by, Created: time.Now().UTC()}), nil
	})
}

// Disallow takes a lasting answer back.
func (a *Admin) Disallow(ctx context.Context, given Allowance, by string) error {
	return a.changeAllowances(ctx, given, store.EventDisallowed, by, func(all answers, r allowance.Rule) (answers, error) {
		if rest := without(all, r); len(rest) < len(all) {
			return rest, nil
		}
		return nil, fmt.Errorf("%s %.80q %w among the lasting answers for %s",
			r.Kind, r.Value, ErrNotFound, cmp.Or(given.Project, "all projects"))
	})
}

type answers = []session.Allowance

func without(all answers, r allowance.Rule) answers {
	return slices.DeleteFunc(slices.Clone(all), func(a session.Allowance) bool { return a.Rule == r })
}

type allowancesEdit func(answers, allowance.Rule) (answers, error)

func (a *Admin) changeAllowances(ctx context.Context, given Allowance, eventType, by string, edit allowancesEdit) error {
	rule, project, err := given.parse()
	if err != nil {
		return err
	} else if given.Tenant != "" && !a.sees(given.Tenant) {
		return fmt.Errorf("%w: the answer is for another tenant", ErrInvalid)
	}
	tenant := cmp.Or(a.tenant, given.Tenant)
	key := session.AllowancesKey(a.keys, tenant, project)
	subject := a.keys.Hash("allowance", string(key[:]), rule.Kind, rule.Value)
	event := store.Event{Type: eventType, Tenant: tenant, Rule: rule.Kind, Subject: subject.String(), By: by}
	return audit.Log{Store: a.store, Keys: a.keys}.With(event).Update(ctx, key, func(tx store.Tx) (store.Change, error) {
		record, err := tx.Record(key)
		if err != nil {
			return store.Change{}, err
		}
		stored, err := session.ReadAllowances(a.keys, record)
		if err == nil {
			stored.Project = project
			stored.Answers, err = edit(stored.Answers, rule)
		}
		data, _ := json.Marshal(stored) // plain data
		record = &store.Record{Key: key, Kind: session.AllowancesKind, Tenant: tenant, Created: time.Now()}
		record.Data = a.keys.Seal(key, data)
		return store.Change{Records: []store.Record{*record}}, err
	})
}

// Allowances lists the lasting answers, oldest first.
func (a *Admin) Allowances(ctx context.Context) ([]Allowance, error) {
	records, err := a.store.Records(ctx, store.RecordQuery{Kind: session.AllowancesKind, Tenant: a.tenant})
	all := []Allowance{}
	for _, record := range records {
		stored, err := session.ReadAllowances(a.keys, &record)
		if err != nil {
			return nil, err
		}
		for _, answer := range stored.Answers {
			all = append(all, Allowance{answer.Kind, answer.Value, stored.Project, record.Tenant, answer.By, answer.Created})
		}
	}
	slices.SortStableFunc(all, func(a, b Allowance) int { return a.Created.Compare(b.Created) })
	return all, err
}

func allowances(rules allowance.Rules, tenant, project string) (all []Allowance) {
	for _, r := range rules {
		all = append(all, Allowance{Kind: r.Kind, Value: r.Value, Project: project, Tenant: tenant})
	}
	return all
}

// AllowCommand is the command line that gives these answers, which share their project and tenant. It is empty for none.
func AllowCommand(all []Allowance) string {
	if len(all) == 0 {
		return ""
	}
	words := []string{"saidwho", "allow", "--everywhere"}
	if project := all[0].Project; project != "" {
		words = append(words[:2], "--project", project)
	}
	if tenant := all[0].Tenant; tenant != "" {
		words = append(words, "--tenant", tenant)
	}
	if slices.ContainsFunc(all, func(a Allowance) bool { return strings.HasPrefix(a.Value, "-") }) {
		words = append(words, "--")
	}
	for _, a := range all {
		words = append(words, a.Kind, a.Value)
	}
	for i, word := range words {
		words[i], _ = syntax.Quote(word, syntax.LangBash) // only a NUL fails, and no word has one
	}
	return strings.Join(words, " ")
}
