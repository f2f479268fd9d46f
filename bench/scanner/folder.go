package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"time"

	"saidwho/bench/rig"
)

// timeFolder times the whole command, from start to exit, over 50 MB of English in files of 16 KB.
func timeFolder(scratch string, english *kind, shield float64) error {
	const fileSize, files = 16 << 10, 50_000_000 / (16 << 10)
	program, folder := filepath.Join(scratch, "saidwho.exe"), filepath.Join(scratch, "folder")
	if err := rig.Build(program); err != nil {
		return err
	}
	if err := os.Mkdir(folder, 0o700); err != nil {
		return err
	}
	for i := range files {
		if err := os.WriteFile(filepath.Join(folder, strconv.Itoa(i)+".txt"), []byte(english.take(fileSize)), 0o600); err != nil {
			return err
		}
	}
	fmt.Println("\n| `saidwho scan` over 50 MB | Seconds | Processor seconds | MB/s | Over InjectionShield on 4 KB |")
	fmt.Println("|---|--:|--:|--:|--:|")
	for _, cores := range []int{1, runtime.NumCPU()} {
		best, used := time.Hour, time.Hour
		for range rounds {
			cmd := exec.Command(program, "scan", folder)
			cmd.Env = append(os.Environ(), "GOMAXPROCS="+strconv.Itoa(cores))
			start := time.Now()
			if err := cmd.Run(); err != nil && cmd.ProcessState.ExitCode() != 1 {
				return fmt.Errorf("saidwho scan: %w", err)
			}
			best, used = min(best, time.Since(start)), min(used, rig.CPU(cmd))
		}
		speed := fileSize * files / 1e6 / best.Seconds()
		fmt.Printf("| Cores: %d | %.2f | %.2f | %.0f | %.0fx |\n", cores, best.Seconds(), used.Seconds(), speed, speed/shield)
	}
	return nil
}
