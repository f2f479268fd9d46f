package project

import (
	"net/url"
	"os"
	"slices"
	"strings"
)

// A registry is where one family of package managers downloads from. Each field is a list with blanks between its items.
type registry struct {
	public string
	// A mirror is named in one of these variables or files. The project's files are protected ones.
	variables, homeFiles, projectFiles string
}

func registryNamed(name string) registry {
	return map[string]registry{
		"npm": {
			"registry.npmjs.org registry.yarnpkg.com repo.yarnpkg.com jsr.io npm.jsr.io nodejs.org/dist nodejs.org/download",
			"npm_config_registry NPM_CONFIG_REGISTRY YARN_REGISTRY YARN_NPM_REGISTRY_SERVER BUN_CONFIG_REGISTRY",
			".npmrc .yarnrc .yarnrc.yml .bunfig.toml /etc/npmrc /usr/etc/npmrc /usr/local/etc/npmrc",
			".npmrc .yarnrc .yarnrc.yml bunfig.toml",
		},
		"pypi": {
			"pypi.org files.pythonhosted.org github.com/astral-sh/python-build-standalone/releases/download",
			"PIP_INDEX_URL PIP_EXTRA_INDEX_URL UV_INDEX UV_INDEX_URL UV_DEFAULT_INDEX UV_EXTRA_INDEX_URL",
			".config/pip/pip.conf .pip/pip.conf .config/uv/uv.toml /etc/pip.conf /etc/uv/uv.toml",
			"pip.conf uv.toml",
		},
		"go": {"proxy.golang.org sum.golang.org vuln.go.dev", "GOPROXY GOSUMDB", ".config/go/env", ""},
		"cargo": {
			"index.crates.io static.crates.io static.rust-lang.org", "RUSTUP_DIST_SERVER",
			".cargo/config.toml .cargo/config", ".cargo/config.toml",
		},
		"maven": {
			"repo.maven.apache.org repo1.maven.org plugins.gradle.org services.gradle.org maven.google.com " +
				"dl.google.com/dl/android/maven2 repo.clojars.org",
			"MVNW_REPOURL", ".m2/settings.xml .gradle/init.gradle", ".mvn/settings.xml",
		},
		"gem":        {"rubygems.org index.rubygems.org", "", ".gemrc .bundle/config", ".bundle/config"},
		"composer":   {"repo.packagist.org packagist.org", "", ".config/composer/config.json", ""},
		"nuget":      {"api.nuget.org", "", ".nuget/NuGet/NuGet.Config", "nuget.config NuGet.Config"},
		"pub":        {"pub.dev", "PUB_HOSTED_URL", "", ""},
		"hex":        {"repo.hex.pm builds.hex.pm", "HEX_MIRROR", "", ""},
		"playwright": {"cdn.playwright.dev playwright.download.prss.microsoft.com", "PLAYWRIGHT_DOWNLOAD_HOST", "", ""},
	}[name]
}

// PublicAddresses lists where a registry is by default.
func PublicAddresses(name string) (addresses []string) {
	for address := range strings.FieldsSeq(registryNamed(name).public) {
		addresses = append(addresses, "https://"+address)
	}
	return addresses
}

var (
	link = lazily(`https?://[^\s"'<>,|]+`)
	// In a settings file, only such a line names a mirror. Others name a proxy or a schema.
	mirrorLine = lazily(`(?im)^[^#;\n]*(?:registry|index|mirror|url|goproxy|source|<add key|^\s*-? *https?:).*$`)
)

// Mirrors lists the servers that this machine's settings put in a registry's place.
func Mirrors(name, home, workspace string) (servers []string) {
	r := registryNamed(name)
	var texts []string
	for variable := range strings.FieldsSeq(r.variables) {
		texts = append(texts, os.Getenv(variable))
	}
	for _, file := range slices.Concat(placed(home, r.homeFiles), placed(workspace, r.projectFiles)) {
		texts = append(texts, mirrorLine().FindAllString(Read(file), -1)...)
	}
	for _, address := range link().FindAllString(strings.Join(texts, "\n"), -1) {
		// The whole server, since a mirror keeps its files beside its index. A password in the address is dropped.
		if u, err := url.Parse(address); err == nil && u.Hostname() != "" {
			servers = append(servers, u.Scheme+"://"+u.Host)
		}
	}
	return servers
}

func placed(dir, files string) (paths []string) {
	for file := range strings.FieldsSeq(files) {
		if file[0] == '/' {
			paths = append(paths, file)
		} else if dir != "" {
			paths = append(paths, dir+"/"+file)
		}
	}
	return paths
}
