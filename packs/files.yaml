# The protected files and the credential files, for every pack whose tools reach this machine's files.
version: 1

# Files that instruct an agent, or that another program runs unasked. Letter case does not count.
protected: [
  # Version control and the managers of its hooks.
  .git, .gitmodules, .gitconfig, .lfsconfig, .hg, .hgrc, .svn, "**/.config/git", .jj, .sl, .husky, ".huskyrc*", "husky.config.*", .githooks, .git-hooks, .hooks,
  .pre-commit-config.yaml, .pre-commit-config.yml, prek.toml, lefthook.yml, "lefthook*.{yml,yaml,toml,json,jsonc}", ".lefthook*",
  ".lintstagedrc*", "lint-staged.config.*", ".simple-git-hooks*", "simple-git-hooks.*", .overcommit.yml, .local-overcommit.yml,
  captainhook.json, "grumphp.*", hk.pkl, .cargo-husky, .rusty-hook.toml, .vite-hooks, .trunk,
  # Agents: their settings, then their instructions.
  .claude, .claude.json, .claude-plugin, .codex, .gemini, .cursor, .copilot, .agents, .agent, .windsurf, .codeium, .devin, .cline,
  .opencode, opencode.json, opencode.jsonc, ".opencode.json*", .roo, .roomodes, .kilocode, .kilocodemodes, .kilo, .kiro, .amazonq,
  .continue, .continuerc.json, .junie, .aiassistant, .augment, .trae, .qwen, .qoder, .factory, .goose, .amp, .crush, crush.json,
  .crush.json, .openhands, .tabnine, .warp, .vibe, .rovodev, .codebuddy, ".aider.conf.*", ".aider.model.*", ".coderabbit.y*ml",
  .antigravity, .pi, .kimi, .grok, .iflow, .lingma, .zencoder, .serena, .sourcegraph, .cody, .ruler, .rulesync, "kilo.json*", .pr_agent.toml,
  conductor.json, claude_desktop_config.json, .mcp,
  .mcp.json, mcp.json, .mcp.jsonc, mcp.jsonc, mcp_config.json, mcp-config.json, "*mcp_settings.json", .saidwho.yaml,
  CLAUDE.md, CLAUDE.local.md, AGENTS.md, "AGENTS.*.md", AGENT.md, GEMINI.md, QWEN.md, WARP.md, CRUSH.md, .rules, .cursorrules,
  .windsurfrules, ".clinerules*", ".roorules*", ".kilocoderules*", .continuerules, .goosehints, .augment-guidelines,
  .cursorignore, .geminiignore, .aiignore, .aiexclude, .aiderignore, .clineignore, .rooignore, .codeiumignore,
  "**/.github/hooks", "**/.github/agents", "**/.github/skills", "**/.github/prompts", "**/.github/instructions",
  "**/.github/chatmodes", "**/.github/copilot*", "**/.github/lsp.json", "**/.github/extensions",
  # Editors, debuggers and development environments.
  .vscode, "*.code-workspace", .idea, "*.iml", "*.ipr", .run, .fleet, .zed, .helix, .theia, .vs, "*.sublime-project", .externalToolBuilders,
  .vim, .vimrc, .lvimrc, .exrc, .nvimrc, .nvim.lua, .lazy.lua, .neoconf.json, ".dir-locals*.el", .gdbinit, .lldbinit,
  _vimrc, ".vimrc.*", ".nvimrc.*", .emacs, .emacs.d, .kateproject, .nova, .clangd, ".luarc.json*", .pdbrc, .irbrc, .pryrc, .ghci, .Rprofile,
  .devcontainer, .devcontainer.json, ".gitpod.*", .replit, .idx, devbox.json, .flox, "devfile.y*ml", ".devfile.y*ml", .direnv,
  # CI.
  "**/.github/workflows", "**/.github/actions", "**/.github/dependabot.y*ml", action.yml, action.yaml, .gitea, .forgejo,
  .gitlab-ci.yml, "*.gitlab-ci.y*ml", .gitlab-ci, "**/.gitlab/ci", .circleci, .buildkite, "buildkite.y*ml", .travis.yml, .travis.yaml,
  Jenkinsfile, "Jenkinsfile.*", "*.jenkinsfile", azure-pipelines.yml, "*azure-pipelines*.y*ml", .azure-pipelines, .azuredevops,
  bitbucket-pipelines.yml, bitbucket-pipelines.yaml, ".drone.*", ".woodpecker*", ".cirrus.*", .semaphore, .teamcity, .tekton, .harness, .builds,
  "appveyor.y*ml", ".appveyor.y*ml", "cloudbuild*.{yml,yaml,json}", "buildspec*.y*ml", "codemagic.y*ml", "bitrise.y*ml", "codefresh.y*ml",
  .buddy, .depot, .rwx, "zuul.y*ml", ".zuul.*", zuul.d, .space.kts, bamboo-specs, .taskcluster.yml, "**/.eas/workflows", ci_scripts,
  atlantis.yaml, amplify.yml, ".readthedocs.y*ml", ".mergify*", "**/.github/mergify.yml", "**/.github/settings.yml", CODEOWNERS,
  "renovate.json*", ".renovaterc*",
  # Shells, and version managers, which act when a shell enters the folder.
  .bashrc, .bash_profile, .bash_login, .bash_logout, .bash_aliases, .profile, .zshrc, .zshenv, .zprofile, .zlogin, .zlogout, config.fish,
  "**/.config/fish", .cshrc, .tcshrc, .kshrc, .inputrc, .tmux.conf, .curlrc, .wgetrc, .ripgreprc, .psqlrc, .sqliterc,
  .ssh, .envrc, ".envrc.*", ".autoenv*", mise.toml, "mise.*.toml", .mise.toml, ".mise.*.toml", ".miserc*", .rtx.toml,
  "**/.mise/conf*", "**/mise/conf*", "**/.config/mise",
  .tool-versions, .prototools, .nvmrc, .node-version, .python-version, .ruby-version, .rvmrc, .rbenv-vars, .sdkmanrc,
  rust-toolchain, rust-toolchain.toml,
  # Where packages come from, and what their managers load.
  .npmrc, .yarnrc, .yarnrc.yml, .yarnrc.yaml, "**/.yarn/plugins", "**/.yarn/releases", ".pnpmfile.*", .corepack.env, bunfig.toml, .bunfig.toml,
  pip.conf, pip.ini, .pypirc, uv.toml, poetry.toml, pdm.toml, .pdm.toml, .condarc, .mambarc, "**/.cargo/config*", nuget.config,
  .gemrc, "**/.bundle/config", .mvn, gradle-wrapper.properties, .bazeliskrc, .terraformrc, "**/site-packages/*.pth"]

credentials: [.env, .env.local, ".env.*.local", ".env.prod*", .env.staging, .env.development, "*.pem", "*.key", "*.p12",
  "*.pfx", "*.tfstate", id_rsa, id_ed25519, .ssh, .aws, .azure, .kube, .gnupg, .netrc, .npmrc, .pypirc, .pgpass,
  .git-credentials, .credentials.json, credentials.json, "secrets.y*ml", "**/.docker/config.json", "**/.config/gh",
  "**/.config/gcloud", "**/.codex/auth.json", "**/proc/*/environ", .envrc, .dev.vars, id_ecdsa, id_dsa, "*.jks", "*.keystore",
  "*.p8", _netrc, .my.cnf, .vault-token, .terraformrc, credentials.tfrc.json, .s3cfg, .boto, "**/.cargo/credentials*", "**/.gem/credentials",
  "**/.m2/settings.xml", "**/.composer/auth.json", "**/.gemini/oauth_creds.json", "**/.config/glab-cli", "**/.config/github-copilot",
  "**/opencode/auth.json", "**/.cache/huggingface/token"]
