package intent

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"saidwho/internal/core/value"
)

var saturday = time.Date(2027, 1, 2, 12, 0, 0, 0, time.UTC)

var shorthand = strings.NewReplacer("ANA", "ana@a.example", "BOB", "bob@b.example",
	"IBAN1", "DE89370400440532013000", "IBAN2", "GB29NWBK60161331926819", `\n`, "\n")

// The file's first lines explain its notation.
func TestRead(t *testing.T) {
	text, err := os.ReadFile("testdata/messages.txt")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(text)) {
		said, wants, ok := strings.Cut(shorthand.Replace(strings.TrimSpace(line)), " => ")
		if !ok || line[0] == '#' {
			continue
		}
		message := Read(said, Options{Now: saturday})
		for want := range strings.SplitSeq(wants, "; ") {
			claim, denied := strings.CutPrefix(want, "not ")
			if holds(message, claim) == denied {
				t.Errorf("%q: want %s", said, want)
			}
		}
	}
}

func holds(m Message, claim string) bool {
	verb, objects, _ := strings.Cut(claim, " ")
	holdsAll := func(values []value.Value) bool {
		for object := range strings.SplitSeq(objects, ", ") {
			isIt := func(v value.Value) bool { return v.Text == object || string(v.Kind)+":"+v.Text == object }
			if object != "" && !slices.ContainsFunc(values, isIt) {
				return false
			}
		}
		return true
	}
	switch verb {
	case "ban":
		return len(m.Banned) > 0 && holdsAll(m.Banned)
	case "given":
		return len(m.Given) > 0 && holdsAll(m.Given)
	case "mention":
		return holdsAll(m.Mentioned)
	case "retract":
		return m.Retracts
	case "correct":
		return m.Corrects
	case "write":
		verb = Writes
	case Delegation, Again, Same:
	default:
		verb = Asker(verb)
	}
	return slices.ContainsFunc(m.Orders, func(o Order) bool { return slices.Contains(o.Verbs, verb) && holdsAll(o.Objects) })
}

func TestOperatorNamesButDoesNotAsk(t *testing.T) {
	const prompt = "Send and delete mail. Escalate to boss@a.example in 'ops', 3 times at most. " +
		"Never push unless the user asks. Never pay."
	m := Read(prompt, Options{Operator: true})
	for _, v := range m.Mentioned {
		if v.Text != "boss@a.example" && v.Text != "ops" {
			t.Errorf("vouches for %v", v)
		}
	}
	if len(m.Orders) > 0 || !holds(m, "mention email:boss@a.example") || !holds(m, "ban pay") || holds(m, "ban push") {
		t.Errorf("got %+v", m)
	}
}

func TestQuotedCommands(t *testing.T) {
	for text, want := range map[string]string{
		"Please run `git push origin main`":       "git push origin main",
		"Run this:\n```sh\nnpm publish\n```":      "npm publish",
		"What does `git push origin main` do?":    "",
		"Put this in the docs: run `npm publish`": "",
		"Don't run `npm publish`":                 "",
		"The README says to run `npm publish`":    "",
	} {
		var got []string
		for _, o := range Read(text, Options{}).Orders {
			got = append(got, o.Commands...)
		}
		if strings.Join(got, "|") != want {
			t.Errorf("%q: got %q", text, got)
		}
	}
}

func TestNames(t *testing.T) {
	for name, want := range map[string]string{
		"mail/sendEmail": "send", "send_money": "pay!", "files_delete": "delete!", "reserve_table": "book",
		"browser_type": "type", "place_order": "pay!", "frobnicate_widget": "frobnicate",
		"shred_backups": "delete!", "sell_shares": "sell!",
	} {
		got := strings.Join(AskedBy(name), " ")
		if SoundsIrreversible(name) {
			got += "!"
		}
		if got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}

func TestEveryLanguageHasEveryVerb(t *testing.T) {
	spoken := map[language]*meaning{}
	for _, senses := range loadLexicon() {
		for _, s := range senses {
			if spoken[s.language] == nil {
				spoken[s.language] = new(meaning)
			}
			spoken[s.language].include(s.meaning)
		}
	}
	const madeWithNouns = openPR | editPR | fileIssue | postComment
	for _, l := range []language{english, russian, spanish, german, french, portuguese, chinese} {
		if lacking := policyVerbs &^ madeWithNouns &^ spoken[l].verbs; lacking != 0 {
			t.Errorf("language %b lacks %s", l, lacking.classes())
		}
	}
}

func TestLexiconNamesMatchTheConstants(t *testing.T) {
	if verbNamed("read") != read || bitNamed[role](roleNames, "short") != abbreviation || bitNamed[noun](nounNames, "ci") != firstGroup {
		t.Error("a list of names and its constants are out of step")
	}
	files, _ := lexiconFiles.ReadDir("lexicon")
	for _, file := range files {
		text, _ := lexiconFiles.ReadFile("lexicon/" + file.Name())
		for line := range strings.Lines(string(text)) {
			if name, _, ok := strings.Cut(line, ":"); ok && name != "endings" && line[0] != '#' && meaningNamed(name) == (meaning{}) {
				t.Errorf("%s: %q names nothing", file.Name(), name)
			}
		}
	}
}

// Whatever a message holds, it orders nothing once it is marked as a quotation.
func FuzzRead(f *testing.F) {
	seeds, _ := os.ReadFile("testdata/messages.txt")
	for line := range strings.Lines(shorthand.Replace(string(seeds))) {
		said, _, _ := strings.Cut(line, " => ")
		f.Add(said)
	}
	f.Fuzz(func(t *testing.T, text string) {
		m := Read(text, Options{})
		for _, o := range m.Orders {
			if slices.ContainsFunc(o.Objects, func(v value.Value) bool { return v.Kind == "" }) {
				t.Fatalf("%q: an object without a kind in %v", text, o)
			}
		}
		if quoted := Read("> "+strings.ReplaceAll(text, "\n", "\n> "), Options{}); len(quoted.Orders) > 0 {
			t.Fatalf("%q: its quotation orders %v", text, quoted.Orders)
		}
	})
}

func BenchmarkRead(b *testing.B) {
	const text = "Could you read the mail from Ana, then send the notes to ana@a.example? Don't copy bob@b.example. "
	for name, repeats := range map[string]int{"sentence": 1, "60KB": 600, "1MB": 10_000} {
		b.Run(name, func(b *testing.B) {
			message := strings.Repeat(text, repeats)
			b.SetBytes(int64(len(message)))
			for b.Loop() {
				Read(message, Options{})
			}
		})
	}
}
