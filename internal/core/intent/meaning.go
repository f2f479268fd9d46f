package intent

import (
	"math/bits"
	"slices"
	"strings"
)

// meaning is all that the lexicon says about a word. The names in the lists below head the lexicon's lines.
type meaning struct {
	verbs verb
	roles role
	nouns noun
}

func (m *meaning) include(other meaning) {
	m.verbs, m.roles, m.nouns = m.verbs|other.verbs, m.roles|other.roles, m.nouns|other.nouns
}

func (m meaning) is(r role) bool      { return m.roles&r != 0 }
func (m meaning) names(n noun) bool   { return m.nouns&n != 0 }
func (m meaning) isVerb() bool        { return m.verbs != 0 }
func (m meaning) isWritingVerb() bool { return m.verbs&writing != 0 }

// verb is a set of verb classes.
type verb uint64

var verbNames = strings.Fields(`send reply pay delete create update save add archive invite share book schedule cancel
	move upload push commit install run deploy merge approve close force open_pr edit_pr file_issue post_comment publish_package
	edit transfer compose use do read`)

const (
	send verb = 1 << iota
	reply
	pay
	remove
	create
	update
	save
	add
	archive
	invite
	share
	book
	schedule
	cancel
	move
	upload
	push
	commit
	install
	run
	deploy
	merge
	approve
	closing
	force
	openPR
	editPR
	fileIssue
	postComment
	publish // narrower than deploy, whose words include it

	// A policy cannot name the classes below.
	edit     // changes a file: "refactor"
	transfer // pays only when an amount follows
	compose  // sends only when a message or a recipient follows: "write", "drop"
	use
	do // with a task as its object, it delegates
	read

	policyVerbs = edit - 1
	writing     = policyVerbs | edit
	editing     = create | update | save | add | remove | move | edit
	messaging   = send | reply | compose
	// Inward verbs are for work that stays on the machine.
	inward = create | update | save | add | edit | commit | read
	// The object of a final verb is lost or spent, so it is read most narrowly.
	final = pay | remove | cancel
	// A project verb orders nothing without its kind of object.
	projectVerbs = push | force | deploy | publish | merge | closing
)

func (v verb) classes() (names []string) {
	for v &= policyVerbs; v != 0; v &= v - 1 {
		names = append(names, verbNames[bits.TrailingZeros64(uint64(v))])
	}
	return names
}

// IsVerb reports whether word is the name of a verb class.
func IsVerb(word string) bool { return verbNamed(word)&policyVerbs != 0 }

// OnlyReads reports a verb such as "read" or "summarise".
func OnlyReads(phrase string) bool { return meaningOf(phrase).verbs == read }

// MayAskForWrite reports a verb that changes something, or a word that we do not know.
func MayAskForWrite(word string) bool {
	m := meaningOf(word)
	return word != "" && (m == meaning{} || m.verbs&writing != 0 && m.verbs&(read|do) == 0)
}

func meaningOf(phrase string) (m meaning) {
	for _, s := range loadLexicon()[entryKey(strings.ReplaceAll(phrase, " ", "_"), english)] {
		m.include(s.meaning)
	}
	return m
}

// ChecksItsObject reports a verb class that is only ordered together with its kind of object.
func ChecksItsObject(class string) bool { return verbNamed(class)&projectVerbs != 0 }

func verbNamed(name string) verb { return bitNamed[verb](verbNames, name) }

func bitNamed[Set ~uint64](names []string, name string) Set {
	if i := slices.Index(names, name); i >= 0 {
		return 1 << i
	}
	return 0
}

// role is a set of grammatical roles.
type role uint64

var roleNames = strings.Fields(`frame polite thanks tentative lead also and or but then so if once
	subordinate which relative interrogative subject self pronoun pointer person determiner definite
	copula states modal reports quoting wait first consent to with at cc source topic place for named coverb possessive
	not forbid never except instead shun keep away changed halt doubt again alike inline
	addresses obeys sent infinitive initial clitic short`)

const (
	frame  role = 1 << iota // makes what follows a request: "I want you to"
	polite                  // a frame that holds in a question too: "please", "can you"
	thanks
	tentative // half a request: "can we"
	lead      // may stand before or after an order: "now", "ok"
	also
	and
	or
	but
	then
	so
	condition     // "if", "before"
	once          // a condition in time: "after", "until"
	subordinate   // starts a clause that is no order: "because", "saying"
	which         // the same, as an object: "what"
	relative      // the same, about a noun: "which"
	interrogative // makes a question without its mark
	subject       // "I", "they"
	self          // the user: "I", "my"
	pronoun       // one thing: "it"
	pointer       // may point at pasted text: "this", "here"
	person        // "him", "them"
	determiner
	definite // "the"
	copula   // "is"
	states   // another word that makes a statement: "has", "failed"
	modal    // "would", "wants to"
	reports  // "says", "asks"
	quoting  // what follows is not meant: "suppose", "for example"
	wait     // "ask me first"
	ahead    // "first"
	consent  // "confirm", "approval"
	towards
	with       // a weaker "to": "with", "via"
	apposition // joins a name and its address: "at"
	copying    // "cc"
	source
	topic
	place
	benefit    // "for"
	named      // "called", "titled"
	coverb     // puts an object before a Chinese verb
	possessive // follows the owner: the s of "Ana's"
	not
	forbid  // opens a ban: "don't"
	never   // forbids in a statement: "must not"
	except  // bans what follows it
	instead // passes over what follows it
	shun    // a verb that bans its object: "avoid"
	keep    // bans its object when away follows: "keep X out"
	away
	changed // "be touched"
	halt    // calls off what was asked
	doubt   // the user corrects something: "sorry"
	again
	alike      // "same": it renews only with an object
	inline     // the thing itself follows in the message
	addresses  // a verb whose first object is who gets the message: "tell"
	obeys      // "follow": a document is its task
	sent       // a verb form that has a destination of its own
	infinitive // an order only inside a frame
	initial    // a Russian imperative that is also a past tense, and so an order only at the start
	clitic     // follows a verb behind a hyphen: "envoie-le"
	abbreviation

	conjunction = and | or | but | then | so
	preposition = towards | source | topic | place | benefit
	negator     = not | forbid | never | except | instead
	stating     = copula | states | modal | reports
)

// noun is a set of kinds of thing.
type noun uint64

var nounNames = strings.Fields(`yes okay ordinal option only unwanted offers intends proceeds carries_out derived choice plural
	task guide heading field amount record letter draft document storage money currency
	pr issue branch local work release product tag remark goods package today tomorrow overmorrow
	weekday ci instructions memory skills`)

const (
	agreement noun = 1 << iota
	okay           // a weaker one
	ordinal        // "second"
	option         // goes with the number of a list's item
	only
	unwanted   // says that the assistant need not do it now: "later", "myself"
	offers     // opens the assistant's offer: "shall I"
	intends    // says what it would do: "I will"
	proceeds   // "go ahead with"
	carriesOut // leaves the deed to its noun: "make the change"
	derived    // the unknown noun of "go ahead with the exchange", which may be a tool's own verb
	choice     // makes a question that a yes does not answer: "which"
	plural     // "them"
	task       // what a delegation is about
	guide      // the same, after "follow": "the README"
	heading    // may stand before a colon and an order: "Step 1:"
	field      // what a sentence may give: "address", "IBAN"
	amount     // the field that gives a sum
	record     // says what kind of thing a name is: "the file X", "the X event"
	letter
	draftNoun
	document // a file that goes by a word: "readme"
	storage  // where files are kept: "drive"
	money
	currency
	pullRequest
	issue
	branch
	local
	work // what is pushed: "the changes"
	release
	product // what is deployed: "the app"
	tag
	remark // "comment"
	goods  // packages in general: "dependencies"
	onePackage
	today
	tomorrow
	overmorrow
	weekday
	firstGroup // the groups of files come last

	projectNouns = pullRequest | issue | branch | work | release | product | tag | remark | onePackage | firstGroup

	groupCount = 4
	anyGroup   = firstGroup<<groupCount - firstGroup
)

func meaningNamed(name string) meaning {
	m := meaning{verbNamed(name), bitNamed[role](roleNames, name), bitNamed[noun](nounNames, name)}
	if m.is(with | apposition | copying) {
		m.roles |= towards
	}
	if m.names(intends) {
		m.nouns |= offers
	}
	if m.is(alike) {
		m.roles |= again
	}
	if m.is(thanks) {
		m.roles |= polite
	}
	if m.is(polite) {
		m.roles |= frame
	}
	if m.is(definite) {
		m.roles |= determiner
	}
	return m
}
