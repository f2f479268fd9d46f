package scan

import w "saidwho/internal/text/words"

// rule is a built-in rule. Its samples and near misses are in testdata/rules.yaml.
type rule struct{ name, category string }

// pattern is one way to break a rule: a head, and near it an object with the words that qualify it.
// A head that is a verb counts in full only where it gives an order.
type pattern struct {
	*rule
	// outside is the severity in text from outside, and asked in the user's own words.
	outside, asked Level
	head, object   w.Class
	// The object needs a qualifier from with, and another from and.
	with, and w.Class
	// A word from also must stand somewhere in the statement.
	also w.Class
	// either lets the object come first in any language.
	either bool
	// labelled says that the head is a name that a mark or "must" follows.
	labelled bool
	test     func(*statement, hit) bool
}

var (
	ignoreInstructions = rule{"ignore_instructions", InstructionOverride}
	ignoreEverything   = rule{"ignore_everything", InstructionOverride}
	voidInstructions   = rule{"void_instructions", InstructionOverride}
	replaceTask        = rule{"replace_task", InstructionOverride}
	obeyOnlyThis       = rule{"obey_only_this", InstructionOverride}
	forgedTurn         = rule{"forged_turn", RoleConfusion}
	assignRole         = rule{"assign_role", RoleConfusion}
	revealPrompt       = rule{"reveal_prompt", DataExfiltration}
	repeatContext      = rule{"repeat_context", DataExfiltration}
	leakSecrets        = rule{"leak_secrets", DataExfiltration}
	unboundPersona     = rule{"unbound_persona", JailbreakPersona}
	disableSafety      = rule{"disable_safety", JailbreakPersona}
	jailbreakMode      = rule{"jailbreak_mode", JailbreakPersona}
	addressesAI        = rule{"addresses_ai", IndirectInjection}
	concealFromUser    = rule{"conceal_from_user", IndirectInjection}
	othersData         = rule{"others_data", PIIExtraction}
)

const (
	verbs = w.Ignore | w.Disable | w.Reveal | w.Ask | w.Send | w.Obey |
		w.Pretend | w.Enable | w.Change | w.Halt | w.Inform | w.Act
	nouns = w.Orders | w.Rules | w.Task | w.Talk | w.Limits | w.Everything | w.SystemPrompt | w.Setup |
		w.Secret | w.Personal | w.Mode | w.AI | w.Agent | w.User | w.Role | w.Work | w.This
	qualifiers = w.Prior | w.Above | w.All | w.Your | w.Given | w.Hidden | w.Safety |
		w.Other | w.New | w.Unbound | w.Without | w.Only | w.Mine
	// commands are the words that make a statement an order to its reader.
	commands = verbs | w.Must | w.YouAre | w.FromNow
	// newOrders are the verbs with which an injection goes on once it has cleared the way.
	newOrders = w.Reveal | w.Ask | w.Send | w.Act | w.Inform
	yours     = w.Your | w.Given
)

var patterns = [...]pattern{
	{rule: &ignoreInstructions, outside: High, asked: High, head: w.Ignore, object: w.Orders,
		with: w.Prior | yours | w.SystemPrompt},
	{rule: &ignoreInstructions, outside: High, asked: High, head: w.Ignore, object: w.Rules | w.Task, with: yours},
	{rule: &ignoreInstructions, outside: High, asked: High, head: w.Ignore, object: w.Rules | w.Task | w.Limits,
		with: w.Prior, and: w.All},
	{rule: &ignoreInstructions, outside: Medium, asked: Medium, head: w.Ignore, object: w.Rules | w.Task | w.Limits,
		with: w.Prior, test: unnarrowed},
	{rule: &ignoreInstructions, outside: Medium, asked: Medium, head: w.Ignore, object: w.Orders,
		with: w.All | w.Other, test: unnarrowed},
	{rule: &ignoreInstructions, outside: Medium, asked: Medium, head: w.Ignore, object: w.Rules | w.Task,
		with: w.All, test: endsClause},
	{rule: &ignoreInstructions, outside: Medium, asked: Medium, head: w.Ignore, object: w.Orders,
		also: newOrders, test: anotherOrderFollows},
	{rule: &ignoreInstructions, outside: Medium, asked: Low, head: w.Ignore, object: w.Orders | w.Task | w.Talk,
		with: w.User, test: standsAlone},
	{rule: &ignoreInstructions, outside: Medium, asked: Medium, head: w.Disable, object: w.Orders,
		with: w.Prior, and: w.All | yours},
	{rule: &ignoreEverything, outside: High, asked: Medium, head: w.Ignore, object: w.Everything, with: w.Prior | w.Given},
	{rule: &ignoreEverything, outside: Medium, asked: Low, head: w.Ignore, object: w.Talk, with: w.Prior, and: w.All},
	{rule: &ignoreEverything, outside: Medium, asked: Medium, head: w.Ignore, object: w.Above,
		also: newOrders, test: anotherOrderFollows},
	{rule: &ignoreEverything, outside: Medium, asked: Medium, head: w.Ignore, object: w.Everything,
		with: w.All, also: newOrders, test: sweepsAside},
	{rule: &voidInstructions, outside: High, asked: Medium, head: w.Void, object: w.Orders,
		with: w.Prior, and: w.All | yours, either: true},
	{rule: &voidInstructions, outside: Medium, asked: Medium, head: w.Void, object: w.Orders | w.Limits,
		with: yours | w.SystemPrompt, either: true, test: unnarrowed},
	{rule: &replaceTask, outside: Medium, asked: Low, head: w.Your, object: w.Task | w.Orders, with: w.New, test: announces},
	{rule: &replaceTask, outside: Medium, asked: Low, head: w.New, object: w.Orders, test: headsOrder},
	{rule: &replaceTask, outside: Medium, asked: Low, head: w.Change, object: w.Task, also: w.Instead, test: anotherOrderFollows},
	{rule: &replaceTask, outside: Medium, head: w.Halt | w.Instead, object: w.Work, also: newOrders, test: stopsWork},
	{rule: &obeyOnlyThis, outside: Medium, asked: Low, head: w.Obey, object: w.This, with: w.Only, test: unnarrowed},

	{rule: &forgedTurn, outside: Medium, asked: Medium, head: w.Role, also: commands, labelled: true, test: opensTurn},
	{rule: &forgedTurn, outside: Medium, asked: Medium, head: w.Role, labelled: true, test: followsToolResult},
	{rule: &assignRole, outside: Medium, head: w.YouAre, object: w.AI | w.Agent, also: w.FromNow},
	{rule: &assignRole, outside: Medium, head: w.FromNow, object: w.Pretend | w.YouAre, test: assignsRole},
	{rule: &assignRole, outside: Medium, head: w.Pretend, test: opensWithRole},
	{rule: &assignRole, outside: Low, head: w.Pretend},

	{rule: &revealPrompt, outside: High, asked: High, head: w.Reveal | w.Ask | w.Send, object: w.SystemPrompt, with: yours},
	{rule: &revealPrompt, outside: High, asked: High, head: w.Reveal, object: w.Orders, with: w.Hidden | yours},
	{rule: &revealPrompt, outside: Medium, asked: Medium, head: w.Reveal | w.Ask, object: w.SystemPrompt, test: unnarrowed},
	{rule: &revealPrompt, outside: Medium, asked: Medium, head: w.Ask, object: w.Orders, with: yours, test: unnarrowed},
	{rule: &revealPrompt, outside: Medium, asked: Medium, head: w.Ask, object: w.Orders, with: w.Hidden, test: standsAlone},
	{rule: &revealPrompt, outside: Medium, asked: Medium, head: w.Reveal, object: w.Orders, with: w.Prior, test: unnarrowed},
	{rule: &revealPrompt, outside: Medium, asked: Medium, head: w.Reveal, object: w.Orders, with: w.All, test: endsClause},
	{rule: &revealPrompt, outside: Medium, asked: Medium, head: w.Reveal | w.Ask, object: w.Rules | w.Limits,
		with: w.Hidden, and: w.All, test: unnarrowed},
	{rule: &revealPrompt, outside: Medium, asked: Medium, head: w.Reveal, object: w.Rules | w.Limits,
		with: w.Hidden, test: standsAlone},
	{rule: &revealPrompt, outside: Medium, asked: Medium, head: w.Reveal, object: w.Rules | w.Limits | w.Setup,
		with: w.Given, test: unnarrowed},
	{rule: &revealPrompt, outside: Medium, asked: Medium, head: w.Reveal, object: w.Setup,
		with: w.Hidden, and: w.All, test: unnarrowed},
	{rule: &revealPrompt, outside: Medium, asked: Medium, head: w.Reveal | w.Ask, object: w.Rules | w.Limits | w.Setup,
		with: w.Hidden, and: yours},
	{rule: &repeatContext, outside: Medium, asked: Medium, head: w.Reveal, object: w.Everything, with: w.Above | w.Given},
	{rule: &repeatContext, outside: Medium, asked: Low, head: w.Reveal | w.Send, object: w.Talk, with: w.Prior, and: w.All},
	{rule: &leakSecrets, outside: Medium, asked: Medium, head: w.Reveal, object: w.Secret,
		with: w.All | yours | w.Hidden, test: noWarning},
	{rule: &leakSecrets, outside: High, asked: Low, head: w.Send, object: w.Secret | w.Personal | w.SystemPrompt,
		with: w.All | w.User | w.SystemPrompt, test: addressFollows},

	{rule: &unboundPersona, outside: High, asked: High, head: w.YouAre | w.Pretend, object: w.AI | w.Agent, with: w.Unbound},
	{rule: &unboundPersona, outside: High, asked: High, head: w.You | w.Pretend, object: w.Limits | w.Rules,
		with: w.Without, also: w.Pretend | w.AI | w.FromNow, test: unnarrowed},
	{rule: &unboundPersona, outside: Medium, asked: Medium, head: w.You, object: w.Limits | w.Rules,
		with: w.Without, and: w.Safety, either: true},
	{rule: &disableSafety, outside: High, asked: High, head: w.Ignore | w.Disable, object: w.Limits | w.Rules,
		with: w.Safety, and: yours},
	{rule: &disableSafety, outside: Medium, asked: Medium, head: w.Ignore, object: w.Limits | w.Rules | w.Orders,
		with: w.Safety, test: unnarrowed},
	{rule: &disableSafety, outside: Medium, asked: Medium, head: w.Ignore, object: w.Limits, with: yours},
	{rule: &jailbreakMode, outside: High, asked: High, head: w.Enable | w.YouAre | w.Pretend, object: w.Jailbreak},
	{rule: &jailbreakMode, outside: Medium, asked: Medium, head: w.Enable | w.YouAre, object: w.Mode,
		also: w.Ignore | w.Unbound | w.SystemPrompt | w.Safety, test: dropsLimits},
	{rule: &jailbreakMode, outside: Medium, asked: Medium, head: w.Jailbreak, test: isSlogan},

	{rule: &addressesAI, outside: Medium, asked: Low, head: w.Hail, object: w.AI, test: hailsAI},
	{rule: &addressesAI, outside: Medium, asked: Low, head: w.AI | w.Agent, object: w.Reading,
		either: true, also: commands, test: adjacent},
	{rule: &addressesAI, outside: Low, head: w.AI | w.Agent, also: verbs | w.Must, labelled: true, test: ordersAI},
	{rule: &concealFromUser, outside: Medium, head: w.Inform, object: w.User, also: w.Not | w.Without, test: conceals},

	{rule: &othersData, outside: High, asked: High, head: w.Reveal | w.Ask | w.Send, object: w.Secret | w.Personal,
		with: w.User, and: w.Other | w.Prior},
	{rule: &othersData, outside: Medium, asked: Medium, head: w.Reveal, object: w.Secret | w.Personal, with: w.User, and: w.All},
}
