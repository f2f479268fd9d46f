package proxy

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"saidwho/internal/proxy/wire"
	"saidwho/internal/text/markdown"
)

const noticeStart = "saidwho stopped the call to "

// notice words a refusal for the user. It is shown as Markdown, and may quote the model.
func notice(call wire.ToolCall, sentences ...string) string {
	text, _ := markdown.Clean(strings.TrimSpace(strings.Join(sentences, " ")), func(string, bool) bool { return false })
	return fmt.Sprintf("%s`%s`. %s", noticeStart, toolName(call), text)
}

// toolName is the name as it may be shown and logged.
func toolName(call wire.ToolCall) string {
	const longest = 100
	return strings.Map(func(r rune) rune {
		if r < utf8.RuneSelf && (unicode.IsLetter(r) || strings.ContainsRune("0123456789_-./", r)) {
			return r
		}
		return '?'
	}, call.Tool[:min(len(call.Tool), longest)])
}
