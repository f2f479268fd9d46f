package api

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"reflect"
	"strings"
	"unsafe"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"saidwho/internal/service/server"
	"saidwho/internal/text/textfile"
)

// decode reads a POST's body, or else the query, into in.
func decode(r *http.Request, body []byte, in any) (err error) {
	if r.Method == http.MethodPost {
		body, err = textfile.Decode(body)
	} else {
		body, err = queryAsJSON(r)
	}
	if err != nil {
		return err
	} else if len(body) == 0 {
		return nil
	}
	err = json.Unmarshal(body, in, json.RejectUnknownMembers(true), json.StringifyNumbers(r.Method != http.MethodPost))
	if err != nil {
		return explain(r, err)
	}
	return nil
}

// explain rewords the JSON library's error, because the original quotes the input.
func explain(r *http.Request, err error) error {
	if refusal, ok := errors.AsType[*server.Error](err); ok {
		return refusal
	}
	if wrong, ok := errors.AsType[*json.SemanticError](err); ok {
		if errors.Is(wrong.Err, json.ErrUnknownName) {
			return invalid("an unknown field%s; the fields there are: %s",
				at(r, wrong.ByteOffset), strings.Join(fieldNames(wrong.GoType), ", "))
		}
		field, _, _ := strings.Cut(strings.TrimPrefix(string(wrong.JSONPointer), "/"), "/")
		return invalid("%s has a value of the wrong type or form%s; see /openapi.json",
			cmp.Or(field, "the body"), at(r, wrong.ByteOffset))
	}
	if malformed, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		if errors.Is(malformed.Err, jsontext.ErrDuplicateName) {
			return invalid("a field is given twice%s", at(r, malformed.ByteOffset))
		}
		if malformed.Err != nil && strings.Contains(malformed.Err.Error(), "surrogate") {
			return invalid("a string holds half of a UTF-16 pair%s, as when text is cut inside an emoji",
				at(r, malformed.ByteOffset))
		}
		return invalid("the body is not JSON in UTF-8, or is nested too deeply%s", at(r, malformed.ByteOffset))
	}
	return err
}

// text is a string that may be long. It is decoded in one allocation, where a plain string takes two.
type text string

func (t *text) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	quoted, err := decoder.ReadValue()
	if err != nil {
		return err
	} else if quoted.Kind() != '"' {
		return errors.New("not a string")
	}
	plain, err := jsontext.AppendUnquote(nil, quoted)
	*t = text(unsafe.String(unsafe.SliceData(plain), len(plain))) // nothing else has these bytes
	return err
}

func at(r *http.Request, offset int64) string {
	if r.Method != http.MethodPost {
		return " in the query"
	}
	return fmt.Sprintf(", at byte %d", offset)
}

func queryAsJSON(r *http.Request) ([]byte, error) {
	query, err := url.ParseQuery(r.URL.RawQuery)
	fields := map[string]string{}
	for name, values := range query {
		if len(values) > 1 {
			return nil, invalid("a field is given twice in the query")
		} else if values[0] != "" {
			fields[name] = values[0]
		}
	}
	body, marshalErr := json.Marshal(fields)
	if err != nil || marshalErr != nil {
		return nil, invalid("the query is not percent-encoded UTF-8")
	}
	return body, nil
}

func fieldNames(t reflect.Type) (names []string) {
	if t == nil || t.Kind() != reflect.Struct {
		return nil
	}
	for _, field := range reflect.VisibleFields(t) {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && name != "-" {
			names = append(names, name)
		}
	}
	return names
}
