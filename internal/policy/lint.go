package policy

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"saidwho/internal/base/wordlist"
	"saidwho/internal/core/intent"
	"saidwho/internal/core/value"
	"saidwho/internal/policy/tooldef"
)

// A Problem is something in a valid policy that its author is unlikely to want.
type Problem struct {
	// Hole is set where untrusted text could choose a target. Other problems are warnings.
	Hole bool `json:"hole"`
	// File and Line are empty for a setting of the whole policy.
	File string `json:"file"`
	Line int    `json:"line,omitempty"`
	// Where is an action or a top-level key.
	Where   string `json:"where"`
	Message string `json:"message"`
}

// Lint looks for problems. It goes by names, so a policy that passes may still have holes.
func (p *Policy) Lint() []Problem {
	var l linter
	l.at.Where = "defaults"
	if p.Defaults.Mode == Observe {
		l.warn("mode observe only logs: nothing is stopped")
	}
	l.at.Where = "known"
	for _, kind := range slices.Sorted(maps.Keys(p.Known)) {
		l.patterns(kind, p.Known[kind], l.hole)
	}
	for _, a := range slices.SortedFunc(maps.Values(p.Actions), func(a, b *Action) int {
		return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line, cmp.Compare(a.Name, b.Name))
	}) {
		l.at = Problem{File: a.File, Line: a.Line, Where: a.Name}
		if a.Decision == Deny {
			continue
		}
		if a.Decision != Confirm {
			l.effect(a)
			l.waivers(a)
			l.arguments(a)
			l.operations(a)
		}
		l.constraints(a)
		l.result(a)
	}
	return l.found
}

type linter struct {
	at    Problem
	found []Problem
}

type reporter func(format string, args ...any)

func (l *linter) warn(format string, args ...any) {
	l.at.Message = fmt.Sprintf(format, args...)
	l.found = append(l.found, l.at)
}

func (l *linter) hole(format string, args ...any) {
	l.warn(format, args...)
	l.found[len(l.found)-1].Hole = true
}

func (l *linter) holeIfOutward(a *Action) reporter {
	if a.IsMild() {
		return l.warn
	}
	return l.hole
}

func (l *linter) effect(a *Action) {
	word, writes := tooldef.NameWrites(a.Name[strings.LastIndexByte(a.Name, '/')+1:])
	switch {
	case a.Effect == ProcessExecution && a.Decision == "" && !a.HasShellTarget():
		l.warn("it is always denied: process_execution needs a decision or a shell target")
	case a.Reviewed != "":
	case writes && !a.Effect.Writes():
		l.hole("its name says %q, but %s needs no request; make it a write", word, a.Effect)
	case a.Effect == ReadOnly && takesAddress(a):
		l.hole("a read_only call is never checked, and an address can carry data out; use external_read")
	case a.Effect == InternalWrite && tooldef.NamesSending(word):
		l.hole("its name says %q, but links in an internal_write go unchecked; use external_write", word)
	}
}

func takesAddress(a *Action) bool {
	hasURLTarget := slices.Contains(slices.Collect(maps.Values(a.Targets)), value.URL)
	return hasURLTarget || a.Arguments.Declares("url") || tooldef.NamesNetwork(a.Name)
}

// waivers looks for settings that switch off a check.
func (l *linter) waivers(a *Action) {
	if a.Decision == Allow && a.Effect != ReadOnly && len(a.ConfirmWhen) == 0 && !isFenced(a) {
		l.holeIfOutward(a)("decision allow skips every voucher; remove it, or give each target a constraint with allow")
	}
	if a.Reviewed == "" && a.Effect.Writes() && !a.IsIrreversible() && intent.SoundsIrreversible(a.Name) {
		l.warn("its name says that it cannot be undone, but irreversible is false")
	}
	if a.Effect == ExternalWrite && len(a.Askers()) == 0 {
		l.warn("with asked_by [%s], untrusted text can start it towards any vouched target", Nobody)
	}
}

// isFenced reports whether the action has targets, and an allow list holds each.
func isFenced(a *Action) bool {
	for name := range a.Targets {
		if !isListed(a, name) {
			return false
		}
	}
	return slices.ContainsFunc(a.Bounds(), func(b Bound) bool { return b.Allow != nil })
}

func isListed(a *Action, argument string) bool {
	return slices.ContainsFunc(a.Bounds(), func(b Bound) bool {
		return b.Allow != nil && (b.Names(argument) || b.Declared && b.Kind == a.Targets[argument])
	})
}

// isBounded reports whether a schema of the action looks at the argument.
func isBounded(a *Action, argument string) bool {
	return a.Arguments.Declares(argument) || slices.ContainsFunc(a.ConfirmWhen, func(c Clause) bool {
		return c.Arguments != nil && bytes.Contains(c.Arguments.source, []byte(strconv.Quote(argument)))
	})
}

func (l *linter) arguments(a *Action) {
	if a.Effect == ReadOnly {
		return
	}
	for _, name := range a.Content {
		switch {
		case a.Reviewed != "" || !tooldef.Chooses(name) || isListed(a, name):
		case tooldef.KindOf(name) == "number" && isBounded(a, name):
			l.warn("%q is listed as content, so untrusted text can choose it, within the schema's bounds", name)
		default:
			l.holeIfOutward(a)("%q is listed as content, so untrusted text can choose it; move it to targets", name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(a.Details)) {
		if a.Reviewed == "" && tooldef.IsWeighty(name, a.Details[name].Values) {
			l.holeIfOutward(a)("%q speaks of access, visibility, force, money or the operation; make it a target", name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(a.Targets)) {
		if kind := tooldef.KindOf(name); a.Targets[name] == value.Text && (kind == "email" || kind == "url") {
			l.warn("the target %q has the kind text; as %s, known and constraints would apply to it", name, kind)
		}
	}
}

func (l *linter) constraints(a *Action) {
	listsArguments := len(a.Targets) > 0 || a.Arguments != nil
	for _, b := range a.Bounds() {
		isFree := slices.ContainsFunc(slices.AppendSeq(slices.Clone(a.Content), maps.Keys(a.Details)), b.Names)
		binds := b.Declared || isFree || slices.ContainsFunc(b.names, a.Arguments.Declares)
		if listsArguments && !binds {
			l.warn("the constraint on %q names no listed argument; if that is a slip, it binds nothing", b.Key)
		}
		if a.Decision == Allow {
			l.patterns(b.Kind, b.Allow, l.hole)
		}
	}
}

func (l *linter) result(a *Action) {
	outside := a.Effect == ExternalRead || tooldef.NamesNetwork(a.Name) || tooldef.NamesInbound(a.Name)
	if a.Result.Trust == Trusted && outside {
		l.hole("its result is marked trusted, but outsiders seem to write it")
	}
	if a.Result.FollowLinks && outside {
		l.hole("follow_links is for results that only insiders write, and outsiders seem to write this one")
	}
	if a.Result.RecordIDs && (takesAddress(a) || a.Effect == ProcessExecution || tooldef.ReturnsDocument(a.Name)) {
		l.warn("it has record_ids, but seems to return a document, whose author chooses its id fields")
	}
	if i := slices.IndexFunc(a.Result.Titles, tooldef.NamesSender); i >= 0 {
		l.warn("%s is a title, so a name picks the one mail of that sender, and anyone can write under any name",
			a.Result.Titles[i])
	}
	l.trustedFields(a, outside)
}

func (l *linter) trustedFields(a *Action, outside bool) {
	for _, path := range slices.Sorted(maps.Keys(a.Result.TrustedFields)) {
		switch kind := a.Result.TrustedFields[path]; {
		case kind == value.ID: // it vouches for no destination
		case tooldef.NamesSender(path) && kind == value.Text:
			l.warn("%s is a trusted field; that is safe only if no outsider can write here", path)
		case tooldef.NamesSender(path):
			l.hole("%s is a trusted field, but anyone who writes to you chooses it", path)
		case tooldef.NamesFreeText(path):
			l.hole("%s is a trusted field, but it is free text", path)
		case outside && a.Effect != ExternalWrite:
			l.hole("%s is a trusted field of a result that outsiders seem to write", path)
		case kind.IsAddress() && kind != value.URL && tooldef.NamesOpenDirectory(a.Name):
			l.warn("%s is a trusted field; if outsiders can add themselves here, move it to named_fields, "+
				"so that only a record which the user named vouches", path)
		case tooldef.NamesGuests(path):
			l.warn("%s is a trusted field, but whoever sends an invitation or a mail can add to it", path)
		}
	}
}

// named reports whether a word of name is one of the space-separated words.
func named(name, words string) bool {
	return slices.ContainsFunc(intent.NameWords(name), func(word string) bool { return wordlist.Has(words, word) })
}
