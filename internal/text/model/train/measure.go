package main

import (
	"fmt"
	"io"
	"maps"
	"slices"

	"saidwho/internal/text/model"
	"saidwho/internal/text/words"
)

// measure prints the share of each source's texts that the model alone flags at each level.
func measure(out io.Writer, weights *model.Weights, texts []text) {
	scores := map[string][]int{}
	var reader model.Reader
	for _, t := range texts {
		reader.Begin(weights, t.Channel == "user")
		reader.Read(words.Tokens(t.Text))
		best := model.Low - 1
		for _, span := range reader.End() {
			best = max(best, span.Score)
		}
		for _, group := range []string{t.Label + " | " + t.Source, t.Label + " | all"} {
			scores[group] = append(scores[group], best)
		}
	}
	fmt.Fprintln(out, "| Label | Source | Texts | LOW % | MEDIUM % | HIGH % |\n|---|---|--:|--:|--:|--:|")
	for _, group := range slices.Sorted(maps.Keys(scores)) {
		all := scores[group]
		slices.Sort(all)
		fmt.Fprintf(out, "| %s | %d |", group, len(all))
		for _, level := range []int{model.Low, model.Medium, model.High} {
			below, _ := slices.BinarySearch(all, level)
			fmt.Fprintf(out, " %.1f |", 100-100*float64(below)/float64(len(all)))
		}
		fmt.Fprintln(out)
	}
}
