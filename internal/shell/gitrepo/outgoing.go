package gitrepo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"saidwho/internal/core/value"
)

// The limits on looking at one push. Past them, Outgoing fails.
const (
	outgoingTime = 4 * time.Second
	// MaxOutgoingBytes is the most that is read, old versions of files included.
	MaxOutgoingBytes = 32 << 20
)

var errTooLarge = errors.New("they are too large")

// A Push says what a command line sends from a repository.
type Push struct {
	// Revisions are sent with their history. One may be a glob of refs, and need not exist.
	Revisions []string
	// Remotes are where they go.
	Remotes []string
	// Commits is set if the line commits first, and Staged is what it stages for that.
	Commits bool
	Staged  []Staging
}

// A Staging is one path that a command puts in the index.
type Staging struct {
	// Path is absolute, and may be a folder or a glob.
	Path string
	// Untracked is set if it takes in new files, and Ignored if also those that git is told to ignore.
	Untracked, Ignored bool
}

// An Addition is the lines that a push adds to one file, or a commit or tag itself, with its author and message.
type Addition struct {
	// File is relative to Root. It is empty for a commit or a tag.
	File string
	Text string
}

// A change is a file's versions by their object ids. Without a new id, the new version is on disk.
type change struct {
	file   string
	oldIDs []string
	newID  string
}

// A survey is one look at a push.
type survey struct {
	*Repo
	ctx       context.Context
	overrides []string // options that switch the configured filters off
	bytesLeft int
}

// Outgoing returns what a push would send that its remote is not known to have. It reads
// raw objects and no patches, so that attributes can neither hide a file nor run a program.
func (r *Repo) Outgoing(push Push) ([]Addition, error) {
	ctx, cancel := context.WithTimeout(context.Background(), outgoingTime)
	defer cancel()
	s := survey{Repo: r, ctx: ctx, bytesLeft: MaxOutgoingBytes}
	additions, err := s.additions(push)
	if ctx.Err() != nil {
		return nil, fmt.Errorf("reading them takes more than %v", outgoingTime)
	}
	return additions, err
}

func (s *survey) additions(push Push) ([]Addition, error) {
	var commits string
	for _, remote := range push.Remotes {
		found, err := s.newCommits(push.Revisions, remote)
		if err != nil {
			return nil, err
		}
		commits += found
	}
	tags, err := s.annotatedTags(push.Revisions)
	if err != nil {
		return nil, err
	}
	changes, err := s.changes(commits, "diff-tree", "--stdin", "--no-commit-id", "-r", "--root", "-c")
	if err == nil && push.Commits {
		var pending []change
		pending, err = s.uncommitted(push.Staged)
		changes = append(changes, pending...)
	}
	if err != nil {
		return nil, err
	}
	ids := strings.Fields(commits + tags)
	for _, c := range changes {
		ids = append(append(ids, c.oldIDs...), c.newID)
	}
	objects, err := s.objects(ids)
	if err != nil {
		return nil, err
	}
	var additions []Addition
	for id := range strings.FieldsSeq(commits + tags) {
		additions = append(additions, Addition{Text: objects[id]})
	}
	total := 0
	for _, c := range changes {
		text, err := s.addedText(c, objects)
		if err != nil {
			return nil, err
		}
		if total += len(text); total > MaxOutgoingBytes { // many files may share one object
			return nil, errTooLarge
		}
		if text != "" || !slices.ContainsFunc(c.oldIDs, isObject) { // an empty file still sends its name
			additions = append(additions, Addition{c.file, text})
		}
	}
	return additions, nil
}

// newCommits lists, one on each line, the commits that lead to the revisions and are not on the remote.
// That another remote has one is no excuse: that one may be private.
func (s *survey) newCommits(revisions []string, remote string) (string, error) {
	args := []string{"rev-list", "--ignore-missing"}
	for _, revision := range revisions {
		// A revision must not be an option, nor leave commits out as ^a and a..b do.
		if at := strings.LastIndex(revision, ".."); at >= 0 {
			revision = revision[at+2:]
		}
		revision, _, _ = strings.Cut(strings.TrimSuffix(revision, "^!"), "^-")
		if strings.Contains(revision, "*") {
			args = append(args, "--glob="+revision)
		} else if revision != "" && !strings.ContainsAny(revision[:1], "-^") {
			args = append(args, revision)
		}
	}
	return s.run("", append(args, "--not", "--remotes="+remote+"/*", "--")...)
}

// annotatedTags lists, one on each line, the tags among the revisions that have a message of their own.
func (s *survey) annotatedTags(revisions []string) (string, error) {
	args := []string{"for-each-ref", "--format=%(if:equals=tag)%(objecttype)%(then)%(objectname)%(end)"}
	for _, revision := range revisions {
		name := strings.TrimPrefix(strings.TrimPrefix(revision, "refs/"), "tags/")
		args = append(args, strings.TrimSuffix(Tags+name, "*"))
	}
	if len(revisions) == 0 {
		return "", nil
	}
	return s.run("", args...)
}

// uncommitted lists what a commit would hold after the paths are staged.
func (s *survey) uncommitted(staged []Staging) ([]change, error) {
	if err := s.disableFilters(); err != nil {
		return nil, err
	}
	base, err := s.run("", "rev-parse", "--quiet", "--verify", "HEAD^{tree}")
	if err != nil { // before the first commit, all is compared with the empty tree
		base, err = s.run("", "hash-object", "-t", "tree", "--stdin")
	}
	if err != nil {
		return nil, err
	}
	base = strings.TrimSpace(base)
	all, err := s.changes("", "diff-index", "--cached", base)
	if paths := s.pathspecs(staged, func(Staging) bool { return true }); err == nil && paths != nil {
		var edited []change
		edited, err = s.changes("", append([]string{"diff-index", base, "--"}, paths...)...)
		all = append(all, edited...)
	}
	if err != nil {
		return nil, err
	}
	skipsIgnored := func(p Staging) bool { return p.Untracked && !p.Ignored }
	added, err := s.untracked(s.pathspecs(staged, skipsIgnored), "--exclude-standard")
	forced, forcedErr := s.untracked(s.pathspecs(staged, func(p Staging) bool { return p.Ignored }))
	return slices.Concat(all, added, forced), errors.Join(err, forcedErr)
}

// disableFilters is needed because git runs a file's clean filter to see whether the file has changed.
func (s *survey) disableFilters() error {
	config, err := s.Config()
	for key := range config {
		if !strings.HasPrefix(key, "filter.") {
			continue
		}
		if strings.Contains(key, "=") {
			return errors.New("a filter in git's settings cannot be switched off")
		}
		s.overrides = append(s.overrides, "-c", key+"=")
	}
	return err
}

// pathspecs returns the chosen paths that lie in this checkout.
func (s *survey) pathspecs(staged []Staging, chosen func(Staging) bool) (paths []string) {
	for _, staging := range staged {
		// To git a * spans folders, and **/ would ask for at least one.
		rest, inside := value.Within(s.Root, strings.ReplaceAll(path.Clean(staging.Path), "**/", ""))
		if inside && chosen(staging) {
			paths = append(paths, "./"+rest)
		}
	}
	return paths
}

func (s *survey) untracked(paths []string, options ...string) (found []change, err error) {
	if paths == nil {
		return nil, nil
	}
	printed, err := s.run("", slices.Concat([]string{"ls-files", "-z", "--others"}, options, []string{"--"}, paths)...)
	for file := range strings.FieldsFuncSeq(printed, func(r rune) bool { return r == 0 }) {
		found = append(found, change{file: file})
	}
	return found, err
}

// changes runs one of git's diff commands, and reads its records of ":MODE MODE ID ID STATUS" and a name.
// A merge has a colon, a mode and an id more for each further parent. A rename has two names.
func (s *survey) changes(input string, args ...string) (found []change, err error) {
	printed, err := s.run(input, slices.Insert(args, 1, "--raw", "-z", "--no-abbrev", "--find-renames", "--ignore-submodules")...)
	if err != nil {
		return nil, err
	}
	for fields := strings.Split(printed, "\x00"); len(fields) > 1; {
		parents := len(fields[0]) - len(strings.TrimLeft(fields[0], ":"))
		record, names := strings.Fields(fields[0]), 1
		if parents == 0 || len(record) != 2*parents+3 {
			return nil, errors.New("git printed a change that is not understood")
		}
		ids, status := record[parents+1:len(record)-1], record[len(record)-1]
		if parents == 1 && status[0] == 'R' {
			names = 2
		}
		if isRemoved := record[parents] == "000000"; !isRemoved && names < len(fields) {
			found = append(found, change{file: fields[names], oldIDs: ids[:parents], newID: ids[parents]})
		}
		fields = fields[min(len(fields), names+1):]
	}
	return found, nil
}

func isObject(id string) bool { return strings.Trim(id, "0") != "" }

// objects returns the content of each object, which git prints as "ID TYPE SIZE", the content and a line break.
func (s *survey) objects(ids []string) (map[string]string, error) {
	ids = slices.Compact(slices.Sorted(slices.Values(ids)))
	ids = slices.DeleteFunc(ids, func(id string) bool { return !isObject(id) })
	contents := map[string]string{}
	if len(ids) == 0 {
		return contents, nil
	}
	printed, err := s.run(strings.Join(ids, "\n")+"\n", "cat-file", "--batch")
	if err != nil {
		return nil, err
	}
	for _, id := range ids {
		header, rest, _ := strings.Cut(printed, "\n")
		size, err := strconv.Atoi(header[strings.LastIndexByte(header, ' ')+1:])
		if err != nil || size >= len(rest) {
			return nil, errors.New("an object is missing from the repository")
		}
		contents[id], printed = rest[:size], rest[size+1:]
	}
	return contents, nil
}

// addedText returns the lines of a file's new version that no old version has.
func (s *survey) addedText(c change, objects map[string]string) (_ string, err error) {
	text := objects[c.newID]
	if !isObject(c.newID) {
		if text, err = s.fileOnDisk(c.file); err != nil {
			return "", err
		}
	}
	old := map[string]bool{}
	for _, id := range c.oldIDs {
		if id == c.newID && isObject(id) {
			return "", nil
		}
		for line := range strings.Lines(objects[id]) {
			old[strings.TrimRight(line, "\r\n")] = true
		}
	}
	var added strings.Builder
	for line := range strings.Lines(text) {
		// The first line of a private key stays the same when the key is replaced.
		if !old[strings.TrimRight(line, "\r\n")] || strings.HasPrefix(line, "-----BEGIN") {
			added.WriteString(line)
		}
	}
	return added.String(), s.ctx.Err()
}

func (s *survey) fileOnDisk(file string) (string, error) {
	name := path.Join(s.Root, file)
	if info, err := os.Lstat(name); err != nil || !info.Mode().IsRegular() {
		return "", nil // git stores no content for it
	}
	opened, err := os.Open(name)
	if err != nil {
		return "", err
	}
	defer opened.Close()
	return s.read(opened)
}

// run returns what git prints for an input.
func (s *survey) run(input string, args ...string) (string, error) {
	cmd, err := s.command(s.ctx, slices.Concat(s.overrides, args)...)
	if err != nil {
		return "", err
	}
	cmd.Stdin = strings.NewReader(input)
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return "", err
	}
	printed, readErr := s.read(stdout)
	stdout.Close() // git stops at its next write, if it has more
	if err := cmd.Wait(); err != nil && readErr == nil {
		return "", fmt.Errorf("git %s: %w", args[0], err)
	}
	return printed, readErr
}

func (s *survey) read(from io.Reader) (string, error) {
	var text strings.Builder
	_, err := io.Copy(&text, io.LimitReader(from, int64(s.bytesLeft)+1))
	if s.bytesLeft -= text.Len(); s.bytesLeft < 0 {
		return "", errTooLarge
	}
	return text.String(), err
}
