package document

import (
	"compress/zlib"
	"encoding/ascii85"
	"errors"
	"io"
	"strings"
)

// inflated checks the file's compressed streams, since PDFium takes a damaged one for an empty page.
// It returns those that may hold metadata.
func (r *reader) inflated(data string) string {
	if strings.Contains(data, "/Encrypt") {
		return "" // only PDFium can read them
	}
	var kept strings.Builder
	for piece := range strings.SplitSeq(data, "endstream") {
		before, body, isStream := strings.Cut(piece, "stream")
		about := before[max(strings.LastIndex(before, " obj"), 0):]
		if !isStream || !strings.Contains(about, "/FlateDecode") || strings.Contains(about, "/Image") || r.isSpent {
			continue
		}
		body = strings.TrimLeft(body, "\r\n")
		var stream io.Reader = strings.NewReader(body)
		if strings.Contains(about, "/ASCII85Decode") {
			body, _, _ = strings.Cut(body, "~>")
			stream = ascii85.NewDecoder(strings.NewReader(body))
		} else if !strings.HasPrefix(body, "x") && strings.Contains(about, "[") {
			continue // another filter may come first
		}
		var content string
		stream, err := zlib.NewReader(stream)
		if err == nil {
			content, err = r.unpack(stream)
		}
		switch {
		case errors.Is(err, errUnpacked):
			r.fail(err)
		case err != nil && !errors.Is(err, io.ErrUnexpectedEOF): // many honest writers leave out the checksum
			r.fail(errors.New("a damaged PDF"))
		case strings.Contains(about, "/ObjStm") || strings.Contains(content, "<rdf:RDF"):
			kept.WriteString(content)
		case strings.HasPrefix(content, "<") && strings.Contains(content, "</"): // other XML, read as metadata is
			kept.WriteString("<rdf:RDF>" + content + "</rdf:RDF>")
		}
	}
	return kept.String()
}
