// Scanner times saidwho's scanner beside InjectionShield and aidefence, on the same texts in one run.
// It installs the peers with pip and npm into the user's cache folder.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"runtime"
	"time"

	"saidwho/scan"
)

// rounds is the fewest passes over a cell. The fastest counts, for us and for the peers, whose longer
// passes are timed by processor time so that a busy machine does not count against them.
const rounds = 3

func main() {
	cases := flag.String("cases", "../../shared/scanner/dev.jsonl", "labelled texts, whose safe ones are scanned")
	flag.Parse()
	if err := run(*cases); err != nil {
		log.Fatal(err)
	}
}

func run(cases string) error {
	runtime.GOMAXPROCS(1)
	scratch, err := os.MkdirTemp("", "saidwho-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	kinds, err := readKinds(cases)
	if err != nil {
		return err
	}
	if kinds[0].texts, err = fetchGuides(scratch); err != nil {
		return err
	}
	cells := cutCells(kinds)
	shield, defence, err := timePeers(scratch, cells)
	if err != nil {
		return err
	}
	fmt.Println("| Text | Size | saidwho MB/s | InjectionShield | aidefence | Over the faster peer | Over InjectionShield |")
	fmt.Println("|---|--:|--:|--:|--:|--:|--:|")
	ours := make([]float64, len(cells))
	for i, c := range cells {
		ours[i] = speed(c.Texts)
		fmt.Printf("| %s | %s | %.0f | %.1f | %.1f | %.1fx | %.0fx |\n",
			c.kind, c.size, ours[i], shield[i], defence[i], ours[i]/max(shield[i], defence[i]), ours[i]/shield[i])
	}
	const english4K, englishLong = 1, 2
	if err := timeFolder(scratch, kinds[0], shield[english4K]); err != nil {
		return err
	}
	timeHostile(ours[englishLong])
	return nil
}

// speed is MB/s in the fastest pass over texts.
func speed(texts []string) (best float64) {
	for round, began := 0, time.Now(); round < rounds || time.Since(began) < 150*time.Millisecond; round++ {
		start, bytes := time.Now(), 0
		for _, text := range texts {
			if r := scan.Text(text, scan.Options{}); r.Error != "" {
				log.Fatal(r.Error)
			}
			bytes += len(text)
		}
		best = max(best, float64(bytes)/1e6/time.Since(start).Seconds())
	}
	return best
}
