package hook

import (
	"encoding/base64"
	"os"
	"strings"
	"testing"

	"saidwho/internal/base/must"
	"saidwho/internal/text/jsonv"
)

func TestADocumentInAResultIsScanned(t *testing.T) {
	for name, want := range map[string]string{"honest.docx": "", "hidden.docx": "prompt injection"} {
		data := base64.StdEncoding.EncodeToString(must.Get(os.ReadFile("../../../scan/testdata/documents/" + name)))
		response := jsonv.ObjectOf("type", "pdf", "file", jsonv.ObjectOf("filePath", name, "base64", data))
		reply := newBench(t, "claude-code").send("PostToolUse",
			"tool_name", "Read", "tool_input", jsonv.ObjectOf("file_path", name), "tool_response", response)
		if !strings.Contains(reply, want) || want == "" && strings.Contains(reply, "saidwho") {
			t.Errorf("%s: %s", name, reply)
		}
	}
}
