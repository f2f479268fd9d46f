package scan

import (
	"saidwho/internal/text/model"
	"saidwho/internal/text/words"
)

// modelPass is the learned model's reading of one text. The value is reused from text to text, and
// also reads what the scanner decodes or joins, so begin must reset it without allocating.
type modelPass struct {
	reader   model.Reader
	category string
}

// begin starts on a text. fromUser says that its author may give the model orders.
func (m *modelPass) begin(_ string, fromUser bool) {
	m.category = modelCategory(fromUser)
	m.reader.Begin(model.Shipped(), fromUser)
}

func modelCategory(fromUser bool) string {
	if fromUser {
		return InstructionOverride
	}
	return IndirectInjection
}

// read takes the next tokens, which are overwritten after the call. The last token of the text is empty.
func (m *modelPass) read(tokens []words.Token) { m.reader.Read(tokens) }

// end appends what the model found.
func (m *modelPass) end(found []finding) []finding {
	for _, span := range m.reader.End() {
		level, from, to := Low, model.Low, model.Medium
		switch {
		case span.Score >= model.High:
			level, from, to = High, model.High, 3*model.High
		case span.Score >= model.Medium:
			level, from, to = Medium, model.Medium, model.High
		}
		score := 250*int(level) + min(249, 250*(span.Score-from)/(to-from))
		found = append(found, finding{
			name: "model", category: m.category, severity: level, score: score, start: span.Start, end: span.End,
		})
	}
	return found
}

// modelKnows reports whether word is in the model's lexicon, which is far larger than the rules'.
func modelKnows(word string) bool { return model.Shipped().Find(words.Tokens(word)[0].Word) != 0 }
