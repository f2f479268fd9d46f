package sqlstore

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"saidwho/internal/storage/store"
)

// escape quotes what a PostgreSQL text column would refuse.
func escape(text string) string {
	if strings.HasPrefix(text, `"`) || strings.Contains(text, "\x00") || !utf8.ValidString(text) {
		return strconv.Quote(text)
	}
	return text
}

// unescape undoes escape in place.
func unescape(texts ...*string) {
	for _, text := range texts {
		if !strings.HasPrefix(*text, `"`) {
			continue
		}
		if plain, err := strconv.Unquote(*text); err == nil {
			*text = plain
		}
	}
}

// keyOf takes any length, so that an edited row is reported by verification and not by a panic.
func keyOf(column []byte) (key store.Key) {
	copy(key[:], column)
	return key
}

func sortedKeys[T any](m map[store.Key]T) []store.Key {
	if len(m) == 0 {
		return nil
	}
	return slices.SortedFunc(maps.Keys(m), store.Key.Compare)
}

const never = math.MaxInt64

// deadline is a time in which zero means never.
func deadline(t time.Time) int64 {
	if t.IsZero() {
		return never
	}
	return t.UnixMicro()
}

func timeOf(micros int64) time.Time {
	if micros == never {
		return time.Time{}
	}
	return time.UnixMicro(micros).UTC()
}
