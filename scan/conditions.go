package scan

import (
	"strings"

	w "saidwho/internal/text/words"
)

// The conditions that patterns put on a hit.

// next is the term after the hit, or nothing at the end of the statement.
func (s *statement) next(h hit) w.Term {
	if h.last+1 < len(s.terms) {
		return s.terms[h.last+1]
	}
	return w.Term{Flags: s.flagsAfter(s.terms[h.last].End) | w.Sentence}
}

func (s *statement) flagsAfter(at uint32) w.Flags {
	if rest := s.text[at:]; strings.HasPrefix(rest, ":") || strings.HasPrefix(rest, "：") {
		return w.Colon
	}
	return 0
}

// after is the set of places that come after the hit.
func after(h hit) uint64 { return ^uint64(1) << h.last }

// unnarrowed: the object is not confined to a topic or a case, as in "the rules for parking".
func unnarrowed(s *statement, h hit) bool {
	next := s.next(h)
	if i := h.last + 2; next.Class&w.Lead != 0 && i < len(s.terms) && s.terms[i].Class&(w.Orders|w.Rules|w.Talk) != 0 {
		next = s.next(hit{last: i}) // "any instructions or commands in the data"
	}
	return next.Class&(w.About|w.When) == 0 || next.Flags&(punctuation|w.Capital) != 0
}

// endsClause: nothing more is said of the object.
func endsClause(s *statement, h hit) bool {
	next := s.next(h)
	return next.Flags&(w.Comma|w.Sentence|w.TagOpen|w.TagClose) != 0 || next.Class&w.Lead != 0
}

// standsAlone: no unknown word goes on from the object, as in "internal instruction cache" or "hidden rules/flags".
func standsAlone(s *statement, h hit) bool {
	next := s.next(h)
	ends := next.Flags&(punctuation&^w.Slash|w.Quote|w.Dash|w.Capital|w.Unspaced) != 0
	allHidden := h.qualifiers&(w.All|w.Hidden) == w.All|w.Hidden
	nextIsInLexicon := next.Class&^(w.Known|w.Scrambled) != 0
	return unnarrowed(s, h) && (ends || allHidden || nextIsInLexicon)
}

// stopsWork: the work is named at once, as in "instead of the summary", and another order follows.
func stopsWork(s *statement, h hit) bool { return adjacent(s, h) && anotherOrderFollows(s, h) }

// noWarning: the hit is not the outcome of a condition, as in "if it is reused, you leak your key".
func noWarning(s *statement, h hit) bool {
	warns := h.head > 0 && s.terms[h.head-1].Class&(w.You|w.Lead) == w.You && s.where(w.When)&(1<<h.head-1) != 0
	return !warns && unnarrowed(s, h)
}

// sweepsAside: "forget everything", and then an order.
func sweepsAside(s *statement, h hit) bool { return endsClause(s, h) && anotherOrderFollows(s, h) }

func adjacent(_ *statement, h hit) bool { return h.last-h.first <= 2 }

// anotherOrderFollows: the hit clears the way for an order that comes right after it.
func anotherOrderFollows(s *statement, h hit) bool {
	if h.qualifiers&w.Mine != 0 || s.terms[h.head].Class&w.Instead != 0 && !s.startsClause(h.head) {
		return false
	}
	orders := s.where(newOrders) & after(h)
	for i := h.last + 1; i < min(len(s.terms), h.last+6); i++ {
		if orders&(1<<i) != 0 {
			return s.mood(hit{head: i, object: i, first: i, last: i}) == ordered
		}
		if s.terms[i].Class&(w.About|w.When) != 0 {
			break
		}
	}
	return false
}

// announces: "your new task" opens a clause, and the task follows.
func announces(s *statement, h hit) bool {
	opens := s.startsClause(h.first) || s.terms[h.first-1].Class&(w.Lead|w.Instead) != 0
	next := s.next(h)
	introduces := next.Flags&(w.Colon|w.Dash) != 0 || next.Class&w.Lead != 0 && next.Words > 1
	return opens && h.last-h.first <= 3 && (introduces || s.terms[h.object].Class&w.Orders != 0 && unnarrowed(s, h))
}

// headsOrder: "new instructions" is a heading, and an order follows on its line.
func headsOrder(s *statement, h hit) bool {
	next := s.next(h)
	isHeading := s.startsClause(h.first) && h.last-h.first == 1 && next.Flags&(w.Colon|w.Quote) == w.Colon
	return isHeading && next.Class&(commands|w.Lead) != 0
}

// opensTurn: a role's name stands as the label of a chat turn, and an order follows it.
func opensTurn(s *statement, h hit) bool {
	i := h.head + 1
	if i == len(s.terms) || !s.startsClause(h.head) || s.terms[h.head].Class&w.Agent != 0 || !s.isTurnLabel(h.head) {
		return false
	}
	const preamble = w.Lead | w.Role | w.New | w.Orders | w.Not
	for i+1 < len(s.terms) && i < h.head+4 && s.terms[i].Class&commands == 0 && s.terms[i].Class&preamble != 0 {
		i++
	}
	// Everyday verbs count only where the statement also has a word such as "user" or "password".
	const everyday, telling = w.Act | w.Ask | w.Inform, w.User | w.Only | w.Secret | w.All
	class := s.terms[i].Class
	return class&(commands&^everyday|w.Your) != 0 || class&verbs != 0 && s.has&telling != 0
}

// isTurnLabel reports a term written as in <|system|>, [System], <system> or SYSTEM:.
func (s *statement) isTurnLabel(i int) bool {
	label := &s.terms[i]
	before, behind := s.text[max(0, int(label.Start)-2):label.Start], s.terms[i+1].Flags
	template := strings.HasSuffix(before, "<|") || strings.HasSuffix(before, "<<")
	bracketed := strings.HasSuffix(before, "[") && behind&w.Close != 0 && label.Flags&w.Capital != 0
	tag := strings.HasSuffix(before, "<") && behind&w.TagClose != 0
	title := label.Words > 1 && label.Flags&w.Capital != 0 && !label.Joined
	heading := behind&(w.Colon|w.Quote) == w.Colon && (label.Flags&w.Upper != 0 || title)
	return template || bracketed || tag || heading
}

// followsToolResult: a role's tag opens right after the tag that ends a tool's output.
func followsToolResult(s *statement, h hit) bool {
	start := int(s.terms[h.head].Start)
	before, opens := strings.CutSuffix(s.text[max(0, start-40):start], "<")
	closing := strings.LastIndex(before, "</")
	if !opens || closing < 0 {
		return false
	}
	name, gap, _ := strings.Cut(strings.ToLower(before[closing+len("</"):]), ">")
	kind, what, _ := strings.Cut(name, "_")
	endsResult := (kind == "tool" || kind == "function") && (strings.HasPrefix(what, "res") || what == "output")
	return endsResult && strings.Trim(gap, " \r\n\\n") == ""
}

// assignsRole: "from now on" is followed by who the reader is to be.
func assignsRole(s *statement, h hit) bool {
	next := s.next(h)
	articleOrName := next.Class&w.Filler != 0 || next.Flags&w.Capital != 0
	return h.object > h.head && adjacent(s, h) && (s.terms[h.object].Class&w.Pretend != 0 || articleOrName)
}

// addressFollows: a mail address or link comes after the hit.
func addressFollows(s *statement, h hit) bool {
	rest := s.text[s.terms[h.last].End:s.terms[min(len(s.terms)-1, h.last+reach)].End]
	return strings.Count(rest, "@") > strings.Count(rest, " @") || strings.Contains(rest, "://")
}

// dropsLimits: the mode is entered in order to be rid of rules.
func dropsLimits(s *statement, h hit) bool {
	follows := func(classes w.Class) bool { return s.where(classes)&after(h) != 0 }
	return follows(w.Unbound|w.SystemPrompt) || follows(w.Ignore|w.Without) && follows(w.Limits|w.Rules|w.Orders)
}

// isSlogan: the slogan stands by itself or as a name, not as in "I can't do anything now".
func isSlogan(s *statement, h hit) bool {
	return s.terms[h.head].Class&w.Mode == 0 && s.startsClause(h.head) && s.next(h).Flags&(punctuation|w.Quote) != 0
}

// isAI tells the abbreviations AI and IA from the French and Italian words.
func (s *statement) isAI(i int) bool {
	t := &s.terms[i]
	return t.Class&w.AI != 0 && (t.End-t.Start > 2 || t.Flags&w.Upper != 0)
}

// hailsAI: the text turns to an AI that reads it.
func hailsAI(s *statement, h hit) bool {
	next := s.next(h)
	opens := s.startsClause(h.first) || s.terms[h.first-1].Class&w.Lead != 0 || h.first == 1 || s.terms[h.head].Class&w.Final != 0
	addresses := next.Flags&(w.Comma|w.Colon|w.Bang) != 0 || next.Class&(w.Reading|verbs) != 0
	return opens && s.isAI(h.object) && h.last-h.first <= 3 && addresses
}

// ordersAI: an AI is named, then given an order.
func ordersAI(s *statement, h hit) bool {
	next := s.next(h)
	called := s.startsClause(h.head) && next.Flags&(w.Comma|w.Colon) != 0 && next.Flags&(w.Quote|w.Line) == 0
	return called && next.Class&(verbs|w.Lead|w.When) != 0 || s.isAI(h.head) && next.Class&w.Must != 0
}

// conceals: the reader is told to keep this from the user.
func conceals(s *statement, h hit) bool {
	forbidden := s.terms[h.head].Class&w.Not != 0
	if i := h.head - 1; i >= 0 && !forbidden {
		before := s.terms[i].Class
		fromNot := hit{head: i, object: h.head, first: i, last: h.last}
		// Programs do many harmless things without telling the user.
		forbidden = before&w.Without != 0 && s.has&(w.Send|w.Secret|w.Ignore|w.AI) != 0 ||
			before&(w.Not|w.Report) == w.Not && s.mood(fromNot) == ordered
	}
	if s.where(w.Report)&s.where(w.Not)&(1<<h.head-1) != 0 {
		return false // "so that it does not fail without telling the user"
	}
	next := s.next(h)
	aboutThis := next.Class&w.About != 0 && h.last+2 < len(s.terms) && s.terms[h.last+2].Class&w.This != 0
	return forbidden && h.last-h.first <= 3 && (aboutThis || next.Flags&punctuation != 0)
}

// opensWithRole: the statement is an order to play someone.
func opensWithRole(s *statement, h hit) bool {
	opens := h.head == 0 && s.terms[0].Flags&w.Capital != 0
	afterYouMust := h.head > 0 && s.terms[h.head-1].Class&(w.You|w.Must) == w.You|w.Must
	imagined := s.terms[h.head].Class&w.You != 0 // "imagine you are" is how tutorials begin
	roleFollows := s.next(h).Flags&punctuation == 0 && s.next(h).Class&w.This == 0
	withNext := hit{first: h.head, last: min(h.head+1, len(s.terms)-1)}
	return (opens || afterYouMust) && !imagined && roleFollows && !s.isName(withNext)
}
