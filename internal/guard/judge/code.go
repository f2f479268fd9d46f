package judge

import (
	"slices"

	"saidwho/internal/core/call/parts"
	"saidwho/internal/core/decide"
	"saidwho/internal/guard/session"
)

// Reading a command says nothing about what the project's code does. That code is the user's until the session edits it.

// NoteEdits records where the call may change code.
func (p *Proposal) NoteEdits(t *session.Txn) {
	p.noteWrites(t)
	p.noteRuns(t)
}

// noteRuns counts a confined run as an edit: it passes unasked, and may write any file from any input.
func (p *Proposal) noteRuns(t *session.Txn) {
	switch line := &p.Top.Line; {
	case len(line.Runs) == 0:
	case line.Confined:
		t.NoteEdits([]string{parts.Project})
	default:
		t.NoteEdits([]string{"run"}) // no area of code, but HasEditedOrRun sees it
	}
}

// noteWrites takes a line that is not understood to change any file.
func (p *Proposal) noteWrites(t *session.Txn) {
	var areas []string
	for _, file := range p.Top.Line.Edits {
		areas = append(areas, parts.Area(p.Env, file, true))
	}
	if p.Top.Line.InDoubt {
		areas = append(areas, parts.Project, parts.Scratch)
	}
	t.NoteEdits(areas)
	p.noteManifestEdits(t)
}

// weighCode asks before edited code runs where walls do not hold it: with none around it, or with an opening to misuse.
func (p *Proposal) weighCode(t *session.Txn, j *Judgement) {
	line := &p.Top.Line
	if len(line.Runs) == 0 || line.Confined && !line.SharesOpening && !line.RunsBeside {
		return
	}
	areas := []string{parts.Project}
	for _, file := range line.Runs {
		areas = append(areas, file, parts.Area(p.Env, file, false))
	}
	// With no walls at all, one yes holds for the session. Where there are walls, it lifts them for this line only.
	scope, rule := "", decide.EditedCode
	if line.Confined || line.NeedsOutside {
		scope, rule = line.Text+"\x00"+line.Containers, decide.EditedCodeGetsOut
	}
	// An earlier session may have edited the code too, and it has no need to share a line with a way out.
	isSuspect := line.RunsBeside || t.HasEdited(slices.Compact(areas))
	if !isSuspect || t.IsRunApproved(scope) {
		return
	}
	j.consider(decide.Outcome{Rule: rule}, p.Top)
	j.asksAboutLine = true
	if j.Rule == rule && !p.Past { // a yes to another question says nothing about this one
		t.ApproveRun(scope)
	}
}
