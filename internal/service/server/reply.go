package server

import (
	"bytes"
	"errors"
	"net/http"
	"strconv"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"
)

// Spliced is a Body whose last field is an empty string, and the JSON to send in its place.
type Spliced struct {
	Body any
	Last []byte
}

func encode(buffer *bytes.Buffer, body any) error {
	spliced, ok := body.(Spliced)
	if !ok {
		return json.MarshalWrite(buffer, body,
			jsontext.AllowInvalidUTF8(true), json.Deterministic(true), jsonv1.OmitEmptyWithLegacySemantics(true))
	}
	const emptyEnd = `""}`
	if err := encode(buffer, spliced.Body); err != nil {
		return err
	} else if !bytes.HasSuffix(buffer.Bytes(), []byte(emptyEnd)) {
		return errors.New("a spliced body does not end with an empty string")
	}
	buffer.Truncate(buffer.Len() - len(emptyEnd))
	buffer.Write(spliced.Last)
	return buffer.WriteByte('}')
}

var replyBuffers sync.Pool

// Reply answers with body as JSON.
func Reply(w http.ResponseWriter, status int, body any) {
	buffer, ok := replyBuffers.Get().(*bytes.Buffer)
	if !ok {
		buffer = new(bytes.Buffer)
	}
	if err := encode(buffer, body); err != nil {
		Fail(w, err)
		return
	}
	buffer.WriteByte('\n')
	header := w.Header()
	header["Content-Type"] = []string{"application/json"}
	header["Content-Length"] = []string{strconv.Itoa(buffer.Len())}
	if recorded, ok := w.(*recorder); !ok || !recorded.isPost { // whose answer no cache keeps, and no page can load
		header["Cache-Control"] = []string{"no-store"}
		header["X-Content-Type-Options"] = []string{"nosniff"}
	}
	w.WriteHeader(status)
	writeWhole(w, buffer.Bytes())
	buffer.Reset()
	if buffer.Cap() <= 1<<18 {
		replyBuffers.Put(buffer)
	}
}
