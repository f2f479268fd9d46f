package shell

import (
	"slices"
	"strings"

	"saidwho/internal/shell/gitrepo"
)

// The actions that a push amounts to.
const (
	gitPush      = "git.push"
	GitForcePush = "git.force_push"
	GitDeleteRef = "git.delete_ref"
	GitMirror    = "git.mirror"
)

// The refs of a push that takes many.
const (
	everyBranch = gitrepo.Heads + "*"
	EveryTag    = "tags"
)

// A Ref describes the ref of a push or of a pull request.
type Ref struct {
	// Default and AssumedCurrent are as in call.Branch.
	Default, AssumedCurrent bool
}

// IsPush reports the actions that a push amounts to.
func IsPush(action string) bool {
	return action == gitPush || action == GitForcePush || action == GitDeleteRef || action == GitMirror
}

// SendsCommits reports whether an action is a push that does more than delete.
func SendsCommits(action string) bool { return IsPush(action) && action != GitDeleteRef }

// A push is one `git push` to one remote.
type push struct {
	*invocation
	from   *checkout
	config gitrepo.Config
	remote string
	action string
}

// emitPush emits one part for each ref that a push changes on the remote.
func (c *invocation) emitPush(action string) {
	if c.inScratch() { // it gets no opening, so it can only reach another folder there
		return
	}
	p := push{invocation: c, from: c.checkout(), action: action}
	if c.git.rewired {
		c.unresolved("it pushes after changing what a branch stands for")
	}
	if p.from.repo != nil {
		var err error
		if p.config, err = p.from.repo.Config(); err != nil {
			c.unresolved("git's settings could not be read (%v)", err)
		}
	}
	g := readGitCommand(c.argv)
	for _, p.remote = range p.remotes(g) {
		p.emitRefs(g)
	}
}

func (p *push) remotes(g gitCommand) (remotes []string) {
	if p.name != "git" || len(g.operands)+len(g.paths) > 0 {
		if p.args["remote"] == nil {
			return []string{""}
		}
		return p.args["remote"]
	}
	for _, branch := range p.currentBranches(p.from) {
		remotes = append(remotes, p.config.PushRemote(branch))
	}
	return remotes
}

func (p *push) emitRefs(g gitCommand) {
	if p.action == GitMirror || p.config.Mirrors(p.remote) {
		p.sends("refs/*")
		p.emitRef(GitMirror, "", false)
		return
	}
	if g.has("--tags --follow-tags") {
		p.sends(gitrepo.Tags + "*")
		p.emitRef(p.action, EveryTag, false)
	}
	refspecs := p.args["ref"]
	switch {
	case g.has("--all --branches"):
		refspecs = []string{everyBranch}
	case refspecs != nil || g.has("--tags"):
	case p.config.DefaultRefspecs(p.remote) != nil:
		refspecs = p.config.DefaultRefspecs(p.remote)
	default:
		for _, branch := range p.namedBranches() {
			p.sends(gitrepo.Heads + branch)
			p.emitBranch(p.action, branch)
		}
	}
	for i, refspec := range refspecs {
		introducesTag := refspec == "tag" && i+1 < len(refspecs)
		if !introducesTag && !p.spent() {
			p.emitRefspec(refspec)
		}
	}
}

// emitRefspec reads [+]SOURCE[:DESTINATION].
func (p *push) emitRefspec(refspec string) {
	action := p.action
	refspec, forced := strings.CutPrefix(strings.ReplaceAll(refspec, printedBranch, unnamedBranch), "+")
	if forced && action == gitPush {
		action = GitForcePush
	}
	source, destination := refspec, ""
	if colon := strings.LastIndex(refspec, ":"); colon >= 0 {
		source, destination = refspec[:colon], refspec[colon+1:]
	}
	if source != "" && action != GitDeleteRef {
		p.sends(source)
	}
	switch {
	case refspec == ":": // every branch that both sides have
		p.sends(everyBranch)
		p.emitRef(action, everyBranch, false)
	case source == "":
		p.emitRef(GitDeleteRef, shortRef(destination), false)
	case action == GitDeleteRef:
		p.emitRef(action, shortRef(source), false)
	case destination != "":
		p.emitRef(action, shortRef(destination), shortRef(source) == shortRef(destination))
	case source == "HEAD" || source == "@":
		for _, branch := range p.namedBranches() {
			p.emitRef(action, branch, true)
		}
	default:
		p.emitBranch(action, shortRef(source))
	}
}

// emitBranch emits the push of a branch or tag whose destination is left to git's settings.
func (p *push) emitBranch(action, branch string) {
	if p.config.PushesToUpstream() && slices.Contains(p.from.created, branch) {
		p.unresolved("it pushes a new branch to an upstream that is not known yet")
	}
	destination, forced := p.config.Destination(p.remote, p.from.follow(branch))
	if forced && action == gitPush {
		action = GitForcePush
	}
	p.emitRef(action, shortRef(destination), true)
}

// namedBranches returns the branches that may be current. A detached HEAD has no name to push to.
func (p *push) namedBranches() []string {
	branches := slices.DeleteFunc(p.currentBranches(p.from), func(branch string) bool { return branch == "" })
	if len(branches) == 0 || !known(branches...) {
		p.unresolved("the branch that it pushes is only known at run time")
		return nil
	}
	return branches
}

func (p *push) emitRef(action, ref string, toOwnName bool) {
	part := Part{Action: action, Args: map[string][]string{}, Program: "git", Repo: p.from.repo}
	if p.remote != "" {
		part.Args["remote"] = []string{p.remote}
	}
	if action != GitMirror {
		part.Args["ref"] = []string{ref}
		part.Ref.Default = p.from.isDefault(p.remote, ref)
		part.Ref.AssumedCurrent = toOwnName && !IsGlob(ref) && p.from.repo == nil && !p.seesRepository()
	}
	if action != GitMirror && ref == "" {
		p.unresolved("it pushes to a ref without a name")
		return
	}
	p.emit(part)
}

// shortRef returns the name that a person would use. Git also finds main under heads/main.
func shortRef(ref string) string {
	switch ref {
	case gitrepo.Tags + "*":
		return EveryTag
	case everyBranch:
		return ref
	}
	for _, prefix := range []string{gitrepo.Heads, gitrepo.Tags, "heads/", "tags/"} {
		if name, ok := strings.CutPrefix(ref, prefix); ok {
			return name
		}
	}
	return ref
}
