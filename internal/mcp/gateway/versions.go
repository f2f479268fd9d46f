package gateway

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// pinName is what a server's tools are pinned under. It leaves versions out, because a new version
// is just when a definition changes.
func (s Server) pinName() string { return withoutVersions(s.Identity) }

// Words of the command lines that fetch a package or an image and run it.
const (
	packageRunners = "npx npm pnpx pnpm yarn bunx bun deno uvx uv pipx go dnx dotnet pkgx mise"
	imageRunners   = "docker podman nerdctl finch container"
	subcommands    = "run exec dlx x tool container"
	// Switches take no value, so the word after one is the package or the image.
	packageSwitches = "-y --yes -q --quiet --bun"
	imageSwitches   = "-i -t -it --interactive --rm --init"
)

func isOneOf(word, list string) bool { return slices.Contains(strings.Fields(list), word) }

// versionForms are compiled on first use. In each, the first group is what stays.
var versionForms = sync.OnceValue(func() (forms struct{ ofPackage, ofImage, number *regexp.Regexp }) {
	// pkg@1.2, @scope/pkg@next, git+https://host/repo@v1, github:owner/repo#v1, pkg[extra]>=1,<2, jsr:@scope/pkg@1/cli
	forms.ofPackage = regexp.MustCompile(`^(.+?)(?:@[^/@:]*|#.*|(?:[=~!]=|[<>]).*|@[v^~]?\d[\w.+-]*(/.*))$`)
	// image:tag, host:5000/image:tag, image@sha256:…
	forms.ofImage = regexp.MustCompile(`^((?:[\w.:-]+/)*[a-z][\w.-]*)(?::[\w.-]+)?(?:@\w+:\w+)?$`)
	forms.number = regexp.MustCompile(`\d+(?:\.\d+)+`)
	return forms
})

// withoutVersions turns "npx -y files@1.2.3 /srv" into "npx -y files /srv", and "files-1.2.3.jar"
// into "files-*.jar". A server's URL stays as it is.
func withoutVersions(commandLine string) string {
	if strings.HasPrefix(commandLine, "https://") || strings.HasPrefix(commandLine, "http://") {
		return commandLine
	}
	forms, words := versionForms(), strings.Split(commandLine, " ")
	for i, word := range words { // the runner may follow "cmd /c" or "env KEY=value"
		switch program := programName(word); {
		case isOneOf(program, packageRunners):
			dropVersions(words[i+1:], forms.ofPackage, packageSwitches)
		case isOneOf(program, imageRunners):
			dropVersions(words[i+1:], forms.ofImage, imageSwitches)
		}
	}
	return forms.number.ReplaceAllStringFunc(strings.Join(words, " "), func(number string) string {
		if strings.Count(number, ".") == 2 { // with four parts it is an address
			return "*"
		}
		return number
	})
}

func programName(word string) string {
	name := path.Base(strings.ToLower(strings.ReplaceAll(word, `\`, "/")))
	return strings.TrimSuffix(name, path.Ext(name))
}

// dropVersions edits a runner's arguments up to the package. Those after it are the server's own,
// where ann@example.com names no version. An option's value may be a package too, as with --from.
func dropVersions(arguments []string, form *regexp.Regexp, switches string) {
	isValue := false
	for i, word := range arguments {
		arguments[i] = form.ReplaceAllString(word, "$1$2")
		isOption := strings.HasPrefix(word, "-")
		if !isOption && !isValue && !isOneOf(word, subcommands) {
			return
		}
		isValue = isOption && !strings.Contains(word, "=") && !isOneOf(word, switches)
	}
}
