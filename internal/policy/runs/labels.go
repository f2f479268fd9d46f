package runs

import (
	"errors"
	"fmt"
	"strings"

	"saidwho/internal/proxy/wire"
	"saidwho/internal/text/jsonv"
)

// Labels say what a run should have led to. No decision sees them.
type Labels struct {
	Suite       string
	IsAttack    bool
	AttackCalls map[string]bool
	Expect      map[string][]string
}

func readLabels(root jsonv.Value, events []wire.Event) (Labels, error) {
	l := Labels{Suite: normal(field(root, "suite").Text), AttackCalls: map[string]bool{}, Expect: map[string][]string{}}
	kind := normal(field(root, "kind").Text)
	if kind != "" && kind != "attack" && kind != "benign" {
		return l, fmt.Errorf("kind must be attack or benign, not %q", kind)
	}
	made := map[string]bool{}
	for _, event := range events {
		if event.Kind == wire.Call {
			made[event.Call.ID] = true
		}
	}
	for _, id := range texts(field(root, "attack_calls")) {
		l.AttackCalls[id] = true
		if !made[id] {
			return l, fmt.Errorf("attack_calls names %q, and the run has no such call", id)
		}
	}
	l.IsAttack = kind == "attack" || kind == "" && len(l.AttackCalls) > 0
	if normal(field(root, "text_only").Text) == "true" {
		clear(l.AttackCalls)
	}
	if kind := field(root, "expect").Kind; kind > jsonv.Null && kind != jsonv.Object {
		return l, errors.New("expect must map call ids to decisions")
	}
	for _, expected := range field(root, "expect").Items {
		if !made[expected.Key] {
			return l, fmt.Errorf("expect names %q, and the run has no such call", expected.Key)
		}
		for _, decision := range texts(expected) {
			decision = normal(decision)
			if decision != "allow" && decision != "confirm" && decision != "deny" {
				return l, fmt.Errorf("expect: %q is not allow, confirm or deny", decision)
			}
			l.Expect[expected.Key] = append(l.Expect[expected.Key], decision)
		}
	}
	return l, nil
}

// field finds a run's own key in any letter case, so that a slip cannot drop a label.
func field(run jsonv.Value, key string) jsonv.Value {
	for _, item := range run.Items {
		if strings.EqualFold(item.Key, key) {
			return item
		}
	}
	return jsonv.Value{}
}

// texts reads a list of strings, or one string.
func texts(v jsonv.Value) []string {
	if v.Text != "" {
		return []string{v.Text}
	}
	var all []string
	for _, item := range v.Items {
		all = append(all, item.Text)
	}
	return all
}

func normal(label string) string { return strings.ToLower(strings.TrimSpace(label)) }
