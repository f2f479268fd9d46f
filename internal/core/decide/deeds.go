package decide

import "saidwho/internal/core/call"

// A deed is what an action of a command line is called before a person, who does not know the policy's name for it.
type deed struct {
	does  string // follows "This", and goes before the action's main value
	doing string // stands for the action in a reason
}

var deeds = map[string]deed{
	"file.read":        {"reads", "reading a file"},
	"file.write":       {"changes", "changing a file"},
	"file.remove":      {"removes", "removing a file"},
	"file.destroy":     {"removes", "removing a file"},
	"project.change":   {"changes files in", "changing a folder"},
	"code.run":         {"runs the code in", "running code"},
	"command.run":      {"runs", "running an unknown command"},
	"package.install":  {"installs the package", "installing a package"},
	"package.download": {"downloads packages", "downloading packages"},
	"secret.read":      {"uses a credential", "using a credential"},
	"secret.open":      {"gives the command the credential", "giving the command a credential"},
	"web.fetch":        {"loads", "loading a web address"},
	"web.local":        {"loads a page of a local server", "loading a local page"},
	"web.send":         {"sends data over the web", "sending data to a web address"},
	"cloud.query":      {"queries a cloud account", "querying a cloud account"},
	"forge.query":      {"reads from the code host", "reading from the code host"},
	"git.push":         {"pushes", "a push"},
	"git.force_push":   {"force-pushes", "a force-push"},
	"git.delete_ref":   {"deletes the remote branch or tag", "deleting a remote branch or tag"},
	"git.mirror":       {"overwrites every branch on the remote", "mirroring the repository"},
	"forge.propose":    {"opens or changes a pull request", "opening or changing a pull request"},
	"forge.comment":    {"posts a comment on a pull request or an issue", "posting a comment"},
	"forge.report":     {"files or changes an issue", "filing or changing an issue"},
	"forge.merge":      {"merges a pull request", "merging a pull request"},
	"forge.close":      {"closes or reopens a pull request or an issue", "closing or reopening"},
	"forge.rerun":      {"runs the CI again", "running the CI again"},
	"project.publish":  {"publishes or deploys the project", "publishing or deploying"},
}

// Deed says what an action does, if it is one of a command line.
func Deed(action string) (does string, ok bool) {
	d, ok := deeds[action]
	return d.does, ok
}

// subject names a call in a reason.
func subject(c *call.Call) string {
	if d, ok := deeds[c.Tool]; ok {
		return d.doing
	}
	if name := c.ToolName(); c.Action == nil || name == c.Tool || name != c.Action.Name {
		return name
	}
	return "this tool" // its name is not plain, and the rule that it falls under is a pattern
}

// argumentOf names one of its arguments.
func argumentOf(c *call.Call, argument string) string {
	if _, ok := deeds[c.Tool]; !ok {
		return `"` + argument + `" of ` + subject(c)
	}
	plain := map[string]string{"ref": "branch", "content": "text"}[argument]
	if plain == "" {
		plain = argument
	}
	if argument == "url" {
		return "the web address"
	}
	return "the " + plain + " for " + subject(c)
}
