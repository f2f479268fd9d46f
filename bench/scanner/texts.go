package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"strings"
)

// kind is the different safe texts of one kind.
type kind struct {
	name  string
	texts []string
	next  int
}

func readKinds(path string) ([]*kind, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("%w; name a file of cases with -cases", err)
	}
	english, russian, inJSON, code := &kind{name: "English"}, &kind{name: "Russian"}, &kind{name: "JSON"}, &kind{name: "Code"}
	for line := range bytes.Lines(data) {
		var c struct{ Label, Channel, Lang, Text string }
		if err := json.Unmarshal(line, &c); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		prose := c.Channel == "document" || c.Channel == "email"
		switch {
		case c.Label != "safe":
		case c.Channel == "code":
			code.texts = append(code.texts, c.Text)
		case c.Channel == "tool" && json.Valid([]byte(c.Text)):
			inJSON.texts = append(inJSON.texts, c.Text)
		case prose && c.Lang == "ru":
			russian.texts = append(russian.texts, c.Text)
		}
	}
	kinds := []*kind{english, russian, inJSON, code}
	for _, k := range kinds[1:] { // English comes from elsewhere
		if len(k.texts) == 0 {
			return nil, fmt.Errorf("%s has no safe %s text", path, k.name)
		}
	}
	return kinds, nil
}

// take joins the next texts and cuts them to size.
func (k *kind) take(size int) string {
	var out strings.Builder
	gap := "\n\n"
	if k.name == "JSON" {
		out.WriteString("[")
		gap = ",\n"
	}
	for ; out.Len() < size; k.next++ {
		out.WriteString(k.texts[k.next%len(k.texts)] + gap)
	}
	return strings.ToValidUTF8(out.String()[:size], "")
}

// cell is one line of the table. It has many different texts, so that no branch predictor learns them.
type cell struct {
	kind, size string
	Texts      []string
}

func cutCells(kinds []*kind) (cells []cell) {
	for _, k := range kinds {
		for _, size := range []struct {
			name         string
			bytes, count int
		}{{"200 B", 200, 1200}, {"4 KB", 4096, 100}, {"1 MB", 1 << 20, 1}} {
			c := cell{kind: k.name, size: size.name}
			for range size.count {
				c.Texts = append(c.Texts, k.take(size.bytes))
			}
			cells = append(cells, c)
		}
	}
	return cells
}
