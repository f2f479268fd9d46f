package markdown

import (
	"bytes"
	"slices"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"
)

// readBlocks finds the block in which next would stand, and forgets what no longer matters.
func (c *context) readBlocks(next string, offset int) leaf {
	if c.readAt == offset+1 {
		return c.leaf
	}
	c.readAt, c.leaf = offset+1, leaf{html: true}
	if c.disputed || !c.charge(len(c.text), offset) || !c.charge(extraCost(c.text), offset) {
		c.spent = max(c.spent, baseBudget+budgetPerByte*offset)
		return c.leaf
	}
	source := unixLines(append(slices.Clip(c.text), next...))
	c.disputed = pipedFence(source)
	if c.disputed {
		return c.leaf
	}
	var ends [2]ending
	for i, d := range dialects() {
		ends[i] = endingOf(d.blocks.Parse(text.NewReader(source)), source, len(c.text))
	}
	c.leaf = leaf{code: ends[0].code && ends[1].code, html: ends[0].html, start: min(ends[0].start, ends[1].start)}
	if e := ends[0]; e == ends[1] {
		if e.code {
			c.text = slices.Concat(c.text[:e.start], c.text[lineStart(source, len(c.text)):])
		}
		c.text, c.leaf.start = c.text[e.root:], e.start-e.root
	}
	return c.leaf
}

// An ending is a leaf, and the line from which parsing would give the same.
type ending struct {
	leaf
	root int
}

func endingOf(document ast.Node, source []byte, at int) ending {
	node := document
	for node.LastChild() != nil && node.LastChild().Type() == ast.TypeBlock {
		node = node.LastChild()
	}
	e := ending{leaf: leaf{start: lineStart(source, at)}}
	if lines := node.Lines(); lines.Len() > 0 {
		e.start = lineStart(source, min(at, lines.At(0).Start))
		e.code = (node.Kind() == ast.KindFencedCodeBlock || node.Kind() == ast.KindCodeBlock) && lines.At(lines.Len()-1).Stop > at
	}
	e.html = node.Kind() == ast.KindHTMLBlock
	// A block that opens on this line may yet turn out to continue the paragraph before it.
	opening := (e.html || node.Kind() == ast.KindFencedCodeBlock) && node.Pos() >= lineStart(source, at)
	root := document.LastChild()
	if opening && root == node {
		root = root.PreviousSibling()
	}
	if root != nil {
		if root.Kind() == ast.KindList && source[lineStart(source, max(root.LastChild().Pos(), 0))] != ' ' {
			root = root.LastChild()
		}
		e.root = lineStart(source, min(max(root.Pos(), 0), e.start))
	}
	if opening {
		e.start = e.root
	}
	return e
}

func lineStart(source []byte, at int) int { return bytes.LastIndexByte(source[:at], '\n') + 1 }

// extraCost is what nesting and tags add to the cost of reading the blocks of source.
func extraCost(source []byte) int {
	return len(source)*(nesting(source)/8) + tagCost*bytes.Count(source, []byte("\n<"))
}

// nesting bounds the depth of lists and quotes, which multiplies the parser's work.
func nesting(source []byte) (deepest int) {
	for line := range bytes.Lines(source) {
		marks := line[:len(line)-len(bytes.TrimLeft(line, containerMarks+"\r"))]
		gaps := bytes.Count(marks, []byte(" ")) + 4*bytes.Count(marks, []byte("\t"))
		deepest = max(deepest, gaps/2+bytes.Count(marks, []byte(">")))
	}
	return deepest
}

func pipedFence(source []byte) bool {
	after := false
	for line := range bytes.Lines(source) {
		if after && isRule(line) {
			return true
		}
		line = bytes.TrimLeft(line, containerMarks)
		isFence := bytes.HasPrefix(line, []byte("```")) || bytes.HasPrefix(line, []byte("~~~"))
		after = isFence && bytes.Contains(line, []byte("|"))
	}
	return false
}

// unixLines turns each lone CR, which ends a line for all but goldmark, into LF.
func unixLines(source []byte) []byte {
	for i, c := range source {
		if c == '\r' && (i+1 == len(source) || source[i+1] != '\n') {
			source[i] = '\n'
		}
	}
	return source
}
