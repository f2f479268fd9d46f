package document

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/emersion/go-message/charset"

	"saidwho/internal/text/textfile"
)

// The XML of a word processor, a spreadsheet and a slide show is read by one rule: what stands in runs
// of text is joined into lines, and all other words are set aside, whatever element or attribute holds them.

func isXML(data string) bool {
	start, _ := textfile.Decode([]byte(data[:min(len(data), 64)&^1])) // what cannot be decoded is no XML
	return strings.HasPrefix(strings.TrimSpace(string(start)), "<")
}

// sharedStrings are the texts that a workbook's cells refer to by number.
type sharedStrings struct {
	texts []string
	used  map[int]bool
}

func (s *sharedStrings) use(number string) string {
	i, err := strconv.Atoi(strings.TrimSpace(number))
	if err != nil || i < 0 || i >= len(s.texts) {
		return number
	}
	if s.used == nil {
		s.used = map[int]bool{}
	}
	s.used[i] = true
	return s.texts[i]
}

func (s *sharedStrings) unused() (texts []string) {
	for i, text := range s.texts {
		if !s.used[i] {
			texts = append(texts, text)
		}
	}
	return texts
}

type xmlText struct {
	main  strings.Builder
	aside []string

	table    *sharedStrings
	isTable  bool
	open     []string // the elements around the current place
	isShared bool     // the current cell refers to the table
	isHidden bool     // the current run is
	// Of the current paragraph. Hidden runs can break up visible words and the other way round, so each is also read alone.
	visible, hidden, deleted strings.Builder
	isAside                  map[string]bool
}

// readXML stops once the text is longer than most.
func readXML(data string, table *sharedStrings, isTable bool, most int) (*xmlText, error) {
	const deepest = 1000
	x := &xmlText{table: table, isTable: isTable, open: []string{""}, isAside: map[string]bool{}}
	decoder := xml.NewDecoder(textfile.NewReader(strings.NewReader(data)))
	decoder.Strict = false // as some drawings need
	decoder.CharsetReader = func(name string, input io.Reader) (io.Reader, error) {
		if strings.EqualFold(name, "utf-16") { // which its mark has had converted
			return input, nil
		}
		return charset.Reader(name, input)
	}
	for x.main.Len() <= most {
		token, err := decoder.RawToken()
		switch {
		case errors.Is(err, io.EOF):
			return x, nil
		case err != nil:
			return x, err
		case len(x.open) > deepest:
			return x, fmt.Errorf("elements lie more than %d deep", deepest)
		}
		switch token := token.(type) {
		case xml.StartElement:
			x.start(token)
		case xml.EndElement:
			x.end(token.Name.Local)
		case xml.CharData:
			x.characters(unescaped(string(token)))
		case xml.Comment:
			x.setAside(string(token))
		case xml.ProcInst:
			x.setAside(string(token.Inst))
		case xml.Directive:
			x.setAside(string(token))
		}
	}
	return x, nil
}

func (x *xmlText) start(element xml.StartElement) {
	x.open = append(x.open, element.Name.Local)
	switch element.Name.Local {
	case "tab", "s":
		x.main.WriteByte(' ')
	case "br", "cr", "line-break", "txbxContent", "note-body", "annotation":
		x.main.WriteByte('\n')
	case "r":
		x.isHidden = false
	case "vanish":
		x.isHidden = true
	case "c":
		x.isShared = slices.ContainsFunc(element.Attr, func(a xml.Attr) bool { return a.Name.Local == "t" && a.Value == "s" })
	}
	for _, attribute := range element.Attr {
		if strings.Count(attribute.Value, " ") > 1 || attribute.Name.Local == "descr" || attribute.Name.Local == "name" {
			x.setAside(attribute.Value)
		}
	}
}

func (x *xmlText) end(name string) {
	x.open = x.open[:max(len(x.open)-1, 1)]
	switch name {
	case "si":
		if x.isTable {
			x.table.texts = append(x.table.texts, x.main.String())
			x.main.Reset()
			x.visible.Reset()
		}
	case "c":
		x.main.WriteByte('\t')
	case "p", "h", "row", "comment":
		x.main.WriteByte('\n')
		if x.visible.Len() > 0 && x.hidden.Len() > 0 {
			x.setAside(x.visible.String())
			x.setAside(x.hidden.String())
		}
		x.setAside(x.deleted.String())
		x.visible.Reset()
		x.hidden.Reset()
		x.deleted.Reset()
	}
}

func (x *xmlText) characters(text string) {
	switch inside := x.open[len(x.open)-1]; {
	case inside == "v" && x.isShared:
		x.main.WriteString(x.table.use(text))
	case inside == "delText":
		x.deleted.WriteString(text)
	case inside == "t" && x.isHidden:
		x.hidden.WriteString(text)
		x.main.WriteString(text)
	case inside == "t":
		x.visible.WriteString(text)
		x.main.WriteString(text)
	case inside == "v", inside == "p", inside == "h", inside == "span", inside == "a":
		x.main.WriteString(text)
	default:
		x.setAside(text)
	}
}

func (x *xmlText) setAside(text string) {
	if text = strings.TrimSpace(text); text != "" && !x.isAside[text] {
		x.aside, x.isAside[text] = append(x.aside, text), true
	}
}

var escape = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`_x[[:xdigit:]]{4}_`) })

// unescaped reads Office's own way to write a character, as in _x000D_.
func unescaped(text string) string {
	if !strings.Contains(text, "_x") {
		return text
	}
	return escape().ReplaceAllStringFunc(text, func(code string) string {
		n, _ := strconv.ParseUint(code[2:6], 16, 16) // it has matched
		return string(rune(n))
	})
}
