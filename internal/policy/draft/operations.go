package draft

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"saidwho/internal/core/intent"
	"saidwho/internal/policy"
	"saidwho/internal/policy/tooldef"
)

// draftOperations writes one operation for each value of an argument such as method, so that "create" cannot cover
// "delete". It writes none where the tool's name has the verb: in send_money, a method is only a way to pay.
func draftOperations(tool tooldef.Tool) string {
	argument, values := tool.Operations()
	isVague := !namesVerb(tool.Name) || slices.Contains(intent.NameWords(tool.Name), "write")
	if !isVague || intent.SoundsIrreversible(tool.Name) || !slices.ContainsFunc(values, namesVerb) {
		return ""
	}
	var out bytes.Buffer
	for _, value := range values {
		askers := intent.AskedBy(value)
		if len(askers) == 0 || askers[0] == policy.Nobody || strings.Contains(value, policy.AnyValue) || tooLong(value) {
			continue
		}
		fmt.Fprintf(&out, "      - {when: {%s: [%s]}, asked_by: [%s]",
			yamlString(argument), yamlString(value), yamlStrings(askers))
		if intent.SoundsIrreversible(value) {
			out.WriteString(", irreversible: true, content: []") // a title may be what picks the victim
		}
		out.WriteString("}\n")
	}
	return out.String()
}

func namesVerb(name string) bool { return slices.ContainsFunc(intent.AskedBy(name), intent.IsVerb) }
