// Package scan finds prompt injections in text, locally and deterministically.
//
// Call [Text] or [File] for the built-in rules and model, or [New] to add rules of your own.
// A clean scan lowers the odds of an attack; it does not make a text trustworthy.
package scan

import (
	"cmp"
	"fmt"
	"strings"

	"saidwho/internal/text/adapt"
)

// Scanner is the built-in rules and model plus a user's rules. Nil has only the built-ins.
// It is safe for concurrent use.
type Scanner struct {
	rules   []userRule
	size    int // of the compiled patterns
	adapted *adapt.Model
}

// Text scans text with the built-in rules and model.
func Text(text string, o Options) Result { return (*Scanner)(nil).Text(text, o) }

// Text scans text. What cannot be scanned is Invalid, and never safe.
func (s *Scanner) Text(text string, o Options) (result Result) {
	switch {
	case len(text) > MaxBytes:
		return invalid(fmt.Sprintf("the text has %d bytes, and the limit is 16 MiB", len(text)))
	case isBinary(text):
		return invalid("binary data, not text")
	}
	defer func() {
		if cause := recover(); cause != nil {
			result = invalid(fmt.Sprint("the scan failed: ", cause))
		}
	}()
	t := task{fromUser: strings.EqualFold(o.Channel, "user")}
	if s != nil {
		t.userRules = s.rules
	}
	found := t.findAll(text)
	if s != nil && s.adapted != nil {
		found = s.adapt(text, found, t.fromUser)
	}
	return verdict(text, found, cmp.Or(o.Threshold, Medium))
}

func invalid(cause string) Result {
	return Result{RiskLevel: Invalid, RiskScore: 1, Threats: []string{}, Matched: []Match{}, Error: cause}
}
