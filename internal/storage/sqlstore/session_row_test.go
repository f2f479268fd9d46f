package sqlstore

import (
	"reflect"
	"testing"

	"saidwho/internal/storage/store"
)

func FuzzDecodeSession(f *testing.F) {
	f.Add(encodeSession(&store.Session{Tenant: "\xff", Head: []byte{1}, Tools: []string{"", "read"}}))
	f.Add([]byte("short"))
	f.Fuzz(func(t *testing.T, data []byte) {
		var first, second store.Session
		if decodeSession(data, &first) != nil || first.Updated.IsZero() {
			return
		}
		if err := decodeSession(encodeSession(&first), &second); err != nil || !reflect.DeepEqual(first, second) {
			t.Errorf("%+v came back as %+v, %v", first, second, err)
		}
	})
}
