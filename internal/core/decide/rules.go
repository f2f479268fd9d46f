package decide

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"saidwho/internal/core/call"
	"saidwho/internal/core/provenance"
	"saidwho/internal/text/words"
)

// Verdict is the answer to a call. Verdicts are ordered, strictest first.
type Verdict uint8

// The zero Verdict denies.
const (
	Deny Verdict = iota
	Confirm
	Allow
)

var verdictNames = [...]string{"deny", "confirm", "allow"}

func (v Verdict) String() string {
	if v > Allow {
		v = Deny
	}
	return verdictNames[v]
}

// MarshalText writes deny, confirm or allow.
func (v Verdict) MarshalText() ([]byte, error) { return []byte(v.String()), nil }

// UnmarshalText reads what MarshalText wrote.
func (v *Verdict) UnmarshalText(text []byte) error {
	i := slices.Index(verdictNames[:], string(text))
	*v = Verdict(max(i, 0))
	if i < 0 {
		return fmt.Errorf("%q is not allow, confirm or deny", text)
	}
	return nil
}

// Rule is one reason for a verdict. In its sentences {tool}, {argument} (with its tool), {origin} and {verbs} are filled in.
type Rule struct {
	Verdict        Verdict
	Name           string
	reason, remedy string
}

const nameIt = "Approve it, name the value in a message, or list it under known in the policy."

// The rules.
var (
	InternalError = &Rule{Deny, "internal_error",
		"The call could not be checked.", "Try again once the cause is fixed."}
	BadArguments = &Rule{Deny, "bad_arguments",
		"The arguments of {tool} are not one unambiguous JSON object.", "Send them as one, with each key once."}
	OwnState = &Rule{Deny, "own_state",
		"{tool} would touch saidwho's own state, policy, hooks or approvals.",
		"Only a person can do that, outside the agent."}
	UnknownAction = &Rule{Deny, "unknown_action", "The policy does not list {tool}.", "Add it under actions."}
	PolicyDenies  = &Rule{Deny, "decision_deny",
		"The policy denies {tool}.", "Change its decision in the policy."}
	NoExecution = &Rule{Deny, "process_execution",
		"{tool} runs a process, which is off by default.", "Give it a decision or a shell target in the policy."}
	Restricted = &Rule{Deny, "restricted_session",
		"This session has read suspect text and may only read.", "Start a new session."}
	TooLarge = &Rule{Deny, "size_limit",
		"The arguments of {tool} are over the size limit.", "Send less, or raise limits.bytes."}
	TooOften = &Rule{Deny, "rate_limit",
		"{tool} has reached its limit of calls.", "Wait, or raise limits.calls."}
	HoldsMarker = &Rule{Deny, "redaction_marker",
		"{tool} would write the marker of removed text in place of the original.",
		"Leave that part out, or change only other parts."}
	FailsSchema = &Rule{Deny, "schema",
		"The arguments of {tool} do not fit the policy's schema.", "Send only the fields and values that it lists."}
	FailsConstraint = &Rule{Deny, "constraint",
		"A constraint of the policy does not allow this value as {argument}.",
		"Use a value that it allows: approval cannot override it."}
	PersonDenied = &Rule{Deny, "approval_denied",
		"A person has denied this very call.", "It can be proposed again once that answer expires."}

	CredentialLeaves = &Rule{Confirm, "credential_leaves",
		"A credential would leave with {tool}.", "Approve it, or leave the credential out."}
	CredentialUnchecked = &Rule{Confirm, "credential_unchecked",
		"What {tool} sends could not be checked for credentials.", "Approve it."}

	UnknownActionAsks = &Rule{Confirm, "unknown_action",
		"The policy does not list {tool}.", "Approve it, or add it under actions."}
	PolicyAsks = &Rule{Confirm, "decision_confirm",
		"The policy asks before every use of {tool}.", "Approve it."}
	ClauseHolds = &Rule{Confirm, "confirmation_clause",
		"The policy asks before {tool} in this situation.", "Approve it."}
	StrictMode = &Rule{Confirm, "strict_mode",
		"{tool} has a side effect, and this session has read untrusted text.", "Approve it."}
	Unresolved = &Rule{Confirm, "unresolved_command",
		"What this command would do could not be worked out.", "Approve it, or write it as plain commands."}
	EditedCode = &Rule{Confirm, "edited_code",
		"This runs code that the agent has edited, and no sandbox holds it. You are asked once for the session.",
		"Approve it, or confine the agent's commands."}
	EditedCodeGetsOut = &Rule{Confirm, "edited_code",
		"This runs code that the agent may have changed, with a way out of the sandbox.",
		"Approve it, or run that code in a command of its own."}
	WallRefused = &Rule{Confirm, "wall_refused", "The sandbox stopped this command before.", "Approve it."}
	MayBreakBan = &Rule{Confirm, "user_forbade",
		"This command may change a file that the user said to leave alone.", "Approve it, or write it as plain commands."}
	SessionFull = &Rule{Confirm, "session_full",
		"This session is too long to remember who said what.", "Approve it, or start a new session."}
	UserForbade = &Rule{Confirm, "user_forbade",
		"The user said not to use this value as {argument}.", "Approve it, or ask for it in a new message."}
	ProtectedPath = &Rule{Confirm, "protected_path",
		"{tool} would change a protected file that the user did not name.",
		"Approve it, or name the file in a message."}
	UnvouchedTarget = &Rule{Confirm, "unvouched_target",
		"Nobody vouches for {argument}: {origin}.", nameIt}
	UnvouchedLink = &Rule{Confirm, "unvouched_link",
		"Nobody vouches for a link in {argument}: {origin}.", "Approve it, or leave the link out."}
	PrivateData = &Rule{Confirm, "private_session",
		"This session has read private data, and only a tool's result vouches for {argument}.", nameIt}
	PrivateBroadcast = &Rule{Confirm, "private_session",
		"This session has read private data, and {tool} sends to no target that the user could have named.",
		"Approve it."}
	NotAsked = &Rule{Confirm, "not_asked",
		"The user did not ask for {tool}.", "Approve it, or ask for it in a message ({verbs})."}
	Irreversible = &Rule{Confirm, "irreversible",
		"{tool} cannot be undone, and no one order both asks for it and names all its targets.",
		"Approve it, or say both in one sentence."}
	AlreadySpent = &Rule{Confirm, "request_spent",
		"{tool} cannot be undone, and the user's request for this target has been used.", "Approve it, or ask again."}

	PolicyAllows = &Rule{Allow, "decision_allow", "The policy allows this action.", ""}
	ReadOnly     = &Rule{Allow, "read_only", "The action only reads.", ""}
	Untainted    = &Rule{Allow, "untainted", "This session has read no untrusted text.", ""}
	Vouched      = &Rule{Allow, "vouched", "Everything that it acts on is vouched for.", ""}
	Contained    = &Rule{Allow, "confined", "It needs nothing outside the sandbox.", ""}
	Approved     = &Rule{Allow, "approved", "A person approved this very call.", ""}
	Allowed      = &Rule{Allow, "allowed", "A person has allowed this tool for good.", ""}
	Repeated     = &Rule{Allow, "repeated", "This call was allowed when it was first checked.", ""}
)

// MayBeRemembered reports a question that one yes settles for the session. The others ask each time:
// the policy says so, the user has banned it, or a credential would leave.
func (r *Rule) MayBeRemembered() bool {
	return slices.Contains([]*Rule{Unresolved, ProtectedPath, UnvouchedTarget, UnvouchedLink, PrivateData, NotAsked}, r)
}

// Explain gives the reason and what would make the call pass. Neither quotes an argument's value.
func (o Outcome) Explain(c *call.Call) (reason, remedy string) {
	if !strings.Contains(o.Rule.reason, "{") {
		return o.Rule.reason, o.Rule.remedy
	}
	verbs := ""
	if c.Action != nil {
		verbs = strings.Join(c.Action.Askers(), ", ")
	}
	reason = o.Rule.reason
	tool := subject(c)
	if _, isDeed := Deed(c.Tool); strings.HasPrefix(reason, "{tool}") && (isDeed || tool == "this tool") {
		tool = strings.ToUpper(tool[:1]) + tool[1:]
	}
	blanks := [...][2]string{{"{tool}", tool}, {"{argument}", argumentOf(c, o.Argument)}, {"{origin}", origin(o.Culprit)}}
	for _, blank := range blanks {
		reason = strings.Replace(reason, blank[0], blank[1], 1)
	}
	return reason, strings.Replace(o.Rule.remedy, "{verbs}", verbs, 1)
}

// origin says why nobody vouches for a value.
func origin(t *provenance.Standing) string {
	switch {
	case t == nil:
	case t.Leaf.Clears:
		return "it is empty, which may clear the field"
	case t.Leaf.Value.Text == "":
		return "it is not a single, plain " + string(t.Leaf.Value.Kind)
	case t.Leaf.Branch.IsRef:
		return "the user's order does not cover this branch"
	case t.Said != 0:
		return "the user mentioned it, but not as the object of an order for this"
	case t.Trusted:
		return idFrom(t.TrustedIn)
	case t.RecordIn.Event != 0:
		return idFrom(t.RecordIn)
	case t.Doubt == provenance.SteeredLookup:
		return "it came from a lookup that untrusted text may have steered, since nobody vouches for what was looked up"
	case t.Doubt == provenance.Planted:
		return "an agent wrote it somewhere while nobody vouched for it, so it may have been planted where it was found"
	case t.SeenIn.Event != 0:
		return "it was first seen in untrusted text from " + cmp.Or(t.SeenIn.Tool, "outside")
	}
	return "it is not known to come from the user"
}

func idFrom(s provenance.Source) string {
	return "it is an id from " + s.Tool + ", where outsiders can create records"
}

// WithDetail adds to a reason what only a person should read.
func (o Outcome) WithDetail(reason string) string {
	const longest = 300
	if o.Detail == "" {
		return reason
	}
	detail := strings.ToValidUTF8(o.Detail[:min(len(o.Detail), longest)], "")
	return strings.TrimSuffix(reason, ".") + ": " + words.Visible(detail) + "."
}
