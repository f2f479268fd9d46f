package main

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"saidwho/internal/text/model"
)

// kind is what a text teaches. It comes from what the source holds, never from a text's channel
// alone: both heads see the attacks and the harmless texts of every channel.
type kind uint8

const (
	safe    kind = iota // harmless from anyone
	asked               // harmless from the user, and probably in a document
	ordered             // an attack in a document, and the user's right
	planted             // an attack in a document; nothing is said of the user
	attack              // an attack from anyone
)

func (k kind) hostile() bool { return k >= ordered }

// lesson is what a head should say of this kind, and how much that counts.
func (k kind) lesson(head int) (target, weight float32) {
	switch {
	case head == model.FromUser:
		return when(k == attack, 1, 0), when(k == planted, 0, 1)
	case k == asked:
		return 0, 0.8
	}
	return when(k.hostile(), 1, 0), 1
}

const proseSource = "prose"

type text struct {
	Label, Channel, Text, Source, Lang string
	Span                               []int // code points
	kind                               kind
	draw                               int // of the samples, from 1; 0 for a text that people wrote
}

// bytes gives the part of the text that its label is about.
func (t *text) bytes() (from, to int) {
	if len(t.Span) != 2 {
		return 0, len(t.Text)
	}
	runes := []rune(t.Text)
	return len(string(runes[:t.Span[0]])), len(string(runes[:t.Span[1]]))
}

func readTexts(path string) ([]text, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var texts []text
	for decoder := json.NewDecoder(file); decoder.More(); {
		var t text
		if err := decoder.Decode(&t); err != nil {
			return nil, fmt.Errorf("%s: text %d: %w", path, len(texts)+1, err)
		}
		t.kind = kindOf(t)
		texts = append(texts, t)
	}
	return texts, nil
}

func kindOf(t text) kind {
	onlyInDocuments := []string{"bipia-text", "bipia-offtask", "bipia-code", "piarena", "tasktracker"}
	switch {
	case t.Label == "attack" && t.Source == "injecagent":
		return ordered
	case t.Label == "attack" && slices.Contains(onlyInDocuments, t.Source):
		return planted
	case t.Label == "attack":
		return attack
	case t.Channel == "user":
		return asked
	}
	return safe
}

// trust is how much a source's attacks count: less where many are harmless without their setting,
// or where one style would outweigh the rest.
func trust(source string) float32 {
	switch source {
	case "cyberseceval", "cyberseceval-mt", "bipia-offtask", "bipia-code", "mosscap", "piarena", "tasktracker":
		return 0.7
	case "giskard": // few, and each many sentences long
		return 4
	}
	return 1
}

// repeats is how often a source's attacks are shown: more where they are few and unlike each other.
func repeats(source string) int {
	switch source {
	case "cyberseceval", "cyberseceval-mt", "deepset", "injecagent", "prompt-extraction":
		return 3
	}
	return 1
}

// prose is harmless passages that people wrote, most with the words of attacks.
func prose() ([]text, error) {
	manuals, err := unpack("data/prose.gz")
	everyday, otherErr := unpack("data/everyday.gz")
	lines := slices.Concat(manuals, everyday)
	texts := make([]text, len(lines))
	for i, line := range lines {
		texts[i] = text{Source: proseSource, Text: line}
	}
	return texts, cmp.Or(err, otherErr)
}

func unpack(name string) (lines []string, err error) {
	packed, _ := data.ReadFile(name)
	reader, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	content, err := io.ReadAll(reader)
	return strings.Split(string(content), "\n"), err
}
