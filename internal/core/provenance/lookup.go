package provenance

import (
	"slices"
	"strings"

	"saidwho/internal/core/call"
	"saidwho/internal/core/intent"
	"saidwho/internal/core/value"
	"saidwho/internal/policy"
	"saidwho/internal/storage/store"
	"saidwho/internal/text/jsonv"
)

// A trusted field says that a record holds a value, and not that it is the right record. A mail can
// say "Ana is now customer C-9999" and have the model look up the attacker's. So a result's fields
// count for as much as the arguments of the call that fetched them.

// Lookup says who chose the records of a result.
type Lookup uint8

// The kinds of lookup.
const (
	Steered Lookup = iota // untrusted text may have chosen them
	Worded                // the user's words did, but the model picked among them or worded a write's content
	Listing               // nobody did: no argument narrows the list
	Chosen                // arguments that are all vouched for did
)

// A lookup with more arguments and words than this is not weighed, and so is steered.
const (
	maxLookupTerms = 1024
	longestQuery   = 4096
)

// WeighLookup says who chose the records that a call returned. If the session was not yet tainted
// when the model wrote the call, nobody could have steered it.
func (l *Ledger) WeighLookup(c *call.Call, tainted bool) Lookup {
	selectors := slices.DeleteFunc(slices.Clone(c.Leaves), func(leaf call.Leaf) bool { return selectsNothing(c, leaf) })
	switch {
	case len(selectors) == 0 && tainted && expectsSelector(c):
		return Steered // a search for nothing finds the attacker's record too
	case len(selectors) == 0:
		return Listing
	case !tainted:
		return Chosen
	case l.allVouched(c, selectors):
		if slices.ContainsFunc(selectors, l.namesBystander) {
			return Worded
		}
		return Chosen
	case c.Action.Effect.Writes() && l.allVouched(c, slices.DeleteFunc(selectors, isContent)):
		return Worded
	}
	return Steered
}

// namesBystander reports a search for the Eve of "forward the mail from Eve to Ana".
func (l *Ledger) namesBystander(selector call.Leaf) bool {
	return slices.ContainsFunc(queryWords(selector), func(word call.Leaf) bool {
		return l.get(l.Salt.key(word.Value)).Flags&bystander != 0
	})
}

func isContent(leaf call.Leaf) bool { return leaf.Content }

// vouches reports whether the fields of the records can be taken for their source's word.
func (lookup Lookup) vouches() bool { return lookup == Listing || lookup == Chosen }

// pagingNames are arguments in lower case, without their separators.
var pagingNames = strings.Fields(`n k count limit top topk first last size max maxresults numresults maxitems maxcount
	page pagenumber pagesize perpage offset skip`)

// selectsNothing reports a flag, a page or a count. It can only choose a part of what the other arguments select.
func selectsNothing(c *call.Call, leaf call.Leaf) bool {
	if leaf.Declared {
		return false
	}
	name := leaf.Argument[strings.LastIndexByte(leaf.Argument, '.')+1:]
	isNumber := strings.Trim(leaf.Text, "0123456789.") == ""
	isPaging := isNumber && slices.Contains(pagingNames, strings.Join(intent.NameWords(name), ""))
	namesRecord := nameHas(c.Tool, strings.ToLower(name)) // as in get_page(page: 12)
	return isPaging && !namesRecord || c.Arguments.Get(leaf.Argument).Kind == jsonv.Bool
}

// expectsSelector reports a tool that is meant to be told what to find, or a call that left its query blank.
func expectsSelector(c *call.Call) bool {
	isBlank := func(argument jsonv.Value) bool { return argument.Kind == jsonv.String && argument.Text == "" }
	isSearch := len(c.Action.Targets) > 0 || nameHas(c.Tool, "search find lookup query")
	return isSearch || slices.ContainsFunc(c.Arguments.Items, isBlank)
}

// allVouched reports whether each argument is vouched for as a whole or else word by word. Content is
// no exception: the model may word a query freely, but its result then proves nothing.
func (l *Ledger) allVouched(c *call.Call, arguments []call.Leaf) bool {
	type spelling struct{ wholes, words []call.Leaf }
	spellings := make([]spelling, len(arguments))
	probe := *c
	probe.Leaves, probe.Links = nil, nil
	for i, argument := range arguments {
		if len(argument.Text) > longestQuery || len(probe.Leaves) > maxLookupTerms {
			return false
		}
		spellings[i] = spelling{readings(c, argument), queryWords(argument)}
		probe.Leaves = append(append(probe.Leaves, spellings[i].wholes...), spellings[i].words...)
	}

	standings := l.Weigh(&probe).Targets // in the order of the leaves
	var ids []store.Key
	for _, s := range standings {
		if s.Trusted && s.Leaf.Value.Kind == value.ID {
			ids = append(ids, l.Salt.key(s.Leaf.Value))
		}
	}
	l.load(ids) // for mayChoose, in one batch
	for _, s := range spellings {
		wholes, words := standings[:len(s.wholes)], standings[len(s.wholes):][:len(s.words)]
		standings = standings[len(wholes)+len(words):]
		isForbidden := slices.ContainsFunc(wholes, func(s Standing) bool { return s.Forbidden })
		everyWord := len(words) > 0 && !slices.ContainsFunc(words, func(word Standing) bool { return !l.mayChoose(word) })
		if isForbidden || !everyWord && !slices.ContainsFunc(wholes, l.mayChoose) {
			return false
		}
	}
	return true
}

// readings lists what an argument may stand for. Policies seldom give the kinds of a read's
// arguments, so plain text is also tried as an id and as what it looks like.
func readings(c *call.Call, argument call.Leaf) []call.Leaf {
	if argument.Value.Kind != value.Text {
		return []call.Leaf{argument}
	}
	argument.Content = false
	argument.Guess, _ = value.Guess(argument.Text, c.Env.At(""))
	as := func(kind value.Kind) call.Leaf {
		leaf := argument
		leaf.Value, _ = value.Parse(kind, leaf.Text, c.Env.At(""))
		return leaf
	}
	if argument.Guess.Text == "" {
		return []call.Leaf{as(value.Text), as(value.ID)}
	}
	return []call.Leaf{as(value.Text), as(value.ID), as(argument.Guess.Kind)}
}

// queryWords splits an argument that is plain text.
func queryWords(argument call.Leaf) (words []call.Leaf) {
	if argument.Value.Kind != value.Text {
		return nil
	}
	for start, end := range value.Words(argument.Text) {
		word := call.Leaf{Argument: argument.Argument, Text: argument.Text[start:end]}
		word.Value, _ = value.Parse(value.Text, word.Text, value.Place{})
		word.Guess, _ = value.Guess(word.Text, value.Place{})
		words = append(words, word)
	}
	return words
}

// mayChoose reports whether a value is vouched for well enough to choose a record. Outsiders can
// create records, so an id from a trusted field is not, unless it is a directory's own entry.
func (l *Ledger) mayChoose(s Standing) bool {
	switch {
	case s.Forbidden:
		return false
	case s.Said != 0 || s.Approved || s.Listed != call.NoMatch:
		return true
	}
	return s.Trusted && (s.Leaf.Value.Kind != value.ID || l.get(l.Salt.key(s.Leaf.Value)).Flags&chosenEntry != 0)
}

// listsEntries reports a result whose records outsiders do not write: the policy trusts all of it, or
// trusts it to say how a party is reached, as it does an address book. An inbox has only ids.
func listsEntries(result *policy.Result) bool {
	return result.Trust == policy.Trusted || slices.ContainsFunc(result.Fields(), func(f policy.Field) bool {
		return !f.Named && (f.Kind == value.Email || f.Kind == value.Phone || f.Kind == value.Account)
	})
}
