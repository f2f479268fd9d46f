package shell

import (
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

func (r *reader) variable(s state, name string) string {
	if value, set := s.vars[name]; set {
		return value
	}
	switch name {
	case "IFS":
		return " \t\n"
	case "HOME":
		return orUnknown(r.place.Home)
	case "PWD":
		return s.dir
	case "TMPDIR":
		return orUnknown(r.place.Scratch)
	case "?", "$", "#", "RANDOM":
		return "0"
	case "!":
		return job
	}
	mayBeSet := r.place.SameShell || len(s.vars) >= maxVariables
	isEnvironment := name == strings.ToUpper(name) && syntax.ValidName(name)
	switch entry := r.vocabulary.base("$" + name); {
	case mayBeSet, !isEnvironment, entry.prints == "$unknown":
		return Unknown
	case entry.prints == "$installed":
		return installed
	}
	return Inherited
}

// mention notes the use of a variable that leads to a secret or to our state.
func (r *reader) mention(name string, s state) {
	if _, set := s.vars[name]; set {
		return
	}
	if action := r.vocabulary.base("$" + name).action; action != "" && action != harmless {
		r.emit(Part{Action: action, Variable: name})
	}
}

// set assigns a variable. Some change what later programs do, so the value is
// judged at once: an exported one outlives the line.
func (r *reader) set(s state, name, value string) state {
	if !syntax.ValidName(name) {
		r.unresolved("it assigns to %q", name)
		return s
	}
	if entry := r.vocabulary.base(name + "="); len(entry.operands) > 0 {
		c := invocation{reader: r, state: s, argv: []string{name + "=" + value}, stdin: Unknown}
		c.use(entry.operands[0].role, value)
		c.finish()
	}
	return s.with(name, value)
}

// export judges a variable that the vocabulary does not know, once programs can see it: like
// an argument, it matters if it points out of the project.
func (r *reader) export(s state, name string) {
	if value, set := s.vars[name]; set && len(r.vocabulary.base(name+"=").operands) == 0 {
		c := invocation{reader: r, state: s, argv: []string{name + "=" + value}, stdin: Unknown}
		guessed := c.guessRole(name, value)
		if guessed == "" {
			c.splitByRecipe(value)
		}
		if guessed != "paths" {
			for _, dir := range splitPaths(value) {
				c.argument(dir)
			}
		}
		c.finish()
	}
}

func (r *reader) assign(a *syntax.Assign, s state) state {
	if a.Index != nil || a.Array != nil {
		v := r.survey(a, s)
		if a.Index != nil {
			r.arithmetic(a.Index, &v)
		}
		if a.Array != nil {
			for _, element := range a.Array.Elems {
				if element.Index != nil {
					r.arithmetic(element.Index, &v)
				}
			}
		}
		return r.set(v.after, a.Name.Value, Unknown)
	}
	value, s := r.text(a.Value, s, expand.AssignValue)
	if zshAssignsProgram(a.Value, value) {
		value = Unknown
	}
	if a.Append {
		value = r.variable(s, a.Name.Value) + value
	}
	if a.Name.Value == "PATH" { // what was on it before is no news
		return r.setPath(s, a, value)
	}
	return r.set(s, a.Name.Value, value)
}

// setPath judges the folders that an assignment adds to PATH as code to run.
func (r *reader) setPath(s state, a *syntax.Assign, value string) state {
	if a.Value != nil && !a.Append {
		value, _ = r.text(a.Value, s.with("PATH", ""), expand.AssignValue)
	}
	for dir := range strings.SplitSeq(value, ":") {
		if dir != "" && !r.isProgramDir(s.abs(dir)) {
			r.touch(CodeRun, s, dir, false)
		}
	}
	return s
}

// declare follows export, local, declare and their kin.
func (r *reader) declare(decl *syntax.DeclClause, s state) state {
	if len(decl.Args) == 0 {
		r.emit(Part{Action: SecretRead})
	}
	for _, a := range decl.Args {
		switch {
		case a.Name != nil && !a.Naked:
			before := s
			if s = r.assign(a, s); declaresList(decl, a, before, s) {
				r.unresolved("it declares a list from text")
			}
		case a.Name != nil:
			if decl.Variant.Value != "export" {
				s = r.set(s, a.Name.Value, Unknown)
			}
		case a.Value.Lit() != "-x" && a.Value.Lit() != "-a":
			r.survey(a.Value, s)
			r.unresolved("it declares variables in a way that is not followed")
		}
		if a.Name != nil && decl.Variant.Value != "local" {
			r.export(s, a.Name.Value)
		}
	}
	if decl.Variant.Value == "readonly" || decl.Variant.Value == "nameref" {
		r.unresolved("it declares variables in a way that is not followed")
	}
	return s
}

// withArguments sets $1 to $9.
func withArguments(s state, args []string) state {
	for i := range 9 {
		name := strconv.Itoa(i + 1)
		if i < len(args) && known(args[:i]...) {
			s = s.with(name, args[i])
		} else if _, set := s.vars[name]; set {
			s = s.with(name, Unknown)
		}
	}
	return s
}
