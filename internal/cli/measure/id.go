package measure

import (
	"errors"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// An ID names a case. A file may give it as a string or a number.
type ID string

// UnmarshalJSONFrom reads a string or a number.
func (id *ID) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	if kind := decoder.PeekKind(); kind != '"' && kind != '0' {
		return errors.New("want a string or a number")
	}
	token, err := decoder.ReadToken()
	*id = ID(token.String())
	return err
}

// normal is a label as we compare it.
func normal(label string) string { return strings.ToLower(strings.TrimSpace(label)) }
