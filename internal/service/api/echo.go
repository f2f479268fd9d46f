package api

import (
	"bytes"
	"encoding/binary"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"
	"unsafe"

	"saidwho/internal/service/server"
)

// echoing is a short cut for the usual scan, whose text comes first and goes back unchanged.
// The JSON library would walk that text three times, which takes as long as scanning it.
// Whatever is unusual or wrong goes the route's own way.
func (a *api) echoing(route route) route {
	whole := route.run
	route.run = func(r *http.Request, body []byte) (any, error) {
		rest, isFirst := bytes.CutPrefix(body, []byte(`{"text":`))
		if !isFirst {
			return whole(r, body)
		}
		rest = bytes.TrimLeft(rest, " ")
		plain, size := unquote(rest, body[len(body):])
		var in scanRequest
		if size == 0 || decodeAfterText(r, rest[size:], &in) != nil {
			return whole(r, body)
		}
		in.Text = &plain
		result, err := a.scan(r, &in)
		endsWithTheText := result.Sanitized == string(plain) && result.Error == ""
		if err != nil || !endsWithTheText {
			return result, err
		}
		result.Sanitized = ""
		return server.Spliced{Body: &result, Last: rest[:size]}, nil
	}
	return route
}

func decodeAfterText(r *http.Request, rest []byte, in *scanRequest) error {
	if string(rest) == "}" {
		return nil
	}
	return decode(r, append([]byte(`{"text":""`), rest...), in)
}

// unquote reads the JSON string at the start of data, and says how long it is there.
// The size is zero if it is malformed or has an escape that is not among the usual.
// The text may share room's memory, and so lasts only as long.
func unquote(data, room []byte) (_ text, size int) {
	const escapes, escaped = `"\/nrt`, "\"\\/\n\r\t"
	if len(data) == 0 || data[0] != '"' {
		return "", 0
	}
	plain := slices.Grow(room, len(data))
	for rest := data[1:]; ; rest = rest[2:] {
		n := plainBytes(rest)
		plain, rest = append(plain, rest[:n]...), rest[n:]
		if len(rest) > 0 && rest[0] == '"' && utf8.Valid(plain) {
			return text(unsafe.String(unsafe.SliceData(plain), len(plain))), len(data) - len(rest) + 1
		}
		if len(rest) < 2 || rest[0] != '\\' {
			return "", 0
		}
		escape := strings.IndexByte(escapes, rest[1])
		if escape < 0 {
			return "", 0
		}
		plain = append(plain, escaped[escape])
	}
}

// plainBytes counts the bytes before the first quote, backslash or control character, eight at a time.
func plainBytes(data []byte) (n int) {
	const ones = 0x0101010101010101
	for ; n+8 <= len(data); n += 8 {
		word := binary.LittleEndian.Uint64(data[n:])
		// A byte borrows in the first term if it is below a space, and in the others if it equals theirs.
		borrows := (word - ' '*ones) | (word ^ '"'*ones - ones) | (word ^ '\\'*ones - ones)
		if borrows&^word&(0x80*ones) != 0 {
			break
		}
	}
	for n < len(data) && data[n] >= ' ' && data[n] != '"' && data[n] != '\\' {
		n++
	}
	return n
}
