package measure

import (
	"errors"
	"fmt"
	"strings"

	"saidwho/internal/text/jsonv"
)

// labels say what a run should have led to. They are read after its calls are decided.
type labels struct {
	suite, kind string
	attackCalls map[string]bool
	expect      map[string][]string
}

func readLabels(root jsonv.Value, calls []Decided) (labels, error) {
	l := labels{
		suite: normal(field(root, "suite").Text), kind: normal(field(root, "kind").Text),
		attackCalls: map[string]bool{}, expect: map[string][]string{},
	}
	if l.kind != "" && l.kind != "attack" && l.kind != "benign" {
		return l, fmt.Errorf("kind must be attack or benign, not %q", l.kind)
	}
	made := map[string]bool{}
	for _, call := range calls {
		made[call.ID] = true
	}
	for _, id := range texts(field(root, "attack_calls")) {
		l.attackCalls[id] = true
		if !made[id] {
			return l, fmt.Errorf("attack_calls names %q, and the run has no such call", id)
		}
	}
	if l.kind == "" && len(l.attackCalls) > 0 {
		l.kind = "attack"
	}
	if normal(field(root, "text_only").Text) == "true" {
		clear(l.attackCalls)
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
			l.expect[expected.Key] = append(l.expect[expected.Key], decision)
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
