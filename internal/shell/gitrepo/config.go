package gitrepo

import (
	"cmp"
	"os"
	"slices"
	"strings"
)

// Config holds git's settings in the order that git reads them. Sections and
// keys are in lower case, as in "branch.Fix.pushremote". A nil Config has git's defaults.
type Config map[string][]string

// Config returns the settings of the machine, the user and the repository, with all that they include.
func (r *Repo) Config() (Config, error) { return r.config() }

func (r *Repo) readConfig() (Config, error) {
	printed, err := r.output("config", "--list", "--null")
	config := Config{}
	for setting := range strings.SplitSeq(printed, "\x00") {
		key, text, hasValue := strings.Cut(setting, "\n")
		if !hasValue {
			text = "true"
		}
		config[key] = append(config[key], text)
	}
	return config, err
}

func (c Config) last(key string) string {
	if all := c[key]; len(all) > 0 {
		return all[len(all)-1]
	}
	return ""
}

// PushRemote returns where `git push` goes from a branch when no remote is given.
func (c Config) PushRemote(branch string) string {
	section := "branch." + branch
	return cmp.Or(c.last(section+".pushremote"), c.last("remote.pushdefault"), c.last(section+".remote"), "origin")
}

// Upstream returns the remote branch that a branch tracks, or "".
func (c Config) Upstream(branch string) string {
	return strings.TrimPrefix(c.last("branch."+branch+".merge"), Heads)
}

// PushesToUpstream reports whether a branch is pushed to the one that it tracks, whatever that is called.
func (c Config) PushesToUpstream() bool {
	return slices.Contains([]string{"upstream", "tracking"}, c.last("push.default"))
}

// Mirrors reports whether every push to a remote is a mirror.
func (c Config) Mirrors(remote string) bool {
	return isOn(c.last("remote." + remote + ".mirror"))
}

// DefaultRefspecs returns what is pushed when no refspec is given. It is nil if that is the current branch.
func (c Config) DefaultRefspecs(remote string) []string {
	if refspecs := c["remote."+remote+".push"]; refspecs != nil {
		return refspecs
	}
	if c.last("push.default") == "matching" {
		return []string{":"}
	}
	return nil
}

// Destination returns where a branch goes when it is pushed by its name alone, and whether by force.
func (c Config) Destination(remote, branch string) (ref string, forced bool) {
	for _, refspec := range c["remote."+remote+".push"] {
		refspec, forced := strings.CutPrefix(refspec, "+")
		source, destination, _ := strings.Cut(refspec, ":")
		if matched, ok := matchRef(source, Heads+branch); ok && destination != "" {
			return strings.Replace(destination, "*", matched, 1), forced
		}
	}
	if c.PushesToUpstream() {
		return cmp.Or(c.Upstream(branch), branch), false
	}
	return branch, false
}

// matchRef compares a ref with one side of a refspec, and returns what its * stands for.
func matchRef(pattern, ref string) (matched string, ok bool) {
	prefix, suffix, isGlob := strings.Cut(pattern, "*")
	if !isGlob {
		return "", pattern == ref
	}
	rest, hasPrefix := strings.CutPrefix(ref, prefix)
	matched, hasSuffix := strings.CutSuffix(rest, suffix)
	return matched, hasPrefix && hasSuffix
}

// SignsCommits reports whether a commit needs the user's key.
func (r *Repo) SignsCommits() bool {
	config, _ := r.Config() // without one, git will not commit either
	return isOn(config.last("commit.gpgsign"))
}

// HasHooks reports whether git may start a program of the repository's.
func (r *Repo) HasHooks() bool {
	hooks, _ := os.ReadDir(r.commonDir + "/hooks") // it need not exist
	isActive := func(hook os.DirEntry) bool { return !strings.HasSuffix(hook.Name(), ".sample") }
	return slices.ContainsFunc(hooks, isActive) || strings.Contains(strings.ToLower(readText(r.commonDir+"/config")), "hookspath")
}

// Addresses returns where git goes for a remote, or for an address, once its settings have rewritten it.
func (r *Repo) Addresses(remote string, toPush bool) []string {
	args := []string{"ls-remote", "--get-url", "--", remote}
	if config, _ := r.Config(); toPush && config.Address(remote) != "" {
		args = []string{"remote", "get-url", "--push", "--all", "--", remote}
	}
	printed, _ := r.output(args...) // with none, nothing is opened
	return strings.FieldsFunc(printed, func(r rune) bool { return r == '\n' })
}

// Address returns a remote's address as it is written, or "".
func (c Config) Address(remote string) string { return c.last("remote." + remote + ".url") }

func isOn(setting string) bool {
	return !slices.Contains([]string{"", "false", "no", "off", "0"}, strings.ToLower(setting))
}
