package hook

import (
	"cmp"
	"context"
	"net/url"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"saidwho/internal/core/opening"
	"saidwho/internal/sandbox"
)

// open gives a command the openings of its decision.
func open(ctx context.Context, c *sandbox.Command, set opening.Set) {
	c.Open = sandbox.Openings{Ports: set.Ports, Sockets: set.Sockets, Read: set.Read, Write: set.Write, Variables: set.Variables}
	tokens := map[string]string{}
	for _, host := range set.Hosts {
		opened := sandbox.Host{Address: host.Address, Purpose: host.Purpose, Refs: host.Refs, GitFolder: host.GitFolder}
		if token, variable := forgeToken(ctx, host, tokens); token != "" {
			// The proxy adds the token. The program only needs to believe that it has one.
			opened.Authorization = "Bearer " + token
			c.Env = slices.DeleteFunc(c.Env, func(set string) bool { return strings.HasPrefix(set, variable+"=") })
			c.Env, c.Open.Variables = append(c.Env, variable+"=added-by-saidwho"), append(c.Open.Variables, variable)
		}
		c.Open.Hosts = append(c.Open.Hosts, opened)
	}
}

// forgeToken finds the token as the forge's program would, and names the variable that it reads first.
// A forge has several openings, so asked keeps what the program has answered.
func forgeToken(ctx context.Context, host opening.Host, asked map[string]string) (token, variable string) {
	ask := func(args ...string) string {
		key := strings.Join(args, " ")
		if _, ok := asked[key]; !ok {
			asked[key] = printed(ctx, host.Login, args...)
		}
		return asked[key]
	}
	_, address, hasScheme := strings.Cut(host.Address, "://")
	if !hasScheme {
		address = host.Address
	}
	u, err := url.Parse("//" + address)
	if err != nil {
		return "", ""
	}
	switch name := strings.TrimPrefix(u.Host, "api."); host.Login {
	case "gh": // it looks at the variables itself
		if name == "github.com" || name == "uploads.github.com" {
			return ask("auth", "token", "--hostname", "github.com"), "GH_TOKEN"
		}
		return ask("auth", "token", "--hostname", name), "GH_ENTERPRISE_TOKEN"
	case "glab":
		return cmp.Or(os.Getenv("GITLAB_TOKEN"), ask("config", "get", "token", "--host", name)), "GITLAB_TOKEN"
	}
	return "", ""
}

// printed runs a program outside the walls, and so away from the project and from any program that lies in it.
func printed(ctx context.Context, program string, args ...string) string {
	here, _ := os.Getwd() // without one there is no project
	path, err := exec.LookPath(program)
	if workspace := Workspace(here); err != nil || workspace != "" && strings.HasPrefix(Resolve(path), workspace+"/") {
		return ""
	}
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, path, args...)
	cmd.Dir = "/"
	out, _ := cmd.Output() // with no token, the program says that the user must log in
	return strings.TrimSpace(string(out))
}
