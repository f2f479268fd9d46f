//go:build !linux && !darwin && !windows

package sqlite

func isOnNetwork(string) bool { return false }
