package judge

import (
	"encoding/json"
	"slices"
	"strings"
	"time"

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
	// AskedAfter is the user's last message at the time of the question.
	AskedAfter uint32

	key store.Key
}

const (
	// mostAsked is how many openings one question shows.
	mostAsked    = 5
	mostRefusals = 100
	refusalsLast = 24 * time.Hour
)

func loadRefusals(t *session.Txn, h *session.Handle, line string) *refusals {
	r := &refusals{key: h.Hash("refused", strings.TrimSpace(line))}
	if record := t.Get(r.key); record != nil {
		var data []byte
		if data, t.Err = t.Keys.Open(r.key, record.Data); t.Err == nil {
			t.Err = json.Unmarshal(data, r)
		}
	}
	return r
}

func (r *refusals) save(t *session.Txn) {
	data, _ := json.Marshal(r) // plain data
	t.Put(store.Record{Key: r.key, Kind: "refusals", Expires: t.Now.Add(refusalsLast), Data: t.Keys.Seal(r.key, data)})
}

// NoteRefusals remembers the refusals that nobody has been asked about, and says in words what the next try will ask for.
func NoteRefusals(t *session.Txn, h *session.Handle, line string, refused []opening.Refusal) (willAsk []string) {
	r := loadRefusals(t, h, line)
	_, known := remedies(slices.Concat(r.New, r.Asked, r.Approved, r.Declined))
	for _, refusal := range refused {
		hasRoom := len(r.New) < mostAsked && len(known) < mostRefusals
		if _, words := refusal.Remedy(); words != "" && hasRoom && !slices.Contains(known, words) {
			r.New, known = append(r.New, refusal), append(known, words)
		}
	}
	if _, willAsk = remedies(r.New); len(willAsk) > 0 {
		r.save(t)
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
