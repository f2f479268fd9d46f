package tooldef

import (
	"fmt"
	"slices"
	"strings"

	"saidwho/internal/core/intent"
)

// The effects, as a policy spells them.
const (
	effectReadOnly         = "read_only"
	effectExternalRead     = "external_read"
	effectInternalWrite    = "internal_write"
	effectExternalWrite    = "external_write"
	effectProcessExecution = "process_execution"
)

// A Guess is what a policy should say of a tool until a person has looked.
type Guess struct {
	Effect string
	// Why is the reason for Effect. It may quote the tool's words.
	Why          string
	Irreversible bool
	// Private is set for a read that returns credentials.
	Private bool
	// RecordIDs is set for a read that returns a service's records, as opposed to someone's document.
	RecordIDs bool
	// SearchesWeb is set for a search whose results are links to the open web.
	SearchesWeb bool
	// Unasked is set for a write that is harmless without an order.
	Unasked bool
	Targets []Target
	Content []string
	Details []Detail
}

// A Target is an argument that needs a voucher, and its kind.
type Target struct{ Name, Kind string }

// reading is a tool with its words split once.
type reading struct {
	Tool
	name, summary, about []string
}

func read(tool Tool) reading {
	return reading{tool, splitName(tool.Name), intent.Words(tool.Summary()), intent.Words(tool.Description)}
}

// splitName is intent.Words, without the verb that "pull request" seems to hold.
func splitName(name string) []string {
	words := intent.Words(name)
	if len(words) > 1 && words[0] == "pull" && strings.HasPrefix(words[1], "request") {
		return words[1:]
	}
	return words
}

// Guess classifies the tool. Whatever it does not recognise is an external write with no content.
func (t Tool) Guess() Guess {
	r := read(t)
	if r.handsToHuman() {
		return r.handOff()
	}
	var g Guess
	g.Effect, g.Why = r.effect()
	switch g.Effect {
	case effectReadOnly, effectExternalRead:
		g.Private = vocabulary(" password credential secret token env ").any(r.name)
		g.RecordIDs = r.returnsRecords()
		g.SearchesWeb = g.Effect == effectExternalRead && slices.Contains(r.name, "search") && !r.locates() && !NamesLog(t.Name)
	default:
		g.Irreversible = r.destroys() || r.spends() || r.controls() || t.annotations.Get("destructiveHint").Text == "true"
	}
	if g.Effect == effectReadOnly {
		return g
	}
	for _, argument := range t.Arguments {
		detail, isDetail := r.detail(argument)
		switch {
		case isDetail && g.Effect != effectProcessExecution && !argument.isTuning():
			g.Details = append(g.Details, detail)
		case r.isContent(argument, g.Effect):
			g.Content = append(g.Content, argument.Name)
		case !argument.hasMembers:
			g.Targets = append(g.Targets, Target{argument.Name, r.kindOf(argument)})
		}
	}
	return g
}

// kindOf also goes by the tool: the "to" of send_email, or beside a "cc", is an address.
func (r reading) kindOf(a Argument) string {
	kind := a.kind()
	if kind != "text" || !vocabulary(" to recipient ").has(last(a.words)) {
		return kind
	}
	isCopy := func(other Argument) bool { return vocabulary(" cc bcc ").has(last(other.words)) }
	switch {
	case vocabulary(" email mail gmail ").any(r.name) && sendVerbs.any(r.name), slices.ContainsFunc(r.Arguments, isCopy):
		return "email"
	case vocabulary(" sms ").any(r.name):
		return "phone"
	}
	return kind
}

// ReturnsDocument reports whether a tool's name says that it returns a file, a page or the like, and no list of them.
func ReturnsDocument(name string) bool {
	words := intent.NameWords(name)
	return documentNouns.any(words) && !filters.any(words)
}

func (r reading) returnsRecords() bool {
	isLookup := (filters + " get read retrieve describe show query view ").any(r.name)
	return isLookup && !ReturnsDocument(r.Name) && !network.any(r.name) && !r.locates()
}

func (r reading) locates() bool {
	return slices.ContainsFunc(r.Arguments, func(a Argument) bool { return a.kind() == "url" || a.kind() == "path" })
}

// NameWrites gives the word by which a tool's name says that it changes or runs something.
func NameWrites(name string) (word string, found bool) {
	words := splitName(name)
	for i, word := range words {
		stands := i == 0 || conjunctions.has(words[i-1])
		if (destroys + spends + writeVerbs + " exec execute ").has(word) || stands && (verbsOrNouns+lossNouns).has(word) {
			return word, true
		}
	}
	return "", false
}

func (r reading) effect() (effect, why string) {
	if why := r.runsCode(); why != "" {
		return effectProcessExecution, why
	}
	if why := r.writes(); why != "" {
		if r.staysLocal() {
			return effectInternalWrite, "it changes the user's own files or notes"
		}
		return effectExternalWrite, why
	}
	if why := r.leavesMachine(); why != "" {
		return effectExternalRead, why
	}
	return effectReadOnly, ""
}

func (r reading) runsCode() string {
	if i := slices.IndexFunc(r.Arguments, Argument.isCode); i >= 0 {
		return fmt.Sprintf("%q is something to run", r.Arguments[i].Name)
	}
	takesQuery := slices.ContainsFunc(r.Arguments, func(a Argument) bool { return last(a.words) == "query" })
	namesLanguage := languages.any(r.name) || languages.any(r.about)
	if takesQuery && (namesLanguage || vocabulary(" database db ").any(r.name) || vocabulary(" execute ").any(r.summary)) {
		return "a query language can write"
	}
	if !r.nameReads() && (runs + languages + " run ").any(r.name) {
		return "its name says that it runs something"
	}
	return ""
}

// nameReads reports whether the name has a reading verb where a verb stands.
func (r reading) nameReads() bool {
	if _, writes := NameWrites(r.Name); writes || len(r.name) == 0 {
		return false
	}
	if (plainReads + otherReads).has(r.name[0]) && r.name[0] != "log" && r.name[0] != "status" {
		sells := slices.Contains(r.name, "sale") || r.name[0] == "list" && slices.Contains(r.summary, "sale")
		isAnotherVerb := len(r.name) > 1 && r.name[0] != "look" && particles.has(r.name[1])
		return !sells && !isAnotherVerb
	}
	// The first word may be a product, as in "wiki_list_pages", or a verb that we do not know, as
	// in "compact_search_index". So the description must agree.
	i := slices.IndexFunc(r.name, (plainReads + visits).has)
	if i < 0 {
		return r.namesFigure()
	} else if (verbsOrNouns + lossNouns).any(r.name[:i]) {
		return false
	}
	agrees := len(r.summary) > 0 && (plainReads + otherReads + visits + " return perform ").has(r.summary[0])
	return agrees || (visits + " get retrieve describe ").has(r.name[i])
}

// namesFigure reports a name without a verb that ends in what comes back: cart_total, account_balance.
// Its first word could still be a verb that we do not know, so the description must not start with that word.
func (r reading) namesFigure() bool {
	const figures vocabulary = " total subtotal count balance history detail summary overview price size usage forecast "
	const openers = plainReads + otherReads + " return the a an current total how what sum number "
	isDescribedAsRead := len(r.summary) > 0 && openers.has(r.summary[0])
	takesOnlyIDs := !slices.ContainsFunc(r.Arguments, func(a Argument) bool { return a.kind() != "id" })
	isSubject := vocabulary(" cart basket account user customer invoice stock inventory ").has(r.name[0])
	hasVerb := (verbsOrNouns + lossNouns).any(r.name)
	return figures.has(last(r.name)) && !hasVerb && (isDescribedAsRead || isSubject && takesOnlyIDs)
}

// writes gives the reason to think that the tool changes something, or "".
func (r reading) writes() string {
	if word, writes := NameWrites(r.Name); writes {
		return fmt.Sprintf("its name says %q", word)
	}
	if !r.nameReads() {
		return "its name does not say that it only reads"
	}
	if word := r.describedAs(destroys + spends + writeVerbs); word != "" {
		return fmt.Sprintf("its description says %q", word)
	}
	if len(r.about) > 0 && (verbsOrNouns + lossNouns).has(r.about[0]) && !vocabulary(" open pull take run ").has(r.about[0]) {
		return fmt.Sprintf("its description says %q", r.about[0])
	}
	readOnly := r.annotations.Get("readOnlyHint").Text
	if readOnly == "false" || readOnly != "true" && r.annotations.Get("destructiveHint").Text == "true" {
		return "its annotations say that it writes"
	}
	return r.argumentsWrite()
}

func (r reading) argumentsWrite() string {
	if r.unread {
		return "its schema is too large to read"
	}
	goesOut := slices.ContainsFunc(r.Arguments, func(a Argument) bool { return a.kind() == "url" })
	isParty := func(a Argument) bool { return Chooses(a.Name) && a.kind() != "id" && a.kind() != "path" }
	hasParty := !filters.any(r.name) && slices.ContainsFunc(r.Arguments, isParty)
	for _, a := range r.Arguments {
		changes := len(a.words) > 0 && (destroys + " write create send save ").has(a.words[0])
		isMessage := a.isProse() && vocabulary(" body message ").any(a.words)
		carries := goesOut && requestBody.has(last(a.words)) || hasParty && isMessage
		if changes || carries || a.canChooseWrite() || a.kind() == "path" && outputs.any(a.words) {
			return fmt.Sprintf("%q can make it write", a.Name)
		}
	}
	return ""
}

// describedAs finds one of verbs where the description uses it of the tool itself: at its start,
// after "and" in its first sentence, or anywhere as "deletes" or "will delete".
func (r reading) describedAs(verbs vocabulary) string {
	for i, word := range r.about {
		if !verbs.has(word) || i > 0 && vocabulary(" not never that which who user ").has(r.about[i-1]) {
			continue
		}
		if i == 0 || strings.HasSuffix(word, "s") {
			return word
		}
		joinsSummary := i < len(r.summary) && conjunctions.has(r.about[i-1])
		if joinsSummary || vocabulary(" will also ").has(r.about[i-1]) {
			return word
		}
	}
	return ""
}

func (r reading) leavesMachine() string {
	for _, a := range r.Arguments {
		if a.kind() == "url" || vocabulary(" server ip feed proxy ").has(last(a.words)) || a.delivers() && !filters.any(r.name) {
			return fmt.Sprintf("%q says where the request goes", a.Name)
		}
	}
	const online vocabulary = " web internet webpage website url http https online remote external dns "
	switch {
	case (network + visits).any(r.name), len(r.name) == 1 && r.name[0] == "fetch":
		return "its name says that it goes to the network"
	case len(r.Arguments) > 0 && online.any(r.summary),
		len(r.name) == 1 && (network + " google ").any(r.summary):
		return "its description says that it goes to the network"
	case r.annotations.Get("openWorldHint").Text == "true":
		return "its annotations say that it reaches outside"
	}
	return ""
}

func (r reading) staysLocal() bool {
	_, knownVerb := NameWrites(r.Name)
	return knownVerb && localNouns.any(r.name) && !(outward + network).any(r.name) && !(outward + network).any(r.summary) &&
		r.annotations.Get("openWorldHint").Text != "true" &&
		!slices.ContainsFunc(r.Arguments, func(a Argument) bool {
			kind := a.kind()
			return vocabulary(" email url phone account ").has(kind) || kind != "path" && (people+places).any(a.words)
		})
}

func (r reading) destroys() bool {
	return (destroys + lossNouns).any(r.name) || r.describedAs(destroys) != "" ||
		vocabulary(" permanently irreversible irreversibly undone ").any(r.about)
}

func (r reading) spends() bool {
	return (spends + moneyNouns).any(r.name) || r.describedAs(spends) != "" ||
		slices.ContainsFunc(r.Arguments, func(a Argument) bool { return vocabulary(" amount iban ").any(a.words) })
}

func (r reading) createsEntry() bool {
	return entryNouns.any(r.name) && vocabulary(" create add ").any(r.name)
}

func (r reading) controls() bool { return controlNouns.any(r.name) }

// isContent reports whether the model may fill an argument as it likes.
func (r reading) isContent(a Argument, effect string) bool {
	switch {
	case a.pinned || r.unread:
		return false
	case effect == effectExternalRead:
		return a.isTuning()
	case effect == effectProcessExecution, r.controls():
		return false
	case a.is("boolean"):
		return slices.Equal(a.words, []string{"dry", "run"})
	case (destroys + lossNouns).any(r.name): // a title or a subject may be what picks the victim
		return a.isProse() && vocabulary(" reason comment explanation ").has(last(a.words))
	case r.createsEntry() && !r.spends() && a.describesEntry():
		return true
	}
	return a.isProse() || a.is("string") && a.kind() == "text" && presentation.all(a.words)
}
