package document

import (
	"encoding/base64"
	"strings"
)

// Decode returns the document that a text holds in base64, by itself or as a data URL, or else nil.
func Decode(encoded string) []byte {
	const sniffed = 16 << 10
	if _, data, ok := strings.Cut(encoded[:min(len(encoded), 256)], ";base64,"); ok {
		encoded = encoded[min(len(encoded), 256)-len(data):]
	}
	// A picture is the usual case, and is not worth decoding whole.
	if start, _ := base64.StdEncoding.DecodeString(encoded[:min(len(encoded), sniffed)]); isPicture(string(start)) {
		return nil
	}
	data, _ := base64.RawStdEncoding.DecodeString(strings.TrimRight(encoded, "=\r\n")) // others read up to the damage too
	if !Is(string(data)) {
		return nil
	}
	return data
}
