package parts

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"saidwho/internal/core/call"
	"saidwho/internal/core/value"
	"saidwho/internal/policy"
	"saidwho/internal/shell"
	"saidwho/internal/shell/gitrepo"
	"saidwho/internal/text/credential"
)

// Inspect sets the Cargo of each part that goes out. The first part is the call itself.
// It may read files and start git, so it runs before the session is locked.
func Inspect(calls []*call.Call) {
	top, pushInspected := calls[0], false
	uploads := uploads{bytesLeft: gitrepo.MaxOutgoingBytes}
	for _, c := range calls {
		// A local server may be given a token, but a whole file of them asks.
		sendsCredentialFile := func(file string) bool { return c.Tool == shell.WebSend && isCredential(c, file) }
		if !c.GoesOut() || c.Contained && !slices.ContainsFunc(pathsOf(c), sendsCredentialFile) {
			continue
		}
		c.Cargo = &call.Cargo{Secrets: secretsIn(c)}
		switch {
		case shell.SendsCommits(c.Tool) && c != top:
			c.Cargo.IsPush = true
			if !pushInspected && top.History != nil { // it covers all the pushes of the line
				pushInspected = true
				inspectPush(c, top)
			}
		case c.Action.Effect == policy.ExternalWrite:
			uploads.inspect(c)
		}
		if c.Computed && top.Flow.FromCredential {
			c.Cargo.Found = cmp.Or(c.Cargo.Found, "the same command reads one, and works out what it sends as it runs")
		}
	}
}

// maxSecrets bounds what is listed for one call. With more than that, nobody has typed them all.
const maxSecrets = 100

func secretsIn(c *call.Call) (secrets []call.Secret) {
	for i := range c.Leaves {
		leaf := &c.Leaves[i]
		if leaf.IsDeclaredID() {
			continue
		}
		named := leaf.Argument
		if credential.MayNameSecret(named) { // the argument's name says what {"password": "…"} holds
			named += "=" + leaf.Text[:min(len(leaf.Text), 256)]
		}
		for _, text := range [...]string{leaf.Text, named} {
			for secret := range credential.Secrets(text, credential.Message) {
				if len(secrets) == maxSecrets {
					return append(secrets, call.Secret{Leaf: &call.Leaf{Argument: leaf.Argument}})
				}
				secrets = append(secrets, call.Secret{Leaf: leaf, Text: secret})
			}
		}
	}
	return secrets
}

// uploads reads the files that one call sends, such as a pull request's body or an attachment.
type uploads struct{ bytesLeft int }

func (u *uploads) inspect(c *call.Call) {
	for _, file := range pathsOf(c) {
		files := []string{file}
		if c.Env.Resolve != nil && shell.IsGlob(file) {
			matches, _ := filepath.Glob(file) // a bad pattern is a plain name
			files = append(files, matches...)
		}
		for _, file := range files {
			text := ""
			if c.Env.Resolve != nil && !isCredential(c, file) {
				text = u.read(c.Cargo, file)
			}
			load(c, filepath.ToSlash(file), text, credential.Source)
		}
	}
}

// read returns "" for what is not a file here. The same line may be about to write it, which its Flow tells.
func (u *uploads) read(cargo *call.Cargo, file string) string {
	info, err := os.Stat(file)
	if err != nil || !info.Mode().IsRegular() {
		return ""
	}
	if u.bytesLeft -= int(min(info.Size(), gitrepo.MaxOutgoingBytes+1)); u.bytesLeft < 0 {
		cargo.Unchecked = fmt.Sprintf("its files are larger than %d MiB", gitrepo.MaxOutgoingBytes>>20)
		return ""
	}
	var text strings.Builder
	opened, err := os.Open(file)
	if err == nil {
		defer opened.Close()
		_, err = io.Copy(&text, io.LimitReader(opened, info.Size()))
	}
	if err != nil {
		cargo.Unchecked = "a file of it could not be read"
	}
	return text.String()
}

// load adds one file to a call's cargo.
func load(c *call.Call, file, text string, setting credential.Setting) {
	cargo := c.Cargo
	cargo.Files, cargo.Texts = append(cargo.Files, file), append(cargo.Texts, text)
	name := credential.Redact(strings.TrimPrefix(file, c.Env.Workspace+"/"))
	switch {
	case cargo.Found != "":
	case isCredential(c, file):
		cargo.Found = name + " is a credential file"
	case credential.HoldsSecret(file, credential.Fixture):
		cargo.Found = "it is in a file's name"
	case credential.HoldsSecret(text, setting):
		cargo.Found = "it is in " + name
	}
}

// inspectPush loads the commits that the line sends, with what it stages and commits first.
func inspectPush(c, top *call.Call) {
	push := top.History.Push
	if push.Commits && len(push.Staged) > 0 {
		c.Cargo.Files = slices.Clone(top.Flow.To) // these may not be on disk yet
	}
	for _, repo := range top.History.Pushed {
		if repo == nil {
			if c.Env.Repository(c.Env.Workspace) != nil {
				c.Cargo.Unchecked = "it pushes from a repository that is not there yet"
			}
			continue
		}
		additions, err := repo.Outgoing(withChangedIgnores(push, top))
		if err != nil {
			c.Cargo.Unchecked = fmt.Sprintf("its commits could not be read (%v)", err)
		}
		for _, added := range additions {
			if added.File != "" {
				load(c, path.Join(repo.Root, added.File), added.Text, credential.SettingOf(added.File))
			} else if c.Cargo.Texts = append(c.Cargo.Texts, added.Text); credential.HoldsSecret(added.Text, credential.Source) {
				c.Cargo.Found = cmp.Or(c.Cargo.Found, "it is in a commit's or a tag's message")
			}
		}
	}
}

// withChangedIgnores counts the credential files as staged if the line changes what git ignores
// and then stages new files, as in `rm .gitignore && git add -A`.
func withChangedIgnores(push gitrepo.Push, top *call.Call) gitrepo.Push {
	isIgnoreList := func(file string) bool { return path.Base(file) == ".gitignore" }
	changesIgnores := slices.ContainsFunc(top.Flow.To, isIgnoreList) || slices.ContainsFunc(top.Flow.Removed, isIgnoreList)
	if !changesIgnores || !slices.ContainsFunc(push.Staged, func(s gitrepo.Staging) bool { return s.Untracked }) {
		return push
	}
	push.Staged = slices.Clone(push.Staged)
	for _, file := range samples(top, top.Policy.Credentials) {
		if name, inside := value.Within(top.Env.Workspace, file); inside {
			anywhere := top.Env.Workspace + "/*" + name
			push.Staged = append(push.Staged, gitrepo.Staging{Path: anywhere, Untracked: true, Ignored: true})
		}
	}
	return push
}
