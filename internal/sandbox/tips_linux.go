package sandbox

import (
	"bytes"
	"io"
	"slices"
	"strings"

	"saidwho/internal/sandbox/helper"
)

// Git may check out a protected file only in a version that no confined command made up. A forge's
// branches and tags hold such versions, so the gate tells the helper which commits the forge lists.
// Other refs are left out: anyone can open a pull request.

// noteTips records commits that a forge listed or, if not, that a command pushed there.
func (g *gate) noteTips(o *opening, ids []string, listed bool) error {
	isOwn := slices.ContainsFunc(helper.Remotes(g.plan.GitFolder), func(address string) bool {
		remote, err := parseHost(Host{Address: address, Purpose: Fetch})
		return err == nil && remote.name == o.name && o.serves(fetchService, remote.path)
	})
	return g.plan.NoteTips(ids, listed, isOwn)
}

// notingTips passes on a forge's answer to git fetch.
func (g *gate) notingTips(o *opening, answer io.Reader) io.Reader {
	return &tipReader{from: answer, note: func(ids []string) {
		_ = g.noteTips(o, ids, true) // or their protected files are refused
	}}
}

// A tipReader notes each list of refs before git has read the end of it.
type tipReader struct {
	from   io.Reader
	note   func(ids []string)
	ids    []string
	packet bytes.Buffer
	isPast bool // the lists
}

func (r *tipReader) Read(p []byte) (int, error) {
	if r.packet.Len() == 0 && !r.isPast {
		r.next()
	}
	if r.packet.Len() > 0 {
		return r.packet.Read(p)
	}
	return r.from.Read(p)
}

func (r *tipReader) next() {
	line, err := readPacket(io.TeeReader(r.from, &r.packet))
	id, ref, _ := strings.Cut(string(line), " ")
	switch {
	case err != nil || id == "packfile\n":
		r.isPast = true
	case line == nil && len(r.ids) > 0:
		r.note(r.ids)
		r.ids = nil
	case isObjectID(id) && len(r.ids) < mostRefs && isBranchOrTag(ref):
		r.ids = append(r.ids, id)
	}
}

func isObjectID(id string) bool {
	return (len(id) == 40 || len(id) == 64) && strings.Trim(id, "0123456789abcdef") == ""
}

func isBranchOrTag(ref string) bool {
	return strings.HasPrefix(ref, "refs/heads/") || strings.HasPrefix(ref, "refs/tags/")
}
