package helper

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// A setting is a line of a git config file. Its key is in lower case, with * for the subsection.
// A line that is not plain has the key "?", and so is never harmless.
type setting struct{ key, subsection, value string }

var configLine = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:\[([A-Za-z]+)(?: "([^"\\]*)")?\]|([A-Za-z][A-Za-z0-9-]*)[ \t]*(?:=[ \t]*(.*))?)$`)
})

func parseConfig(text string) (settings []setting) {
	var section, subsection, continued string
	for line := range strings.Lines(text + "\n") {
		line = strings.Trim(line, " \t\r\n")
		if continued != "" || strings.HasSuffix(line, `\`) {
			if continued += line + "\n"; strings.HasSuffix(line, `\`) {
				continue
			}
			settings = append(settings, setting{"?", section + subsection, continued})
			if strings.Contains("\n"+continued, "\n[") { // git may find a new section in there
				section = "?"
			}
			continued = ""
			continue
		}
		switch parts := configLine().FindStringSubmatch(line); {
		case line == "" || line[0] == '#' || line[0] == ';':
		case parts == nil:
			settings, section = append(settings, setting{"?", section + subsection, line}), "?"
		case parts[1] != "":
			if section, subsection = strings.ToLower(parts[1]), parts[2]; strings.Contains(line, `"`) {
				section += ".*"
			}
		default:
			settings = append(settings, setting{section + "." + strings.ToLower(parts[3]), subsection, parts[4]})
		}
	}
	return settings
}

// Remotes returns the URLs of a repository's remotes.
func Remotes(gitFolder string) (urls []string) {
	for _, s := range parseConfig(SmallFile(gitFolder + "/config")) {
		if s.key == "remote.*.url" {
			urls = append(urls, s.value)
		}
	}
	return urls
}

// isHarmless reports a setting that runs no program and sends nothing to a new place.
func (s setting) isHarmless(inNewRepository bool) bool {
	switch s.key {
	case "branch.*.remote", "branch.*.pushremote": // it could be a URL
		return !strings.ContainsAny(s.value, `:/\"`)
	case "remote.*.url", "core.bare":
		return inNewRepository && !strings.ContainsAny(s.value, `\"`) && !strings.Contains(s.value, "::")
	}
	return slices.Contains([]string{
		"branch.*.merge", "branch.*.rebase", "branch.*.description", "user.name", "user.email", "pull.rebase", "pull.ff",
		"remote.*.fetch", "remote.*.tagopt", "core.repositoryformatversion", "core.filemode", "core.logallrefupdates",
		"core.symlinks", "core.ignorecase", "core.autocrlf", "extensions.objectformat", "extensions.refstorage",
		"core.sparsecheckout", "core.sparsecheckoutcone", "index.sparse", "extensions.worktreeconfig", "core.eol",
		"core.quotepath", "push.autosetupremote", "merge.conflictstyle", "rerere.enabled", "rebase.autostash",
		"rebase.autosquash", "fetch.prune", "gc.auto", "color.ui", "advice.detachedhead", "init.defaultbranch",
	}, s.key)
}

// changesOnlyHarmlessly compares two versions of a config file.
func changesOnlyHarmlessly(before, after string, inNewRepository bool) bool {
	harmless := func(s setting) bool { return s.isHarmless(inNewRepository) }
	return slices.Equal(slices.DeleteFunc(parseConfig(before), harmless), slices.DeleteFunc(parseConfig(after), harmless))
}
