package yamlfile

import (
	"cmp"
	"iter"
	"reflect"
	"strings"
)

// Fields yields the keys that a struct takes, with their types.
func Fields(t reflect.Type) iter.Seq2[string, reflect.Type] {
	return func(yield func(string, reflect.Type) bool) {
		for field := range t.Fields() {
			name, options, _ := strings.Cut(field.Tag.Get("yaml"), ",")
			switch {
			case options == "inline":
				for name, inner := range Fields(field.Type) {
					if !yield(name, inner) {
						return
					}
				}
			case field.IsExported() && name != "-":
				if !yield(cmp.Or(name, strings.ToLower(field.Name)), field.Type) {
					return
				}
			}
		}
	}
}
