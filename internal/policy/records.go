package policy

import (
	"slices"
	"strings"

	"saidwho/internal/core/intent"
	"saidwho/internal/core/value"
	"saidwho/internal/policy/tooldef"
)

// OnlyChangesRecords reports a write that needs an order, can be undone, and by its words neither
// sends a record anywhere nor lets anyone at it.
func (a *Action) OnlyChangesRecords() bool { return a.onlyChangesRecords }

func (a *Action) compileRecords() {
	a.onlyChangesRecords = (a.Effect == InternalWrite || a.Effect == ExternalWrite) && a.MayBeDelegated() &&
		!tooldef.HandsOver(a.Name[strings.LastIndexByte(a.Name, '/')+1:]) && !tooldef.HandsOver(a.askers[0])
}

// IsIDField reports whether a key of a result holds ids: "id", "flight_number", or "orders" where an action takes an order_id.
func (p *Policy) IsIDField(key string) bool {
	words := intent.Words(key)
	return tooldef.KindOfWords(words) == "id" || len(words) == 1 && p.recordLists[words[0]]
}

// noteRecordLists remembers the plural of each kind of record that the action takes by its id.
func (p *Policy) noteRecordLists(a *Action) {
	for name, kind := range a.Targets {
		if kind != value.ID {
			continue
		}
		if words := intent.Words(name); len(words) > 1 && slices.Contains([]string{"id", "ids"}, words[len(words)-1]) {
			p.recordLists[words[len(words)-2]+"s"] = true
		}
	}
}
