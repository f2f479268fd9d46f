package hook

import (
	"flag"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"

	"saidwho/internal/text/jsonv"
)

var update = flag.Bool("update", false, "rewrite testdata/questions.txt with today's words")

// Each paragraph of the file is a session. Its first lines explain the notation.
func TestQuestionsReadAsInTheTranscript(t *testing.T) {
	const file = "testdata/questions.txt"
	want, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for session := range strings.SplitSeq(string(want), "\n\n") {
		got = append(got, newBench(t, "claude-code").transcript(session))
	}
	if text := strings.Join(got, "\n"); *update {
		if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	} else if diff := udiff.Unified(file, "now", string(want), text); diff != "" {
		t.Error(diff)
	}
}

var howToApprove = regexp.MustCompile("Where there is no prompt.*\n?")

func (b *bench) transcript(session string) string {
	var out strings.Builder
	b.write("../.keep", "")
	b.start()
	for line := range strings.Lines(session) {
		line = strings.TrimSuffix(line, "\n")
		who, text, _ := strings.Cut(strings.ReplaceAll(line, "HOME", b.home), " ")
		reply := ""
		switch {
		case who == "":
			continue
		case who == "user:":
			b.say(text)
		case who == "README.md:":
			b.read(text)
		case who == "$":
			reply = b.run(text)
		case who != "#":
			reply = b.use(who, text)
		}
		out.WriteString(line + "\n")
		if output, _ := jsonv.Parse(reply); reply != "" {
			said := howToApprove.ReplaceAllString(output.Get("hookSpecificOutput", "permissionDecisionReason").Text, "")
			for sentence := range strings.Lines(strings.ReplaceAll(said, b.home, "HOME")) {
				out.WriteString("    " + strings.TrimSpace(sentence) + "\n")
			}
		}
	}
	return out.String()
}
