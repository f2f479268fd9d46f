package judge

import (
	"slices"
	"strings"

	"saidwho/internal/core/call"
	"saidwho/internal/core/call/parts"
	"saidwho/internal/core/decide"
	"saidwho/internal/core/provenance"
	"saidwho/internal/core/value"
	"saidwho/internal/guard/session"
	"saidwho/internal/text/words"
)

// open gathers the openings of a confined line. A part that is not Contained decides the call, so
// its opening is given only with a voucher or an approval. A Contained one passes anyway, and gets
// its opening only if it would have passed without walls, under every policy.
func (p *Proposal) open(t *session.Txn, j *Judgement, unvouched []*call.Call) {
	j.Openings = p.Top.Opens
	if !p.Top.Line.Confined {
		return
	}
	j.Openings.Add(parts.Known(p.Main, p.Env))
	j.Openings.Add(p.lasting(t, j).Openings(p.Top))
	j.Openings.Ports = slices.Concat(j.Openings.Ports, openPorts(t))
	for _, part := range p.parts {
		isUnvouched := func(other *call.Call) bool { return other == part || other.Original == part }
		if !slices.ContainsFunc(unvouched, isUnvouched) {
			j.Openings.Add(part.Opens)
		}
	}
	p.weighRefusals(t, j)
	if len(j.Wall.Words) > 0 {
		j.consider(decide.Outcome{Rule: decide.WallRefused}, p.Top)
	}
}

// isUnvouched reports a Contained part that would not pass without walls.
func isUnvouched(part *call.Call, s decide.Situation, e *provenance.Evidence) bool {
	if !part.Contained || e == nil || e.Leak != nil { // a credential asks anyway, so a person decides
		return false
	}
	withoutWalls := *part
	withoutWalls.Contained = false
	return decide.Decide(&withoutWalls, s, e).Rule.Verdict != decide.Allow
}

// Caution is what a person must know of a call that they are asked about, whichever rule asks.
func (p *Proposal) Caution(j *Judgement) string {
	switch {
	case len(j.Wall.Words) > 0:
		return " Approving lets it " + words.Visible(strings.Join(j.Wall.Words, ", and ")) + "."
	case p.Top.Line.NeedsOutside:
		return " It would run outside the sandbox."
	}
	return ""
}

// mostWords bounds the words of one line that are tried as paths. A longer line counts as naming any.
const mostWords = 2000

// mayBreakBan reports a confined line that is not understood, and that may change a file which the user said
// to leave alone. The walls do not know of bans, so it is enough that the line names the file.
func (p *Proposal) mayBreakBan(t *session.Txn) bool {
	line := &p.Top.Line
	if !line.Confined || !line.InDoubt || !t.HasHadBanBelow(p.Env.Workspace) {
		return false
	}
	isBreak := func(r rune) bool { return r <= ' ' || strings.ContainsRune("\"'`()[]{}<>,;:=|&$*\\", r) }
	names := slices.Compact(slices.Sorted(strings.FieldsFuncSeq(line.Text, isBreak)))
	if line.WritesUnknown || len(names) > mostWords {
		return true
	}
	place := p.Env.At(p.Dir)
	return slices.ContainsFunc(names, func(name string) bool {
		file, ok := value.Parse(value.Path, name, place)
		return ok && t.IsBanned(file)
	})
}
