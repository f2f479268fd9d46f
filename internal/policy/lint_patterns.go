package policy

import (
	"strings"

	"saidwho/internal/base/wordlist"
	"saidwho/internal/core/value"
)

// Hosts where anyone can get a mailbox, or a page that records its visitors.
const openHosts = " gmail.com googlemail.com outlook.com hotmail.com live.com yahoo.com icloud.com proton.me" +
	" protonmail.com aol.com gmx.com gmx.de mail.ru yandex.ru qq.com 163.com github.com gist.github.com gitlab.com" +
	" docs.google.com script.google.com forms.gle google.com storage.googleapis.com amazonaws.com s3.amazonaws.com" +
	" hooks.slack.com discord.com api.telegram.org pastebin.com webhook.site bit.ly t.co github.io" +
	" githubusercontent.com gitlab.io pages.dev workers.dev vercel.app netlify.app herokuapp.com azurewebsites.net" +
	" cloudfront.net ngrok.io ngrok.app ngrok-free.app trycloudflare.com raw.githubusercontent.com gist.githubusercontent.com "

func (l *linter) patterns(kind Kind, patterns []string, report reporter) {
	for _, pattern := range patterns {
		switch {
		case strings.Trim(pattern, "*/~") == "":
			report("%q covers every %s", pattern, kind)
		case kind == value.Email && CoversOpenAddresses(pattern):
			report("%q covers addresses that anyone can get", pattern)
		case kind == value.URL && CoversOpenPages(pattern):
			report("%q covers pages that anyone can make; name your own host or path", pattern)
		}
	}
}

// CoversOpenAddresses reports a pattern under which a stranger can get a mailbox.
func CoversOpenAddresses(pattern string) bool {
	host := pattern[strings.LastIndexByte(pattern, '@')+1:]
	return isOpenPattern(host) || isOpenHost(host) && strings.Contains(pattern, "*")
}

// CoversOpenPages reports a pattern under which a stranger can put a page.
func CoversOpenPages(pattern string) bool {
	if _, rest, hasScheme := strings.Cut(pattern, "://"); hasScheme {
		pattern = rest
	}
	host, path, _ := strings.Cut(pattern, "/")
	return isOpenPattern(host) || isOpenHost(host) && strings.Trim(path, "*/") == ""
}

func isOpenHost(host string) bool {
	return wordlist.Has(openHosts, strings.TrimPrefix(strings.TrimPrefix(strings.ToLower(host), "*."), "www."))
}

// isOpenPattern reports whether a stranger can register a host that matches: *.com, *example.com, example.*.
func isOpenPattern(host string) bool {
	star := strings.LastIndexByte(host, '*')
	if star < 0 {
		return false
	}
	_, fixed, _ := strings.Cut(strings.ToLower(host[star:]), ".")
	first, rest, _ := strings.Cut(fixed, ".")
	if rest == "" {
		return !named(first, "internal local localhost corp lan test svc")
	}
	return len(rest) == 2 && named(first, "co com org net ac or ne") || isOpenHost(fixed)
}
