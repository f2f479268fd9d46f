package shell

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"saidwho/internal/core/value"
)

// Stand-ins for any number of file names, and of numbers or hashes.
const (
	anyFile = "**/*"
	anyID   = "[0-9]*"
	// numbered is lines that start with their number and a colon.
	numbered = "0:" + Unknown
)

// isListing reports whether text is a glob that stands for lines of file names.
func isListing(text string) bool {
	return strings.Contains(text, "*") && known(text) && !strings.ContainsAny(text, " \t\n")
}

// output returns what the command prints, as far as the vocabulary knows.
func (c *invocation) output() string {
	switch prints := c.entry.prints; {
	case prints == "":
		return c.stdout
	case !known(c.argv...):
	case c.name == "mktemp" && c.place.Confined && (len(c.operands)+len(c.values) > 0 || c.foreign):
		return c.temporaryFile()
	case prints == "$input" && len(c.argv) == 1:
		return c.stdin
	case prints == "$dirname" || prints == "$basename" || prints == "$realpath":
		return c.partOfPath(prints)
	case !c.foreign:
		return c.standIn(prints)
	}
	return Unknown
}

// temporaryFile returns a name such as mktemp prints for a template, a suffix or a folder.
func (c *invocation) temporaryFile() string {
	if len(c.operands) == 1 && len(c.values) == 0 && !c.foreign {
		return c.operands[0]
	}
	return path.Join(cmp.Or(strings.Join(c.valuesOf("write"), ""), c.variable(c.state, "TMPDIR")), "tmp.XXXXXXXX")
}

func (c *invocation) partOfPath(prints string) string {
	if len(c.argv) != 2 || len(c.operands) != 1 || path.Clean(c.argv[1]) == installed {
		return Unknown
	}
	switch prints {
	case "$dirname":
		return path.Dir(c.argv[1])
	case "$basename":
		return path.Base(c.argv[1])
	}
	return c.state.abs(c.argv[1])
}

// standIn returns what a command prints when all its options are declared.
func (c *invocation) standIn(prints string) string {
	paths := c.paths()
	switch prints {
	case "$branch":
		return c.printCurrentBranch()
	case "$files":
		return c.listing()
	case "$tracked":
		return c.trackedFiles()
	case "$lines": // some of its input's, whole
		return only(len(c.given)+len(paths) == 0 && (isListing(c.stdin) || c.stdin == numbered), c.stdin)
	case "$count":
		return only(c.printsNoNames(), "0")
	case "$numbered":
		return only(c.printsNoNames(), numbered)
	case "$number":
		return only(c.stdin == numbered && strings.Join(c.argv[1:], "") == "-d:-f1", "0")
	case "$operand":
		return only(len(paths) == 1, strings.Join(paths, ""))
	case "$ids":
		return only(c.printsIDs(), anyID)
	case "$job":
		ports := c.valuesOf("filter")
		return only(len(ports) == 1 && c.isDevPort(ports[0]) && len(c.operands)+len(c.valuesOf("name")) == 0, job)
	case "$module":
		return only(slices.Equal(c.valuesOf("columns"), []string{"{{.Dir}}"}) && !c.relocated(), installed)
	}
	return c.fixedStandIn(prints)
}

// trackedFiles returns a glob for the names that ls or git prints.
func (c *invocation) trackedFiles() string {
	if len(c.operands) == 1 && c.level > 0 && isSuffixGlob(c.operands[0]) {
		return "**/" + c.operands[0]
	}
	return only(!slices.ContainsFunc(c.operands, leadsOut), anyFile)
}

// printsNoNames reports a plain search of one file. With more, their names come first on each line.
func (c *invocation) printsNoNames() bool {
	paths := c.paths()
	return len(c.given) == 1 && len(c.values) == 0 && len(paths) < 2 && !slices.ContainsFunc(paths, IsGlob)
}

// fixedStandIn returns output that no argument chooses, provided that none could show up in it.
func (c *invocation) fixedStandIn(prints string) string {
	odd := func(o string) bool {
		return strings.ContainsAny(o, " \t\n") || len(o) > 1 && o[0] == '-' || leadsOut(o)
	}
	switch {
	case len(c.values) > 0 || slices.ContainsFunc(c.operands, odd):
	case prints == "$workspace":
		return only(len(c.operands) == 0 && within(c.state.dir, c.place.Workspace), c.place.Workspace)
	case strings.HasPrefix(prints, "$scratch"), prints == "0":
		return only(len(c.operands) == 0, strings.Replace(prints, "$scratch", c.variable(c.state, "TMPDIR"), 1))
	case prints == "$program":
		return only(len(c.operands) == 1 && !strings.Contains(c.operands[0], "/"), installed+"/bin/"+strings.Join(c.operands, ""))
	case prints == "$installed":
		return only(!c.relocated(), installed)
	case prints[0] != '$':
		return prints
	}
	return Unknown
}

func only(holds bool, text string) string {
	if holds {
		return text
	}
	return Unknown
}

// relocated reports whether a variable may have told a tool to look elsewhere.
func (c *invocation) relocated() bool {
	for name := range c.state.vars {
		if tool, _, _ := strings.Cut(name, "_"); c.vocabulary.lists(".moves." + tool) {
			return true
		}
	}
	return c.place.SameShell
}

// leadsOut reports whether a path may lie outside the current folder.
func leadsOut(name string) bool {
	isRooted := strings.ContainsAny(name[:min(1, len(name))], "/:") || value.HasDrive(name)
	return isRooted || strings.Contains("/"+name+"/", "/../") || !known(name)
}

func isSuffixGlob(glob string) bool {
	suffix, ok := strings.CutPrefix(glob, "*.")
	return ok && strings.TrimFunc(suffix, isWordRune) == ""
}

// paths returns the operands that are not mere text.
func (c *invocation) paths() (paths []string) {
	for i, operand := range c.operands {
		if kind := c.entry.roleOf(i, len(c.operands)); kind != "text" && kind != "pattern" {
			paths = append(paths, operand)
		}
	}
	return paths
}

func (c *invocation) valuesOf(kind role) (texts []string) {
	for _, v := range c.values {
		if v.role == kind {
			texts = append(texts, v.text)
		}
	}
	return texts
}

// listing returns a glob for the files that a search prints.
func (c *invocation) listing() string {
	folders, files := c.paths(), anyFile
	if filters := c.valuesOf("filter"); len(filters) == 1 && isSuffixGlob(filters[0]) {
		files = "**/" + filters[0]
	} else if len(filters) == 1 && c.vocabulary.lists(".kind."+filters[0]) {
		files = "**/*." + filters[0]
	}
	switch {
	case len(folders) == 0:
		return files
	case len(folders) == 1 && path.Ext(strings.TrimSuffix(folders[0], ".")) == "": // with a suffix it is a file
		return strings.TrimSuffix(folders[0], "/") + "/" + files
	}
	return only(!slices.ContainsFunc(folders, leadsOut), anyFile)
}

// printsIDs reports whether the command is told to print only hashes or numbers, or counts.
func (c *invocation) printsIDs() bool {
	chosen := c.valuesOf("columns")
	if len(chosen) == 0 {
		counts := c.level == 0 && !slices.ContainsFunc(c.operands, func(o string) bool { return !isNumber(o) })
		return counts || c.hasOption("-q")
	}
	return len(chosen) == 1 && c.vocabulary.lists(".column."+chosen[0])
}
