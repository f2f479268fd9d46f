package adapt

import (
	"bytes"
	"compress/flate"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"

	"saidwho/internal/text/textfile"
	"saidwho/internal/text/words"
)

// saved is a model's file. It is JSON, so that it survives an editor and a change of line ends.
type saved struct {
	Format     int             `json:"saidwho_model"`
	Tokens     uint32          `json:"tokens"`
	ByLevel    [levels]float64 `json:"by_level"`
	OnlyLowers bool            `json:"only_lowers"`
	LowerAt    float64         `json:"lower_at"`
	RaiseAt    float64         `json:"raise_at"`
	Step       float64         `json:"step"`
	Weights    []byte          `json:"weights"` // deflated
}

const format = 1

// tokensMark changes with the way words are hashed, after which a model's weights would mean other words.
func tokensMark() uint32 {
	tokens := words.Tokens("Quarterly отчёты")
	f := featuresOf(&tokens[0], &tokens[1])
	return f[1] ^ f[2]
}

// Bytes is the model's file.
func (m *Model) Bytes() []byte {
	var packed bytes.Buffer
	writer, _ := flate.NewWriter(&packed, flate.BestCompression) // the level is valid, and a buffer takes any write
	_ = binary.Write(writer, binary.LittleEndian, m.weights[:])
	_ = writer.Close()
	data, _ := json.MarshalIndent(saved{format, tokensMark(), m.byLevel, m.onlyLowers, m.lowerAt, m.raiseAt, m.step,
		packed.Bytes()}, "", " ")
	return append(data, '\n')
}

// Parse reads what Bytes wrote.
func Parse(data []byte) (*Model, error) {
	var file saved
	data, err := textfile.Decode(data)
	if err == nil {
		err = json.Unmarshal(data, &file)
	}
	switch {
	case err != nil:
		return nil, fmt.Errorf("not a model that saidwho train wrote: %w", err)
	case file.Format == 0:
		return nil, errors.New("not a model that saidwho train wrote")
	case file.Format != format || file.Tokens != tokensMark():
		return nil, errors.New("this model is for another version of saidwho: train it again")
	}
	m := &Model{byLevel: file.ByLevel, onlyLowers: file.OnlyLowers, lowerAt: file.LowerAt, raiseAt: file.RaiseAt, step: file.Step}
	if err := binary.Read(flate.NewReader(bytes.NewReader(file.Weights)), binary.LittleEndian, m.weights[:]); err != nil {
		return nil, fmt.Errorf("the model's weights are damaged: %w", err)
	}
	return m, nil
}
