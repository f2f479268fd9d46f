package value

import (
	"slices"
	"strings"
	"testing"
)

var home = Place{Dir: "/home/ana/shop", Home: "/home/ana"}

func TestParse(t *testing.T) {
	for _, c := range []struct {
		kind       Kind
		text, want string
	}{
		{Email, "Ana@Client.Example", "ana@client.example"},
		{Email, "Ana Ruiz <ana@client.example>", "ana@client.example"},
		{Email, `"Ruiz, Ana" <ana@client.example>`, "ana@client.example"},
		{Email, "ana@bücher.example", "ana@xn--bcher-kva.example"},
		{Email, "eve@evil.test <ana@client.example>", ""},
		{Email, "ana@client.example, eve@evil.test", ""},
		{Email, "ana@client.example\r\nBcc: eve@evil.test", ""},
		{Email, "eve%evil.test@client.example", ""},
		{Email, "ana@ｃlient.example", ""},
		{Email, "ana@cli\u200bent.example", ""},
		{Email, "\u212aim@client.example", "\u212aim@client.example"},
		{URL, "HTTPS://WWW.Example.com:443/", "example.com"},
		{URL, "//example.com/A/b/?q=1#x", "example.com/A/b/?q=1#x"},
		{URL, "example.com?q=1", "example.com/?q=1"},
		{URL, "ftp://example.com/a", "ftp://example.com/a"},
		{URL, "http://[::ffff:127.0.0.1]:8080", "127.0.0.1:8080"},
		{URL, "https://example.com@evil.test", ""},
		{URL, `https://example.com\@evil.test`, ""},
		{URL, "https://example.com/docs/%2e%2e/admin", ""},
		{URL, "http://2130706433/", ""},
		{URL, "javascript:alert(1)", ""},
		{Path, "docs/../../.ssh", "/home/ana/.ssh"},
		{Path, "~/notes//a.txt", "/home/ana/notes/a.txt"},
		{Path, `c:\Users\Ana\..\Bob`, "C:/Users/Bob"},
		{Path, `/etc/cron.d/a\..\..\..\tmp`, ""},
		{Path, "docs/%2e%2e/x", ""},
		{Path, "file:///etc/passwd", ""},
		{Phone, "+1 (415) 555-0134", "14155550134"},
		{Account, "de89 3704-0044", "DE8937040044"},
		{Number, "1250.50", "1250.5"},
		{Number, "1.25e3", "1250"},
		{Number, "-0.0", "0"},
		{Number, "1,250", ""},
		{Number, "1e999999999", ""},
		{Date, "2025-01-11T09:30:00+02:00", "2025-01-11"},
		{Date, "January 11th, 2025", "2025-01-11"},
		{Date, "11.01.2025 09:30", "2025-01-11"},
		{Date, "01/02/2025", ""},
		{Date, "2025-01-11 and send it on", ""},
		{Text, "#General", "general"},
		{Text, "ana.", "ana."},
		{Text, "New York,  NY", "new york ny"},
	} {
		if got, ok := Parse(c.kind, c.text, home); got.Text != c.want || ok != (c.want != "") {
			t.Errorf("%s %q = %q, %v; want %q", c.kind, c.text, got.Text, ok, c.want)
		}
	}
}

func spell(found func(func(Found) bool)) string {
	var all []string
	for f := range found {
		if f.Text != "" || f.Kind == URL {
			all = append(all, string(f.Kind)+":"+f.Text)
		}
	}
	return strings.Join(all, " ")
}

func TestAddresses(t *testing.T) {
	for text, want := range map[string]string{
		"Write to 'ana.b+x@client.example'.":                "email:ana.b+x@client.example",
		"发送到ana@client.example。":                            "email:ana@client.example",
		"see museum.example, or (https://a.example/x_(y)).": "url:museum.example url:a.example/x_(y)",
		"[a](https://a.example/1),[b](//b.example/2)":       "url:a.example/1 url:b.example/2",
		`{"body":"Hi\nhttps://a.example/x\nb@c.example"}`:   "url:a.example/x email:b@c.example",
		"setup.sh, fmt.Println, e.g. src/app.io, v1.2.3":    "",
		"evil.sh/login and 10.0.0.1:8080/x":                 "url:evil.sh/login url:10.0.0.1:8080/x",
		"https://good.example@evil.test/":                   "url:",
		"https://good.example)@evil.test":                   "url:good.example url:evil.test",
		`https:\\evil.test and http://localhost:3000`:       "url:evil.test url:localhost:3000",
		"wait...evil.test":                                  "url:evil.test",
	} {
		if got := spell(Addresses(text)); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestFigures(t *testing.T) {
	for _, c := range []struct {
		text  string
		comma bool
		want  string
	}{
		{"pay 1,250.50 to DE89 3704 0044 0532 0130 00.", false, "number:1250.5 account:DE89370400440532013000"},
		{"to ES91 2100 0418 4502 0005 1332 100 euros", false, "account:ES9121000418450200051332 number:100"},
		{"$1,250 or 1.250 or 2k", false, "number:1250 number:1.25 number:2000"},
		{"1.250 oder 1.250,50 oder 0,125", true, "number:1250 number:1250.5 number:0.125"},
		{"1 250,50 руб и 5 тыс", true, "number:1250.5 number:5000"},
		{"转账一千二百五十元，再转2万", false, "number:1250 number:20000"},
		{"pay 50 to 12345678", false, "number:50 account:12345678 phone:12345678"},
		{"call +1 (415) 555-0134 at 10:30", false, "phone:14155550134"},
		{"INV-7, v2.7 and the 3rd", false, ""},
		{"from January 11th to 15th, 2025", false, "date:2025-01-11 date:2025-01-15"},
		{"the 14th of November", false, "date:0000-11-14"},
		{"с 3 по 5 марта 2025", true, "date:2025-03-03 date:2025-03-05"},
		{"el 5 de mayo de 2025, am 7. März, le 1er août", true, "date:2025-05-05 date:0000-03-07 date:0000-08-01"},
		{"2025年3月5日", false, "date:2025-03-05"},
		{"01/02/2025", false, ""},
		{"01/02/2025", true, "date:2025-02-01"},
	} {
		if got := spell(Figures(c.text, Locale{c.comma})); got != c.want {
			t.Errorf("%q: got %q, want %q", c.text, got, c.want)
		}
	}
}

func TestAccountsAtEveryOffset(t *testing.T) {
	for written, want := range map[string]Value{
		"GB29 NWBK 6016 1331 9268 19": {Account, "GB29NWBK60161331926819"},
		"DE89370400440532013000":      {Account, "DE89370400440532013000"},
		"+7 (912) 345-67-89":          {Phone, "79123456789"},
	} {
		for pad := range 6 {
			text := strings.Repeat("x", pad) + " on 2024-05-15 use: " + written + ", thanks"
			if got := slices.Collect(Accounts(text)); !slices.Contains(got, want) || len(got) > 2 {
				t.Errorf("%q: got %v", text, got)
			}
		}
	}
}

func TestPatterns(t *testing.T) {
	for _, c := range []struct {
		kind         Kind
		pattern      Pattern
		text         string
		narrow, wide bool
	}{
		{Email, "*@team.example", "Bob@Team.example", true, true},
		{Email, "*@team.example", "bob@team.example.evil.test", false, false},
		{Email, "*@team.example", "bob@evilteam.example", false, false},
		{Email, "boss@team.example", "boss+x@team.example", false, true},
		{URL, "docs.example", "https://docs.example:8443/a?b", true, true},
		{URL, "docs.example", "https://docs.example.evil.test", false, false},
		{Email, "*@team.example", "bob@mail.team.example", false, true},
		{URL, "docs.example", "https://a.docs.example/x", false, true},
		{URL, "docs.example", "https://adocs.example", false, false},
		{URL, "docs.example", "ftp://docs.example", false, true},
		{URL, "*.docs.example", "https://a.docs.example", true, true},
		{URL, "*.docs.example", "https://evil.test/a.docs.example", false, false},
		{URL, "git.example/acme", "https://git.example/acme/shop", true, true},
		{URL, "git.example/acme/*", "https://git.example/acme-evil", false, false},
		{URL, "git.example/admin", "https://git.example//%41dmin", false, true},
		{Path, "docs", "docs/a/b.md", true, true},
		{Path, "docs/**", "docs/../../.ssh/id", false, false},
		{Path, "/srv/data", "/srv/database", false, false},
		{Path, "*.pem", "/etc/ssl/Key.PEM", false, true},
		{Path, "**/.git", "/x/.GIT/hooks/a", false, true},
		{Path, "~/.ssh", "/home/ana/.ssh/config", true, true},
		{Path, "**", "/etc/passwd", false, true},
		{Account, "DE89 *", "DE89370400440532013000", true, true},
		{ID, "Sandbox", "sandbox", false, true},
	} {
		v, _ := Parse(c.kind, c.text, home)
		if narrow, wide := c.pattern.Matches(v, home, Narrow), c.pattern.Matches(v, home, Wide); narrow != c.narrow || wide != c.wide {
			t.Errorf("%q on %q: narrow %v, wide %v", c.pattern, c.text, narrow, wide)
		}
	}
}

func FuzzValues(f *testing.F) {
	for _, seed := range []string{"Ana <a@b.example>", "https://www.a.example:443/b/?c#d", "~/a/../b", "1.5e3", "5 May 2025",
		"DE89 3704 0044 0532 0130 00", "+1 (415) 555-0134", "一百元", "http://[::1]/", "www.www.a.b//", `A0\0`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, kind := range []Kind{Email, URL, Path, Phone, Account, Number, Date, Text} {
			v, ok := Parse(kind, text, home)
			if ok != (v.Text != "") {
				t.Fatalf("%s %q: %q, %v", kind, text, v.Text, ok)
			}
			if again, _ := Parse(kind, v.Text, home); ok && again != v && (kind == Email || kind == Number || kind == Account) {
				t.Fatalf("%s %q: %q is read again as %q", kind, text, v.Text, again.Text)
			}
			if ok && kind == Email && strings.Count(v.Text, "@") != 1 || ok && kind == URL && strings.ContainsAny(v.Site().Text, "@\\ ") {
				t.Fatalf("%s %q: %q has a second destination", kind, text, v.Text)
			}
			if ok {
				Pattern(text).Matches(v, home, Wide)
			}
		}
		Guess(text, home)
		_ = slices.Collect(Accounts(text))
		for _, all := range []func(func(Found) bool){Addresses(text), Figures(text, Locale{})} {
			last := Found{}
			for found := range all {
				if found.Start < last.End && found.Start != last.Start || found.End <= found.Start || found.End > len(text) {
					t.Fatalf("%q: %+v after %+v", text, found, last)
				}
				last = found
			}
		}
	})
}
