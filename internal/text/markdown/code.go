package markdown

import (
	"bytes"
	"slices"
	"strings"
	"sync"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// Parsing may cost this much, counted in bytes read, before nothing more is taken for code.
// Honest text stays far below it.
const (
	baseBudget    = 4 << 20
	budgetPerByte = 32
	tagCost       = 128  // of a line that starts like a tag
	maxSpan       = 4096 // how far a code span's end is looked for
)

type place uint8

const (
	inText place = iota
	inCodeBlock
	inCodeSpan
	undecided
)

// A dialect is one way of reading Markdown: with HTML, or without. Tables are left to inCell,
// as linking goldmark's extensions would add 0.4 ms to every start of the program.
type dialect struct{ blocks, all parser.Parser }

var dialects = sync.OnceValue(func() [2]dialect {
	build := func(blocks, inlines []util.PrioritizedValue) dialect {
		return dialect{
			parser.NewParser(parser.WithBlockParsers(blocks...)),
			parser.NewParser(parser.WithBlockParsers(blocks...), parser.WithInlineParsers(inlines...),
				parser.WithParagraphTransformers(parser.DefaultParagraphTransformers()...)),
		}
	}
	without := func(all []util.PrioritizedValue, drop ...any) []util.PrioritizedValue {
		return slices.DeleteFunc(all, func(v util.PrioritizedValue) bool { return slices.Contains(drop, v.Value) })
	}
	inlines := func(drop any) []util.PrioritizedValue {
		return without(parser.DefaultInlineParsers(), parser.NewEmphasisParser(), drop)
	}
	return [2]dialect{
		build(parser.DefaultBlockParsers(), inlines(nil)),
		build(without(parser.DefaultBlockParsers(), parser.NewHTMLBlockParser()), inlines(parser.NewRawHTMLParser())),
	}
})

// A context is as much of the output as decides how its next byte is read.
type context struct {
	text  []byte
	spent int
	// Renderers part ways at a fence whose line could head a table, and may never meet again.
	disputed bool

	// The blocks are read once for an offset, so that waiting for text costs no budget.
	readAt int
	leaf   leaf
}

// A leaf is what is known of the innermost block at the end of a context.
type leaf struct {
	code, html bool
	start      int // in the context
}

// inHTML reports whether tag, coming next, may stand in a block of raw HTML.
func (c *context) inHTML(tag string, offset int) bool {
	return c.readBlocks(tag[:min(len(tag), 16)], offset).html
}

// locate tells whether next, which follows the context, starts in code, and for a span how far that goes.
func (c *context) locate(next string, offset int, final bool) (place, int) {
	leaf := c.readBlocks(next[:1], offset)
	if leaf.code {
		return inCodeBlock, 0
	}
	if leaf.html || len(c.text)-leaf.start > 4*maxSpan {
		return inText, 0
	}
	first := bytes.IndexByte(c.text[leaf.start:], '`')
	if first < 0 || !spanOpen(c.text[leaf.start+first:]) {
		return inText, 0
	}
	ahead, header := lookAhead(next, bytes.ContainsAny(c.text[leaf.start+first:], "|\r\n"), final)
	if ahead == more {
		return undecided, 0
	}
	source := unixLines(append(slices.Clip(c.text), next[:ahead]...))
	if ahead == 0 || !c.afford(source, "[]<`|", offset) {
		return inText, 0
	}
	end := spanEnd(source, leaf.start, len(c.text))
	tabled := header || slices.ContainsFunc(bytes.Split(source[leaf.start:], []byte("\n")), isRule)
	if end == 0 || tabled && !inCell(source, len(c.text), end) {
		return inText, 0
	}
	return inCodeSpan, end - len(c.text)
}

// spanEnd returns where the code span around at ends, or 0 unless every dialect sees one.
func spanEnd(source []byte, leafStart, at int) int {
	end := len(source)
	for _, d := range dialects() {
		start, stop := spanAt(d.all.Parse(text.NewReader(source)), at)
		// marked reads a link's label before the code spans in it.
		if stop == 0 || strings.IndexByte("]!<", source[at]) >= 0 && labelOpen(source[min(leafStart, start):start]) {
			return 0
		}
		end = min(end, stop)
	}
	return end
}

// inCell reports whether source[at:end] is still code when its line is cut into a table's cells.
func inCell(source []byte, at, end int) bool {
	start := lineStart(source, at)
	line, _, _ := bytes.Cut(source[start:], []byte("\n"))
	if bytes.Contains(line, []byte(`\\|`)) {
		return false // renderers disagree on whether that bar is escaped
	}
	line = bytes.ReplaceAll(line, []byte(`\|`), []byte(".."))
	first := bytes.LastIndexByte(line[:at-start], '|') + 1
	cell, _, _ := bytes.Cut(line[first:], []byte("|"))
	const lead = "a " // so that the cell opens no block
	shift := start + first - len(lead)
	return spanEnd(append([]byte(lead), cell...), 0, at-shift) >= end-shift
}

// isRule reports whether a line could be the one under a table's head.
func isRule(line []byte) bool {
	return bytes.Contains(line, []byte("-")) && len(bytes.Trim(line, "|-:> \t\r\n")) == 0
}

// spanOpen reports whether a run of backticks still waits for its match. It only saves
// waiting and parsing: a wrong "no" treats code as text.
func spanOpen(text []byte) bool {
	open := 0
	for i := 0; i < len(text); i++ {
		run := len(text[i:]) - len(bytes.TrimLeft(text[i:], "`"))
		if open == 0 && text[i] == '\\' {
			i++
		} else if open == 0 {
			open = run
		} else if run == open {
			open = 0
		}
		i += max(run-1, 0)
	}
	return open > 0
}

func labelOpen(text []byte) bool {
	depth := 0
	for i, c := range text {
		if c == '[' {
			depth++
		} else if c == ']' && depth > 0 && text[i-1] != '\\' {
			depth--
		}
	}
	return depth > 0
}

// lookAhead returns how much of next decides whether it starts in a code span: up to the
// next backticks, or, if a table could split the span, through the row that would rule it.
func lookAhead(next string, split, final bool) (n int, header bool) {
	if len(next) > maxSpan {
		next, final = next[:maxSpan], true
	}
	wait := more
	if final {
		wait = 0
	}
	tick := strings.IndexByte(next, '`')
	if blank := strings.Index(next, "\n\n"); blank >= 0 && (tick < 0 || blank < tick) {
		return 0, false
	}
	if tick < 0 {
		return wait, false
	}
	skip := func(from int, set string) int { return len(next) - len(strings.TrimLeft(next[from:], set)) }
	n = skip(tick, "`")
	if split || strings.ContainsAny(next[:n], "|\r\n") {
		lineEnd := n + strings.IndexAny(next[n:]+"\n", "\r\n")
		rule := skip(lineEnd, "\r\n")
		n = skip(rule, "|-:> \t")
		header = strings.Contains(next[rule:n], "-") && (n == len(next) || isSpace(next[n]))
		if !header && n < len(next) {
			n = lineEnd
		}
	}
	if n == len(next) && (!final || n == maxSpan) {
		return wait, false
	}
	return n, header
}

func spanAt(document ast.Node, at int) (start, end int) {
	_ = ast.Walk(document, func(node ast.Node, _ bool) (ast.WalkStatus, error) { // the walker returns no error
		if node.Kind() != ast.KindCodeSpan || !node.HasChildren() {
			return ast.WalkContinue, nil
		}
		from, to := node.FirstChild().(*ast.Text).Segment.Start, node.LastChild().(*ast.Text).Segment.Stop
		if from <= at && at < to {
			start, end = from, to
		}
		return ast.WalkSkipChildren, nil
	})
	return start, end
}

const containerMarks = " \t>-+*.)0123456789"

// afford charges for parsing source, where each of marks may make the parser read all again.
func (c *context) afford(source []byte, marks string, offset int) bool {
	count := 0
	for i := range len(marks) {
		count += bytes.Count(source, []byte{marks[i]})
	}
	return c.charge(len(source)*(1+count/64), offset)
}

func (c *context) charge(cost, offset int) bool {
	if c.spent+cost > baseBudget+budgetPerByte*offset {
		return false
	}
	c.spent += cost + 64
	return true
}
