package shell

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Wherever a shell expects a sum or a variable's name, it runs the command in a text such as
// 'a[$(id)]'. This file holds the places where that can happen.

var (
	conversion     = lazily(`%[^a-zA-Z%]*[a-zA-Z%]`) // what printf does with an argument, as in %-8s
	escapedPercent = lazily(`\\(0?45|[xuU]0*25)`)
)

// arithmetic checks a sum, and forgets the variables that it may assign.
func (r *reader) arithmetic(node syntax.Node, v *survey) {
	syntax.Walk(node, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.CmdSubst:
			if !isNumber(strings.TrimSpace(r.list(node.Stmts, v.after, Unknown).stdout)) {
				r.unresolved("it calculates with the output of a command")
			}
			return false
		case *syntax.SglQuoted:
			r.unresolved("it calculates with quoted text")
		case *syntax.Word:
			r.joinedName(node.Parts)
		case *syntax.DblQuoted:
			r.joinedName(node.Parts)
		case *syntax.ParamExp:
			if node.Length && node.Index == nil {
				return false
			}
			isOpenArgument := node.Param != nil && isArgument(node.Param.Value) && !isNumber(v.after.vars[node.Param.Value])
			if isOpenArgument || node.Repl != nil {
				r.unresolved("it calculates with a value that may not be a number")
			}
		case *syntax.Lit:
			mayHoldText := func(name string) bool { return r.mayHoldText(name, v.after) }
			if slices.ContainsFunc(wordsOf(node.Value), mayHoldText) || strings.ContainsAny(node.Value, `[=\`) {
				r.unresolved("it calculates with %s, which may not be a number", node.Value)
			}
		case *syntax.BinaryArithm:
			if word, ok := node.X.(*syntax.Word); ok && node.Op == syntax.Assgn {
				v.after = r.set(v.after, word.Lit(), "0")
			}
		}
		return true
	})
}

// joinedName refuses a name that is put together, as in $((a$n)). A base, as in 10#$n, is no name.
func (r *reader) joinedName(parts []syntax.WordPart) {
	if len(parts) < 2 {
		return
	}
	if start, ok := parts[0].(*syntax.Lit); !ok || len(parts) > 2 || !isNumber(strings.TrimSuffix(start.Value, "#")) {
		r.unresolved("it calculates with a name that it puts together")
	}
}

func isArgument(name string) bool { return isNumber(name) || name == "@" || name == "*" }

// mayHoldText reports whether name is a variable that a command could have filled with more than a number.
func (r *reader) mayHoldText(name string, s state) bool {
	if !syntax.ValidName(name) {
		return false
	}
	if value, set := s.vars[name]; set {
		return !isNumber(value)
	}
	setByShell := name == "PWD" || r.vocabulary.base("$"+name).prints == "$unknown"
	return setByShell || r.place.SameShell || len(s.vars) >= maxVariables
}

func isNumber(text string) bool {
	_, err := strconv.Atoi(text)
	return err == nil
}

// needsNumbers checks the arguments that zsh takes as sums, such as those of exit and of printf's %d.
func (r *reader) needsNumbers(program string, args ...string) {
	isSum := func(arg string) bool { return strings.Trim(arg, "0123456789.-+ \n") != "" && arg != anyID }
	if slices.ContainsFunc(args, isSum) {
		r.unresolved("%s calculates with text that may not be a number", program)
	}
}

// printfArguments checks the arguments that a format takes as numbers or, with %n, assigns to.
func (r *reader) printfArguments(format string, args []string) {
	conversions := slices.DeleteFunc(conversion().FindAllString(format, -1), func(c string) bool { return c == "%%" })
	shifts := func(c string) bool { return strings.ContainsAny(c, "*$") }
	if !known(format) || slices.ContainsFunc(conversions, shifts) || escapedPercent().MatchString(format) {
		r.needsNumbers("printf", args...)
		return
	}
	for i := 0; i < len(args) && len(conversions) > 0; i++ {
		if c := conversions[i%len(conversions)]; !strings.ContainsAny(c[len(c)-1:], "sbqc") {
			r.needsNumbers("printf", args[i])
		}
	}
}

// test checks the arguments of `test` and `[`. An unknown word without quotes comes as two,
// and may be "-v" and a name.
func (r *reader) test(args []string) {
	for i := 1; i < len(args); i++ {
		operator, operand := args[i-1], args[i]
		isOpen := strings.HasPrefix(operator, Unknown) && !strings.HasPrefix(operator, Inherited)
		switch {
		case operator == "-v", operator == "-R":
			r.unresolved("it evaluates a variable's name")
		case operator == "-t":
			r.needsNumbers("test", operand)
		case isOpen && (!known(operand) || strings.Contains(operand, "[")):
			r.unresolved("an operator of test is only known at run time")
		}
	}
}

// declaresList reports whether declare could take a value as a list, whose items it expands again.
func declaresList(decl *syntax.DeclClause, a *syntax.Assign, before, after state) bool {
	value := after.vars[a.Name.Value]
	asList := slices.ContainsFunc(decl.Args, func(o *syntax.Assign) bool { return o.Name == nil && o.Value.Lit() == "-a" })
	mayBeList := asList || before.vars[a.Name.Value] == Unknown && decl.Variant.Value != "export"
	return a.Array == nil && mayBeList && (strings.HasPrefix(value, "(") || strings.HasPrefix(value, Unknown))
}

// setOptions checks the options of `set`. Most change how later commands are read: after
// `set -k`, any argument can assign a variable.
func (r *reader) setOptions(args []string) {
	for i := 0; i < len(args) && args[i] != "--"; i++ {
		letters := strings.TrimLeft(args[i], "-+")
		if letters == args[i] && known(letters) {
			return // the rest are the script's arguments
		}
		letters, named := strings.CutSuffix(letters, "o")
		plain := strings.Trim(letters, "aeuvxE") == ""
		if named && i+1 < len(args) {
			i++
			plain = plain && r.isPlainShellOption(args[i])
		}
		if !plain {
			r.unresolved("it sets the shell option %s, which is not followed", args[i])
		}
	}
}

func (r *reader) isPlainShellOption(name string) bool { return r.vocabulary.lists(".set." + name) }
