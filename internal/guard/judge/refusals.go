package judge

import (
	"slices"
	"strings"

	"saidwho/internal/core/opening"
	"saidwho/internal/guard/session"
	"saidwho/internal/storage/store"
)

// refusals are what the walls have stopped one command line from doing. Each moves down these lists.
type refusals struct {
	New      []opening.Refusal // the next try asks about these
	Asked    []opening.Refusal
	Approved []opening.Refusal
	Declined []opening.Refusal

	// Unanswered are the Declined ones whose question can still get a yes.
	Unanswered []opening.Refusal
	// These are about the last question: its record, its call, and the user's last message before it.
	Question, Call store.Key
	AskedAfter     uint32
}

const (
	// mostAsked is how many openings one question shows.
	mostAsked    = 5
	mostRefusals = 100
)

func loadRefusals(t *session.Txn, line string) *note[refusals] {
	return loadNote[refusals](t, "refusals", strings.TrimSpace(line))
}

// NoteRefusals remembers the refusals that nobody has been asked about, and says in words what the next try will ask for.
func NoteRefusals(t *session.Txn, line string, refused []opening.Refusal) (willAsk []string) {
	n := loadRefusals(t, line)
	r := &n.Value
	_, known := remedies(slices.Concat(r.New, r.Asked, r.Approved, r.Declined))
	for _, refusal := range refused {
		hasRoom := len(r.New) < mostAsked && len(known) < mostRefusals
		if _, words := refusal.Remedy(); words != "" && hasRoom && !slices.Contains(known, words) {
			r.New, known = append(r.New, refusal), append(known, words)
		}
	}
	if _, willAsk = remedies(r.New); len(willAsk) > 0 {
		n.save(t)
	}
	return willAsk
}

func remedies(refused []opening.Refusal) (all opening.Set, words []string) {
	for _, refusal := range refused {
		open, said := refusal.Remedy()
		all.Add(open)
		words = append(words, said)
	}
	return all, words
}

// WallQuestion is what the retry of a refused command asks for.
type WallQuestion struct {
	Openings opening.Set
	Words    []string
	// IsNew is set if no question about this call has shown them yet. An answer to an earlier one does not count.
	IsNew bool

	refused []opening.Refusal
}

// weighRefusals gives a line the openings that a person has approved for it, and finds those to ask about.
// Like all of Judge it stages what follows if the call runs: an open question has then been answered with yes.
func (p *Proposal) weighRefusals(t *session.Txn, j *Judgement) {
	n := loadRefusals(t, p.Top.Line.Text)
	r, toAsk := &n.Value, n.Value.New
	if len(r.Asked) > 0 {
		switch state := stateOf(t, r.Question); {
		case state == store.StateApproved || state == store.StateRedeemed:
			r.Approved, r.Asked = append(r.Approved, r.Asked...), nil
		case state != store.StatePending || t.LastMessage() > r.AskedAfter:
			// They said no, or moved on. The command runs as it did before, and does not ask again.
			r.Declined, r.Unanswered, r.Asked = append(r.Declined, r.Asked...), r.Asked, nil
		default:
			toAsk = r.Asked
		}
	} else if len(r.Unanswered) > 0 && stateOf(t, r.Question) == store.StateApproved {
		r.Approved, r.Unanswered = append(r.Approved, r.Unanswered...), nil
	}
	isAnswered := func(refusal opening.Refusal) bool { return p.lasting(t, j).Answers(p.Top, refusal) }
	isOpen := func(refusal opening.Refusal) bool { return !isAnswered(refusal) }
	toAsk = slices.DeleteFunc(slices.Clone(toAsk), isAnswered)
	allowed := slices.DeleteFunc(slices.Concat(r.New, r.Asked, r.Declined), isOpen)
	approved, _ := remedies(slices.Concat(r.Approved, allowed))
	j.Openings.Add(approved)
	j.Wall.Openings, j.Wall.Words = remedies(toAsk)
	j.Wall.refused, j.Wall.IsNew = toAsk, len(toAsk) > 0 && (len(r.Asked) == 0 || r.Call != p.Fingerprint())
	j.refusals = *r
	if len(r.Asked) > 0 && len(toAsk) > 0 && !j.Wall.IsNew {
		r.Approved, r.Asked = slices.Concat(r.Approved, r.Asked), nil
	}
	if len(r.Approved)+len(r.Declined) > 0 && !p.Past {
		n.save(t)
	}
}

func stateOf(t *session.Txn, question store.Key) string {
	if record := t.Get(question); record != nil {
		return record.State
	}
	return ""
}

// NoteQuestion records that a person is being shown the judgement's WallQuestion.
func (p *Proposal) NoteQuestion(t *session.Txn, j *Judgement, question store.Key) {
	if len(j.Wall.refused) == 0 {
		return
	}
	n := loadRefusals(t, p.Top.Line.Text)
	r := j.refusals
	if len(r.Asked) == 0 {
		r.New = nil
	}
	r.Asked, r.Question, r.Call, r.AskedAfter = j.Wall.refused, question, p.Fingerprint(), t.LastMessage()
	r.Unanswered = nil
	n.Value = r
	n.save(t)
}
