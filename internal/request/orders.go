package request

import (
	"slices"
	"strings"
	"unicode"

	"saidwho/internal/value"
)

// judgeVerbs settles the verbs that depend on their clause, and drops those that order nothing:
// in a question about the past, or in the words that a message is to say.
func judgeVerbs(sentence []term) {
	sending := false
	for _, clause := range clauses(sentence) {
		mute := sending && clause[0].class&subordinate != 0 && !has(clause, negator)
		addressed := slices.ContainsFunc(clause, func(t term) bool { return t.class&letter != 0 || strings.Contains(t.text, "@") })
		for i := range clause {
			t := &clause[i]
			if t.class&compose != 0 && addressed {
				t.class = t.class&^remove | send
			}
			if t.class&(send|transfer) != 0 && (t.class&transfer != 0 || mayBeVerb(*t)) && moneyFollows(clause[i+1:], t.class&transfer != 0) {
				t.class |= pay
			}
			mute = mute || t.class&question != 0
			if mute {
				t.class &^= anyVerb | do
			}
			sending = sending || t.class&send != 0
		}
	}
}

func moneyFollows(terms []term, anyFigure bool) bool {
	for i, t := range terms[:min(len(terms), 4)] {
		// A bare figure is an amount in "send 50 to…", and not in "send 50 photos".
		if t.isMoney() || t.unit() == "" && (anyFigure || i+1 < len(terms) && len(terms[i+1].text) <= 2) {
			return true
		}
	}
	return false
}

// unit is the term without its figures: the $ of $50.
func (t term) unit() string {
	return strings.TrimFunc(t.text, func(r rune) bool { return unicode.IsDigit(r) || r == '.' || r == ',' })
}

func (t term) isMoney() bool { return t.class&money != 0 || t.isCurrency() }

// isCurrency leaves out words such as "payment", which can stand beside an invoice's number too.
func (t term) isCurrency() bool { return t.class&currency != 0 || value.IsCurrency(t.unit()) }

func (t term) isValue() bool { return t.quoted || strings.ContainsAny(t.text, "@./0123456789") }

// judgeOrders marks what each order of the sentence covers: its own clause, and those that only go on with its list.
func judgeOrders(sentence []term) {
	foreign := slices.ContainsFunc(sentence, func(t term) bool { return !t.quoted && isForeign(t.text) })
	var verbs, banned class
	for _, clause := range clauses(sentence) {
		if at := index(clause, but); at >= 0 && onlyNamesValues(clause) {
			clause[at].class |= banned // "not to Bob but to Ana" asks what it bans for Bob
		}
		own := verbsWith(clause, Named)
		if has(clause, anyVerb) {
			banned = verbsWith(clause, Forbidden)
		}
		if own != 0 || !continuesList(clause) {
			verbs = own
		}
		source := false // "remove the typos from report.docx" removes no file
		for i := range clause {
			t := &clause[i]
			source = source || t.class&from != 0
			if t.stance == Named && foreign {
				t.stance = silent
			} else if t.stance == Named && verbs != 0 {
				t.stance, t.final = Requested, verbs&(remove|pay|cancel) != 0
				if source && verbs&remove != 0 && t.isValue() {
					t.stance, t.final = Aside, false
				}
			}
		}
	}
}

// continuesList reports a clause such as "and the draft too" or "and 70 EUR to Bob".
func continuesList(clause []term) bool {
	at := slices.IndexFunc(clause, func(t term) bool { return !isFiller(t) })
	if clause[0].class&(but|subordinate) != 0 {
		return false
	} else if at < 0 {
		return true
	}
	first := clause[at]
	isAmount := at > 0 && first.isCurrency() && clause[at-1].unit() == "" // a short figure is a filler
	return isAmount || first.isValue() || first.class&(noun|common) != 0
}

func verbsWith(clause []term, stance Stance) (verbs class) {
	for _, t := range clause {
		if t.stance == stance {
			verbs |= t.class & anyVerb
		}
	}
	return verbs
}

func onlyNamesValues(clause []term) bool {
	return slices.ContainsFunc(clause, term.isValue) &&
		!slices.ContainsFunc(clause, func(t term) bool { return !t.isValue() && !isFiller(t) && t.class&common == 0 })
}

// delegates reports the words of an order such as "do the tasks in that mail", whatever its stance.
func delegates(terms []term, i int) bool {
	if terms[i].class&do == 0 {
		return false
	}
	near := terms[i+1 : min(len(terms), i+7)]
	for j, t := range near {
		if t.gap > comma || t.gap == comma && j > 1 { // Russian and German set one before "what it says"
			near = near[:j]
			break
		}
	}
	at := index(near, task)
	return at >= 0 && !has(near[:min(len(near), at+2)], inline) && !has(near[:at], negator)
}

// retracts reports a clause that only calls off what came before: "stop", "cancel that", "no, don't".
func retracts(clause []term, endsSentence bool) bool {
	at := index(clause, halt|never|not|cancel)
	if at < 0 || clause[at].class&halt == 0 && !endsSentence {
		return false
	}
	return !slices.ContainsFunc(clause, func(t term) bool { return !isFiller(t) && t.class&(halt|never|not|cancel|that|doubt) == 0 })
}

// readVerbs records what the message asks for and calls off.
func (r *reader) readVerbs() {
	var asked, banned class
	for start, sentence := range runs(r.terms, func(t term) bool { return t.gap >= fullStop }) {
		// "Don't send it to bob@example.com" bans an address, and "don't send anything" bans sending.
		removes := has(sentence, remove)
		particular := slices.ContainsFunc(sentence, func(t term) bool {
			_, isAddress := value.Guess(t.text, value.Place{})
			return t.stance == Forbidden && (t.quoted || isAddress && len(t.unit()) > 2 || removes && value.IsFileName(t.text))
		})
		for from, clause := range clauses(sentence) {
			if retracts(clause, from+len(clause) == len(sentence)) {
				asked, r.stances[value.Value{Kind: Verb, Text: Retraction}] = 0, Requested
			}
			for i, t := range clause {
				if t.stance == Requested {
					asked |= t.class
				} else if t.stance == Forbidden && !particular {
					banned |= t.class
				}
				r.readDelegation(start + from + i)
			}
		}
	}
	if has(r.terms, negator|halt|cancel|doubt) {
		r.stances[value.Value{Kind: Verb, Text: Correction}] = Requested
	}
	for i, name := range classNames[:verbCount] {
		if verb := (value.Value{Kind: Verb, Text: name}); asked&(1<<i) != 0 {
			r.stances[verb] = Requested
		} else if banned&(1<<i) != 0 {
			r.stances[verb] = Forbidden
		}
	}
}

func (r *reader) readDelegation(i int) {
	if stance := r.terms[i].stance; delegates(r.terms, i) && (stance == Forbidden || stance >= Named && standsAsOrder(r.terms, i)) {
		v := value.Value{Kind: Verb, Text: Delegation}
		r.stances[v] = max(r.stances[v], stance, Requested)
	}
}

// setAside finds the values that stand beside those which the message deletes or pays: the
// file that is only to be read, the user's own account, an invoice's number.
func (r *reader) setAside() {
	chosen := map[value.Kind]bool{}
	for v := range r.final {
		chosen[v.Kind] = true
	}
	for v, stance := range r.stances {
		if stance != Forbidden && chosen[v.Kind] && !r.final[v] {
			r.stances[v] = Aside
		}
	}
}
