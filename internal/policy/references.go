package policy

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// maxSchemaValues bounds a schema with its references written out, which is what validating costs.
const maxSchemaValues = 1 << 18

// references follows the $refs of a schema as it was written.
type references struct {
	root   any
	open   []string // so that a recursive one is followed once
	values int
}

func (r *references) check(v any) error {
	r.values++
	if r.values > maxSchemaValues {
		return fmt.Errorf("with its references written out, it has more than %d values", maxSchemaValues)
	}
	inner, _ := v.([]any)
	members, _ := v.(map[string]any)
	for _, member := range members {
		inner = append(inner, member)
	}
	if ref, ok := members["$ref"].(string); ok && !slices.Contains(r.open, ref) {
		r.open, inner = append(r.open, ref), append(inner, r.target(ref))
		defer func() { r.open = r.open[:len(r.open)-1] }()
	}
	for _, each := range inner {
		if err := r.check(each); err != nil {
			return err
		}
	}
	return nil
}

// target is nil for a reference that is no plain pointer into the schema.
func (r *references) target(ref string) any {
	v := r.root
	for _, step := range strings.Split(ref, "/")[1:] {
		members, _ := v.(map[string]any)
		items, _ := v.([]any)
		if i, err := strconv.Atoi(step); err == nil && uint(i) < uint(len(items)) {
			v = items[i]
		} else {
			v = members[step]
		}
	}
	return v
}
