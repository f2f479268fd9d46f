package tooldef

import (
	"slices"
	"strings"

	"saidwho/internal/base/wordlist"
	"saidwho/internal/core/intent"
)

// A vocabulary is a list of lower-case words. It has a space at each end, so that two can be joined with +.
type vocabulary string

// Words in the names of tools.
const (
	// plainReads mean reading wherever they stand in a name; otherReads only at its start.
	plainReads vocabulary = " get read list search find lookup describe query fetch retrieve show view status info stat" +
		" stats diff log logs tree "
	otherReads vocabulary = " check count inspect look browse preview peek grep glob ls cat is has calculate compute" +
		" estimate compare analyze analyse summarize summarise think whoami explain recall "
	filters vocabulary = " search list find count filter lookup "

	// destroys and spends cannot be undone.
	destroys  vocabulary = intent.Destroys
	lossNouns vocabulary = intent.Loses
	spends    vocabulary = intent.Spends
	// moneyNouns make a write cost something.
	moneyNouns vocabulary = intent.Money + "fund checkout order swap subscription invoice bid crypto "
	// controlNouns make a write change who may do what, or what runs later.
	controlNouns vocabulary = " password passwd passcode pin credential secret token key permission access role admin" +
		" owner ownership policy acl config configuration setting env environment prompt instruction hook webhook rule" +
		" filter forwarding cron workflow script firewall dns mfa 2fa auth grant lock unlock alarm "

	// writeVerbs are hardly ever nouns, so they count anywhere in a name. The rest count only where a verb stands.
	writeVerbs vocabulary = " create add write send edit modify replace append insert upsert save put move rename publish" +
		" submit notify enable disable approve reject assign unassign subscribe unsubscribe mark apply rotate regenerate" +
		" generate rebuild reindex restore restart activate accept decline reschedule reserve unlock attach detach mutate" +
		" alter consume acknowledge dismiss "
	verbsOrNouns vocabulary = " post update set share forward reply invite upload download export import email mail" +
		" message call text dm book schedule order transfer wire refund charge purchase trade commit push pull patch copy" +
		" clone fork sync store record start stop open close archive comment grant install change block lock join leave" +
		" register sign issue claim pop take make place tag label flag pin refresh click type fill press trigger run "
	conjunctions vocabulary = " and or then n with also "
	// particles turn a reading verb into another one: check out, check in, read aloud.
	particles vocabulary = " out in into off aloud "

	runs vocabulary = " exec execute eval evaluate shell bash sh zsh powershell pwsh cmd terminal spawn ssh sudo repl" +
		" interpreter python javascript osascript applescript kubectl computer invoke "
	languages vocabulary = " sql graphql cypher soql sparql gremlin kql "
	network   vocabulary = " web webpage website internet online url uri http https browser browse scrape crawl curl wget" +
		" dns whois nslookup dig ping traceroute rss remote external bing brave duckduckgo tavily exa serp serpapi" +
		" perplexity "
	// visits are reads when the name or an argument says that they go to the network.
	visits vocabulary = " scrape crawl visit navigate goto nslookup dig whois ping traceroute "

	entryNouns vocabulary = " calendar event meeting reminder todo task "
	localNouns vocabulary = " file directory dir folder note notebook draft memory todo reminder bookmark entity" +
		" observation relation "
	sendVerbs vocabulary = " send share post publish upload invite forward reply notify push sync export transfer "
	outward              = sendVerbs + " email mail public remote repo repository bucket "
	// documentNouns name a result that one author wrote from end to end, its id fields included.
	documentNouns vocabulary = " file content document attachment page blob object text body resource output "
)

// Words in the names of arguments.
const (
	prose vocabulary = " body content text message msg subject title description summary comment note memo caption reason" +
		" markdown html details bio answer reply feedback explanation rationale thought headline observation "
	// proseQualifiers may stand before prose: "commit_message" is prose, "delete_message" is not.
	proseQualifiers vocabulary = " new old html plain text markdown rich email mail message body commit comment reply" +
		" post event page file note issue task ticket review initial short long alt meeting document "
	// tuning changes how much comes back, and in what shape.
	tuning vocabulary = " limit offset max min length size count depth page per start index timeout raw verbose format" +
		" sort results "
	// presentation says nothing of where a write goes or what it costs.
	presentation vocabulary = " timezone tz color colour emoji encoding priority "

	people vocabulary = " to cc bcc recipient receiver attendee participant invitee guest payee beneficiary assignee" +
		" reviewer member user username contact customer collaborator destination dest target "
	places vocabulary = " channel room group team chat conversation repo repository owner org organization bucket" +
		" branch remote address "
	selectors    vocabulary = " filter where match selector query criteria condition parent source "
	emailWords   vocabulary = " email mail cc bcc mailto "
	urlWords     vocabulary = " url uri link href endpoint webhook website site host hostname domain callback "
	pathWords    vocabulary = " path filepath filename dir directory folder cwd "
	phoneWords   vocabulary = " phone mobile msisdn tel telephone fax "
	accountWords vocabulary = " iban account wallet card "
	amountWords  vocabulary = " amount price total quantity qty cost sum "
	dateWords    vocabulary = " date day time datetime timestamp deadline due when at dob birthday birthdate "
	idWords      vocabulary = " id uuid guid sha ts "

	code        vocabulary = " command cmd script sql statement javascript js shell argv commandline "
	requestBody vocabulary = " method body payload headers header data form "
	outputs     vocabulary = " output out save dest destination download "
	deliveries  vocabulary = " send notify forward deliver share copy report reply callback webhook "
)

// has also accepts a plural, which is how a verb's third person is spelt too.
func (v vocabulary) has(word string) bool {
	holds := func(stem string) bool { return wordlist.Has(string(v), stem) }
	stem, plural := strings.CutSuffix(word, "s")
	if !plural {
		return holds(word)
	}
	if root, ok := strings.CutSuffix(stem, "ie"); ok && holds(root+"y") {
		return true
	}
	root, _ := strings.CutSuffix(stem, "e")
	takesES := strings.ContainsAny(root[max(len(root)-1, 0):], "hsx") // pushes, addresses, boxes
	return holds(word) || len(stem) > 1 && holds(stem) || takesES && holds(root)
}

func (v vocabulary) any(words []string) bool { return slices.ContainsFunc(words, v.has) }

func (v vocabulary) all(words []string) bool {
	return len(words) > 0 && !slices.ContainsFunc(words, func(word string) bool { return !v.has(word) })
}

func last(words []string) string {
	if len(words) == 0 {
		return ""
	}
	return words[len(words)-1]
}
