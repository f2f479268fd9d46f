package document

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/emersion/go-message"
	_ "github.com/emersion/go-message/charset" // so that it knows every character set
)

// isMail reports a header with a field of mail's, and a sign of MIME. Other mail is plain text.
// It reads on past a line that is no field, so that such a line hides nothing.
func isMail(data string) bool {
	data = withoutEnvelope(data)
	if end := strings.IndexAny(data, ": \n\"{<["); end <= 0 || data[end] != ':' {
		return false
	}
	isAddressed, isEncoded := false, false
	for line := range strings.Lines(data) {
		if line == "\n" || line == "\r\n" {
			break
		}
		name, value, _ := strings.Cut(line, ":")
		is := func(names ...string) bool {
			return slices.ContainsFunc(names,
				func(field string) bool { return len(name) == len(field) && strings.EqualFold(name, field) })
		}
		isAddressed = isAddressed || is("from", "to", "subject", "received", "mime-version")
		isEncoded = isEncoded || is("mime-version", "content-transfer-encoding") ||
			is("content-type") && (strings.Contains(value, ";") || strings.Contains(strings.ToLower(value), "message/")) ||
			strings.Contains(line, "=?") && strings.Contains(line, "?=")
	}
	return isAddressed && isEncoded
}

// withoutEnvelope drops empty lines, and the line that starts a message in a mailbox.
func withoutEnvelope(data string) string {
	if data = strings.TrimLeft(data, "\r\n"); strings.HasPrefix(data, "From ") {
		_, data, _ = strings.Cut(data, "\n")
	}
	return data
}

// mail reads one message, or a mailbox of them.
func (r *reader) mail(data string) error {
	messages := []string{withoutEnvelope(data)}
	if strings.HasPrefix(data, "From ") {
		messages = splitMailbox(data)
	}
	for i, text := range messages {
		inner := r
		if len(messages) > 1 {
			inner = r.at(fmt.Sprint("message ", i+1))
		}
		entity, err := message.Read(strings.NewReader(text))
		if inner.fail(err); entity != nil {
			inner.entity(entity, 0)
		}
	}
	return nil
}

// splitMailbox parts messages at each line that starts with "From " and is followed by a header.
func splitMailbox(data string) (messages []string) {
	start, at := 0, 0
	for line := range strings.Lines(data) {
		next := data[at+len(line) : min(at+len(line)+80, len(data))]
		if name, _, isField := strings.Cut(next, ":"); at > 0 && strings.HasPrefix(line, "From ") && isField &&
			!strings.ContainsAny(name, " \n") {
			messages, start = append(messages, withoutEnvelope(data[start:at])), at
		}
		at += len(line)
	}
	return append(messages, withoutEnvelope(data[start:]))
}

func (r *reader) entity(e *message.Entity, depth int) {
	const deepest = 32
	if depth > deepest {
		r.exceed("parts lie more than %d deep inside each other", deepest)
	}
	if !r.next() {
		return
	}
	r.header(&e.Header)
	parts := e.MultipartReader()
	if parts == nil {
		r.body(e)
		return
	}
	for !r.isSpent {
		part, err := parts.NextPart()
		if err == io.EOF { //nolint:errorlint // a wrapped one means that the mail is cut short
			return
		}
		if r.fail(err); part == nil {
			return
		}
		r.entity(part, depth+1)
	}
}

// header reads the subject, and the other fields that have words.
func (r *reader) header(h *message.Header) {
	var others []string
	for fields := h.Fields(); fields.Next(); {
		text, err := fields.Text()
		r.at("header").fail(err)
		if strings.EqualFold(fields.Key(), "subject") {
			r.at("subject").add(Part{Text: text})
		} else if strings.Count(text, " ") > 1 || text != fields.Value() {
			others = append(others, text)
		}
	}
	r.at("header").addLines(others)
}

func (r *reader) body(e *message.Entity) {
	kind, about, _ := e.Header.ContentType() // with none, it is text
	disposition, saved, _ := e.Header.ContentDisposition()
	inner, name := r.at("body"), cmp.Or(saved["filename"], about["name"])
	if name != "" || disposition == "attachment" || kind == "message/rfc822" {
		inner = r.at(strings.TrimSpace("attachment " + name))
		inner.at("name").add(Part{Text: name})
	}
	data, err := r.unpack(e.Body)
	switch inner.fail(err); {
	case strings.HasPrefix(kind, "text/") && !Is(data):
		inner.add(Part{Text: data, IsFile: true})
	case isPicture(data) && disposition != "attachment": // as a logo is
	case strings.HasSuffix(kind, "pkcs7-signature") && !utf8.ValidString(data):
	case strings.HasSuffix(kind, "-encrypted"):
		inner.fail(errors.New("encrypted"))
	default:
		inner.file(data)
	}
}
