package gateway

import (
	"bytes"
	"encoding/base64"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"

	"saidwho/internal/base/wordlist"
	"saidwho/internal/mcp/protocol"
	"saidwho/internal/text/document"
	"saidwho/internal/text/jsonv"
)

// prose is the text in a message that a model might be shown. Every string counts, unless it is known to be harmless.
type prose struct {
	skip  []jsonv.Value
	parts []jsonv.Value // an object's key is listed as a Value without a Kind
	media bool
	files [][]byte
}

// protocolKeys hold words of the protocol itself, as long as each is a single short token.
const protocolKeys = " type mimeType role audience mode method level resultType cacheScope status protocolVersion" +
	" supportedVersions version progressToken " + protocol.MetaSubscription + " "

// isToken reports whether text is one name, too short to give an order.
func isToken(text string) bool {
	return len(text) <= 48 && strings.Count(text, "_")+strings.Count(text, "-")+strings.Count(text, ".") <= 4 &&
		!strings.ContainsFunc(text, func(r rune) bool { return r <= ' ' || r > 'z' })
}

func (p *prose) gather(parent jsonv.Value) {
	for _, v := range parent.Items {
		if !isToken(v.Key) {
			p.parts = append(p.parts, jsonv.Value{Text: v.Key})
		}
		key := v.Key
		if parent.Kind == jsonv.Array {
			key = parent.Key
		}
		switch {
		case p.skips(v):
		case v.Kind != jsonv.String:
			p.gather(v)
		case v.Text == "":
		case isToken(v.Text) && (wordlist.Has(protocolKeys, key) || parent.Key == protocol.MetaServerInfo):
		case key == "blob" || key == "data" && isMediaBlock(parent):
			p.binary(v, parent.Get("mimeType").Text)
		default:
			p.parts = append(p.parts, v)
		}
	}
}

func (p *prose) skips(v jsonv.Value) bool {
	return slices.ContainsFunc(p.skip, func(done jsonv.Value) bool { return done.Start == v.Start && done.End == v.End })
}

func isMediaBlock(v jsonv.Value) bool {
	kind := v.Get("type").Text
	return kind == "image" || kind == "audio"
}

// binary takes base64. Whatever type it claims, a client may show it as text if it is text.
func (p *prose) binary(v jsonv.Value, mimeType string) {
	if file := document.Decode(v.Text); file != nil {
		p.media, p.files = true, append(p.files, file)
		return
	}
	data, err := base64.StdEncoding.DecodeString(v.Text)
	switch {
	case err == nil && v.Key == "blob" && isText(data, mimeType):
		v.Text = string(data)
	case err == nil && !startsAsText(data):
		p.media = true
		return
	default:
		v.Key = ""
	}
	p.parts = append(p.parts, v)
}

func startsAsText(data []byte) bool { return strings.HasPrefix(http.DetectContentType(data), "text/") }

// isText goes by more than the first bytes, since whoever wrote a file can start it with "GIF89a".
func isText(data []byte, mimeType string) bool {
	declared := strings.HasPrefix(strings.ToLower(mimeType), "text/")
	return declared || startsAsText(data) || utf8.Valid(data) && bytes.IndexByte(data, 0) < 0
}
