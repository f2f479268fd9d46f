package provenance

import (
	"saidwho/internal/core/intent"
	"saidwho/internal/core/value"
	"saidwho/internal/storage/store"
)

// This file keeps what a session knows about the code that it edits and runs.

const (
	editedArea  = "edited"
	approvedRun = "approved run"
)

// NoteEdits records the areas in which the session has changed a file.
func (l *Ledger) NoteEdits(areas []string) {
	if len(areas) > 0 {
		l.note(editedArea, store.Full, areas...)
	}
}

// HasEdited reports whether NoteEdits has had any of the areas.
func (l *Ledger) HasEdited(areas []string) bool { return len(l.noted(editedArea, areas)) > 0 }

// HasEditedOrRun reports whether NoteEdits has had anything.
func (l *Ledger) HasEditedOrRun() bool { return l.hasNoted(editedArea) }

// ApproveRun records that a person let edited code run. The scope says for which commands that holds.
func (l *Ledger) ApproveRun(scope string) { l.note(approvedRun, store.Full, "scope "+scope) }

// IsRunApproved reports whether ApproveRun has had the scope.
func (l *Ledger) IsRunApproved(scope string) bool {
	return len(l.noted(approvedRun, []string{"scope " + scope})) > 0
}

// LastMessage is the number of the user's latest message.
func (l *Ledger) LastMessage() uint32 { return l.verb(spoke, l.get).Latest() }

// HasHadBanBelow reports whether the user has ever banned a path below a folder.
func (l *Ledger) HasHadBanBelow(folder string) bool {
	return l.get(l.Salt.key(value.Value{Kind: value.Path, Text: folder}, holdsBanned)).Mentions != 0
}

// IsBanned reports a ban on a path, or on a folder that holds it.
func (l *Ledger) IsBanned(file value.Value) bool {
	fact := l.get(l.Salt.key(file))
	orders := Mentions(fact.Mentions).And(l.verb(intent.Writes, l.get))
	for folder := range foldersAbove(file) {
		if l.banCovers(folder, l.get(l.Salt.key(folder)), orders, l.get) {
			return true
		}
	}
	return fact.Flags&forbidden != 0
}
