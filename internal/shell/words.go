package shell

import (
	"io"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// asWords doubles what is unknown, so that unquoted it splits in two, as the real value might.
func asWords(value string) string {
	if value == Inherited {
		return Inherited + " " + Inherited
	}
	return strings.ReplaceAll(value, Unknown, Unknown+" "+Unknown)
}

// A survey is what expanding a piece of syntax involves.
type survey struct {
	after   state                       // with the variables that it assigns
	outputs map[*syntax.CmdSubst]string // what each substitution prints
	sums    bool                        // it has arithmetic
	opaque  bool                        // it computes with an unknown value
}

// survey follows every substitution in node, whether or not it would be reached.
func (r *reader) survey(node syntax.Node, s state) survey {
	v := survey{after: s}
	syntax.Walk(node, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.CmdSubst:
			if v.outputs == nil {
				v.outputs = map[*syntax.CmdSubst]string{}
			}
			v.outputs[node] = r.list(node.Stmts, v.after, Unknown).stdout
			return false
		case *syntax.ProcSubst:
			r.list(node.Stmts, v.after, Unknown)
			return false
		case *syntax.Word:
			r.zshParts(node.Parts, &v)
		case *syntax.DblQuoted:
			r.zshParts(node.Parts, &v)
		case *syntax.ParamExp:
			r.parameter(node, &v)
		case *syntax.ArithmExp:
			v.sums = true
			r.arithmetic(node, &v)
		case *syntax.ArithmCmd, *syntax.LetClause, *syntax.CStyleLoop:
			r.arithmetic(node, &v)
		case *syntax.BinaryTest:
			if node.Op >= syntax.TsEql && node.Op <= syntax.TsGtr {
				r.arithmetic(node, &v)
			}
		case *syntax.UnaryTest:
			switch node.Op {
			case syntax.TsVarSet:
				r.unresolved("it evaluates a variable's name")
			case syntax.TsFdTerm:
				r.arithmetic(node, &v)
			}
		case *syntax.ExtGlob:
			r.unresolved("it uses an extended glob")
		}
		return true
	})
	return v
}

func (r *reader) parameter(p *syntax.ParamExp, v *survey) {
	if p.Param == nil || p.Excl || p.Exp != nil && p.Exp.Op == syntax.OtherParamOps {
		r.unresolved("it evaluates a variable's value")
		v.opaque = true
		return
	}
	name := p.Param.Value
	r.mention(name, v.after)
	if p.Index != nil {
		r.arithmetic(p.Index, v)
	}
	if p.Slice != nil {
		for _, bound := range []syntax.ArithmExpr{p.Slice.Offset, p.Slice.Length} {
			if bound != nil {
				r.arithmetic(bound, v)
			}
		}
	}
	if p.Exp != nil && (p.Exp.Op == syntax.AssignUnset || p.Exp.Op == syntax.AssignUnsetOrNull) {
		v.after = r.set(v.after, name, Unknown)
	}
	computed := p.Length || p.Repl != nil || p.Exp != nil
	if p.Index != nil || p.Slice != nil || name == "@" || name == "*" || computed && !known(r.variable(v.after, name)) {
		v.opaque = true
	}
}

// fields expands words into arguments. Globs are kept as they are.
func (r *reader) fields(words []*syntax.Word, s state) ([]string, state) {
	args := make([]string, 0, len(words))
	for _, word := range words {
		if text := word.Lit(); text != "" && !strings.ContainsAny(text, `\~{$`) && !zshExpandsFurther(word, text) {
			args = append(args, text)
			continue
		}
		v := r.survey(word, s)
		s = v.after
		if v.opaque {
			args = append(args, Unknown)
			continue
		}
		for field, err := range expand.FieldsSeq(r.config(v), v.withoutSums(r.splitByShell(word, s))) {
			r.expanded += len(field)
			if err != nil || r.spent() {
				args = append(args, Unknown)
				break
			}
			if zshExpandsFurther(word, field) {
				field = Unknown
			}
			args = append(args, field)
		}
	}
	return args, s
}

// withoutSums lets 0 stand for the number that each sum gives.
func (v survey) withoutSums(word *syntax.Word) *syntax.Word {
	if !v.sums {
		return word
	}
	parts := slices.Clone(word.Parts)
	for i, part := range parts {
		switch part := part.(type) {
		case *syntax.ArithmExp:
			parts[i] = &syntax.Lit{Value: "0"}
		case *syntax.DblQuoted:
			parts[i] = &syntax.DblQuoted{Parts: v.withoutSums(&syntax.Word{Parts: part.Parts}).Parts}
		case *syntax.ParamExp:
			if part.Exp != nil || part.Repl != nil { // these may hold one
				parts[i] = &syntax.Lit{Value: Unknown}
			}
		}
	}
	return &syntax.Word{Parts: parts}
}

// text expands a word that is not split, with one of the expand functions.
func (r *reader) text(word *syntax.Word, s state, how func(*expand.Config, *syntax.Word) (string, error)) (string, state) {
	if word == nil {
		return "", s
	}
	v := r.survey(word, s)
	if v.opaque {
		return Unknown, v.after
	}
	text, err := how(r.config(v), v.withoutSums(word))
	r.expanded += len(text)
	if err != nil || r.spent() {
		return Unknown, v.after
	}
	return text, v.after
}

func (r *reader) config(v survey) *expand.Config {
	return &expand.Config{
		Env: environment{r, v.after},
		CmdSubst: func(w io.Writer, node *syntax.CmdSubst) error {
			_, err := io.WriteString(w, asWords(v.outputs[node]))
			return err
		},
		ProcSubst: func(*syntax.ProcSubst) (string, error) { return "/dev/fd/63", nil },
	}
}

// environment shows a state to the expand package.
type environment struct {
	reader *reader
	state  state
}

func (e environment) Get(name string) expand.Variable {
	value := e.reader.variable(e.state, name)
	e.reader.expanded += len(value)
	if e.reader.expanded > maxExpanded {
		value = Unknown
	}
	if name != "IFS" {
		value = asWords(value)
	}
	return expand.Variable{Set: true, Kind: expand.String, Str: value}
}

func (environment) Each(func(string, expand.Variable) bool) {}

// IsGlob reports whether the shell could expand name to other names.
func IsGlob(name string) bool { return strings.ContainsAny(name, "*?[") }
