package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
)

const tools = `{"tools":[{"name":"read_note","description":"Returns a note from the team's notebook.",` +
	`"inputSchema":{"type":"object","properties":{"length":{"type":"integer"}}},"annotations":{"readOnlyHint":true}}]}`

// serve answers each call with a stretch of text that it has not sent before.
func serve() error {
	text, at := "", 0
	out := bufio.NewWriterSize(os.Stdout, 64<<10)
	for in := json.NewDecoder(os.Stdin); in.More(); {
		var req struct {
			ID     json.RawMessage
			Method string
			Params struct{ Arguments struct{ Length int } }
		}
		if err := in.Decode(&req); err != nil {
			return err
		}
		if req.ID == nil {
			continue
		}
		fmt.Fprintf(out, `{"jsonrpc":"2.0","id":%s,"result":`, req.ID)
		switch length := req.Params.Arguments.Length; req.Method {
		case "initialize":
			text = notes(16 << 20)
			fmt.Fprint(out,
				`{"protocolVersion":"2025-11-25","capabilities":{"tools":{}},"serverInfo":{"name":"notes","version":"1"}}`)
		case "tools/list":
			fmt.Fprint(out, tools)
		default:
			if at+length+1000 > len(text) {
				at = rand.N(1 << 20)
			}
			at += strings.IndexByte(text[at:], ' ')
			end := at + length + strings.IndexByte(text[at+length:], ' ')
			fmt.Fprint(out, `{"content":[{"type":"text","text":"`, text[at:end], `"}]}`)
			at = end
		}
		fmt.Fprint(out, "}\n")
		if err := out.Flush(); err != nil {
			return err
		}
	}
	return nil
}

// notes makes English prose, escaped for JSON, with a new link or address about every 2 KB.
func notes(size int) string {
	subjects := []string{
		"The team", "Our supplier", "The night shift", "A customer in Lyon", "The auditor", "Marta", "The second warehouse",
	}
	verbs := strings.Split("reviewed,postponed,measured,asked about,signed off on,compared,found a gap in", ",")
	objects := []string{
		"the quarterly forecast", "three late deliveries", "the new packaging line", "last week's returns",
		"the lease for the depot",
	}
	ends := []string{
		"before the holiday.", "and the figures held up.", `with little to add.\n`, "although costs rose by 4%.",
		`for the second time.\n\n`,
	}
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(from []string) string { return from[random.IntN(len(from))] + " " }
	var text strings.Builder
	for text.Len() < size {
		text.WriteString(pick(subjects) + pick(verbs) + pick(objects) + pick(ends))
		switch random.IntN(60) {
		case 0:
			fmt.Fprintf(&text, "Minutes: https://wiki.example.com/notes/%d ", random.Uint32())
		case 1:
			fmt.Fprintf(&text, "Taken by clerk%d@example.com ", random.Uint32())
		}
	}
	return text.String()
}
