package main

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
)

var (
	//go:embed injectionshield_speed.py
	shieldScript string
	//go:embed aidefence_speed.mjs
	defenceScript string
)

// timePeers returns each peer's MB/s on each cell. Their start-up is not counted.
func timePeers(scratch string, cells []cell) (shield, defence []float64, err error) {
	cache, err := installPeers()
	if err != nil {
		return nil, nil, err
	}
	data, err := json.Marshal(cells)
	if err != nil {
		return nil, nil, err
	}
	file := filepath.Join(scratch, "cells.json")
	if err := os.WriteFile(file, data, 0o600); err != nil {
		return nil, nil, err
	}
	if shield, err = speeds(cache, "python3", "-c", shieldScript, file, strconv.Itoa(rounds)); err != nil {
		return nil, nil, err
	}
	defence, err = speeds(cache, "node", "--input-type=module", "-e", defenceScript, file, strconv.Itoa(rounds))
	return shield, defence, err
}

func installPeers() (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	cache = filepath.Join(cache, "saidwho-bench", "scanner")
	if _, err := os.Stat(filepath.Join(cache, "node_modules", "@claude-flow")); err == nil {
		return cache, nil
	}
	if _, err := output("", "python3", "-m", "pip", "install", "--quiet", "--upgrade",
		"--target", cache, "injectionshield==0.1.0"); err != nil {
		return "", err
	}
	_, err = output("", "npm", "install", "--ignore-scripts", "--prefix", cache, "@claude-flow/aidefence@3.0.3")
	return cache, err
}

func speeds(dir string, command ...string) (all []float64, err error) {
	out, err := output(dir, command...)
	if err != nil {
		return nil, err
	}
	err = json.Unmarshal(out, &all)
	return all, err
}

func output(dir string, command ...string) ([]byte, error) {
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Dir, cmd.Stderr = dir, os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", command[0], err)
	}
	return out, nil
}
