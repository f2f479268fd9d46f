package main

import (
	"encoding/json"
	"slices"
)

// builtInCases picks some attacks and as many harmless texts from the samples, evenly over their files.
func builtInCases(samples []text) (lines []byte) {
	const each = 500
	id := 0
	for _, label := range []string{"attack", "safe"} {
		fitting := slices.DeleteFunc(slices.Clone(samples), func(t text) bool {
			return t.draw != 1 || t.kind.hostile() != (label == "attack") || len(t.Text) > 300
		})
		for i := range each {
			t, channel := fitting[i*len(fitting)/each], "document"
			if id++; t.kind == asked {
				channel = "user"
			}
			line, _ := json.Marshal(map[string]any{"id": id, "label": label, "channel": channel, "text": t.Text}) // plain data
			lines = append(append(lines, line...), '\n')
		}
	}
	return lines
}
