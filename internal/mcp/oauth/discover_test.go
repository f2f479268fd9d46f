package oauth

import (
	"strings"
	"testing"
)

func FuzzParameter(f *testing.F) {
	f.Add(`error_description="needs a scope=admin"`, "files:read files:write")
	f.Add(`myscope=a`, "b")
	f.Fuzz(func(t *testing.T, before, scope string) {
		parameter(before, "scope")
		plain := strings.NewReplacer(`"`, "", `\`, "")
		before, scope = plain.Replace(before), plain.Replace(scope)
		if got := parameter(`Bearer realm="`+before+`", Scope = "`+scope+`"`, "scope"); got != scope {
			t.Fatalf("got %q", got)
		}
	})
}
