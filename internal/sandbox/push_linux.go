package sandbox

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"slices"
	"strconv"
	"strings"

	"saidwho/internal/sandbox/helper"
)

// mostRefs bounds what we hold of a list of refs.
const mostRefs = 10_000

const unreadable = "in a way that could not be read"

// admitPush returns the whole of a push, or what is refused.
func (g *gate) admitPush(o *opening, from io.Reader) (push io.Reader, refusal string) {
	var read bytes.Buffer
	ids, refusal := o.readPush(io.TeeReader(from, &read), func(old, next string) bool { return g.onlyAdds(o, old, next) })
	if refusal == "" && g.noteTips(o, ids, false) != nil {
		refusal = unreadable
	}
	return io.MultiReader(&read, from), refusal
}

// readPush reads the list of refs that starts a push. It returns their new commits, or what is refused.
func (o *opening) readPush(from io.Reader, onlyAdds func(old, next string) bool) (ids []string, refusal string) {
	for range mostRefs {
		line, err := readPacket(from)
		if err != nil {
			return nil, unreadable
		} else if line == nil {
			return ids, ""
		}
		command, _, _ := strings.Cut(strings.TrimSuffix(string(line), "\n"), "\x00")
		switch fields := strings.Split(command, " "); {
		case len(fields) == 2 && fields[0] == "shallow":
		case len(fields) != 3 || !isObjectID(fields[0]) || !isObjectID(fields[1]):
			return nil, unreadable
		case isMissing(fields[1]):
			if !o.hasRef(":" + fields[2]) {
				return nil, "the deletion of " + fields[2]
			}
		case o.hasRef("+" + fields[2]):
			ids = append(ids, fields[1])
		case !o.hasRef(fields[2]):
			return nil, fields[2]
		case !isMissing(fields[0]) && !onlyAdds(fields[0], fields[1]):
			return nil, fields[2] + " by force"
		default:
			ids = append(ids, fields[1])
		}
	}
	return nil, unreadable
}

func isMissing(id string) bool { return strings.Trim(id, "0") == "" }

func (o *opening) hasRef(ref string) bool {
	return slices.ContainsFunc(o.Refs, func(opened string) bool {
		start, anyRest := strings.CutSuffix(opened, "*")
		return opened == ref || anyRest && strings.HasPrefix(ref, start)
	})
}

// onlyAdds tells a plain push from a forced one, which looks the same on the wire.
func (g *gate) onlyAdds(o *opening, old, next string) bool {
	ctx, cancel := context.WithTimeout(g.lasts, loginPatience)
	defer cancel()
	git := g.outside(ctx, `env GIT_NO_LAZY_FETCH=1 GIT_ALLOW_PROTOCOL= git --no-replace-objects --git-dir "$1" cat-file --batch`,
		cmp.Or(o.GitFolder, g.plan.GitFolder))
	input, inputErr := git.StdinPipe()
	output, outputErr := git.StdoutPipe()
	if inputErr != nil || outputErr != nil || git.Start() != nil {
		return false
	}
	descends := helper.Descends(input, output, next, old)
	_ = git.Wait() // the answer does not depend on how it ended
	return descends
}

// readPacket reads a line of git's protocol, or nil for the end of a list.
func readPacket(from io.Reader) ([]byte, error) {
	var digits [4]byte
	if _, err := io.ReadFull(from, digits[:]); err != nil {
		return nil, err
	}
	length, err := strconv.ParseUint(string(digits[:]), 16, 16)
	if err != nil || length == 0 {
		return nil, err
	} else if length <= 4 {
		return nil, io.ErrUnexpectedEOF
	}
	line := make([]byte, length-4)
	_, err = io.ReadFull(from, line)
	return line, err
}
