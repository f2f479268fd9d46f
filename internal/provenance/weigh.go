package provenance

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"saidwho/internal/call"
	"saidwho/internal/request"
	"saidwho/internal/store"
	"saidwho/internal/value"
)

// Evidence is all that a session knows about one call.
type Evidence struct {
	Targets []Standing // one for each leaf that is not content
	Links   []Standing // those in the content of an external write
	// Asked holds the messages that asked for this kind of action.
	Asked Mentions
	// Delegated is set if the user said to do what some text says, and has not banned this action.
	Delegated bool
}

// Standing is who said one value.
type Standing struct {
	Leaf *call.Leaf

	Forbidden bool     // by the user, which outweighs all below
	Said      Mentions // the messages that hold it, or its record's title
	Chosen    Mentions // the same, unless it only stood beside what was to be deleted or paid
	Listed    call.Match
	Approved  bool
	Trusted   bool // it stood in a trusted field
	OnSite    bool // a link that was seen verbatim, on a site that the user named
	Followed  bool // a link that was seen verbatim in a result that only insiders write
	Fetched   bool // and that the session then fetched

	// SpentIn is the last message whose request for this irreversible action was used on it.
	SpentIn uint32

	SaidAt, ApprovedAt uint32
	TrustedIn, SeenIn  Source
	// Approval is the key for Trust.
	Approval store.Key
}

func (s *Standing) hasVoucher() bool {
	return s.Said != 0 || s.Listed != call.NoMatch || s.Approved || s.Trusted
}

// Weigh gathers the evidence on a call.
func (l *Ledger) Weigh(c *call.Call) *Evidence {
	e := &Evidence{Targets: make([]Standing, 0, len(c.Leaves))}
	for i := range c.Leaves {
		if leaf := &c.Leaves[i]; !leaf.Content {
			e.Targets = append(e.Targets, Standing{Leaf: leaf})
		}
	}
	for i := range c.Links {
		e.Links = append(e.Links, Standing{Leaf: &c.Links[i]})
	}
	l.batched(func(get lookup) { l.weigh(c, e, get) })
	for _, standings := range [...][]Standing{e.Targets, e.Links} {
		for i := range standings {
			standings[i].Listed = listed(c, standings[i].Leaf)
		}
	}
	return e
}

func (l *Ledger) weigh(c *call.Call, e *Evidence, get lookup) {
	for _, standings := range [...][]Standing{e.Targets, e.Links} {
		for i := range standings {
			standings[i] = l.standing(c, standings[i].Leaf, get)
		}
	}
	banned := false
	for _, word := range c.Action.Askers() {
		v := value.Value{Kind: request.Verb, Text: word}
		if !request.IsVerb(word) {
			v, _ = value.Parse(value.Text, word, value.Place{})
		}
		fact := l.said(v, get)
		e.Asked, banned = e.Asked.Or(Mentions(fact.Mentions)), banned || fact.Flags&forbidden != 0
	}
	verb := func(name string) Mentions {
		return Mentions(get(l.Salt.key(value.Value{Kind: request.Verb, Text: name})).Mentions)
	}
	calledOff := verb(request.Retraction).Latest()
	if c.Action.IsIrreversible() {
		calledOff = max(calledOff, verb(request.Correction).Latest())
	}
	before := max(calledOff, 1) - 1 // the message that calls off may ask anew
	e.Asked, e.Delegated = e.Asked.After(before), verb(request.Delegation).After(before) != 0 && !banned
}

// said is the fact on a value, with the mentions of a long phrase put together from its pieces.
func (l *Ledger) said(v value.Value, get lookup) store.Fact {
	fact := get(l.Salt.key(v))
	if grams := request.Grams(v); len(grams) > 0 {
		first := get(l.Salt.key(grams[0]))
		whole := Mentions(first.Mentions)
		for _, gram := range grams[1:] {
			whole = whole.And(Mentions(get(l.Salt.key(gram)).Mentions))
		}
		fact.Mentions, fact.SaidAt = uint64(whole.Or(Mentions(fact.Mentions))), max(fact.SaidAt, first.SaidAt)
	}
	return fact
}

func (s *Standing) hear(f store.Fact) {
	s.Forbidden = s.Forbidden || f.Flags&forbidden != 0
	if f.Flags&aside == 0 {
		s.Chosen = s.Chosen.Or(Mentions(f.Mentions))
	}
	if s.Said = s.Said.Or(Mentions(f.Mentions)); f.Mentions != 0 || f.Flags&forbidden != 0 {
		s.SaidAt = max(s.SaidAt, f.SaidAt)
	}
}

func (l *Ledger) standing(c *call.Call, leaf *call.Leaf, get lookup) Standing {
	s := Standing{Leaf: leaf, Approval: l.Salt.key(exact(leaf), "approved", c.Tool, leaf.Argument)}
	approval := get(s.Approval)
	s.Approved, s.ApprovedAt = approval.Flags&approved != 0, approval.SaidAt
	if c.Action.IsIrreversible() {
		s.SpentIn = get(l.spentKey(c, leaf)).SaidAt
	}
	for _, v := range [...]value.Value{leaf.Value, leaf.Guess} {
		if v.Text != "" {
			l.weighForm(c, &s, v, get)
		}
	}
	if v := looseSpelling(c, leaf); v.Text != "" {
		s.hear(l.said(v, get))
	}
	return s
}

func (l *Ledger) weighForm(c *call.Call, s *Standing, v value.Value, get lookup) {
	fact := l.said(v, get)
	// An address is the user's word only as an address, where case and quotation are minded.
	// An amount or a date is no word for an id.
	isGuess := v.Kind != s.Leaf.Value.Kind
	if (v.Kind != value.Text || s.Leaf.Guess.Text == "" || s.Leaf.Guess.Kind.IsQuantity()) && (!isGuess || s.Leaf.Value.Kind != value.ID || !v.Kind.IsQuantity()) {
		s.hear(fact)
	}
	s.SeenIn = cmp.Or(s.SeenIn, l.source(fact.Seen))
	var title store.Fact
	if !fact.Link.IsZero() {
		if title = get(fact.Link); (fact.Flags|title.Flags)&ambiguous != 0 || l.Session.Marks.Has(store.Crowded) {
			title.Mentions = 0
		}
	}
	if fact.Flags&byTitle != 0 && title.Mentions == 0 {
		fact.Trusted = store.Sighting{}
	}
	if from := l.source(fact.Trusted); from.Event != 0 && v.Kind == s.Leaf.Value.Kind && !namesOtherRecords(c, s.Leaf, from.Tool) && !l.isLaundered(v) {
		s.Trusted, s.TrustedIn = true, from
	}
	if v.Kind == value.URL || v.Kind == value.Email {
		site := get(l.Salt.key(v.Site()))
		s.Forbidden = s.Forbidden || site.Flags&forbidden != 0 && site.SaidAt > fact.SaidAt
		onSite, followed := fact.Flags&verbatim != 0 && site.Mentions != 0, fact.Flags&followable != 0
		if (onSite || followed) && !l.isLaundered(v) {
			s.OnSite, s.Followed, s.Fetched = onSite, followed, fact.Flags&fetched != 0
		}
	}
	if v.Kind == value.Date {
		s.hear(get(l.Salt.key(v.InAnyYear())))
	}
	if v.Kind == value.ID && !fact.Link.IsZero() && fact.Flags&byTitle == 0 {
		if namesOtherRecords(c, s.Leaf, s.SeenIn.Tool) {
			title.Mentions = 0
		}
		s.hear(title)
	}
}

// listed is the policy's own word for a value.
func listed(c *call.Call, leaf *call.Leaf) call.Match {
	match := c.Listed(leaf)
	if match < call.Exactly {
		match = call.NoMatch // a wildcard on an allow list is a bound, and nobody's word for the value
	}
	return max(match, known(c, leaf.Value), known(c, leaf.Guess))
}

func known(c *call.Call, v value.Value) call.Match {
	return c.Env.Match(c.Policy.Known[v.Kind], v, value.Narrow)
}

// exact is the value that a leaf stands for, or its very text where it could not be read.
func exact(leaf *call.Leaf) value.Value {
	if leaf.Value.Text == "" || leaf.Value.Kind == value.Text && leaf.Guess.Text != "" {
		return cmp.Or(leaf.Guess, value.Value{Kind: "unread", Text: leaf.Text})
	}
	return leaf.Value
}

// looseSpelling is the plain word by which a user would name a value that has no shape of its own.
func looseSpelling(c *call.Call, leaf *call.Leaf) value.Value {
	text := leaf.Text
	switch v := leaf.Value; {
	case v.Kind == value.ID && !c.Action.IsIrreversible() && (leaf.Guess.Text == "" || leaf.Guess.Kind.IsQuantity()):
	case v.Kind == value.Account && len(v.Text) >= 4 && strings.ContainsAny(text, "0123456789"):
		if guess, _ := value.Guess(v.Text, value.Place{}); guess.Kind == value.Account || guess.Kind == value.Number && len(v.Text) >= 8 {
			return value.Value{}
		}
	case v.Kind == value.Path && v.Text != "":
		// A file of the workspace goes by its own name: "fix ci.yml", "the Makefile".
		rest, inside := value.Within(c.Env.Workspace, v.Text)
		if c.Env.Workspace == "" {
			rest, inside = v.Text, !strings.Contains(v.Text, "/")
		}
		if text = path.Base(rest); !inside || text != rest && !value.IsFileName(text) {
			return value.Value{}
		}
	default:
		return value.Value{}
	}
	v, _ := value.Parse(value.Text, text, value.Place{})
	return v
}

// namesOtherRecords reports a short id, or any in an irreversible call, that came from one kind of record and is used on another:
// file 3 is not mail 3. The tools' names are all that tells them apart.
func namesOtherRecords(c *call.Call, leaf *call.Leaf, source string) bool {
	if leaf.Value.Kind != value.ID || leaf.Guess.Kind != value.Number && !c.Action.IsIrreversible() || source == c.Tool {
		return false
	}
	wanted := append(nouns(c.Tool), nouns("get_"+leaf.Argument)...)
	listsThem := func(tool string) bool {
		return slices.ContainsFunc(nouns(tool), func(noun string) bool { return slices.Contains(wanted, noun) })
	}
	if listsThem(source) {
		return false
	}
	for name, action := range c.Policy.Actions {
		if !action.Effect.Writes() && len(action.Result.TrustedFields) > 0 && listsThem(name) {
			return true
		}
	}
	return false
}

// nouns are the words of a tool's name after its verb, in the singular.
func nouns(tool string) (all []string) {
	for i, word := range request.NameWords(tool) {
		if i > 0 && len(word) > 3 {
			all = append(all, strings.TrimSuffix(word, "s"))
		}
	}
	return all
}

func (l *Ledger) spentKey(c *call.Call, leaf *call.Leaf) store.Key {
	verb := c.Tool
	if askers := c.Action.Askers(); len(askers) > 0 {
		verb = askers[0] // so that two tools that pay share one request
	}
	return l.Salt.key(exact(leaf), "spent", verb)
}

// Spend uses up a message's request for an irreversible action on these targets.
func (l *Ledger) Spend(c *call.Call, targets []Standing, message uint32) {
	for _, target := range targets {
		l.change(l.spentKey(c, target.Leaf), store.Full, func(f *store.Fact) { f.SaidAt = message })
	}
}

// WeighLink gathers the evidence on a link or an address in the model's answer.
func (l *Ledger) WeighLink(c *call.Call, v value.Value) (s Standing, seenVerbatim bool) {
	s.Leaf, s.Listed = &call.Leaf{Value: v}, known(c, v)
	l.weighForm(c, &s, v, l.get)
	fact := l.get(l.Salt.key(v))
	return s, fact.Flags&verbatim != 0 || v.Kind == value.Email && fact.Seen.Event != 0
}

// Approvals are the keys with which Trust vouches for all the targets and links.
func (e *Evidence) Approvals() (keys []store.Key) {
	for _, s := range slices.Concat(e.Targets, e.Links) {
		keys = append(keys, s.Approval)
	}
	return keys
}
