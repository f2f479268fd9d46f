package sqlstore

import (
	"bytes"
	"encoding/binary"
	"slices"

	"saidwho/internal/storage/store"
)

// Facts reads in the order of the index, as appendFacts writes.
func (tx *updateTx) Facts(keys []store.Key) ([]store.Fact, error) {
	facts := make([]store.Fact, len(keys))
	queries := make([]Statement, len(keys))
	for i := range keys {
		query := statement(`SELECT data FROM facts WHERE session = $1 AND key = $2`, tx.key[:], keys[i][:])
		queries[i] = query.each(func(row Row) error {
			var data []byte
			if err := row.Scan(&data); err != nil {
				return err
			}
			_, err := binary.Decode(data, binary.LittleEndian, &facts[i])
			return err
		})
	}
	factKey := func(query Statement) []byte { return query.Args[1].([]byte) }
	slices.SortFunc(queries, func(a, b Statement) int { return bytes.Compare(factKey(a), factKey(b)) })
	return facts, unavailable(tx.t.Read(queries...))
}

// appendFacts writes in the order of the index, which touches each of its pages once.
func appendFacts(writes []Statement, session store.Key, facts map[store.Key]store.Fact) []Statement {
	for _, key := range sortedKeys(facts) {
		data, _ := binary.Append(nil, binary.LittleEndian, facts[key]) // fails only for a type of no fixed size
		writes = append(writes, statement(`INSERT INTO facts (session, key, data) VALUES ($1, $2, $3)
			ON CONFLICT (session, key) DO UPDATE SET data = excluded.data`, session[:], key[:], data))
	}
	return writes
}
