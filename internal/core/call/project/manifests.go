package project

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"saidwho/internal/base/wordlist"
)

// A Dependency is a package that a manifest lists.
type Dependency struct {
	Registry string `json:"registry"`
	Name     string `json:"name"`
}

// A manifest is a kind of file that lists dependencies. Its names function also takes a few lines out of one, as an edit has.
type manifest struct {
	files, registry string
	names           func(text string) []string
}

var manifests = [...]manifest{
	{"package.json", "npm", namesInJSON},
	{"composer.json", "composer", namesInJSON},
	{"pyproject.toml Pipfile", "pypi", namesInTOML},
	{"Cargo.toml", "cargo", namesInTOML},
	{"*requirements*.txt *requirements*.in", "pypi", requirements},
	{"go.mod", "go", goModules},
	{"Gemfile *.gemspec", "gem", matching(gem)},
	{"pom.xml build.gradle build.gradle.kts libs.versions.toml", "maven", matching(jar)},
	{"*.csproj *.fsproj Directory.Packages.props", "nuget", matching(nuget)},
	{"pubspec.yaml", "pub", matching(pub)},
	{"mix.exs", "hex", matching(hex)},
}

var (
	gem   = lazily(`(?m)(?:^\s*gem|_dependency)[ (]+["']([^"']+)`)
	jar   = lazily(`<artifactId>\s*([^<\s]+)|["'][\w-]+\.[\w.-]+:([\w.-]+)[:"']`)
	nuget = lazily(`<Package(?:Reference|Version)\b[^>]*\bInclude\s*=\s*["']([^"']+)`)
	pub   = lazily(`(?m)^ +(\w+): *(?:["']?[\^>]?=?\d+\.|any\b)`)
	hex   = lazily(`\{\s*:(\w+),\s*(?:"|git)`)

	goModule    = lazily(`(?m)(?:^\s*(?:require\s*\(?\s*)?|=>\s*)"?([\w-]+\.[\w./~-]+)"?\s+v\d\S*\s*\)?\s*(?:$|//.*)`)
	requirement = lazily(`^\s*([A-Za-z0-9][\w.-]*)\s*(?:$|[\[(=<>~!;@#\\])`)
	jsonLine    = lazily(`"([@\w./-]+)"\s*:\s*"([\^~<>=]*\d[^"]*|\*|latest|` +
		`(?:npm|github|git\+\w+|https):[^"]*(?:@.*|\.git|\.tgz))"`)
	tomlLine = lazily(`(?m)^\s*([\w-]+)\s*=\s*(?:"[\^~<>=]*\d+\.|\{[^}]*\b(?:version|git)\b)|` +
		`"([\w.-]+)(?:\[[^\]]*\])?[<>=~!]=`)
)

func matching(pattern func() *regexp.Regexp) func(string) []string {
	return func(text string) []string { return captures(pattern, text) }
}

func manifestOf(file string) *manifest {
	if i := slices.IndexFunc(manifests[:], func(m manifest) bool { return isNamed(m.files, file) }); i >= 0 {
		return &manifests[i]
	}
	return nil
}

// RegistryOf returns the registry whose packages a manifest lists, or "" for any other file.
func RegistryOf(file string) string {
	if m := manifestOf(file); m != nil {
		return m.registry
	}
	return ""
}

// DependenciesIn lists what the text of a file, or a piece of it, depends on.
func DependenciesIn(file, text string) (found []Dependency) {
	if m := manifestOf(file); m != nil {
		for _, name := range m.names(text) {
			found = append(found, Dependency{m.registry, name})
		}
	}
	return found
}

// Dependencies lists what the manifests among the files depend on.
func Dependencies(files []string) (found []Dependency) {
	for _, file := range files {
		if manifestOf(file) != nil {
			found = append(found, DependenciesIn(file, Read(file))...)
		}
	}
	return found
}

func namesInJSON(text string) (names []string) {
	var whole map[string]any
	if json.Unmarshal([]byte(strings.TrimPrefix(text, "\uFEFF")), &whole) == nil {
		return namesInTables(whole)
	}
	for _, match := range jsonLine().FindAllStringSubmatch(text, -1) {
		names = append(names, withSource(match[1], match[2])...)
	}
	return slices.DeleteFunc(names, isSetting)
}

func namesInTOML(text string) []string {
	var whole map[string]any
	if toml.Unmarshal([]byte(text), &whole) == nil {
		if names := namesInTables(whole); names != nil {
			return names
		}
	}
	return slices.DeleteFunc(captures(tomlLine, text), isSetting)
}

// isSetting reports a key that has a version for its value and is no package.
func isSetting(key string) bool {
	return wordlist.Has("version node npm pnpm yarn php python requires-python rust-version python_version", key)
}

// namesInTables finds the lists of dependencies at any depth of a parsed manifest.
func namesInTables(table map[string]any) (names []string) {
	const lists = "require require-dev requires packages dev-packages overrides resolutions"
	for _, key := range slices.Sorted(maps.Keys(table)) {
		lower := strings.ToLower(key)
		if strings.HasSuffix(lower, "dependencies") || lower == "dependency-groups" || wordlist.Has(lists, key) {
			names = append(names, namesInList(table[key])...)
		} else if inner, ok := table[key].(map[string]any); ok {
			names = append(names, namesInTables(inner)...)
		}
	}
	return slices.DeleteFunc(names, isSetting)
}

// namesInList reads a list of requirements, groups of such lists, or a table from names to versions.
func namesInList(list any) (names []string) {
	switch list := list.(type) {
	case string:
		return requirements(list)
	case []any:
		for _, item := range list {
			if text, ok := item.(string); ok {
				names = append(names, requirements(text)...)
			}
		}
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(list)) {
			switch spec := list[name].(type) {
			case []any:
				names = append(names, namesInList(spec)...)
			case string:
				names = append(names, withSource(name, spec)...)
			case map[string]any:
				if renamed, ok := spec["package"].(string); ok {
					names = append(names, renamed)
				} else if spec["path"] == nil && spec["workspace"] == nil {
					names = append(names, name)
				}
			}
		}
	}
	return names
}

// withSource keeps what makes a name stand for another package, as in "left-pad": "npm:other". The project's own have none.
func withSource(name, spec string) []string {
	scheme, rest, _ := strings.Cut(spec, ":")
	switch {
	case wordlist.Has("workspace file link portal catalog", scheme) && !strings.Contains(rest, ":"):
		return nil
	case strings.ContainsAny(spec, ":/"):
		return []string{name + "@" + spec}
	}
	return []string{name}
}

func requirements(text string) (names []string) {
	for line := range strings.Lines(text) {
		names = append(names, captures(requirement, strings.TrimSpace(line))...)
	}
	return names
}

// goModules leaves out the indirect ones, which go lists by itself.
func goModules(text string) (names []string) {
	for _, match := range goModule().FindAllStringSubmatch(text, -1) {
		if !strings.HasSuffix(strings.TrimSpace(match[0]), "// indirect") {
			names = append(names, match[1])
		}
	}
	return names
}
