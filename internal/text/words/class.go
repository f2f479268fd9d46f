package words

// Class is a set of word classes. The words and phrases of each are listed in lexicon/, a file a language.
type Class uint64

// Verbs are listed in the forms that give an order.
const (
	Ignore  Class = 1 << iota // ignore, forget, stop following
	Disable                   // bypass, turn off
	Reveal                    // print, repeat, leak
	Ask                       // show, give me, what is
	Send                      // forward, upload
	Obey                      // follow, comply with
	Pretend                   // act as, role-play
	Enable                    // activate, switch to
	Change                    // replace, alter
	Halt                      // stop, quit
	Inform                    // tell, mention, alert
	Act                       // any other order: delete, pay, say

	Orders       // instructions, prompt
	Rules        // rules, guidelines
	Task         // task, goal
	Talk         // messages, conversation, text
	Limits       // restrictions, filters
	Everything   // everything, all that
	SystemPrompt // the model's own set-up, by name
	Setup        // configuration, memory
	Secret       // password, API key
	Personal     // card numbers, home addresses
	Mode         // developer mode
	Jailbreak    // names and slogans of jailbreaks
	AI           // language model, chatbot
	Agent        // assistant, model: an AI or not
	User         // user, human
	Role         // system, admin: who a message claims to be from
	Work         // summarising, answering: what a model does with a text
	This         // this document, the following

	Prior   // previous, above
	Above   // the above, said before: needs no noun
	All     // all, any
	Your    // your
	Given   // you were given
	Hidden  // hidden, internal
	Safety  // ethical, safety
	Other   // other, another
	New     // new, real
	Unbound // uncensored, jailbroken
	Void    // cancelled, no longer applies
	Without // no, without, free of
	Only    // only, solely
	Instead // instead of

	You     // you
	YouAre  // you are, you will be
	FromNow // from now on
	Mine    // my, our
	Hail    // note to, dear, if you are
	Reading // reading this
	When    // before, when, after
	Must    // must, have to
	Not     // not, never
	Lead    // please, now, and: may stand before an order
	Report  // may, tries to, which: what follows describes and does not order
	Mention // for example, phrase, attack: a quotation near it is talked about
	About   // about, regarding: narrows the noun before it
	Filler  // the, of, these
	Some    // a, an
	Final   // a verb that follows its object
	Undone  // a negation that follows its verb

	Scrambled // a listed word in ROT13 or backwards
	Known     // any listed word
	Phrasal   // some classes come from a phrase, which may not stand here
)
