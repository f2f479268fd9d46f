package sqlstore

import (
	"encoding/binary"
	"errors"

	"saidwho/internal/storage/store"
)

// A session is stored as this header, and then its tenant, settings, head and tools, each behind
// its length. Every verb reads and writes it, and JSON took as long as the statements.
type sessionHeader struct {
	Updated, Facts   int64
	Root             store.Key
	Marks            store.Marks
	Messages, Events uint32
}

func encodeSession(s *store.Session) []byte {
	header := sessionHeader{s.Updated.UnixMicro(), int64(s.Facts), s.Root, s.Marks, s.Messages, s.Events}
	data, _ := binary.Append(make([]byte, 0, 256+len(s.Settings)), binary.LittleEndian, &header) // its size is fixed
	data = appendPart(appendPart(appendPart(data, s.Tenant), s.Settings), s.Head)
	for _, tool := range s.Tools {
		data = appendPart(data, tool)
	}
	return data
}

func appendPart[T string | []byte](data []byte, part T) []byte {
	return append(binary.AppendUvarint(data, uint64(len(part))), part...)
}

var errDamagedSession = errors.New("a session's row is damaged")

// cutPart undoes appendPart. An empty part is nil, as it was before it was stored.
func cutPart(data []byte) (part, rest []byte, err error) {
	length, size := binary.Uvarint(data)
	if size <= 0 || length > uint64(len(data)-size) {
		return nil, nil, errDamagedSession
	}
	data = data[size:]
	if length == 0 {
		return nil, data, nil
	}
	return data[:length:length], data[length:], nil
}

func decodeSession(data []byte, into *store.Session) error {
	var h sessionHeader
	size, err := binary.Decode(data, binary.LittleEndian, &h)
	if err != nil {
		return errDamagedSession
	}
	parts := make([][]byte, 0, 16)
	for rest := data[size:]; len(rest) > 0; {
		var part []byte
		if part, rest, err = cutPart(rest); err != nil {
			return err
		}
		parts = append(parts, part)
	}
	if len(parts) < 3 {
		return errDamagedSession
	}
	*into = store.Session{Updated: timeOf(h.Updated), Facts: int(h.Facts), Root: h.Root, Marks: h.Marks, Messages: h.Messages,
		Events: h.Events, Tenant: string(parts[0]), Settings: parts[1], Head: parts[2]}
	for _, tool := range parts[3:] {
		into.Tools = append(into.Tools, string(tool))
	}
	return nil
}
