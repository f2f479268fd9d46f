// Command train rebuilds the scanner's model, the same bytes on every run:
//
//	go run ./internal/text/model/train -texts train.jsonl -output internal/text/model/weights.bin
//
// With -cases it only draws the samples that saidwho train checks a team's model on.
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
	cases := flag.String("cases", "", "where to write the built-in cases of saidwho train")
	seed := flag.Uint64("seed", 1, "of every random choice")
	flag.Parse()
	if err := run(*texts, *output, *cases, strings.Split(*without, ","), *seed); err != nil {
		fmt.Fprintln(os.Stderr, "train:", err)
		os.Exit(1)
	}
}

func run(path, output, cases string, without []string, seed uint64) error {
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
	if cases != "" {
		return os.WriteFile(cases, builtInCases(written), 0o644)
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
