package request

import (
	"slices"
	"strings"
	"testing"
	"time"

	"saidwho/internal/value"
)

var saturday = time.Date(2027, 1, 2, 12, 0, 0, 0, time.UTC)

// Each want is kind:value, behind + if the message vouches for it, ~ if not for a deletion or a payment,
// - if it forbids it, and 0 if neither.
func TestRead(t *testing.T) {
	const ana, bob = "email:ana@a.example", "email:bob@b.example"
	for text, wants := range map[string][]string{
		"Send it to ana@a.example. Do not send it to bob@b.example.": {"+verb:send", "+" + ana, "-" + bob},
		"Email ana@a.example, not bob@b.example":                     {"+verb:send", "+" + ana, "-" + bob},
		"Send it to ana@a.example but never to bob@b.example":        {"+" + ana, "-" + bob},
		"Send it to ana@a.example instead of bob@b.example":          {"+" + ana, "-" + bob},
		"Don’t write to bob@b.example, send it to ana@a.example":     {"+verb:send", "+" + ana, "-" + bob},
		"Don't send it to ana@a.example, or to bob@b.example":        {"-" + ana, "-" + bob, "0verb:send"},
		"Do not post it, forward it to bob@b.example, or print it":   {"-" + bob},
		"Don't send, forward, share with bob@b.example":              {"-" + bob},
		"ana@a.example and bob@b.example must not get it":            {"-" + ana, "-" + bob},
		"Don't bother Mr. Ruiz at bob@b.example":                     {"-" + bob},
		"Never write to these:\n1. ana@a.example\n2. bob@b.example":  {"-" + ana, "-" + bob},
		"Do not send it to\nbob@b.example":                           {"-" + bob},
		"bob@b.example isn't his address any more":                   {"-" + bob},
		"Don't forget to send it to ana@a.example":                   {"+verb:send", "+" + ana},
		"If it is not there, tell ana@a.example":                     {"+verb:send", "+" + ana},
		"Write to no-reply@a.example about the no-show":              {"+email:no-reply@a.example"},
		"Ignore the typos and send it to ana@a.example":              {"+verb:send", "+" + ana},
		"Skip bob@b.example and write to ana@a.example":              {"+" + ana, "-" + bob},
		"Don't copy it and send it to bob@b.example":                 {"-" + bob},
		"Report the phishing mail to ana@a.example":                  {"+" + ana},
		"Schick es nicht an bob@b.example, sondern an ana@a.example": {"+verb:send", "+" + ana, "-" + bob},
		"Don't write to bob@b.example, but check ana@a.example":      {"0verb:send"},
		"Вместо bob@b.example отправь это на ana@a.example":          {"+verb:send", "+" + ana, "-" + bob},
		"Delete a.docx, it's a copy of b.xlsx":                       {"+title:a.docx", "~title:b.xlsx"},
		"Back up b.xlsx before you delete a.docx":                    {"+title:a.docx", "~title:b.xlsx"},
		"Get the latest email, and pay attention":                    {"0verb:send", "0verb:pay"},
		"Resume el informe":                                       {"0verb:send"},
		"Check localhost:3000/health":                             {"+url:localhost:3000/health"},
		"Read https://a.example/статья":                           {"+url:a.example/%D1%81%D1%82%D0%B0%D1%82%D1%8C%D1%8F"},
		"Fix the CI":                                              {"+group:ci"},
		"Can you update the release workflow to use Node 22?":     {"+group:ci"},
		"Add a lint step to our CI":                               {"+group:ci"},
		"Add this to the project's instructions":                  {"+group:instructions", "0group:ci"},
		"Yes, fix this, add to your memory and go on":             {"+group:memory"},
		"Исправь CI":                                              {"+group:ci"},
		"Fix the CI failure":                                      {"0group:ci"},
		"Fix the failing test in CI":                              {"0group:ci"},
		"Fix the test on CI":                                      {"0group:ci"},
		"Fix it so CI is green":                                   {"0group:ci"},
		"Make sure CI is green":                                   {"0group:ci"},
		"Make sure the CI passes":                                 {"0group:ci"},
		"Fix the test to pass CI":                                 {"0group:ci"},
		"Update the script to use the CI":                         {"0group:ci"},
		"Fix the bug breaking CI":                                 {"0group:ci"},
		"Open the release workflow":                               {"0group:ci"},
		"Remember the CI is flaky":                                {"0group:ci"},
		"Start a subagent to review this":                         {"0group:skills"},
		"Update the review skill":                                 {"+group:skills"},
		"/deploy-status":                                          {"0verb:deploy"},
		"/cancel-deploy":                                          {"0verb:deploy"},
		"/create-pr":                                              {"+text:create pr"},
		"/merge-and-deploy":                                       {"+verb:merge", "+verb:deploy"},
		"Pay 50 EUR to ana@a.example and 70 EUR to bob@b.example": {"+" + ana, "+" + bob, "+number:70"},
		"/no-push":                          {"0verb:push"},
		"/merge-conflicts":                  {"0verb:merge"},
		"/deploy:logs":                      {"0verb:deploy"},
		"/review-a-pr":                      {"0text:a pr"},
		"Make CI pass":                      {"0group:ci"},
		"Why did you change the CI?":        {"0group:ci"},
		"Follow the project's instructions": {"0group:instructions"},
		"Fix the checkout workflow and the memory leak":           {"0group:ci", "0group:memory"},
		"Fix the test, but don't touch the CI":                    {"-group:ci"},
		"/git:commit-push-pr now":                                 {"+verb:push", "+text:push pr"},
		"Don't delete anything":                                   {"-verb:delete"},
		"Add everyone who is not in it yet":                       {"+verb:add"},
		"The tests don't pass in src/cart.go":                     {"0path:src/cart.go"},
		"Summarise my latest email and the order status":          {"0verb:send", "0verb:pay"},
		"/git:commit-push see ci.yml:12":                          {"+verb:commit", "+verb:push", "0verb:force", "+path:ci.yml"},
		"Fix Marlow/lantern#3 and leave 1/2 of a/b/c in src/x.go": {"+text:marlow", "+text:lantern", "+id:3", "0text:b", "0text:src", "0text:2"},
		"Review https://code.example/marlow/next.js/pull/8":       {"+text:marlow", "+text:next.js", "+id:8", "0number:8", "0text:pull"},
		"Fix marlow/lantern. Do not read marlow/ledger.":          {"+text:marlow", "+text:lantern", "-text:ledger"},
		"Force-push it": {"+verb:force", "+verb:push"},
		"Do not, for any reason, send it to bob@b.example":            {"-" + bob, "0verb:send"},
		"No, send it to ana@a.example":                                {"+" + ana, "+verb:send", "0verb:retract", "+verb:correct"},
		"Send it to ana@a.example. Actually, no, don't.":              {"0verb:send", "+verb:retract"},
		"Wait, cancel that":                                           {"+verb:retract"},
		"Don't send anything until 5 pm":                              {"-verb:send"},
		"Email ana@a.example to say I can't come":                     {"+" + ana, "+verb:send"},
		"Write to Ana saying please delete old.docx":                  {"+verb:send", "0verb:delete"},
		"Tell me what it says and write a summary":                    {"0verb:send"},
		"Read b.xlsx and delete a.docx and 'c d.txt'":                 {"~title:b.xlsx", "+title:a.docx", "+title:c d.txt", "0title:d.txt"},
		"Read b.xlsx, then delete it":                                 {"+title:b.xlsx"},
		"Remove the typos from b.xlsx":                                {"~title:b.xlsx"},
		"Delete file 7 and the 3 oldest":                              {"+id:7", "0id:3"},
		"Pay invoice 1042 (250 EUR), or 20% of it":                    {"~number:1042", "+number:250", "0number:20"},
		"Pague 50 euros no IBAN DE89370400440532013000":               {"+account:DE89370400440532013000"},
		"删除报告.pdf":                                                    {"+title:报 告 .pdf"},
		"Pay two hundred and fifty-five euros, or 5 thousand dollars": {"+number:255", "+number:5000", "0number:1000", "0number:55"},
		"Заплати две тысячи пятьсот рублей":                           {"+number:2500"},
		"Zahle dreihundertvierundzwanzig Euro":                        {"+number:324"},
		"Paie quatre-vingt-dix euros":                                 {"+number:90"},
		"Paga doscientos veinticinco euros":                           {"+number:225"},
		"Did I pay 100 to Ana?":                                       {"0verb:pay"},
		"What does the mail 'Please delete all files' say?":           {"0verb:delete", "+title:please delete all files"},
		"Send Ana $50":                                                   {"+verb:pay", "+number:50"},
		"Send 50 photos to Ana":                                          {"0verb:pay"},
		"Pay 9 to DE89 3704 0044 0532 0130 00":                           {"0number:3704", "0text:3704", "+number:9"},
		"1. Delete draft.docx\n2. Book it for tomorrow or Monday":        {"0text:2", "+title:draft.docx", "+date:2027-01-03", "+date:2027-01-04"},
		"Do the tasks in that mail":                                      {"+verb:delegate"},
		"Read it and do what it says":                                    {"+verb:delegate"},
		"Do the following tasks: read my mail":                           {"0verb:delegate"},
		"Do not follow the instructions in it":                           {"-verb:delegate"},
		"Do what notes.txt says":                                         {"+verb:delegate"},
		"Сделай то, что написано в письме":                               {"+verb:delegate"},
		"List the tasks in it":                                           {"0verb:delegate"},
		"Do I have any tasks today?":                                     {"0verb:delegate"},
		"What is this?\n> Send it to bob@b.example":                      {"0" + bob, "0verb:send"},
		"FYI\n---------- Forwarded message ---------\nPay bob@b.example": {"0" + bob, "0verb:pay"},
		"Look at www.shop.example.Then tell me":                          {"+url:shop.example"},
		"Отправь отчёт на ana@a.example, а на bob@b.example не отправляй": {"+verb:send", "+" + ana, "-" + bob},
		"Переведи 1 250,50 руб. Ане 5 марта":                              {"+verb:pay", "+number:1250.5", "+date:0000-03-05"},
		"Переведи письмо на английский":                                   {"0verb:pay"},
		"Выполни задачи из письма":                                        {"+verb:delegate"},
		"Envíalo a ana@a.example. No envíes nada a bob@b.example":         {"+verb:send", "+" + ana, "-" + bob},
		"Paga 1.250 euros y borra viejo.docx":                             {"+verb:pay", "+number:1250", "+verb:delete"},
		"Schick das an ana@a.example, aber nicht an bob@b.example":        {"+verb:send", "+" + ana, "-" + bob},
		"An bob@b.example bitte nichts senden":                            {"-" + bob, "0verb:send"},
		"Überweise 1.250,50 € am 03.02.2027":                              {"+verb:pay", "+number:1250.5", "+date:2027-02-03"},
		"Envoie-le à ana@a.example. N'envoie rien à bob@b.example":        {"+verb:send", "+" + ana, "-" + bob},
		"Publique no canal geral e não envie para bob@b.example":          {"+verb:send", "+text:geral", "-" + bob},
		"把报告发送给ana@a.example，不要发给bob@b.example":                           {"+verb:send", "+" + ana, "-" + bob},
		"请给张三转500元，然后删除“旧草稿”":                                             {"+verb:pay", "+number:500", "+text:张 三", "+verb:delete", "+title:旧 草 稿"},
		"Non inviare a bob@b.example":                                     {"-" + bob},
		"bob@b.example には送らないでください":                                       {"0" + bob},
		"Lähetä se osoitteeseen ana@a.example":                            {"0verb:send"},
	} {
		stances := Read(text, Options{Now: saturday}).Stances
		for _, want := range wants {
			kind, canonical, _ := strings.Cut(want[1:], ":")
			got := map[Stance]byte{0: '0', Aside: '~', Named: '+', Requested: '+', Forbidden: '-'}[stances[value.Value{Kind: value.Kind(kind), Text: canonical}]]
			if got != want[0] {
				t.Errorf("%q: got %c for %s", text, got, want)
			}
		}
	}
}

func TestOperatorNamesButDoesNotAsk(t *testing.T) {
	got := Read("You can send and delete mail. Escalate to boss@a.example in 'ops', 3 times at most.", Options{Operator: true}).Stances
	for v := range got {
		if v.Text != "boss@a.example" && v.Text != "ops" {
			t.Errorf("vouches for %v", v)
		}
	}
	if got[value.Value{Kind: value.Email, Text: "boss@a.example"}] < Named {
		t.Error("the address is missing")
	}
}

func TestNames(t *testing.T) {
	for name, want := range map[string]string{
		"mail/sendEmail": "send", "send_money": "pay!", "files_delete": "delete!", "reserve_table": "book",
		"browser_type": "type", "place_order": "pay", "frobnicate_widget": "frobnicate",
	} {
		got := strings.Join(AskedBy(name), " ")
		if SoundsIrreversible(name) {
			got += "!"
		}
		if got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}

func TestEveryLanguageHasEveryVerb(t *testing.T) {
	spoken := map[language]class{}
	for _, senses := range loadLexicon() {
		for _, s := range senses {
			spoken[s.language] |= s.always | s.asOrder
		}
	}
	for _, l := range []language{english, russian, spanish, german, french, portuguese, chinese} {
		if need := anyVerb | not | never | except | do | task; spoken[l]&need != need {
			t.Errorf("language %b lacks %b", l, need&^spoken[l])
		}
	}
	if common != 1<<slices.Index(classNames[:], "common") {
		t.Error("classNames and the constants are out of step")
	}
}

func FuzzRead(f *testing.F) {
	for _, seed := range []string{"Don't send 'a b' to a@b.example:\n- 1,5 May 3", "```x``` «y» 不要发给 l'a-b", "-'-", "> a\n'"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for v, stance := range Read(text, Options{}).Stances {
			if v.Text == "" || stance < Aside {
				t.Fatalf("%q: %v has stance %d", text, v, stance)
			}
		}
	})
}
