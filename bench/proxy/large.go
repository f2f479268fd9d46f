package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"time"

	"saidwho/bench/rig"
	"saidwho/internal/base/must"
	"saidwho/internal/proxy/wire"
	"saidwho/internal/proxy/wire/wiretest"
)

// A load is a request far above the usual size, sent by some clients at once.
type load struct {
	name         string
	before, body string // before is sent first, and not timed
	reply        script
	clients      int
}

func loads() []load {
	chat, done := wiretest.APIs()[0], message{Role: "assistant", Text: "Done."}
	ask, plain := []message{{Role: "user", Text: "What do the reports say?"}}, script{reply: chat.Reply("r", done)}
	read := func(history []message, n int, result string) []message {
		call := wire.ToolCall{ID: fmt.Sprint("call_", n), Tool: "read_file", Arguments: "{}"}
		return append(history,
			message{Role: "assistant", Calls: []wire.ToolCall{call}}, message{Role: "tool", CallID: call.ID, Text: result})
	}
	long := ask
	for turn := range 2000 {
		long = read(long, turn, report(turn))
	}
	next := func(history []message, extra map[string]any) string {
		return chat.Request(append(history, done, message{Role: "user", Text: "And then?"}), extra)
	}
	reports := func(from, size int) string {
		var text strings.Builder
		for n := from; text.Len() < size; n++ {
			text.WriteString(report(n))
		}
		return text.String()
	}
	image := `{"type":"image_url","image_url":{"url":"data:image/png;base64,` + strings.Repeat("iVBO", 1<<20) + `"}}`
	images := `{"messages":[{"role":"user","content":[` + strings.Repeat(image+",", 15) +
		`{"type":"text","text":"Describe them."}]}]}`
	big, many := read(ask, 0, reports(0, 10e6)), map[string]any{"tools": tools(500)}
	short := read(ask, 0, report(0))
	stream := func(m message) script {
		return script{reply: strings.Join(chat.Stream("r", m, 4), ""), streamed: true}
	}
	write := wire.ToolCall{ID: "call_1", Tool: "read_file", Arguments: fmt.Sprintf(`{"path":%q}`, reports(0, 400e3))}
	return []load{
		{"2,000 turns, all new", "", chat.Request(long, nil), plain, 1},
		{"The turn after them", chat.Request(long, nil), next(long, nil), plain, 1},
		{"A result of 10 MB", "", chat.Request(big, nil), plain, 1},
		{"The turn after it", chat.Request(big, nil), next(big, nil), plain, 1},
		{"500 tools, all new", "", chat.Request(ask, many), plain, 1},
		{"The turn after them", chat.Request(ask, many), next(ask, many), plain, 1},
		{"60 MiB of images", "", images, plain, 1},
		{"The same from 16 clients at once", "", images, plain, 16},
		{"A streamed answer of 100,000 tokens", "", chat.Request(short, nil), stream(message{Text: reports(0, 400e3)}), 1},
		{"A streamed call of 100,000 tokens", "", chat.Request(short, nil), stream(message{Calls: []wire.ToolCall{write}}), 1},
	}
}

// runLarge gives each load processes of its own, so that their peak memory is that load's.
func (b *bench) runLarge() {
	fmt.Println("| Load | Plain proxy | saidwho | Its peak memory |\n|---|--:|--:|--:|")
	for _, l := range loads() {
		b.model.script.Store(&l.reply)
		guarded := b.serve()
		fmt.Printf("| %s | %.0f ms | %.0f ms | %.0f MB |\n",
			l.name, l.time(b.plain), l.time(guarded), rig.MemoryMB(guarded.cmd, "VmHWM"))
		guarded.stop()
	}
}

func (l load) time(p process) float64 {
	send := func(body string) {
		response := post(context.Background(), p.url+"/v1/chat/completions", body)
		defer response.Body.Close()
		if must.Get(io.Copy(io.Discard, response.Body)); response.StatusCode != http.StatusOK {
			panic(l.name + ": " + response.Status)
		}
	}
	if l.before != "" {
		send(l.before)
	}
	var clients sync.WaitGroup
	began := time.Now()
	for range l.clients {
		clients.Go(func() { send(l.body) })
	}
	clients.Wait()
	return time.Since(began).Seconds() * 1000
}
