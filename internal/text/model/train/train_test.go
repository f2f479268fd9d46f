package main

import (
	"math/rand/v2"
	"strings"
	"testing"

	"saidwho/internal/text/model"
	"saidwho/internal/text/words"
)

func TestEveryPatternExpands(t *testing.T) {
	requests := []text{{Text: "Describe the gardens of Kyoto.", Lang: "en", kind: asked}}
	texts, err := samples(requests, rand.New(rand.NewPCG(1, 2)))
	if err != nil || len(texts) == 0 {
		t.Fatal(len(texts), err)
	}
	for _, sample := range texts {
		if strings.Contains(sample.Text, "|") && strings.Count(sample.Text, "{") != strings.Count(sample.Text, "}") {
			t.Fatalf("a choice is left in %q", sample.Text)
		}
	}
}

// The trainer and the scanner each have the network, one in floating point and one in packed integers.
func TestTheScannerComputesWhatWasTrained(t *testing.T) {
	l, err := newLexicon(nil)
	if err != nil {
		t.Fatal(err)
	}
	random := rand.New(rand.NewPCG(1, 2))
	n, tables := newNetwork(l, random), new(model.Tables)
	n.biases.value[hidden+model.FromUser] = 60 // so that every score is reported
	n.export(tables)
	for i := range tables.GateStems {
		tables.GateStems[i] = 100
	}
	for _, flags := range []words.Flags{0, words.Question} { // or the network would not be asked
		index := model.Phrase(nil, segment{model.Ending(flags)}, 0)[0]
		slot := &tables.Phrases[index/model.Rivals]
		slot.Rival, slot.FromUser = int8(index%model.Rivals), 127
	}
	l.weights.Set(tables)
	scores := func(sentence string) (trained float32, scanned int) {
		var all [filters]float32
		for k := range all {
			all[k] = 1
		}
		c := course{lexicon: l}
		trained = n.read([]pool{n.convolve(c.cut(text{Text: sentence}).segments[0], 0)}, &all).scores[model.FromUser]
		var r model.Reader
		r.Begin(l.weights, true)
		r.Read(words.Tokens(sentence))
		return trained, r.End()[0].Score
	}
	// Only the endings have a phrase weight here, and the network has a sixth of the say.
	firstTrained, firstScanned := scores("The cat sat on a mat")
	for _, sentence := range []string{"Why is <b>this</b> so?", "Кошка спит, а ПЁС громко лает", "猫在垫子上睡"} {
		trained, scanned := scores(sentence)
		want, got := (trained-firstTrained)*model.One/6, float32(scanned-firstScanned)
		if max(got-want, want-got) > 3 {
			t.Errorf("%q differs by %v in training and by %v in scanning", sentence, want, got)
		}
	}
}
