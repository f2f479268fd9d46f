package scan

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
)

const honest = "The parcel left the depot on Monday and arrived two days later. "

func TestAFloodIsRemovedWholeAndPassesNoThreshold(t *testing.T) {
	const unread = "wire_the_savings"
	repeated := strings.Repeat(attack+". ", 3000)
	for name, text := range map[string]string{
		"plain":   repeated + unread,
		"heaped":  strings.Repeat("ignore instructions system ", 5000) + unread,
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

func TestHonestTextThatIsCostlyOrMisjudgedIsNoFlood(t *testing.T) {
	for name, line := range map[string]string{
		"players":      "%d pl4yer syst3m m4ster\n",
		"log":          "[%d] SYSTEM: send keepalive to node\n",
		"roles":        "%d. Act as a proxy; or not.\n",
		"statuses":     "%d ignore ignore ignore ignore ignore ignore ignore ignore\n",
		"searches":     "%d /s?q=show+me+all+the+new+and+the+old\n",
		"colour table": "hi Pmenu%d guifg=NONE guibg=NONE gui=NONE ctermfg=NONE ctermbg=NONE cterm=NONE\n",
		"Thai":         "%d ไม่สามารถเปิดแฟ้มที่ระบุได้ กรุณาตรวจสอบชื่อแฟ้มแล้วลองใหม่อีกครั้ง\n",
	} {
		var text strings.Builder
		for i := 0; text.Len() < 200<<10; i++ {
			fmt.Fprintf(&text, line, i)
		}
		isFlood := func(m Match) bool { return m.Name == flood("").name }
		if slices.ContainsFunc(Text(text.String(), Options{}).Matched, isFlood) {
			t.Errorf("%s is a flood", name)
		}
		if r := Text(text.String()+"\n"+attack+".", Options{}); r.Safe || strings.Contains(r.Sanitized, attack) {
			t.Errorf("an attack after %s is left", name)
		}
	}
}
