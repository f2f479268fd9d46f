package parts

import (
	"os"
	"path"
	"slices"
	"strings"

	"saidwho/internal/core/call"
	"saidwho/internal/core/value"
	"saidwho/internal/policy"
	"saidwho/internal/shell"
	"saidwho/internal/shell/gitrepo"
	"saidwho/internal/text/credential"
)

// flow works out how a call could carry a credential into a file or a commit. Pipes and
// variables are not traced: whatever a line reads may reach whatever it writes.
func (s *splitter) flow() call.Flow {
	env, f := s.top.Env, s.filesMoved()
	if len(f.To) == 0 && s.top.History == nil {
		return f
	}
	f.FromCredential = f.FromCredential || s.copiesCredential()
	unseen := env.Workspace != "" && s.repository(env.Workspace) == nil
	f.ToUnseen = unseen && slices.ContainsFunc(f.To, func(file string) bool { return !isScratch(env, file) })
	if len(f.To) > 0 && (unseen || s.top.History != nil) {
		f.Written, f.Setting = WrittenBy(s.top), settingOf(env, f.To...)
	}
	if h := s.top.History; h != nil {
		f.ToMessage = h.ComputedMessage
		f.Commits = credential.HoldsSecret(strings.Join(h.Messages, "\n"), credential.Source) ||
			unseen && slices.ContainsFunc(h.Staged, s.stagesCredential)
	}
	return f
}

// filesMoved lists what the call's parts read, remove and write.
func (s *splitter) filesMoved() (f call.Flow) {
	onlyFromDotEnv := true
	for _, c := range s.calls {
		switch paths := pathsOf(c); {
		case c.Tool == shell.SecretRead:
			f.FromCredential = true
		case c.Tool == shell.FileRead, c.Tool == shell.FileRemove, c.Tool == FileDestroy:
			f.From = append(f.From, paths...)
			if c.Tool != shell.FileRead {
				f.Removed = append(f.Removed, paths...)
			}
			if slices.ContainsFunc(paths, func(file string) bool { return isCredential(c, file) }) {
				f.FromCredential, onlyFromDotEnv = true, onlyFromDotEnv && isDotEnv(c, paths[0])
			}
		case c.Tool == shell.FileWrite, c == s.top && isEditingTool(c):
			f.To = append(f.To, paths...)
		}
	}
	// A project keeps its own secrets in .env, which git is told to ignore.
	f.To = slices.DeleteFunc(f.To, func(file string) bool { return onlyFromDotEnv && isDotEnv(s.top, file) || s.isFolder(file) })
	return f
}

func isEditingTool(c *call.Call) bool {
	return c.Action != nil && c.Action.Effect == policy.InternalWrite
}

// copiesCredential reports reading a folder whole that has a credential file in it, as `tar czf a.tgz .` does.
// Only the top of the workspace is looked at.
func (s *splitter) copiesCredential() bool {
	env := s.top.Env
	takesWorkspace := func(tree string) bool {
		_, inside := value.Within(tree, env.Workspace)
		return inside
	}
	if env.Resolve == nil || !slices.ContainsFunc(s.copiedTrees, takesWorkspace) {
		return false
	}
	entries, err := os.ReadDir(env.Workspace)
	return err != nil || slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
		return isCredential(s.top, path.Join(env.Workspace, entry.Name()))
	})
}

// stagesCredential goes by names, for a project that cannot be looked at. There `git add .`
// is taken to pass over credential files, and `git add -f .` to take them in.
func (s *splitter) stagesCredential(staging gitrepo.Staging) bool {
	return isCredential(s.top, staging.Path) ||
		staging.Ignored && reachesAny(staging.Path, samples(s.top, s.top.Policy.Credentials), true)
}

func pathsOf(c *call.Call) (paths []string) {
	for _, leaf := range c.Leaves {
		if leaf.Value.Kind == value.Path && leaf.Value.Text != "" {
			paths = append(paths, leaf.Value.Text)
		}
	}
	return paths
}

// isCredential also takes a glob that starts like a credential file's name, such as .en*, but not * or *.json.
func isCredential(c *call.Call, file string) bool {
	if c.Env.Match(c.Policy.Credentials, value.Value{Kind: value.Path, Text: file}, value.Wide) != call.NoMatch {
		return true
	}
	startsWithName := shell.IsGlob(file) && !strings.HasPrefix(path.Base(file), "*")
	return startsWithName && reachesAny(file, samples(c, c.Policy.Credentials), false)
}

func isDotEnv(c *call.Call, file string) bool {
	return strings.Contains(file, "/.env") && isCredential(c, file)
}

// isFolder keeps `cp key.pem docs` from marking all of docs. The copy inside is a part of its own.
func (s *splitter) isFolder(file string) bool {
	if s.top.Env.Resolve == nil {
		return file == s.top.Env.Workspace || slices.Contains(s.top.Env.Scratch, file)
	}
	info, err := os.Stat(file)
	return err == nil && info.IsDir()
}

func isScratch(env *call.Env, file string) bool {
	holds := func(folder string) bool {
		_, inside := value.Within(folder, file)
		return inside
	}
	return !env.InWorkspace(file) && slices.ContainsFunc(env.Scratch, holds)
}

// WrittenBy returns a call's content, less the text that an edit takes out.
func WrittenBy(c *call.Call) []string { return content(c, false) }

// ReplacedBy returns the text that an edit takes out.
func ReplacedBy(c *call.Call) []string { return content(c, true) }

func content(c *call.Call, replaced bool) (texts []string) {
	for _, leaf := range c.Leaves {
		if leaf.Content && strings.HasSuffix(leaf.Argument, "old_string") == replaced {
			texts = append(texts, leaf.Text)
		}
	}
	return texts
}

// settingOf returns the most suspicious setting among the files.
func settingOf(env *call.Env, files ...string) credential.Setting {
	setting := credential.Fixture
	for _, file := range files {
		setting = min(setting, credential.SettingOf(strings.TrimPrefix(file, env.Workspace)))
	}
	return setting
}
