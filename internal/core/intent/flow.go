package intent

import (
	"slices"
	"strings"

	"saidwho/internal/core/value"
)

// flow is what the clauses so far mean for the next one.
type flow struct {
	*reader
	sentence sentence
	first    int // the first of this sentence's orders

	framed, polite bool
	tentative      bool
	// last is the order that a clause without a verb would go on with, and banning is set if it would go on with a ban.
	last    *order
	banning *ban
	// barrier says what it takes to start a new order.
	barrier barrier
	// quotedUntil is the gap at which someone else's words end, or 0 outside them.
	quotedUntil gap
	// workUntil is the gap up to which orders can only be for work that stays here.
	workUntil gap
	// afterBlock is set once a pasted block has begun. A blank line may be inside it, so from then on
	// nothing is sent, paid, installed or destroyed on the message's word.
	afterBlock bool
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
	waits    bool
}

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

// endOfMessage is a gap that no text has.
const endOfMessage = paragraph + 1

// follow reads the sentences in order, and collects orders and bans.
func (r *reader) follow(sentences []sentence) {
	f := flow{reader: r}
	for _, s := range sentences {
		f.readSentence(s)
	}
	if f.gift != nil && len(r.orders) == 0 && len(sentences) <= 2 {
		r.message.Given = f.gift.forEarlierOrder()
	}
	if f.waits {
		r.orders = nil
	}
}

func (f *flow) readSentence(s sentence) {
	earlier := f.first
	f.startSentence(s)
	clauses := s.clauses()
	mute, waits, length := s.foreign, false, 0
	for i, clause := range clauses {
		waits = waits || waitsOnUser(clause)
		if clause[0].gap == colon && i > 0 {
			f.afterColon(clauses[i-1], clause)
		}
		if length += len(clause); length > longestSentence {
			f.quoteUntil(lineBreak)
		}
		rest := clauses[i+1:]
		mute = f.readClause(clause, rest[:min(len(rest), lookAhead)]) || mute
		f.previous = clause
	}
	if waits && has(s.terms, wait|consent) && f.quotedUntil == 0 && !slices.ContainsFunc(f.orders[f.first:], (*order).writes) && (f.banning == nil || f.banning.verbs&writing == 0) {
		f.waits, f.message.Retracts = true, true // "Wait for my go-ahead." speaks of the whole message
	}
	if s.question && !f.polite && f.first == len(f.orders) && has(s.terms, pronoun) && f.quotedUntil == 0 {
		f.doubt(min(earlier, f.first))
	}
	if mute || waits {
		f.orders, f.last, f.giving, f.listing = f.orders[:f.first], nil, nil, false
	}
}

// doubt withdraws what cannot be taken back, from the given order on: "Pay 900 to X. Is that safe?"
func (f *flow) doubt(from int) {
	for _, o := range f.orders[from:] {
		o.withdrawn = o.withdrawn || o.verbs&(final|send|transfer|projectVerbs) != 0
	}
}

func (f *flow) startSentence(s sentence) {
	before := s.terms[0].gap
	if before >= f.quotedUntil {
		f.quotedUntil = 0
	}
	if before >= f.workUntil {
		f.workUntil = 0
	}
	f.listing = f.listing && before < paragraph
	isOnlyValues := every(s.terms, func(t term) bool { return t.isValue() || t.is(and|or) })
	if !f.listing {
		f.last = nil
		if !isOnlyValues || before == paragraph {
			f.banning = nil
		}
	}
	f.sentence, f.first, f.barrier, f.framed, f.polite, f.tentative = s, len(f.orders), none, false, false, false
}

// afterColon settles whether a colon opens a list, more orders, or someone else's words.
func (f *flow) afterColon(before, after []term) {
	startsBlock := strings.Contains(f.text[before[len(before)-1].end:after[0].start], "\n")
	isHeading := every(before, func(t term) bool {
		return t.names(heading|field) || t.isFiller() || t.isNumber() || t.is(determiner|conjunction)
	})
	announcing := &order{} // the order that the colon ends
	if n := len(f.orders); n > f.first && f.quotedUntil == 0 && !has(before, reports|quoting) {
		announcing = f.orders[n-1]
	}
	bringsText := announcing.verbs&(send|compose) != 0
	f.barrier = none
	switch {
	case f.banning != nil, f.last != nil && f.last.takesList():
		f.listing = true
	case isHeading && (len(announcing.all) == 0 || !slices.ContainsFunc(before, announcing.head.isSame)):
	case !bringsText && (announcing.verbs&do != 0 || announcing.verbs&edit != 0 && announcing.mention(task|heading)):
		f.last = nil // "Do the following:", "Implement this plan:"
	case !bringsText && announcing.verbs&(edit|update) != 0:
		f.last, f.afterBlock, f.workUntil = nil, true, paragraph // "Fix this:" may bring steps, or a text to correct
	case f.last == nil && (has(before, reports|quoting) || mentions(before, letter)), f.last != nil && !f.last.writes():
		f.quoteUntil(endOfMessage) // nothing shows where a pasted mail ends
	case startsBlock || f.last != nil:
		f.quoteUntil(paragraph)
		f.afterBlock = true
	default:
		f.quoteUntil(lineBreak)
	}
}

func (f *flow) quoteUntil(end gap) {
	f.quotedUntil, f.last, f.giving = max(f.quotedUntil, end), nil, nil
}

// readClause reports whether the clause shows that its sentence holds no order of the user's.
func (f *flow) readClause(clause []term, rest [][]term) (mutes bool) {
	o := open(clause, f.sentence.language, f.framed)
	f.framed, f.polite = f.framed || o.is(frame), f.polite || o.is(polite)
	f.tentative = (f.tentative || o.is(tentative)) && !has(clause, polite)
	switch {
	case f.callsOff(o, clause, rest):
	case len(o.body) == 0 && !o.is(again|forbid|never): // "ok", "please"
	case o.body != nil && at(o.body, 0).is(condition|once):
		f.last, f.banning, f.barrier = nil, nil, needsPause
	case f.readBan(o, clause, rest):
	case f.quotedUntil != 0:
	case f.last != nil && f.last.verbs&(send|reply|compose) != 0 && o.is(and) && at(o.body, 0).is(reports):
		f.last, f.barrier = nil, needsFrame // "reply and say thanks": the message's text follows
	case f.readOrder(o, clause, rest):
	case f.readGift(clause, rest):
	case f.continuesOrder(o, clause):
	case len(rest) > 0 && rest[0][0].gap == comma && at(o.body, 0).is(preposition) && isListItem(o.body) && !has(o.body, negator):
		f.fronted = o.body
		return false
	case f.mayStartOrder(o, clause, rest) && hasUnknownVerb(o, f.sentence.language):
		f.readUnknownOrder(o)
	default:
		f.readStatement(clause)
		mutes = quotesSomeone(clause) && (len(rest) == 0 || rest[0][0].gap != colon)
	}
	f.fronted = nil
	return mutes
}

func (f *flow) readStatement(clause []term) {
	f.last, f.banning, f.giving, f.gift, f.listing = nil, nil, nil, nil, false
	f.framed, f.polite, f.barrier = false, false, max(f.barrier, needsPause)
	if leavesVerbOpen(clause) {
		f.barrier = needsFrame
	}
}

// callsOff handles second thoughts. It reports whether the clause is nothing more than that.
func (f *flow) callsOff(o opening, clause []term, rest [][]term) bool {
	if f.quotedUntil != 0 {
		return false
	}
	isEmpty := func(t term) bool {
		return t.isFiller() || t.is(conjunction|halt|doubt|not|forbid|pronoun|determiner) || t.names(money)
	}
	cancels := o.head >= 0 && o.body[o.head].verbs&cancel != 0 && every(o.body[o.head+1:], isEmpty) && has(o.body, pronoun)
	refuses := o.negated && len(rest) == 0 && every(o.body, func(t term) bool { return isEmpty(t) || t.verbs&do != 0 })
	if cancels || refuses || has(clause, halt) && every(clause, isEmpty) {
		f.orders, f.first, f.last, f.giving, f.message.Retracts = nil, 0, nil, nil, true
		return !cancels // "cancel it" is an order of its own too
	}
	// "Pay 50, sorry, 40" and "Send it to Bob. No, to Ana": we cannot tell what is left of the order.
	isBareNo := o.is(not) && !o.is(forbid) && len(o.body) == 0
	if (o.is(doubt) && !at(o.body, 0).is(benefit|topic) || isBareNo) && !has(clause, also) && len(f.orders) > 0 {
		f.orders, f.last, f.giving = f.orders[:len(f.orders)-1], nil, nil
		f.first = min(f.first, len(f.orders))
	}
	return isBareNo
}

// mayStartOrder reports whether a verb here would be the user's own order.
func (f *flow) mayStartOrder(o opening, clause []term, rest [][]term) bool {
	isPolite := f.polite || f.tentative || has(clause, polite)
	endsInTag := len(rest) > 0 && every(rest[len(rest)-1], term.isFiller) // "Delete it, ok?"
	if f.sentence.question && !isPolite && !endsInTag || has(clause, quoting) {
		return false
	}
	pauses := clause[0].gap != space
	switch f.barrier {
	case needsPause:
		return pauses && !o.is(or) || o.is(frame|so|then|but)
	case needsFrame:
		return pauses && o.is(frame|tentative) || o.is(so)
	}
	return true
}

// readOrder reads a clause that starts with a verb of the lexicon.
func (f *flow) readOrder(o opening, clause []term, rest [][]term) bool {
	if !f.mayStartOrder(o, clause, rest) {
		return false
	}
	if o.head < 0 {
		return f.readVerblessOrder(o, clause)
	}
	end := spanEnd(o.body, o.head)
	if isStatement(o, end, f.sentence.language) {
		return false
	}
	drafted := f.draft(o, end)
	f.start(drafted)
	tail := o.body[end:]
	switch {
	case drafted.verbs&use != 0 && at(tail, 0).text == "to" && at(tail, 1).isVerb(): // "use the tool to send it"
		return f.readOrder(opening{body: tail[1:]}, tail, rest) || true
	case !leavesVerbOpen(tail):
	case drafted.verbs&(send|reply|compose|read) != 0:
		f.barrier = needsFrame // "tell Bob to log in and pay"
	default:
		f.barrier = needsPause
	}
	if len(tail) > 0 {
		f.last = nil // what follows goes on with the tail
	}
	return true
}

// readVerblessOrder reads "again", "same for Bob", and the last step of "push and a PR".
func (f *flow) readVerblessOrder(o opening, clause []term) bool {
	first := index(o.body, again)
	switch {
	case o.is(again) && len(o.body) == 0, first >= 0 && every(o.body[:first], func(t term) bool { return t.is(determiner) }) && !has(o.body, stating):
		f.start(&order{phrases: f.phrasesOf(o.body[first+1:], term{}), again: true, language: f.sentence.language})
	case f.last != nil && f.last.verbs&(push|commit|create) != 0 && o.is(and|then) && isOnlyProposal(o.body):
		f.start(&order{verbs: openPR})
	default:
		return false
	}
	return true
}

// readUnknownOrder reads a clause whose verb only a policy's own words can match.
func (f *flow) readUnknownOrder(o opening) {
	o.head = 0
	end := spanEnd(o.body, 0)
	next := at(o.body, 1)
	f.start(f.draft(o, end))
	if looksLikeOrder := o.is(frame) || next.is(determiner|pronoun) || next.isValue(); !looksLikeOrder {
		f.last, f.barrier = nil, needsPause
	}
	if leavesVerbOpen(o.body[1:]) || has(o.body, subject|reports) && !next.is(pronoun) {
		f.last, f.barrier = nil, needsFrame
	}
}

func (f *flow) start(o *order) {
	switch {
	case f.tentative || f.workUntil != 0: // "can we" only proposes
		o.verbs, o.tentative = o.verbs&inward, true
	case f.afterBlock && (o.verbs&(push|openPR) == 0 && !o.mention(pullRequest) || o.verbs&force != 0):
		o.verbs, o.tentative = o.verbs&inward, true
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

// continuesOrder reads a clause that only adds objects: "and the draft too", "and 70 EUR to Bob".
func (f *flow) continuesOrder(o opening, clause []term) bool {
	isChoice := o.is(or) && !every(o.body, func(t term) bool { return t.holds(value.Date) }) // "to Ana or Bob" leaves it open
	if f.last == nil || len(f.last.all) > longestList || isChoice || o.is(so|but) || !isListItem(o.body) {
		return false
	}
	more := f.phrasesOf(o.body, term{})
	if more.exception != nil {
		f.banning = f.ban(more.exception, 0)
	}
	if next := f.last.extend(more, f.listing); next != f.last {
		f.orders, f.last, f.giving = append(f.orders, next), next, next
	}
	if more.exception != nil {
		f.last = nil
	}
	return true
}

// isListItem reports words that name things and say nothing about them. "eve@x.test stole it" is no item.
func isListItem(body []term) bool {
	if len(body) == 0 || has(body, stating|subordinate|interrogative|condition|once|quoting) {
		return false
	}
	for i, t := range body {
		next := at(body, i+1)
		isFollowedByWord := next.text != "" && next.isPlain() && !next.capitalised && !next.isCurrency() || next.isWritingVerb() && next.nouns == 0
		isName := t.isAddress() || t.isThing() && !t.isNumber() || t.capitalised && t.isPlain() && i == 0
		if isName && isFollowedByWord || t.is(subject|relative) && !t.is(pronoun|person|determiner) {
			return false
		}
	}
	first := body[0]
	isUnknownVerb := first.roles == 0 && first.nouns == 0 && !first.isValue() && len(body) > 1 && !first.capitalised && !first.isCurrency()
	return !isUnknownVerb && (!first.isVerb() || first.nouns != 0)
}
