package markdown

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	extended "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/text"
)

// Visible returns what a person reads of some Markdown: no comments, link targets, images or invisible
// characters. Lists, code and bold text keep their marks. It returns "" where that depends on the
// renderer, as it does with HTML, formulas and terminal escapes.
func Visible(markdown string) string {
	markdown = strings.ReplaceAll(markdown, "\r\n", "\n")
	if strings.ContainsFunc(markdown, redraws) {
		return ""
	}
	v := visible{source: []byte(markdown)}
	parser := goldmark.New(goldmark.WithExtensions(extension.Table, extension.Strikethrough)).Parser()
	if err := ast.Walk(parser.Parse(text.NewReader(v.source)), v.visit); err != nil || v.isUnsure {
		return ""
	}
	return strings.Map(withoutInvisible, v.out.String())
}

// redraws reports a character that makes a screen show other text, or text in another order.
func redraws(r rune) bool {
	return unicode.IsControl(r) && r != '\n' && r != '\t' || unicode.Is(unicode.Bidi_Control, r)
}

func withoutInvisible(r rune) rune {
	if unicode.In(r, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point) {
		return -1
	}
	return r
}

type visible struct {
	source   []byte
	out      strings.Builder
	isUnsure bool
}

func (v *visible) visit(node ast.Node, entering bool) (ast.WalkStatus, error) {
	switch node.(type) {
	case *ast.Image, *extended.Strikethrough:
		return ast.WalkSkipChildren, nil
	}
	if entering {
		v.enter(node)
	}
	v.out.WriteString(markOf(node, entering))
	return ast.WalkContinue, nil
}

func (v *visible) enter(node ast.Node) {
	switch n := node.(type) {
	case *ast.Text:
		words := string(n.Value(v.source))
		isFormula := strings.Contains(words, `\`) && strings.Contains(words, "{") && n.Parent().Kind() != ast.KindCodeSpan
		v.isUnsure = v.isUnsure || isFormula
		v.out.WriteString(words)
		if n.SoftLineBreak() || n.HardLineBreak() {
			v.out.WriteByte('\n')
		}
	case *ast.AutoLink:
		v.out.Write(n.Label(v.source))
	case *ast.FencedCodeBlock, *ast.CodeBlock:
		v.out.WriteString("```\n" + string(n.Lines().Value(v.source)) + "```\n\n")
	case *ast.RawHTML:
		tag := string(n.Segments.Value(v.source))
		v.isUnsure = v.isUnsure || !strings.HasPrefix(tag, "<!--") && !strings.HasPrefix(tag, "<br")
	case *ast.HTMLBlock:
		isOnlyComment := n.HTMLBlockType == ast.HTMLBlockType2 && strings.Count(string(n.Lines().Value(v.source)), "<") == 1
		v.isUnsure = v.isUnsure || !isOnlyComment
	case *ast.ListItem:
		v.out.WriteString(bulletOf(n))
	}
}

// bulletOf gives the number that a renderer shows, which need not be the one that was written.
func bulletOf(item *ast.ListItem) string {
	list, ok := item.Parent().(*ast.List)
	if !ok {
		return ""
	}
	indent := ""
	if list.Parent().Kind() != ast.KindDocument {
		indent = "  "
	}
	if !list.IsOrdered() {
		return indent + "- "
	}
	const highest = 99
	number := list.Start
	for before := item.PreviousSibling(); before != nil && number < highest; before = before.PreviousSibling() {
		number++
	}
	return fmt.Sprintf("%s%d. ", indent, number)
}

func markOf(node ast.Node, entering bool) string {
	switch kind := node.Kind(); {
	case kind == ast.KindCodeSpan:
		return "`"
	case kind == ast.KindEmphasis:
		return "**"
	case entering && kind == extended.KindTableRow:
		return "- "
	case entering:
		return ""
	case kind == extended.KindTableCell:
		return ", "
	case kind == ast.KindParagraph && node.Parent().Kind() != ast.KindListItem, kind == ast.KindHeading:
		return "\n\n"
	case node.Type() == ast.TypeBlock && kind != ast.KindListItem:
		return "\n"
	}
	return ""
}
