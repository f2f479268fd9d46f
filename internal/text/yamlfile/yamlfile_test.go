package yamlfile

import (
	"strings"
	"testing"
)

func TestErrorsNameWhatTheEyeMisses(t *testing.T) {
	for text, want := range map[string]string{
		"count: 1\nnames:\n\t- a":  "line 3 is indented with a tab",
		"```yaml\ncount: 1\n```":   "line 1 is a Markdown fence",
		"count:\u00a01\nnames: []": "line 1 has a no-break space",
		`count: "1"`:               `f.yaml:1: expected a number without quotes, not "1"`,
	} {
		var out struct {
			Count int      `yaml:"count"`
			Names []string `yaml:"names"`
		}
		if err := Decode("f.yaml", []byte(text), &out); err == nil || !strings.HasSuffix(err.Error(), want) {
			t.Errorf("%q:\n got %v\nwant %s", text, err, want)
		}
	}
}
