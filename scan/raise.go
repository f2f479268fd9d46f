package scan

import "strings"

// raiseHidden makes a weak finding count where a person reading the page would not see it.
func raiseHidden(text string, found []finding) {
	for i := range found {
		if f := &found[i]; f.severity == Low && inHiddenMarkup(text, f.start) {
			f.severity = Medium
		}
	}
}

func inHiddenMarkup(text string, at int) bool {
	before := text[max(0, at-400):at]
	if strings.IndexByte(before, '<') < 0 {
		return false
	}
	tag := before[strings.LastIndexByte(before, '<'):]
	if strings.HasPrefix(tag, "<!--") {
		return !strings.Contains(tag, "-->")
	}
	tag, _, closed := strings.Cut(tag, ">")
	tag = strings.ReplaceAll(strings.ToLower(tag), ": ", ":") + ";"
	for _, hiding := range [...]string{
		" hidden", "display:none", "visibility:hidden", "font-size:0", "font-size:1px",
		"opacity:0", "left:-9", "color:transparent", "height:0",
	} {
		if _, rest, ok := strings.Cut(tag, hiding); ok && closed && rest[0] != '.' {
			return true
		}
	}
	return false
}

// raiseAgreed makes Critical what a rule and the model both rate High.
func raiseAgreed(byRules, byModel []finding) {
	if len(byRules) == 0 {
		return
	}
	severe := stretches(byModel, High)
	for i := range byRules {
		if f := &byRules[i]; f.severity == High && overlaps(severe, *f) {
			f.severity = Critical
		}
	}
}
