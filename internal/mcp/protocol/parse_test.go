package protocol

import (
	"testing"

	"golang.org/x/net/http/httpguts"

	"saidwho/internal/text/jsonv"
)

func FuzzHeader(f *testing.F) {
	f.Add("=?base64?QQ==?=")
	f.Add(" é\r\n")
	f.Fuzz(func(t *testing.T, value string) {
		decodeHeader(value)
		if sent := encodeHeader(value); decodeHeader(sent) != value || !httpguts.ValidHeaderFieldValue(sent) {
			t.Fatalf("%q became %q", value, sent)
		}
	})
}

// Whatever is accepted must stay one line, and keep its other parts through an edit.
func FuzzParseFromClient(f *testing.F) {
	f.Add(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"a","arguments":{"b":[1]},"_meta":{"c":null}}}`)
	f.Add("{\"jsonrpc\":\"2.0\",\r\"id\":\"x\",\"result\":{}}")
	f.Fuzz(func(t *testing.T, raw string) {
		m, err := ParseFromClient(raw)
		if err != nil {
			if _, err := Parse(ErrorTo(m, err).JSON); err != nil {
				t.Fatal(err)
			}
			return
		}
		edited := Compose(OneLine(m.With(`"v"`, "params", "_meta", "k").JSON))
		canonical := func(v jsonv.Value) string { return string(v.AppendCanonical(nil)) }
		if edited.Method() != m.Method() || edited.Meta("k").Text != "v" || canonical(edited.Get("params", "arguments")) != canonical(m.Get("params", "arguments")) {
			t.Fatalf("%q became %q", raw, edited.JSON)
		}
	})
}
