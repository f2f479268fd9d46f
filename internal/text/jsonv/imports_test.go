package jsonv

import (
	"os/exec"
	"strings"
	"testing"
)

func TestTheSecondVersionOfJSONIsUsedOnlyWhereItIsNeeded(t *testing.T) {
	reasons := map[string]string{
		"saidwho/internal/text/jsonv":      "its tokenizer",
		"saidwho/internal/service/api":     "refuses duplicate keys, other letter case and half surrogates in requests",
		"saidwho/internal/service/engine":  "reads frames as strictly as the API",
		"saidwho/internal/service/server":  "writes a nil list as []",
		"saidwho/internal/service/capture": "respells escapes, to find credentials",
		"saidwho/internal/text/records":    "streams large files, and gives the line of an error",
		"saidwho/internal/cli/measure":     "decodes those records",
	}
	out, err := exec.CommandContext(t.Context(), "go", "list", "-e", "-f", "{{.ImportPath}} {{.Imports}}", "../../../...").Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(out)) {
		name, imports, _ := strings.Cut(line, " ")
		if imported := strings.Contains(imports, "go-json-experiment"); imported != (reasons[name] != "") {
			t.Errorf("%s imports it: %v; its reason: %q", name, imported, reasons[name])
		}
	}
}
