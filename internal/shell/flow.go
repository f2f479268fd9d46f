package shell

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"
)

// maxRounds is the longest list of a for loop that is followed item by item.
const maxRounds = 64

// list follows statements in order.
func (r *reader) list(stmts []*syntax.Stmt, s state, stdin string) outcome {
	return r.listFrom([]state{s}, stmts, stdin)
}

func (r *reader) listFrom(states []state, stmts []*syntax.Stmt, stdin string) outcome {
	last := outcome{ok: states}
	for _, stmt := range stmts {
		last = r.each(last.all(), stmt, stdin)
		if len(stmts) > 1 {
			// An earlier statement may have eaten any part of the input.
			stdin, last.stdout = Unknown, Unknown
		}
	}
	return last
}

// each follows one statement from every state.
func (r *reader) each(states []state, stmt *syntax.Stmt, stdin string) outcome {
	var all outcome
	for i, s := range states {
		one := r.statement(stmt, s, stdin)
		if i > 0 && one.stdout != all.stdout {
			one.stdout = Unknown
		}
		all = outcome{union(all.ok, one.ok), union(all.failed, one.failed), one.stdout}
	}
	return all
}

func (r *reader) statement(stmt *syntax.Stmt, s state, stdin string) outcome {
	if r.spent() {
		return either(s)
	}
	stdin, outputs := r.redirect(stmt.Redirs, s, stdin)
	result := r.command(stmt.Cmd, s, stdin)
	r.record(outputs, result.stdout)
	if len(outputs) > 0 {
		result.stdout = Unknown
	}
	if stmt.Negated {
		result.ok, result.failed = result.failed, result.ok
	}
	if stmt.Background || stmt.Coprocess {
		return either(s)
	}
	if slices.ContainsFunc(stmt.Redirs, mayFail) {
		result.failed = union(result.failed, []state{s})
	}
	// A branch that seems impossible is still read.
	if len(result.ok) == 0 {
		result.ok = result.failed
	} else if len(result.failed) == 0 {
		result.failed = result.ok
	}
	return result
}

func (r *reader) command(cmd syntax.Command, s state, stdin string) outcome {
	switch cmd := cmd.(type) {
	case nil:
		return outcome{ok: []state{s}, stdout: stdin}
	case *syntax.CallExpr:
		return r.call(cmd, s, stdin)
	case *syntax.BinaryCmd:
		return r.binary(cmd, s, stdin)
	case *syntax.Block:
		return r.list(cmd.Stmts, s, stdin)
	case *syntax.Subshell:
		return printing(s, r.list(cmd.Stmts, s, stdin).stdout)
	case *syntax.IfClause:
		return either(r.branches(cmd, []state{s})...)
	case *syntax.CaseClause:
		return either(r.cases(cmd, s)...)
	case *syntax.WhileClause:
		if !isListing(stdin) { // a listing stands for each of its lines
			stdin = Unknown
		}
		return r.repeat([]state{s}, slices.Concat(cmd.Cond, cmd.Do), stdin)
	case *syntax.ForClause:
		return r.forLoop(cmd, s)
	case *syntax.DeclClause:
		return either(r.declare(cmd, s))
	case *syntax.FuncDecl:
		r.define(cmd, s)
	case *syntax.TimeClause:
		if cmd.Stmt != nil {
			return r.statement(cmd.Stmt, s, stdin)
		}
	case *syntax.TestClause, *syntax.ArithmCmd, *syntax.LetClause:
		return either(r.survey(cmd, s).after)
	default:
		r.unresolved("it uses a shell construct that is not followed")
	}
	return either(s)
}

func printing(s state, stdout string) outcome {
	result := either(s)
	result.stdout = stdout
	return result
}

func (r *reader) binary(cmd *syntax.BinaryCmd, s state, stdin string) outcome {
	left := r.statement(cmd.X, s, stdin)
	switch cmd.Op {
	case syntax.AndStmt:
		right := r.each(left.ok, cmd.Y, Unknown)
		return outcome{right.ok, union(left.failed, right.failed), Unknown}
	case syntax.OrStmt:
		right := r.each(left.failed, cmd.Y, Unknown)
		if exits(cmd.Y) {
			return either(left.ok...)
		}
		return outcome{union(left.ok, right.ok), right.failed, Unknown}
	}
	if slices.ContainsFunc(cmd.Y.Redirs, feeds) {
		r.unresolved("it gives a command both a pipe and another input, which zsh joins")
	}
	// The last command of a pipeline runs in the shell itself in zsh, not in bash.
	right := r.statement(cmd.Y, s, left.stdout)
	states := union([]state{s}, right.all())
	return outcome{states, states, right.stdout}
}

func exits(stmt *syntax.Stmt) bool {
	call, ok := stmt.Cmd.(*syntax.CallExpr)
	return ok && len(stmt.Redirs) == 0 && len(call.Args) > 0 && len(call.Args) < 3 && call.Args[0].Lit() == "exit"
}

func (r *reader) branches(clause *syntax.IfClause, states []state) []state {
	condition := r.listFrom(states, clause.Cond, Unknown)
	taken := r.listFrom(condition.ok, clause.Then, Unknown).all()
	if clause.Else == nil {
		return union(taken, condition.failed)
	}
	return union(taken, r.branches(clause.Else, condition.failed))
}

func (r *reader) cases(clause *syntax.CaseClause, s state) []state {
	states := []state{r.survey(clause.Word, s).after}
	for _, item := range clause.Items {
		for _, pattern := range item.Patterns {
			r.survey(pattern, merge(states))
		}
		// An item may fall through to the next.
		states = union(states, r.listFrom(states, item.Stmts, Unknown).all())
	}
	return states
}

// round follows a body once, counting the states that jump out of it.
func (r *reader) round(states []state, body []*syntax.Stmt, stdin string) []state {
	return union(r.listFrom(states, body, stdin).all(), r.jumps)
}

// repeat follows a loop until one more round would teach nothing.
func (r *reader) repeat(states []state, body []*syntax.Stmt, stdin string) outcome {
	for s := merge(states); ; {
		next := merge(append(r.round([]state{s}, body, stdin), s))
		if next.equal(s) || r.spent() {
			return either(next)
		}
		s = next
	}
}

func (r *reader) forLoop(clause *syntax.ForClause, s state) outcome {
	loop, ok := clause.Loop.(*syntax.WordIter)
	if !ok {
		return r.repeat([]state{r.survey(clause.Loop, s).after}, clause.Do, Unknown)
	}
	items, s := r.fields(loop.Items, s)
	if len(items) == 0 || len(items) > maxRounds || clause.Select {
		return r.repeat([]state{r.set(s, loop.Name.Value, Unknown)}, clause.Do, Unknown)
	}
	states := []state{s}
	for _, item := range items {
		states = slices.Clone(states)
		for i := range states {
			states[i] = r.set(states[i], loop.Name.Value, item)
		}
		if !known(item) || IsGlob(item) { // stands for any number of items
			states = r.repeat(states, clause.Do, Unknown).ok
		} else {
			states = r.round(states, clause.Do, Unknown)
		}
	}
	return either(states...)
}

// define reads a function's body at once, since a later line may call it.
func (r *reader) define(decl *syntax.FuncDecl, s state) {
	if decl.Name == nil || r.vocabulary.knows(decl.Name.Value) || isBuiltin(decl.Name.Value) {
		r.unresolved("it redefines a command")
		return
	}
	r.functions[decl.Name.Value] = decl.Body
	r.callFunction(decl.Body, nil, s)
}

// callFunction merges the states before and after, as any variable may be local.
func (r *reader) callFunction(body *syntax.Stmt, args []string, s state) outcome {
	return r.nested(s, func() outcome {
		return either(merge(append(r.round([]state{withArguments(s, args)}, []*syntax.Stmt{body}, Unknown), s)))
	})
}
