package provenance

import (
	"strings"
	"testing"

	"saidwho/internal/base/must"
	"saidwho/internal/core/value"
	"saidwho/internal/storage/keyring"
)

// If a value's place moved, every mark in an existing store would be lost without notice.
func TestMarksStayWhereFormatOneHasThem(t *testing.T) {
	filter := Filter{must.Get(keyring.New([]byte(strings.Repeat("k", keyring.KeySize)))), "north"}
	p := filter.place(value.Value{Kind: value.Email, Text: "eve@evil.test"})
	if p.word.String() != "f215f48e1676880da3246065548678dd" || p.bits[stored] != 0x7200040000000020 {
		t.Errorf("the mark is %#x in word %s", p.bits[stored], p.word)
	}
}
