package main

import (
	"cmp"
	"encoding/hex"
	"maps"
	"slices"
	"strconv"
	"strings"

	"saidwho/internal/text/model"
	"saidwho/internal/text/words"
)

const firstCluster = model.Code + 1

type entry struct {
	key  uint32
	unit uint16
}

// lexicon is the units, and what each means to begin with.
type lexicon struct {
	weights *model.Weights
	byStem  [model.Stems]uint16 // the cluster of the commonest word with each of the gate's weights
	meaning [model.Units]vector
	cluster [model.Units]uint16 // of a word that has a unit of its own; otherwise the unit itself
}

// newLexicon gives the words that attacks and samples use most a unit each, and the rest their cluster's.
func newLexicon(texts []text) (*lexicon, error) {
	l := &lexicon{weights: new(model.Weights)}
	entries, next, err := l.readClusters()
	if err != nil {
		return nil, err
	}
	for unit := range l.cluster {
		l.cluster[unit] = uint16(unit)
	}
	clustered := new(model.Weights)
	for _, e := range entries {
		clustered.Learn(e.key, e.unit)
	}
	common := commonest(texts, clustered)
	for _, key := range common[:min(len(common), model.Units-next)] {
		l.cluster[next] = max(clustered.Find(key), model.Unknown)
		l.weights.Learn(key, uint16(next))
		next++
	}
	for _, e := range entries {
		l.weights.Learn(e.key, e.unit)
	}
	return l, nil
}

// readClusters gives whole words before stems and parts of words, and the first unit that is left.
func (l *lexicon) readClusters() (entries []entry, next int, err error) {
	lines, err := unpack("data/clusters.gz")
	var parts []entry
	next = firstCluster
	for _, line := range lines {
		word, number, isWord := strings.Cut(line, " ")
		if !isWord {
			centre, _ := hex.DecodeString(word)
			for i, value := range centre {
				l.meaning[next][i] = float32(int8(value)) / 64
			}
			next++
			continue
		}
		cluster, _ := strconv.Atoi(number)
		unit := uint16(firstCluster + cluster)
		t := words.Tokens(word)
		if slot := &l.byStem[t[0].Stem%model.Stems]; *slot == 0 && len(t) == 2 {
			*slot = unit
		}
		switch {
		case len(t) == 2:
			entries, parts = append(entries, entry{t[0].Word, unit}), append(parts, entry{t[0].Stem, unit})
		case len(t) == 3:
			entries = append(entries, entry{model.Joined(t[0].Word, t[1].Word), unit})
		default:
			for i := 2; i < len(t); i++ {
				parts = append(parts, entry{model.Joined(t[i-2].Word, t[i-1].Word), unit})
			}
		}
	}
	return append(entries, parts...), next, err
}

func commonest(texts []text, clustered *model.Weights) []uint32 {
	counts := map[uint32]int{}
	for _, t := range texts {
		if t.draw != 1 && t.Label != "attack" {
			continue
		}
		from, to := t.bytes()
		var before uint32
		for _, token := range words.Tokens(t.Text[from:to]) {
			_, key := clustered.Unit(&token, before)
			counts[key]++
			before = token.Word
		}
	}
	return slices.SortedFunc(maps.Keys(counts), func(a, b uint32) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
}

func (l *lexicon) token(unit, shape uint16) model.Token {
	return model.Token{Unit: unit, Cluster: l.cluster[unit], Shape: shape}
}
