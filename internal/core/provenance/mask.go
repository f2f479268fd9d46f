package provenance

import (
	"slices"
	"strings"

	"saidwho/internal/text/credential"
)

// MaskSeenSecrets takes out of the texts the credentials that the session has read, which need no name before them.
func (l *Ledger) MaskSeenSecrets(texts []*string) {
	if !l.hasSeenSecrets() {
		return
	}
	var words []string
	for _, text := range texts {
		words = slices.AppendSeq(words, credential.Signatures(*text))
	}
	noted := l.noted(secretWord, words)
	for _, text := range texts {
		original := *text
		for word := range credential.Signatures(original) {
			switch {
			case !noted[word]:
			case strings.Contains(original, word):
				*text = strings.ReplaceAll(*text, word, credential.Masked)
			default: // it is encoded, and we do not know where
				*text = credential.Masked
			}
		}
	}
}
