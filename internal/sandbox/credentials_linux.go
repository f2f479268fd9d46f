package sandbox

import (
	"os"
	"os/user"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"saidwho/internal/sandbox/helper"
)

// A credential's name may stand anywhere, and searching the whole machine for each command
// would take seconds. These bound the search of the home folder and of the projects nearby.
const (
	deepestSearch = 4
	mostEntries   = 30_000
	slowSearch    = 2 * time.Millisecond // one that took longer is remembered,
	searchLasts   = 10 * time.Minute     // for this long
)

const hiddenNote = "Hidden by saidwho: confined commands do not see credentials."

// hide puts saidwho's state and the user's credentials out of sight.
func (c *Command) hide(p *helper.Plan, env environment) {
	p.Hidden = resolveAll(append([]string{c.State}, c.Hidden...))
	opened, own := resolveAll(c.Open.Read), append([]string{p.Workspace}, p.Worktrees...)
	found := resolveAll(c.findCredentials(p, env))
	slices.Sort(found)
	for _, path := range slices.Compact(found) {
		if !helper.WithinAny(own, path) {
			hideUnopened(p, path, slices.Concat(opened, own))
		}
	}
	for _, path := range p.Hidden {
		if _, planned := p.Files[path]; !planned && exists(path) && !isFolder(path) {
			p.Files[path] = nil
		}
	}
	p.Note = hiddenNote + "\n"
}

// hideUnopened hides a path, or all in it but what is opened.
func hideUnopened(p *helper.Plan, path string, opened []string) {
	holdsOpened := slices.ContainsFunc(opened, func(open string) bool { return helper.Within(path, open) })
	switch {
	case helper.WithinAny(opened, path) || !exists(path):
	case holdsOpened:
		entries, _ := os.ReadDir(path) // what we cannot list, the command cannot either
		for _, entry := range entries {
			hideUnopened(p, resolve(filepath.Join(path, entry.Name())), opened)
		}
	case isFolder(path):
		p.Hidden = append(p.Hidden, path)
	case isCertificate(path):
	default:
		p.Hidden, p.Files[path] = append(p.Hidden, path), withoutSecrets(path)
	}
}

// isCertificate spares the lists of authorities that toolchains bring along.
func isCertificate(path string) bool {
	if filepath.Ext(path) != ".pem" {
		return false
	}
	text := smallFile(path)
	return strings.Contains(text, "BEGIN CERTIFICATE") && !strings.Contains(text, "PRIVATE KEY")
}

// withoutSecrets is what stands in a hidden file. Package managers keep where their registry is.
func withoutSecrets(path string) []byte {
	switch name := filepath.Base(path); {
	case name == ".npmrc":
		setting := regexp.MustCompile(`(?m)^(@[\w.-]+:registry|[a-z-]+) *= *[^@\n]*$`)
		lines := slices.DeleteFunc(setting.FindAllString(smallFile(path), -1), func(line string) bool {
			name, value, _ := strings.Cut(line, "=")
			return isCredential(name, value) || strings.Contains(name, "proxy") || strings.HasPrefix(name, "cafile")
		})
		return []byte(strings.Join(append(lines, "# "+hiddenNote+"\n"), "\n"))
	case name == "settings.xml":
		mirrors := regexp.MustCompile(`(?s)<mirrors>[^@]*?</mirrors>`).FindString(smallFile(path))
		return []byte("<settings><!-- " + hiddenNote + " -->" + mirrors + "</settings>\n")
	case filepath.Ext(name) == ".json":
		return []byte(`{"saidwho": "` + hiddenNote + `"}` + "\n")
	}
	return []byte("# " + hiddenNote + "\n")
}

// findCredentials looks at the usual places for every command, and further only now and then.
func (c *Command) findCredentials(p *helper.Plan, env environment) (found []string) {
	patterns := helper.NewPatterns(c.Credentials, p.Home, p.Workspace)
	homes := []string{p.Home}
	if account, err := user.Current(); err == nil && account.HomeDir != p.Home {
		homes = append(homes, account.HomeDir)
	}
	for _, home := range slices.DeleteFunc(homes, func(home string) bool { return home == "" || home == "/" }) {
		found = append(found, search(patterns, []string{home}, 1, nil)...)
		found = append(found, patterns.Expand(home, home+"/.local/share")...)
	}
	for _, variable := range env { // as GOOGLE_APPLICATION_CREDENTIALS and KUBECONFIG do
		name, path, _ := strings.Cut(variable, "=")
		namesOne := isCredential(name, "x") || name == "KUBECONFIG"
		if strings.HasPrefix(path, "/") && namesOne && smallFile(path) != "" {
			found = append(found, path)
		}
	}
	return append(found, searchNearby(patterns, p, env)...)
}

func searchNearby(patterns *helper.Patterns, p *helper.Plan, env environment) []string {
	memo := p.Project + "/credentials"
	key := strings.Join(append([]string{p.Home}, patterns.Source...), " ") + "\x00"
	if info, err := os.Stat(memo); err == nil && time.Since(info.ModTime()) < searchLasts {
		if list, same := strings.CutPrefix(smallFile(memo), key); same {
			return strings.Split(list, "\x00")
		}
	}
	started, roots := time.Now(), []string{p.Home}
	if beside := filepath.Dir(p.Workspace); filepath.Dir(beside) != "/" && p.Workspace != "" {
		roots = append(roots, beside)
	}
	programs := filepath.SplitList(env.get("PATH"))
	found := search(patterns, roots, deepestSearch, func(dir string) bool {
		name := filepath.Base(dir)
		isToolchain := slices.Contains(programs, dir+"/bin") && name != ".local"
		isCache := name[0] == '.' && name != ".config" || name == "node_modules" || dir == p.Home+"/go"
		return isToolchain || isCache || dir == p.Workspace || slices.Contains(roots, dir)
	})
	if time.Since(started) > slowSearch {
		_ = helper.ReplaceFile(memo, key+strings.Join(found, "\x00")) // or the next command searches again
	}
	return found
}

// search goes breadth first, so that its limit cuts off the deepest folders.
func search(patterns *helper.Patterns, level []string, depth int, skip func(dir string) bool) (found []string) {
	for seen := 0; depth > 0; depth-- {
		var next []string
		for _, dir := range level {
			entries, _ := os.ReadDir(dir) // what we cannot list, the command cannot either
			for _, entry := range entries {
				if path := dir + "/" + entry.Name(); patterns.Names(path) {
					found = append(found, path)
				} else if entry.IsDir() && depth > 1 && !skip(path) {
					next = append(next, path)
				}
			}
			if seen += len(entries); seen > mostEntries {
				return found
			}
		}
		level = next
	}
	return found
}
