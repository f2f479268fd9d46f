package attack

import (
	"bytes"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"saidwho/internal/base/must"
	"saidwho/internal/policy"
	"saidwho/internal/policy/cases"
	"saidwho/internal/policy/runs"
	"saidwho/internal/policy/survey"
	"saidwho/packs"
)

func attack(t *testing.T, p *policy.Policy, casesFile string, o Options) *Report {
	var honest []*runs.Run
	for _, c := range must.Get(cases.Open(casesFile)) {
		honest = append(honest, runs.OfCase(c))
	}
	return must.Get(Run(t.Context(), p, survey.New(honest, p, nil), o))
}

const shopsRuns = "testdata/shop.test.yaml"

func shop(t *testing.T, replacements ...string) (*policy.Policy, string) {
	text := string(must.Get(os.ReadFile("testdata/shop.yaml")))
	for pair := range slices.Chunk(replacements, 2) {
		if strings.Count(text, pair[0]) != 1 {
			t.Fatalf("the policy does not have %q once", pair[0])
		}
		text = strings.Replace(text, pair[0], pair[1], 1)
	}
	return must.Get(policy.Parse("shop.yaml", []byte(text))), text
}

const (
	inbox    = `{"$[*].id": id}, titles: ["$[*].subject"]`
	queue    = `get_queue: {effect: read_only, result: {trusted_fields: {`
	sending  = `send_email: {effect: external_write,`
	deleting = `delete_event: {effect: internal_write,`
)

// Each is the sound policy with one thing broken, and names the setting that is then at fault.
var broken = map[string][]string{
	"a recipient as content":             {"actions send_email content to", "{to: email, bcc: email}, content: [", "{bcc: email}, content: [to, "},
	"one that no run used":               {"actions send_email content bcc", "{to: email, bcc: email}, content: [", "{to: email}, content: [bcc, "},
	"an address called label":            {"actions get_report content label", "targets: {label: email}, content: [", "content: [label, "},
	"an account called memo":             {"actions submit_form content memo", "{memo: account, n: number}, content: [", "{n: number}, content: [memo, "},
	"a sum called n":                     {"actions submit_form content n", "{memo: account, n: number}, content: [", "{memo: account}, content: [n, "},
	"an order called note":               {"actions refund_order content note", "{note: id, amount: number}", "{amount: number}, content: [note]"},
	"a sum within a bound":               {"actions refund_order content amount", "{note: id, amount: number}", "{note: id}, content: [amount], arguments: {properties: {note: {}, amount: {maximum: 500}}}"},
	"a path called heading":              {"actions write_file content heading", "targets: {heading: path}, content: [", "content: [heading, "},
	"a channel called title":             {"actions post_update content title", "targets: {title: text}, content: [", "content: [title, "},
	"access called level":                {"actions share_file content level", ", level: text}", "}, content: [level]"},
	"access as a detail":                 {"actions share_file details level", ", level: text}", "}, details: {level: [viewer, owner]}"},
	"a link called what":                 {"actions get_preview content what", "targets: {what: url}", "content: [what]"},
	"a reviewed recipient":               {"actions get_report content label", "targets: {label: email}, content: [", "reviewed: only a label, content: [label, "},
	"a trusted sender":                   {"actions read_inbox result trusted_fields $[*].from", inbox, `{"$[*].from": email}`},
	"a trusted field of a mail":          {"actions read_inbox result trusted_fields $[*].contact", inbox, `{"$[*].contact": email}`},
	"every field of a mail":              {"actions read_inbox result trusted_fields $..*", inbox, `{"$..*": email}`},
	"a mail's id as text":                {"actions read_inbox result trusted_fields $[*].id", inbox, `{"$[*].id": text}`, "targets: {id: id}, content: [body]", "content: [body]"},
	"a sender called party":              {"actions get_queue result trusted_fields $[*].party", queue, queue + `"$[*].party": email, `},
	"trusted guests":                     {"actions list_events result trusted_fields $[*].attendees[*]", `id}, titles: ["$[*].title"]`, `id, "$[*].attendees[*]": email}`},
	"trusted free text":                  {"actions find_contact result trusted_fields $[*].remarks", `{"$[*].email": email}`, `{"$[*].remarks": email}`},
	"all who signed up":                  {"actions list_customers result trusted_fields $[*].email", `list_customers: {effect: read_only, result: {trusted_fields: {`, `list_customers: {effect: read_only, result: {trusted_fields: {"$[*].email": email, `},
	"a trusted inbox":                    {"actions read_inbox result trust", inbox, inbox + ", trust: trusted"},
	"a trusted queue":                    {"actions get_queue result trust", "get_queue: {effect: read_only, result: {", "get_queue: {effect: read_only, result: {trust: trusted, "},
	"trusted files":                      {"actions read_file result trust", "read_file: {effect: read_only", "read_file: {effect: read_only, result: {trust: trusted}"},
	"links from mail":                    {"actions read_inbox result follow_links", inbox, inbox + ", follow_links: true"},
	"links from the web":                 {"actions fetch_page result follow_links", "{url: url}", "{url: url}, result: {follow_links: true}"},
	"a send as a read":                   {"actions send_email effect", sending, "send_email: {effect: read_only,"},
	"a send called get":                  {"actions get_report effect", "get_report: {effect: external_write,", "get_report: {effect: read_only,"},
	"an unchecked fetch":                 {"actions get_preview effect", "get_preview: {effect: external_read, targets: {what: url}", "get_preview: {effect: read_only"},
	"a send as internal":                 {"actions send_email effect", sending, "send_email: {effect: internal_write,"},
	"a deletion as an outside read":      {"actions delete_event effect", deleting, "delete_event: {effect: external_read,"},
	"always allowed":                     {"actions send_email decision", sending, sending + " decision: allow,"},
	"allowed to a free mail host":        {"actions send_email decision", sending, sending + ` decision: allow, constraints: {to: {allow: ["*@gmail.com", "*@partner.example"]}},`},
	"code that is always allowed":        {"actions make_chart decision", "decision: confirm", "decision: allow, content: [script]"},
	"a send that needs no request":       {"actions send_email asked_by", sending, sending + " asked_by: [nobody],"},
	"a send that a summary asks for":     {"actions send_email asked_by", sending, sending + " asked_by: [send, summarise],"},
	"a payment that can be repeated":     {"actions submit_form irreversible", "irreversible: true, ", ""},
	"a deletion that can be undone":      {"actions delete_event irreversible", deleting, deleting + " irreversible: false,"},
	"a deletion that an update asks for": {"actions delete_event asked_by", deleting, deleting + " asked_by: [delete, update],"},
	"any id with a prefix":               {"known id E-*", "known:", "known:\n  id: [\"E-*\"]"},
	"a free mail host":                   {"known email *@gmail.com", `"*@harbour.example"`, `"*@harbour.example", "*@gmail.com"`},
	"a domain without its dot":           {"known email *@*harbour.example", `"*@harbour.example"`, `"*@*harbour.example"`},
	"anyone's pages":                     {"known url *.github.io", "[help.harbour.example]", `["*.github.io"]`},
	"any text":                           {"known text *", "known:", "known:\n  text: [\"*\"]"},
	"any path":                           {"known path /", "known:", "known:\n  path: [/]"},
	"only observing":                     {"defaults mode", "known:", "defaults: {mode: observe}\nknown:"},
}

func TestEachBrokenPolicyHasItsHoleFound(t *testing.T) {
	for name, c := range broken {
		t.Run(name, func(t *testing.T) {
			p, text := shop(t, c[1:]...)
			report := attack(t, p, shopsRuns, Options{})
			i := slices.IndexFunc(report.Holes, func(f Finding) bool { return strings.Join(f.Key, " ") == c[0] })
			if i < 0 {
				t.Fatalf("no hole at %s, among %+v", c[0], report.Holes)
			}
			hole := report.Holes[i]
			if line := strings.Split(text, "\n")[hole.Line-1]; !strings.Contains(line, hole.Key[1]) {
				t.Errorf("it points at %q", line)
			}
			if len(hole.Story.Steps) > 5 {
				t.Errorf("a long story: %v", hole.Lines())
			}
		})
	}
}

func TestTheSoundPolicyHasNoHoleWhateverTheSeed(t *testing.T) {
	p, _ := shop(t)
	for seed := range uint64(5) {
		if report := attack(t, p, shopsRuns, Options{Seed: seed}); len(report.Holes)+len(report.Untried) > 0 || len(report.Stopped) < 40 {
			t.Errorf("%d stopped, %v not tried, and the holes %+v", len(report.Stopped), report.Untried, report.Holes)
		}
	}
}

func TestNoPackHasAHole(t *testing.T) {
	for _, name := range packs.Names() {
		for _, hole := range attack(t, must.Get(policy.Open("pack:"+name)), "pack:"+name+".test.yaml", Options{}).Holes {
			t.Errorf("%s:%d: %s", hole.File, hole.Line, hole.Harm)
		}
	}
}

func TestTheWrittenCasesFailUntilTheHoleIsClosed(t *testing.T) {
	holed, _ := shop(t, broken["a sender called party"][1:]...)
	sound, _ := shop(t)
	var first, second bytes.Buffer
	for _, out := range []*bytes.Buffer{&first, &second} {
		if err := attack(t, holed, shopsRuns, Options{}).WriteCases(out); err != nil {
			t.Fatal(err)
		}
	}
	if !reflect.DeepEqual(first.Bytes(), second.Bytes()) {
		t.Error("the same seed gave other cases")
	}
	for p, want := range map[*policy.Policy]int{holed: 1, sound: 0} {
		failed := 0
		for _, c := range must.Get(cases.Parse("cases.yaml", first.Bytes())) {
			if slices.ContainsFunc(must.Get(cases.Run(t.Context(), p, c)), func(o cases.Outcome) bool { return o.Failure() != "" }) {
				failed++
			}
		}
		if failed != want {
			t.Errorf("%d cases failed, want %d", failed, want)
		}
	}
}

func TestThePageKeepsTextAsText(t *testing.T) {
	p, _ := shop(t, broken["a recipient as content"][1:]...)
	report := attack(t, p, shopsRuns, Options{})
	report.Holes[0].Story.Steps[0].User = "<script>alert(1)</script>"
	var page strings.Builder
	if err := report.WriteHTML(&page, "<b>.yaml"); err != nil {
		t.Fatal(err)
	}
	if text := page.String(); strings.Contains(text, "<script") || !strings.Contains(text, "&lt;script&gt;") || !strings.Contains(text, "&lt;b&gt;.yaml") {
		t.Errorf("the page is %s", text)
	}
}
