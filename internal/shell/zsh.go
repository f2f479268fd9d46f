package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A line is parsed as Bash, but the agent's shell may be zsh. What zsh refuses does not matter,
// and what Bash refuses is unresolved. This file holds what both accept and read differently.

var (
	zshModifier  = lazily(`^:[aAcefFghlPqQrsStuwWx&]`) // $dir:h is the folder above
	zshFlag      = lazily(`^[~=^+]+[\w@*{]`)           // $~x runs the glob qualifiers in x
	zshRange     = lazily(`\{.\.\..\}`)                // {.../} is . and /
	zshProgram   = lazily(`^=[^=]`)                    // =ls is /bin/ls
	zshListEntry = lazily(`(^|:)=[^=]`)                // the same in an assignment
)

// zshParts surveys the parts of a word, or of a string in double quotes.
func (r *reader) zshParts(parts []syntax.WordPart, v *survey) {
	var before syntax.WordPart
	for _, part := range parts {
		if text, ok := part.(*syntax.Lit); ok {
			variable, _ := before.(*syntax.ParamExp)
			followsVariable := variable != nil && variable.Short
			sign, _ := before.(*syntax.Lit)
			followsDollar := sign != nil && sign.Value == "$"
			switch {
			case followsDollar && zshFlag().MatchString(text.Value):
				r.unresolved("zsh would expand $%s in a way that is not followed", text.Value)
			case followsVariable && strings.HasPrefix(text.Value, "["):
				r.unresolved("zsh would calculate with what follows $%s in brackets", variable.Param.Value)
			case followsVariable && zshModifier().MatchString(text.Value):
				v.opaque = true
			}
		}
		before = part
	}
}

// zshExpandsFurther reports whether zsh would make more of a field that Bash got from word.
func zshExpandsFurther(word *syntax.Word, field string) bool {
	unquoted := func(sign string) bool {
		return slices.ContainsFunc(word.Parts, func(part syntax.WordPart) bool {
			text, ok := part.(*syntax.Lit)
			return ok && strings.Contains(text.Value, sign)
		})
	}
	switch {
	case strings.HasPrefix(field, "="):
		return unquoted("=") && zshProgram().MatchString(field)
	case strings.Contains(field, "***/"): // any folders, through links too
		return unquoted("*")
	}
	return strings.Contains(field, "..") && unquoted("{") && zshRange().MatchString(field)
}

// zshAssignsProgram reports an assignment such as x==ls.
func zshAssignsProgram(word *syntax.Word, value string) bool {
	if word == nil || len(word.Parts) == 0 || !strings.Contains(value, "=") {
		return false
	}
	_, unquoted := word.Parts[0].(*syntax.Lit)
	return unquoted && zshListEntry().MatchString(value)
}

// zshForcesWrite reports `>! file`, which Bash reads as writing a file named "!".
func zshForcesWrite(redirect *syntax.Redirect) bool {
	text, ok := redirect.Word.Parts[0].(*syntax.Lit)
	return ok && strings.HasPrefix(text.Value, "!")
}

// splitByShell returns word as the shell that is being followed splits it. Bash splits a
// variable at its blanks and zsh does not, so a line that has such a variable is read twice.
func (r *reader) splitByShell(word *syntax.Word, s state) *syntax.Word {
	parts := slices.Clone(word.Parts)
	for i, part := range parts {
		variable, ok := part.(*syntax.ParamExp)
		if !ok || variable.Param == nil {
			continue
		}
		value := s.vars[variable.Param.Value]
		if variable.Exp == nil && variable.Repl == nil && !strings.ContainsAny(value, " \t\n") {
			continue
		}
		r.shellsDiffer = true
		if r.asZsh {
			parts[i] = &syntax.DblQuoted{Parts: []syntax.WordPart{part}}
		}
	}
	return &syntax.Word{Parts: parts}
}
