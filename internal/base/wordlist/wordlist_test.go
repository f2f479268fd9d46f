package wordlist

import "testing"

func TestOnlyWholeWordsAreInAList(t *testing.T) {
	const list = "forget get  list\n\tsearch"
	for word, want := range map[string]bool{
		"forget": true, "get": true, "list": true, "search": true,
		"": false, " ": false, "for": false, "arch": false, "Get": false, "forget get": false,
	} {
		if Has(list, word) != want {
			t.Errorf("Has(%q) is %v", word, !want)
		}
	}
}
