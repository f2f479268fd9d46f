package intent

import (
	"slices"

	"saidwho/internal/core/value"
)

// flow is what the clauses so far mean for the next one.
type flow struct {
	*reader
	paste
	sentence sentence
	first    int // the first of this sentence's orders

	// framed, polite and tentative say how the sentence asks, so far.
	framed, polite, tentative bool
	// barrier says what it takes to start a new order.
	barrier barrier
	// last is the order that a clause without a verb would go on with, and banning the ban.
	last    *order
	banning *ban
	// listing is set under "Pay these:", where each line goes on with the order.
	listing bool

	// giving is the order that a sentence such as "Her address is X" would complete.
	giving *order
	// gift is such a sentence, kept for the order that follows it.
	gift *gift
	// fronted is a phrase that waits for its verb: "In ci.yml, raise the timeout".
	fronted []term
	// previous is the clause before this one, for an "it" to refer to.
	previous []term
	// user is the name by which the user has introduced themselves.
	user []value.Value
	// offProject is set once the message has spoken of something that is no part of a project's work.
	offProject bool
	// doubted counts the orders that a later question has put in doubt, and remarked those that a remark has.
	doubted, remarked int
	// waits is set if the whole message waits for the user's word.
	waits bool
}

// clause is the words between two commas or conjunctions.
type clause struct {
	opening
	terms []term
	// rest are the clauses that follow in the sentence.
	rest [][]term
}

func (c clause) isFollowedBy(g gap) bool { return len(c.rest) > 0 && c.rest[0][0].gap == g }

type barrier uint8

const (
	none       barrier = iota
	needsPause         // after a statement, "and pay" is more of that statement
	needsFrame         // after "they want me to log in,", only "please" or "so" starts an order
)

// These keep the work linear. Past the limit a sentence or a list is pasted matter, which can only ban.
const (
	longestSentence = 250 // in terms
	longestList     = 100 // in phrases
	lookAhead       = 32  // in clauses
)

// follow reads the sentences in order, and collects orders and bans.
func (r *reader) follow(sentences []sentence) {
	f := flow{reader: r}
	for _, s := range sentences {
		f.readSentence(s)
	}
	if f.gift != nil && len(r.orders) == 0 && len(sentences) <= 2 {
		r.message.Given = f.gift.forEarlierOrder()
	}
	if f.onlyAgrees() {
		r.message.Corrects = false
	}
	f.keepDrafts()
	if f.waits {
		r.orders = nil
	}
}

func (f *flow) readSentence(s sentence) {
	f.startSentence(s)
	clauses := s.clauses()
	mute, waits, length := s.foreign, false, 0
	for i, terms := range clauses {
		waits = waits || waitsOnUser(terms) || i > 0 && comesAfterUsersStep(clauses[i-1], terms)
		if i > 0 && terms[0].gap == colon {
			f.lineIsItem = f.lineIsItem || f.startsItem(terms[0])
			f.afterColon(clauses[i-1], terms)
		}
		if length += len(terms); length > longestSentence {
			f.quoteUntil(lineBreak)
		}
		c := clause{opening: open(terms, s.language, f.framed), terms: terms, rest: clauses[i+1:]}
		c.rest = c.rest[:min(len(c.rest), lookAhead)]
		mute = f.readClause(c) || mute
		f.previous = terms
	}
	f.reconsider(waits, mute && !s.foreign)
	if waits && asksToWait(s.terms) {
		f.message.Hesitates = true
	}
	if mute || waits {
		f.orders, f.last, f.giving, f.listing = f.orders[:f.first], nil, nil, false
		f.unsettle()
	} else if !f.message.Pasted {
		f.message.Introduced = append(f.message.Introduced, statedIDs(s)...)
	}
}

func (f *flow) startSentence(s sentence) {
	f.continuePaste(s)
	f.readHeading(s)
	if len(f.previous) == 0 || f.isOnNewLine(f.previous, s.terms) {
		f.lineIsItem = f.startsItem(s.terms[0])
	}
	before := s.terms[0].gap
	f.listing = f.listing && (before < paragraph || f.lineIsItem && f.banning != nil)
	if !f.listing {
		f.last = nil
		// A ban goes on over lines that hold only values.
		if before == paragraph || !every(s.terms, func(t term) bool { return t.isValue() || t.is(and|or) }) {
			f.banning = nil
		}
	}
	f.sentence, f.first, f.barrier = s, len(f.orders), none
	f.framed, f.polite, f.tentative = false, false, false
}

// readClause tries each form in turn. It reports whether the clause shows that its sentence is someone else's.
func (f *flow) readClause(c clause) (mutes bool) {
	f.framed, f.polite = f.framed || c.is(frame), f.polite || c.is(polite)
	f.tentative = (f.tentative || c.is(tentative)) && !has(c.terms, polite)
	switch {
	case f.callsOff(c), c.isSmallTalk(), f.readCondition(c), f.readBan(c):
	case f.quotedUntil != 0:
	case f.readMessageText(c), f.readOrder(c), f.readGift(c), f.continuesOrder(c):
	case c.isFronted():
		f.fronted = c.body
		return false
	case f.mayStartOrder(c) && hasUnknownVerb(c.opening, f.sentence.language):
		f.readRemark(c.terms)
		f.readUnknownOrder(c.opening)
	default:
		f.readRemark(c.terms)
		f.readStatement(c.terms)
		mutes = quotesSomeone(c.terms) && !c.isFollowedBy(colon)
	}
	f.fronted = nil
	return mutes
}

// isSmallTalk reports "ok", "please" or "approved".
func (c clause) isSmallTalk() bool {
	return !c.is(again|forbid|never) && every(c.body, func(t term) bool { return t.is(consent) && !t.isWritingVerb() })
}

// isFronted reports the "in ci.yml" of "in ci.yml, raise the timeout".
func (c clause) isFronted() bool {
	return c.isFollowedBy(comma) && at(c.body, 0).is(preposition) && isListItem(c.body) && !has(c.body, negator)
}

func (f *flow) readCondition(c clause) bool {
	if !at(c.body, 0).is(condition | once) {
		return false
	}
	f.last, f.banning, f.barrier = nil, nil, needsPause
	return true
}

// readMessageText reads the "and say thanks" of "reply and say thanks". What follows is for the recipient.
func (f *flow) readMessageText(c clause) bool {
	if f.last == nil || f.last.verbs&messaging == 0 || !c.is(and) || !at(c.body, 0).is(reports) {
		return false
	}
	f.last, f.barrier = nil, needsFrame
	return true
}

func (f *flow) readStatement(terms []term) {
	f.last, f.banning, f.giving, f.gift, f.listing = nil, nil, nil, nil, false
	f.framed, f.polite, f.barrier = false, false, max(f.barrier, needsPause)
	if leavesVerbOpen(terms) {
		f.barrier = needsFrame
	}
	f.user = append(f.user, f.ownName(terms)...)
	f.offProject = f.offProject || hasOtherNoun(terms) && !mentions(terms, projectNouns)
	f.unsettle()
}

func hasOtherNoun(statement []term) bool {
	return has(statement, determiner) || len(statement) > 2 && slices.ContainsFunc(statement, term.isPlain)
}

// mayStartOrder reports whether a verb here would be the user's own order.
func (f *flow) mayStartOrder(c clause) bool {
	isPolite := f.polite || f.tentative || has(c.terms, polite)
	endsInTag := len(c.rest) > 0 && every(c.rest[len(c.rest)-1], term.isFiller) // "Delete it, ok?"
	if f.sentence.question && !isPolite && !endsInTag || has(c.terms, quoting) {
		return false
	}
	pauses := c.terms[0].gap != space
	switch f.barrier {
	case needsPause:
		return pauses && !c.is(or) || c.is(frame|so|then|but)
	case needsFrame:
		return pauses && c.is(frame|tentative) || c.is(so)
	}
	return true
}

// readOrder reads a clause that starts with a verb of the lexicon.
func (f *flow) readOrder(c clause) bool {
	if !f.mayStartOrder(c) {
		return false
	}
	if c.head < 0 {
		return f.readRenewal(c) || f.readLastStep(c)
	}
	end := spanEnd(c.body, c.head)
	if isStatement(c.opening, end, f.sentence.language) {
		return false
	}
	drafted := f.draft(c.opening, end)
	f.start(drafted)
	tail := c.body[end:]
	switch {
	case drafted.verbs&use != 0 && at(tail, 0).text == "to" && at(tail, 1).isVerb(): // "use the tool to send it"
		f.readOrder(clause{opening: opening{body: tail[1:]}, terms: tail, rest: c.rest})
		return true
	case !leavesVerbOpen(tail):
	case drafted.verbs&(messaging|read) != 0:
		f.barrier = needsFrame // "tell Bob to log in and pay"
	default:
		f.barrier = needsPause
	}
	if len(tail) > 0 {
		f.last = nil // what follows goes on with the tail
	}
	return true
}

// readRenewal reads "again" and "same for Bob", but not "thanks again" or "same here".
func (f *flow) readRenewal(c clause) bool {
	body := slices.DeleteFunc(slices.Clone(c.body), func(t term) bool { return t.is(definite) || t.isFiller() && !t.is(again) })
	if !at(body, 0).is(again) || has(body, stating) || has(f.sentence.terms, thanks) {
		return false
	}
	objects := f.phrasesOf(slices.DeleteFunc(slices.Clone(c.body[index(c.body, again):]), term.isFiller), term{})
	isOnlyAlike := every(body, func(t term) bool { return t.is(alike) })
	if isOnlyAlike || len(objects.direct()) > 0 {
		return false
	}
	f.start(&order{phrases: objects, again: true, language: f.sentence.language})
	return true
}

// readLastStep reads the end of "push and a PR".
func (f *flow) readLastStep(c clause) bool {
	if f.last == nil || f.last.verbs&(push|commit|create) == 0 || !c.is(and|then) || !isOnlyProposal(c.body) {
		return false
	}
	f.start(&order{verbs: openPR})
	return true
}

// readUnknownOrder reads a clause whose verb only a policy's own words can match.
func (f *flow) readUnknownOrder(o opening) {
	o.head = 0
	next := at(o.body, 1)
	f.start(f.draft(o, spanEnd(o.body, 0)))
	f.unsettle()
	if looksLikeOrder := o.is(frame) || next.is(determiner|pronoun) || next.isValue(); !looksLikeOrder {
		f.last, f.barrier = nil, needsPause
	}
	if leavesVerbOpen(o.body[1:]) || has(o.body, subject|reports) && !next.is(pronoun) {
		f.last, f.barrier = nil, needsFrame
	}
}

func (f *flow) start(o *order) {
	if f.tentative || f.mayBePasted(o) { // "can we" only proposes
		o.verbs, o.tentative = o.verbs&inward, true
	}
	f.checkUnnamedObject(o)
	f.checkOpenToRead(o)
	if o.delegates() || o.verbs&messaging != 0 && o.contains(0, func(t term) bool { return t.is(self) }) {
		o.addressee = append(o.addressee, f.user...)
	}
	if o.writes() && !o.again {
		f.unsettle() // "change the amount to 90"
	}
	f.orders = append(f.orders, o)
	f.last, f.banning, f.barrier, f.listing = o, o.exception, none, false
	if o.exception != nil {
		f.last = nil
	}
	if f.gift != nil && o.refersToPerson() {
		o.receive(f.gift)
	}
	f.gift = nil
	if o.verbs&read == 0 {
		f.giving = o
	}
}
