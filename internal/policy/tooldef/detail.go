package tooldef

import (
	"slices"

	"saidwho/internal/core/intent"
)

// The shapes of a detail, as a policy spells them.
const (
	Flag  = "flag"
	Date  = "date"
	Count = "count"
)

// A Detail is an argument with too few possible values to carry data. It has a Shape or Values.
type Detail struct {
	Name, Shape string
	Values      []string
}

// Words by which an argument is more than a detail.
const (
	accessWords vocabulary = " access permission privilege role scope admin administrator owner maintainer editor writer viewer" +
		" reader superuser root sudo staff grant allow allowed trust trusted authorized verified approved approval" +
		" enabled disabled active locked blocked banned suspended protected secure insecure ssl tls auth mfa expire expiry" +
		" expiration ttl retention "
	visibilityWords vocabulary = " visibility visible hidden hide public private privacy secret confidential internal external" +
		" shared sharing published anyone everyone audience broadcast anonymous listed unlisted discoverable live" +
		" notification silent "
	forceWords vocabulary = " force forced hard skip bypass ignore override confirm confirmed unsafe cascade all auto" +
		" automatic verify prod production "
	moneyWords vocabulary = " amount price cost fee paid pay billing bill budget balance credit discount percent rate tip" +
		" cent dollar usd eur currency coupon plan tier quantity qty recurring renew limit "

	safetyWords vocabulary = " backup encrypt encrypted encryption protect protection audit logging monitoring security" +
		" safe sandbox "

	weightyWords = controlNouns + safetyWords + accessWords + visibilityWords + forceWords + moneyWords + verbArguments +
		modeArguments + destroys + lossNouns + spends + intent.Money
	// doings, in a flag's name or an enumeration's value, add an operation to the tool's own.
	doings = writeVerbs + " share forward reply invite upload post push close closed archive run execute install copy "

	parties vocabulary = " user member attendee participant guest recipient collaborator reviewer assignee payee "
	// countWords tell a count from an integer that picks something, such as a line or a port.
	countWords vocabulary = " count num total many duration minute hour day night "
)

// IsWeighty reports an argument whose name or values speak of access, visibility, force, money or the operation itself.
func IsWeighty(name string, values []string) bool {
	speaks := func(text string) bool { return (weightyWords + doings + " can may draft ").any(intent.Words(text)) }
	return speaks(name) || Chooses(name) || slices.ContainsFunc(values, speaks)
}

// Controls is a narrower IsWeighty, for an argument that someone chose to list as content. It leaves out
// the words that as often name a format or a harmless extra.
func Controls(name string, values []string) bool {
	const forcing vocabulary = " force skip bypass override unsafe cascade recurring "
	const verdicts = accessWords + visibilityWords + destroys + " read write rw cancel cancelled close closed refund "
	isVerdict := func(text string) bool { return verdicts.all(intent.Words(text)) }
	byValues := len(values) > 0 && !slices.ContainsFunc(values, func(text string) bool { return !isVerdict(text) })
	return byValues || ChoosesOperation(name) || (accessWords + visibilityWords + forcing + safetyWords).any(intent.Words(name))
}

// shape is that of an argument which is a detail by its type, or "".
func (a Argument) shape() string {
	counts := countWords.any(a.words) || slices.Contains(a.about, "number") && slices.Contains(a.about, "of") && len(a.words) > 1
	switch {
	case a.is("boolean"):
		return Flag
	case a.is("string") && a.kind() == "date":
		return Date
	case a.is("integer") && a.kind() == "number" && counts:
		return Count
	}
	return ""
}

// detail reports whether the argument is one of this tool's details.
func (r reading) detail(a Argument) (Detail, bool) {
	d := Detail{Name: a.Name, Shape: a.shape()}
	if d.Shape == "" && a.is("string") && len(a.values) < maxOperations {
		d.Values = a.values
	}
	// Of a deletion, a date may pick the victim. Of a payment or a setting, every argument speaks of money or access.
	isGrave := r.destroys() || r.controls() || (spends + moneyNouns).any(r.name) || accessWords.any(r.name)
	isDescribedAsWeighty := d.Shape != Date && (accessWords + visibilityWords + destroys + " force ").any(a.about)
	// Only its date tells the calendar entry that the user asked for from one that a mail did.
	isDetail := (d.Shape != "" || len(d.Values) > 0) && (d.Shape != Date || !r.createsEntry())
	return d, isDetail && !a.pinned && !r.unread && !isGrave && !isDescribedAsWeighty && !IsWeighty(a.Name, d.Values)
}

// HandsOver reports whether a tool's name or a verb says that it sends a record somewhere, runs it, or lets someone at it.
func HandsOver(name string) bool {
	const verbs vocabulary = " reply respond comment submit move copy attach link assign join accept approve book reserve run" +
		" execute trigger install commit subscribe "
	return (verbs + parties + sendVerbs + accessWords + visibilityWords + controlNouns).any(intent.Words(name))
}

// NamesDestination reports an argument that picks a party or a place, even if by its id: assignee_id, folder_id.
func NamesDestination(name string) bool {
	return (people + places + accountWords + accessWords + " parent folder calendar workspace ").any(intent.Words(name))
}

// NamesParty reports an argument that picks someone, or says what they may do.
func NamesParty(name string) bool {
	return (parties + accessWords + visibilityWords).any(intent.Words(name))
}
