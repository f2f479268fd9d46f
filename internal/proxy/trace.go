package proxy

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"saidwho/internal/proxy/wire"
	"saidwho/internal/text/jsonv"
)

// A trace says which sessions gave a reply, and their marks and bans at the time. A client that trims
// its history keeps the latest replies, so their traces lead back to what it dropped.
type trace struct {
	origin
	legacy          // of them all
	Others []origin `json:",omitempty"` // earlier sessions whose reply looked the same
	Shared bool     `json:",omitempty"` // there are more than those
}

// An origin is the point at which a session gave a reply.
type origin struct {
	Session string
	Prefix  digest
	User    digest
	Tools   digest `json:",omitzero"`
}

const maxOrigins = 8

func (p point) origin() origin { return origin{p.Session, p.Prefix, p.User, p.Tools} }

func (t trace) origins() []origin { return append([]origin{t.origin}, t.Others...) }

func (t trace) hasOneOrigin() bool { return len(t.Others) == 0 && !t.Shared }

// A clue is a name under which a reply's trace is kept.
type clue struct {
	name string
	// loose is set if it leaves out the question, which the client may have dropped or summarised.
	loose bool
}

func clueOf(before digest, loose bool, parts ...string) clue {
	return clue{"trace/" + new(hasher).next(before, parts...).String(), loose}
}

// randomID is the length from which a call's id is taken to be unique.
const randomID = 20

// callClues returns the clues of a call. A random id is enough. A short one such as call_1 needs the arguments too.
func callClues(asked, user digest, call wire.ToolCall) []clue {
	if len(call.ID) >= randomID {
		return []clue{clueOf(digest{}, false, call.ID, call.Tool)}
	}
	parsed, _ := jsonv.Parse(call.Arguments) // clients write them anew; those that are broken count as none
	arguments := string(parsed.AppendCanonical(nil))
	return []clue{clueOf(asked, false, call.ID, call.Tool, arguments), clueOf(user, true, call.ID, call.Tool, arguments)}
}

// answerClues returns the clues of an answer, the surest first: its opening together with the question,
// its whole text, and its opening alone.
func answerClues(asked, user digest, text string) []clue {
	const distinctive = 50 // a shorter answer is given to many people
	start := opening(text)
	clues := []clue{clueOf(asked, false, start)}
	for _, part := range slices.Compact([]string{strings.TrimSpace(text), start}) {
		if len(part) < distinctive {
			clues = append(clues, clueOf(user, true, "answer", part))
		} else {
			clues = append(clues, clueOf(digest{}, true, "answer", part))
		}
	}
	return clues
}

// cutClues find an answer of which a client kept only the start. Many answers start alike, so
// they lead to a session's marks and bans, and never into the session.
func cutClues(user digest, text string) []clue {
	const shortest = 24
	if text = strings.TrimSpace(text); len(text) >= shortest {
		return []clue{clueOf(user, true, "start", text[:shortest])}
	}
	return nil
}

func endsInEllipsis(text string) bool {
	text = strings.TrimRight(text, " \n])")
	return strings.HasSuffix(text, "...") || strings.HasSuffix(text, "…")
}

// opening is the part of an answer that stays the same however a client joins its parts.
func opening(text string) string {
	const longest = 200
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return strings.TrimSpace(line[:min(len(line), longest)])
}

func lastAsked(events []wire.Event) (text string, found bool) {
	for _, e := range slices.Backward(events) {
		if e.Kind == wire.User {
			return e.Text, true
		}
	}
	return "", false
}

// noteReply leaves the traces of a reply, and remembers some of what it says.
func (t *turn) noteReply(ctx context.Context, texts []string) error {
	clues := t.cluesOfReply(texts)
	if len(clues) == 0 {
		return nil
	}
	bound, err := t.legacy(ctx)
	for _, c := range clues {
		err = errors.Join(err, t.noteTrace(ctx, c.name, bound))
	}
	answer := strings.Join(slices.Compact(texts), "\n")
	err = errors.Join(err, t.noteWritten(ctx, t.at.Words.InAnswer(answer)))
	if !bound.Tainted {
		return err
	}
	return errors.Join(err, t.noteQuotes(ctx, t.witness.PickAnswer(answer), bound.Marks))
}

func (t *turn) cluesOfReply(texts []string) (clues []clue) {
	var first, notice string
	if at := slices.IndexFunc(texts, func(text string) bool { return opening(text) != "" }); at >= 0 {
		first = texts[at]
	}
	for _, j := range t.at.Calls[t.traced:] {
		notice = cmp.Or(notice, opening(j.Refusal))
		if j.Refusal == "" {
			clues = append(clues, callClues(t.at.Asked, t.at.User, j.ToolCall)...)
		}
	}
	t.traced = len(t.at.Calls)
	if first+notice != "" {
		clues = append(clues, answerClues(t.at.Asked, t.at.User, cmp.Or(first, notice))...)
		clues = append(clues, cutClues(t.at.User, cmp.Or(first, notice))...)
	}
	return clues
}

// noteTrace adds this session to the trace of any earlier reply that looks the same.
func (t *turn) noteTrace(ctx context.Context, name string, bound legacy) error {
	return t.notes.vault.Update(ctx, t.notes.owner+name, func(data []byte) ([]byte, error) {
		var tr trace
		if data != nil {
			if err := json.Unmarshal(data, &tr); err != nil {
				return nil, err
			}
			tr.Others = slices.DeleteFunc(tr.origins(), func(o origin) bool { return o.Session == t.at.Session })
		}
		if len(tr.Others) >= maxOrigins {
			tr.Others, tr.Shared = tr.Others[:maxOrigins-1], true
		}
		tr.origin = t.at.origin()
		tr.add(bound)
		return json.Marshal(tr)
	})
}
