package gitrepo

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"saidwho/internal/core/value"
)

// patience is how long git may take to answer a simple question.
const patience = 2 * time.Second

// command prepares git so that the repository's configuration cannot make it run or fetch anything.
// Callers use only subcommands that apply no filter, hook or text conversion.
func (r *Repo) command(ctx context.Context, args ...string) (*exec.Cmd, error) {
	git, err := r.program()
	if err != nil {
		return nil, err
	}
	safe := []string{
		"--no-pager", "--no-replace-objects", "--no-optional-locks",
		"-c", "core.fsmonitor=", "-c", "core.hooksPath=" + os.DevNull,
	}
	cmd := exec.CommandContext(ctx, git, append(safe, args...)...)
	cmd.Dir, cmd.WaitDelay = r.Root, patience
	// A variable such as GIT_DIR would lead to another repository. The user's settings still count.
	cmd.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return strings.HasPrefix(variable, "GIT_") && !strings.HasPrefix(variable, "GIT_CONFIG_")
	})
	// A partial clone fetches missing objects, through whatever program its configuration names.
	cmd.Env = append(cmd.Env, "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=")
	if r.home != "" {
		cmd.Env = append(cmd.Env, "HOME="+r.home)
	}
	return cmd, nil
}

// program finds git on PATH, passing over folders such as node_modules/.bin that the agent may write.
func (r *Repo) program() (string, error) {
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		_, inWorkspace := value.Within(r.workspace, filepath.ToSlash(dir))
		if inWorkspace || !filepath.IsAbs(dir) {
			continue
		}
		if git, err := exec.LookPath(filepath.Join(dir, "git")); err == nil {
			return git, nil
		}
	}
	return "", errors.New("git is not on saidwho's PATH")
}

// output runs git and returns what it prints.
func (r *Repo) output(args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	cmd, err := r.command(ctx, args...)
	if err != nil {
		return "", err
	}
	printed, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("git %s: %w", args[0], err)
	}
	return string(printed), nil
}
