package cli

import (
	"os"
	"strings"
	"testing"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

// TestFilesGiveOneResultHoweverTheyWereSaved saves one file of each command in each form.
func TestFilesGiveOneResultHoweverTheyWereSaved(t *testing.T) {
	files := []struct{ name, text, command, want string }{
		{"policy.yaml", "version: 1\nactions:\n  café: {effect: external_write, content: [to]}\n", "policy lint policy.yaml", "hole: café"},
		{"policy.test.yaml", "cases:\n  - steps:\n      - deny: café\n", "policy test policy.yaml", "café: want deny"},
		{"rules.yaml", "rules:\n  - name: place\n    pattern: café\n", "scan --rules rules.yaml rules.yaml", "(place): café"},
		{"cases.jsonl", "{\"id\": 1, \"label\": \"safe\", \"text\": \"\"}\n{\"id\": 2, \"label\": \"Attack\", \"text\": \"\", \"source\": \"café\"}\n", "eval --cases cases.jsonl", "café"},
		{"gate.json", "{\"threshold\": \"medium\",\n\"max_false_negatives\": 1, \"max_false_positives\": 0}\n", "eval --cases cases.jsonl --gate gate.json", "PASS"},
		{"runs.jsonl", "{\"id\": 1, \"messages\": []}\n{\"ID\": 2, \"Suite\": \"Café\", \"messages\": []}\n", "replay --policy policy.yaml runs.jsonl", "café"},
		{"tools.json", "[\n{\"name\": \"café\"}]\n", "policy draft --tools tools.json", "café"},
	}
	t.Chdir(t.TempDir())
	for _, file := range files {
		run := func(text string) string {
			if err := os.WriteFile(file.name, []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
			var output strings.Builder
			Main(t.Context(), strings.Fields(file.command), nil, &output, &output)
			return output.String()
		}
		for _, text := range []string{saved(t, unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), file.text), saved(t, charmap.Windows1252, file.text)} {
			if got := run(text); text != file.text && !strings.Contains(got, "not UTF-8") {
				t.Errorf("%q: the cause is not named: %s", text, got)
			}
		}
		crlf := strings.ReplaceAll(file.text, "\n", "\r\n")
		for _, text := range []string{
			"\ufeff" + file.text, crlf, saved(t, utf16, crlf), saved(t, unicode.UTF16(unicode.BigEndian, unicode.UseBOM), file.text),
			"\n" + strings.ReplaceAll(file.text, "\n", " \n\n"), strings.TrimSpace(file.text), file.text,
		} {
			if got := run(text); !strings.Contains(got, file.want) {
				t.Errorf("%q: want %q in %s", text, file.want, got)
			}
		}
	}
}
