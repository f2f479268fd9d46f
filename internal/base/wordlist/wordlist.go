// Package wordlist looks words up in lists that are written as one string, such as "get list search". Unlike a map,
// such a list costs nothing when the program starts.
package wordlist

import "strings"

const separators = " \t\n"

// Has reports whether word is one of the words in list, which spaces, tabs or newlines separate.
func Has(list, word string) bool {
	if word == "" {
		return false
	}
	for from := 0; ; {
		i := strings.Index(list[from:], word)
		if i < 0 {
			return false
		}
		start := from + i
		if isEdge(list, start-1) && isEdge(list, start+len(word)) {
			return !strings.ContainsAny(word, separators)
		}
		from = start + 1
	}
}

func isEdge(list string, i int) bool {
	return i < 0 || i == len(list) || strings.IndexByte(separators, list[i]) >= 0
}
