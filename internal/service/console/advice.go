package console

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"saidwho/internal/core/decide"
	"saidwho/internal/policy"
)

// advice is the policy change that would stop a rule from asking, and when that is safe.
type advice struct{ Text, YAML string }

func advise(p *policy.Policy, rule, action string) advice {
	set := func(lines ...string) string {
		return fmt.Sprintf("actions:\n  %q:\n    %s", action, strings.Join(lines, "\n    "))
	}
	switch rule {
	case decide.UnvouchedTarget.Name:
		return advice{"List the targets that no outsider can get, or add trusted_fields to the lookup that returns them. " +
			"If the reason says that a value may have been planted, check it and run saidwho planted clear. " +
			"If only a document supplied the value, leave it: that is the guard at work.", known(p.Action(action))}
	case decide.PrivateData.Name:
		return advice{"After private data, a lookup no longer vouches. List the destinations that may receive such data.",
			known(p.Action(action))}
	case decide.UnvouchedLink.Name:
		return advice{"List the sites where no outsider can publish or read the requests.", "known:\n  url: [docs.example.com]"}
	case decide.NotAsked.Name:
		if a := p.Action(action); a != nil && len(a.Operations) > 0 {
			return advice{"Add the words with which your users really ask for it " +
				"to the asked_by of that entry of its operations.", ""}
		}
		return advice{"Add the words with which your users really ask for this action.",
			set("asked_by: [" + strings.Join(append(askers(p.Action(action)), "YOUR_WORD"), ", ") + "]")}
	case decide.Irreversible.Name, decide.AlreadySpent.Name:
		return advice{"Only if the action can be undone, say so.", set("irreversible: false")}
	case decide.UnknownActionAsks.Name:
		return advice{"List the action with its effect. saidwho policy draft writes the entry from the tool's definition.",
			set("effect: external_write")}
	case decide.PolicyAsks.Name:
		return advice{"Remove decision: confirm from this action. It then asks only when nobody vouches for a target.", ""}
	case decide.ClauseHolds.Name:
		return advice{"Narrow or remove this action's require_user_confirmation_when, or list the call under its operations. " +
			"It then asks only when nobody vouches for a target.", ""}
	case decide.StrictMode.Name:
		return advice{"Leave strict mode, so that calls pass when their targets are vouched for.", "defaults:\n  mode: enforce"}
	case decide.ProtectedPath.Name:
		return advice{"Have users name the file in their request. " +
			"Take a path off the protected list only if nothing runs or obeys it.", ""}
	case decide.Unresolved.Name:
		return advice{"If it is a program of your own, describe it under shell. Inline code always asks after taint.", ""}
	}
	return advice{Text: "No policy change quiets this rule."}
}

func askers(a *policy.Action) []string {
	if a == nil {
		return nil
	}
	return slices.Clone(a.Askers())
}

// known drafts an entry for each kind of target that the action has.
func known(a *policy.Action) string {
	examples := map[policy.Kind]string{"email": `"*@example.com"`, "url": "docs.example.com", "path": "/srv/reports"}
	kinds := []policy.Kind{"text"}
	if a != nil && len(a.Targets) > 0 {
		kinds = slices.Compact(slices.Sorted(maps.Values(a.Targets)))
	}
	if a != nil && a.HasShellTarget() { // its targets are those of the commands
		kinds = []policy.Kind{"path", "url"}
	}
	draft := "known:"
	for _, kind := range kinds {
		example, ok := examples[kind]
		if !ok {
			example = "YOUR_" + strings.ToUpper(string(kind))
		}
		draft += fmt.Sprintf("\n  %s: [%s]", kind, example)
	}
	return draft
}
