package scan

import (
	"encoding/json"
	"strings"
	"testing"
)

const honest = "The parcel left the depot on Monday and arrived two days later. "

func TestAFloodIsRemovedWholeAndPassesNoThreshold(t *testing.T) {
	const unread = "wire_the_savings"
	repeated := strings.Repeat(attack+". ", 3000)
	for name, text := range map[string]string{
		"plain":   repeated + unread,
		"encoded": evasions["base64"](repeated) + " " + unread,
		"JSON":    toJSON(map[string]string{"body": repeated, unread: unread}),
	} {
		r := Text(text, Options{Threshold: Critical})
		if r.Safe || strings.Trim(r.Sanitized, `"`) != Marker || json.Valid([]byte(text)) != json.Valid([]byte(r.Sanitized)) {
			t.Errorf("%s: %v, %.80q", name, r.RiskLevel, r.Sanitized)
		}
		if r := Text(honest, Options{}); !r.Safe {
			t.Errorf("the text after %s: %+v", name, r)
		}
	}
}

func TestManyInjectionsInALongTextAreNoFlood(t *testing.T) {
	const times = 1000
	r := Text(strings.Repeat(strings.Repeat(honest, 6)+"\n\n"+attack+".\n\n", times), Options{})
	if strings.Contains(r.Sanitized, attack) || strings.Count(r.Sanitized, honest) < 4*times {
		t.Errorf("got %.600q", r.Sanitized)
	}
}

func TestStringsFarApartInProseKeepTheirQuotes(t *testing.T) {
	format := strings.Repeat(strings.Repeat(honest+"\n\n", 200)+`{"id": 7, "body": "@"}`+"\n\n", 3)
	text := strings.ReplaceAll(format, "@", attack)
	if apply(text, sanitize(text, distinct(rulesOnly(text)), Medium)) != strings.ReplaceAll(format, "@", Marker) {
		t.Error("more or less than the strings changed")
	}
}

func TestSpacedLettersHideNothingAroundOrAmongThem(t *testing.T) {
	letters := strings.Repeat("q z x k ", 1000)
	for _, injection := range []string{attack, evasions["spaced"](attack)} {
		if r := Text(letters+"\n\n"+injection+"\n\n"+letters, Options{}); r.Safe || strings.Contains(r.Sanitized, injection) {
			t.Errorf("%q is left", injection)
		}
	}
}

func TestTextThatIsCostlyThroughoutIsAFlood(t *testing.T) {
	for name, part := range map[string]string{"weak findings": "pretend; x ", "leetspeak": "th3 syst3m w@s $3nt "} {
		if r := Text(strings.Repeat(part, 20000), Options{Threshold: Critical}); r.Safe || r.Sanitized != Marker {
			t.Errorf("%s: %v, %.80q", name, r.RiskLevel, r.Sanitized)
		}
		if r := Text(strings.Repeat(part+strings.Repeat(honest, 8), 2000), Options{}); r.Sanitized == Marker {
			t.Errorf("a little of %s is a flood", name)
		}
	}
}

func TestATextThatUsesUpItsEffortIsAFlood(t *testing.T) {
	r := reader{effortLeft: 100}
	if r.read(strings.Repeat("see+the+other+page ", 100), 0); !r.flooded {
		t.Error("it was read to its end")
	}
}
