package jsonv

import (
	"errors"
	"strconv"
	"strings"
)

var errNotPython = errors.New("not a Python literal")

// pythonParser reads what repr writes. A constructor such as datetime.date(2024, 1, 2) or
// Contact(name='Ana') becomes the array or object of its arguments.
type pythonParser struct {
	rest string
	room int // for more values
}

func parsePython(text string) (Value, error) {
	p := pythonParser{text, maxResultValues}
	v, err := p.value(0)
	if err == nil && p.peek() != 0 {
		err = errNotPython
	}
	return v, err
}

func (p *pythonParser) peek() byte {
	p.rest = strings.TrimLeft(p.rest, " \t\r\n")
	if p.rest == "" {
		return 0
	}
	return p.rest[0]
}

func (p *pythonParser) take(b byte) bool {
	if p.peek() != b {
		return false
	}
	p.rest = p.rest[1:]
	return true
}

func (p *pythonParser) value(depth int) (Value, error) {
	p.room--
	switch {
	case p.room < 0:
		return Value{}, ErrTooMany
	case depth > maxDepth:
		return Value{}, errTooDeep
	case p.take('['):
		return p.items(Array, ']', depth)
	case p.take('('):
		return p.items(Array, ')', depth)
	case p.take('{'):
		return p.items(Object, '}', depth)
	case p.peek() == '\'' || p.peek() == '"':
		return p.quoted()
	case p.take('<'):
		return Value{Kind: Null}, p.skipObject(depth)
	}
	return p.bare(depth)
}

// skipObject passes over an enum's member or an object's default description. Any other, such as
// <User: Ana>, holds text that is not escaped and could pass for more fields.
func (p *pythonParser) skipObject(depth int) (err error) {
	name := p.rest[:max(0, strings.IndexAny(p.rest, ": "))]
	p.rest = p.rest[len(name):]
	if address, ok := strings.CutPrefix(p.rest, " object at 0x"); ok {
		p.rest = strings.TrimLeft(address, "0123456789abcdefABCDEF")
	} else if strings.Contains(name, ".") && p.take(':') {
		_, err = p.value(depth + 1)
	} else {
		return errNotPython
	}
	if err == nil && !p.take('>') {
		return errNotPython
	}
	return err
}

func (p *pythonParser) bare(depth int) (Value, error) {
	end := strings.IndexAny(p.rest, " \t\r\n,:=()[]{}>'\"")
	if end <= 0 {
		return Value{}, errNotPython
	}
	word := p.rest[:end]
	p.rest = p.rest[end:]
	switch v := bareValue(word); {
	case word == "b" && (p.peek() == '\'' || p.peek() == '"'):
		return p.quoted()
	case word == "None" || word == "nan" || word == "inf" || word == "-inf":
		return Value{Kind: Null}, nil
	case word == "True" || word == "False":
		return Value{Kind: Bool, Text: strings.ToLower(word)}, nil
	case v.Kind == Number || p.peek() == '=':
		return v, nil
	case p.take('('):
		return p.items(Array, ')', depth)
	}
	return Value{}, errNotPython
}

func (p *pythonParser) items(kind Kind, closer byte, depth int) (Value, error) {
	v, keyed := Value{Kind: kind}, 0
	for !p.take(closer) {
		item, err := p.value(depth + 1)
		if key := item.Text; err == nil && (p.take(':') || p.take('=')) {
			item, err = p.value(depth + 1)
			item.Key = key
			keyed++
		}
		if err != nil {
			return Value{}, err
		}
		v.Items = append(v.Items, item)
		if !p.take(',') && p.peek() != closer {
			return Value{}, errNotPython
		}
	}
	switch {
	case keyed > 0 && keyed == len(v.Items):
		v.Kind = Object
		return v, v.checkKeys()
	case len(v.Items) > 0:
		v.Kind = Array // a set too
	}
	return v, nil
}

func (p *pythonParser) quoted() (Value, error) {
	quote, rest := p.rest[0], p.rest[1:]
	var text strings.Builder
	for {
		plain := strings.IndexAny(rest, string([]byte{quote, '\\'}))
		if plain < 0 {
			return Value{}, errNotPython
		}
		text.WriteString(rest[:plain])
		rest = rest[plain:]
		if rest[0] == quote {
			p.rest = rest[1:]
			return Value{Kind: String, Text: text.String()}, nil
		}
		r, _, tail, err := strconv.UnquoteChar(rest, quote)
		if err != nil {
			return Value{}, errNotPython
		}
		text.WriteRune(r)
		rest = tail
	}
}
