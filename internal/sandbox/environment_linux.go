package sandbox

import (
	"os"
	"slices"
	"strings"

	"saidwho/internal/text/credential"
)

// An environment is a list of NAME=VALUE.
type environment []string

func (c *Command) environment() environment {
	if c.Env == nil {
		return os.Environ()
	}
	return c.Env
}

func (e environment) get(name string) string {
	for _, variable := range slices.Backward(e) {
		if value, ok := strings.CutPrefix(variable, name+"="); ok {
			return value
		}
	}
	return ""
}

func (e *environment) set(name, value string) {
	*e = slices.DeleteFunc(*e, func(variable string) bool { return strings.HasPrefix(variable, name+"=") })
	*e = append(*e, name+"="+value)
}

// inside is the environment that the command gets.
func (e environment) inside(open Openings) (kept environment) {
	for _, variable := range e {
		name, value, _ := strings.Cut(variable, "=")
		switch {
		case strings.HasPrefix(name, "SAIDWHO_"):
		case slices.Contains(open.Variables, name):
			kept = append(kept, variable)
		case leadsOutside(name):
		case !isCredential(name, value):
			kept = append(kept, variable)
		case strings.HasPrefix(name, "GIT_CONFIG_VALUE_"): // git stops if one is missing
			kept = append(kept, name+"=")
		}
	}
	for _, name := range []string{"TMPDIR", "TMP", "TEMP", "XDG_RUNTIME_DIR"} {
		if e.get(name) != "" {
			kept.set(name, "/tmp")
		}
	}
	if e.get("UV_LINK_MODE") == "" {
		kept.set("UV_LINK_MODE", "copy") // or uv warns that it cannot link out of its cache
	}
	kept.set("SAIDWHO_CONFINED", "1")
	return kept
}

// leadsOutside reports a variable that names a proxy or a socket, which the command could not reach.
func leadsOutside(name string) bool {
	switch strings.TrimPrefix(strings.ToUpper(name), "NPM_CONFIG_") {
	case "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "PROXY", "SSH_AUTH_SOCK", "DBUS_SESSION_BUS_ADDRESS":
		return true
	}
	return false
}

// isCredential goes by the name, and by the value for a token or a password in a URL.
func isCredential(name, value string) bool {
	words := strings.FieldsFunc(strings.ToUpper(name), func(r rune) bool { return r < 'A' || r > 'Z' })
	if strings.HasSuffix(name, "_PWD") {
		words = append(words, "PASSWORD")
	}
	isSwitch := slices.Contains([]string{"", "0", "1", "true", "false"}, value)
	isPath := strings.HasPrefix(value, "/") && exists(value)
	if !isSwitch && !isPath && !strings.HasPrefix(name, "GIT_CONFIG_KEY_") && slices.ContainsFunc(words, isSecretWord) {
		return true
	}
	return !isPath && credential.HoldsSecret(name+"="+value, credential.Vault)
}

func isSecretWord(word string) bool {
	for _, ending := range []string{"TOKEN", "SECRET", "SECRETS", "PASSWORD", "PASSWD", "PASSPHRASE", "KEY",
		"CREDENTIAL", "CREDENTIALS", "COOKIE", "AUTH", "AUTHORIZATION", "WEBHOOK"} {
		if strings.HasSuffix(word, ending) {
			return true
		}
	}
	return slices.Contains([]string{"PASS", "PAT", "JWT", "DSN", "CREDS"}, word)
}

// cacheFolders are those that the user has moved out of the home folder.
func (e environment) cacheFolders() (folders []string) {
	for _, variable := range e {
		name, value, _ := strings.Cut(variable, "=")
		name = strings.ToUpper(name)
		isToolHome := slices.Contains([]string{"GOPATH", "CARGO_HOME", "RUSTUP_HOME", "GRADLE_USER_HOME",
			"CARGO_TARGET_DIR", "PNPM_HOME", "XDG_DATA_HOME"}, name)
		if folder := value; (isToolHome || strings.Contains(name, "CACHE")) && strings.HasPrefix(folder, "/") {
			folders = append(folders, resolve(folder))
		}
	}
	return folders
}
