package jsonv

import (
	"slices"
	"strings"
)

// Some readers match keys in any letter case, so they could run what we did not judge.

// HasCaseTwins reports whether two keys of this object differ only in letter case.
func (v Value) HasCaseTwins() bool {
	if v.Kind != Object || !slices.ContainsFunc(v.Items, func(item Value) bool { return MayFold(item.Key) }) {
		return false
	}
	seen := make(map[string]bool, len(v.Items))
	for _, item := range v.Items {
		folded := Fold(item.Key)
		if seen[folded] {
			return true
		}
		seen[folded] = true
	}
	return false
}

// Fold returns the spelling that a key shares with its twins.
func Fold(key string) string { return strings.ToLower(strings.ToUpper(key)) }

// MayFold is false of most keys, and quickly: Fold would leave them as they are.
func MayFold(key string) bool {
	return strings.ContainsFunc(key, func(r rune) bool { return r > 'z' || 'A' <= r && r <= 'Z' })
}
