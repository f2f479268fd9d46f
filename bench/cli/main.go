// Command cli times whole saidwho processes: start-up, and scan over a folder beside the scanner alone.
package main

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"saidwho/bench/rig"
	"saidwho/scan"
)

const folderBytes = 50 << 20

const paragraph = "The quarterly review moved to Thursday, because two suppliers sent their figures late. " +
	"Freight costs rose by four percent, while returns fell for the third month in a row.\n"

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	work, err := os.MkdirTemp("", "saidwho-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(work)
	binary := filepath.Join(work, "saidwho.exe")
	if err := rig.Build(binary); err != nil {
		return err
	}

	fmt.Println("| Command | Wall ms | CPU ms | Scanner alone, ms on one core |\n|---|--:|--:|--:|")
	if err := row("`--version`", "", 101, binary, "--version"); err != nil {
		return err
	}
	if err := row("`demo`", "", 21, binary, "demo"); err != nil {
		return err
	}
	for _, size := range []int{4 << 10, 64 << 10, 1 << 20} {
		folder := filepath.Join(work, strconv.Itoa(size))
		text := strings.Repeat(paragraph, size/len(paragraph)+1)[:size]
		if err := fill(folder, text); err != nil {
			return err
		}
		name := fmt.Sprintf("`scan`, 50 MiB in files of %d KiB", size>>10)
		if err := row(name, scannerAlone(text), 5, binary, "scan", folder); err != nil {
			return err
		}
	}
	return nil
}

func fill(folder, text string) error {
	for i := range folderBytes / len(text) {
		parent := filepath.Join(folder, strconv.Itoa(i/100))
		if err := os.MkdirAll(parent, 0o700); err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(parent, strconv.Itoa(i)+".txt"), []byte(text), 0o600); err != nil {
			return err
		}
	}
	return nil
}

func scannerAlone(text string) string {
	var times []time.Duration
	for range 5 {
		start := time.Now()
		for range folderBytes / len(text) {
			scan.Text(text, scan.Options{})
		}
		times = append(times, time.Since(start))
	}
	return median(times)
}

func row(name, alone string, runs int, binary string, args ...string) error {
	var wall, cpu []time.Duration
	for range runs {
		command, start := exec.Command(binary, args...), time.Now()
		if err := command.Run(); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		wall = append(wall, time.Since(start))
		cpu = append(cpu, command.ProcessState.UserTime()+command.ProcessState.SystemTime())
	}
	fmt.Printf("| %s | %s | %s | %s |\n", name, median(wall), median(cpu), alone)
	return nil
}

func median(times []time.Duration) string {
	slices.Sort(times)
	return fmt.Sprintf("%.1f", times[len(times)/2].Seconds()*1000)
}
