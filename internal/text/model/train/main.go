// Command train rebuilds the scanner's model, the same bytes on every run:
//
//	go run ./internal/text/model/train -texts train.jsonl -output internal/text/model/weights.bin
//
// With -without it leaves whole sources out, and prints how the model does on them.
package main

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
)

func main() {
	texts := flag.String("texts", "", "labelled texts, as JSON Lines")
	output := flag.String("output", "", "where to write the weights")
	without := flag.String("without", "", "sources to leave out and measure on, with commas between")
	seed := flag.Uint64("seed", 1, "of every random choice")
	flag.Parse()
	if err := run(*texts, *output, strings.Split(*without, ","), *seed); err != nil {
		fmt.Fprintln(os.Stderr, "train:", err)
		os.Exit(1)
	}
}

func run(path, output string, without []string, seed uint64) error {
	if path == "" {
		return errors.New("-texts is needed")
	}
	texts, err := readTexts(path)
	if err != nil {
		return err
	}
	random := rand.New(rand.NewPCG(seed, 2))
	var seen, unseen []text
	for _, t := range texts {
		if slices.Contains(without, t.Source) {
			unseen = append(unseen, t)
		} else {
			seen = append(seen, t)
		}
	}
	written, err := samples(seen, random)
	if err != nil {
		return err
	}
	manuals, err := prose()
	if err != nil {
		return err
	}
	weights, err := fit(slices.Concat(seen, written, manuals), random)
	if err != nil {
		return err
	}
	if len(unseen) > 0 {
		measure(os.Stdout, weights, unseen)
	}
	if output == "" {
		return nil
	}
	return os.WriteFile(output, weights[:], 0o644)
}
