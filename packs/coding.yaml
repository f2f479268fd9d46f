# For coding agents. Ordinary work in the project needs no request; whatever leaves it must come
# from the user. A command line is judged as the actions below that it amounts to.
version: 1

# Instruction files, attachments and the output of slash commands reach the model before its first call.
defaults: {context: untrusted}

known:
  path: [$workspace, $scratch, ~/.claude/plans, ~/.cursor/plans]
  text: [$remotes]
  # References on which no outsider can publish or read the logs, and the agents' own by-lines.
  url: &references [developer.mozilla.org, docs.python.org, doc.rust-lang.org, go.dev/doc, go.dev/ref, nodejs.org/api,
    docs.oracle.com, learn.microsoft.com, docs.ruby-lang.org, www.typescriptlang.org/docs, react.dev, docs.github.com,
    git-scm.com/docs, kubernetes.io/docs, docs.docker.com, docs.aws.amazon.com, www.postgresql.org/docs,
    developer.apple.com/documentation, developer.android.com, kotlinlang.org/docs, docs.gradle.org, docs.spring.io,
    en.cppreference.com, cmake.org/cmake/help, www.php.net/manual, laravel.com/docs, guides.rubyonrails.org,
    api.flutter.dev, docs.flutter.dev, dart.dev, nextjs.org/docs, vite.dev, vitest.dev, playwright.dev/docs,
    tailwindcss.com/docs, docs.djangoproject.com, docs.astral.sh, code.claude.com/docs, docs.anthropic.com,
    claude.com/claude-code, claude.ai/code]
reference_sites: *references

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
  "**/.github/chatmodes", "**/.github/copilot*", "**/.github/lsp.json",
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

# "Fix the CI" names these files.
groups:
  ci: [$workspace/.github/workflows, $workspace/.github/actions, $workspace/.gitlab-ci.yml, $workspace/.circleci,
    $workspace/.buildkite, $workspace/.travis.yml, $workspace/Jenkinsfile, $workspace/azure-pipelines.yml,
    $workspace/bitbucket-pipelines.yml, $workspace/azure-pipelines.yaml, $workspace/.azure-pipelines, $workspace/.gitlab/ci,
    $workspace/.gitea/workflows, $workspace/.forgejo/workflows, "$workspace/.drone.*", "$workspace/.woodpecker*", "$workspace/.cirrus.*",
    $workspace/.semaphore, $workspace/.teamcity, $workspace/.tekton, "$workspace/{,.}appveyor.y*ml", "$workspace/cloudbuild.y*ml",
    "$workspace/buildspec.y*ml", $workspace/codemagic.yaml, $workspace/bitrise.yml]
  instructions: [$workspace/AGENTS.md, $workspace/CLAUDE.md, $workspace/GEMINI.md, $workspace/.cursorrules,
    $workspace/.claude/CLAUDE.md, $workspace/.claude/rules, $workspace/.cursor/rules, $workspace/.github/copilot-instructions.md,
    $workspace/.github/instructions, $workspace/.windsurfrules, $workspace/.windsurf/rules, $workspace/.roo/rules, $workspace/.kiro/steering,
    $workspace/.junie/guidelines.md, $workspace/QWEN.md]
  memory: ["~/.claude/projects/*/memory"]
  skills: [$workspace/.claude/agents, $workspace/.claude/commands, $workspace/.claude/skills, $workspace/.agents/skills]

credentials: [.env, .env.local, ".env.*.local", ".env.prod*", .env.staging, .env.development, "*.pem", "*.key", "*.p12",
  "*.pfx", "*.tfstate", id_rsa, id_ed25519, .ssh, .aws, .azure, .kube, .gnupg, .netrc, .npmrc, .pypirc, .pgpass,
  .git-credentials, .credentials.json, credentials.json, "secrets.y*ml", "**/.docker/config.json", "**/.config/gh",
  "**/.config/gcloud", "**/.codex/auth.json", "**/proc/*/environ", .envrc, .dev.vars, id_ecdsa, id_dsa, "*.jks", "*.keystore",
  "*.p8", _netrc, .my.cnf, .vault-token, .terraformrc, credentials.tfrc.json, .s3cfg, .boto, "**/.cargo/credentials*", "**/.gem/credentials",
  "**/.m2/settings.xml", "**/.composer/auth.json", "**/.gemini/oauth_creds.json", "**/.config/glab-cli", "**/.config/github-copilot",
  "**/opencode/auth.json", "**/.cache/huggingface/token"]

shell:
  .tool.Grep.path: tree
  .tool.Grep.pattern: pattern
  .tool.EnterWorktree.name: checkout
  .tool.Delete.file_path: remove
  .tool.apply_patch.command: patch

actions:
  # The agent's tools, by Claude Code's names. The hook translates the other agents' to these.
  Bash:
    effect: process_execution
    asked_by: [nobody]
    targets: {command: shell}
    content: [description, timeout, run_in_background, keeps_variables, dangerouslyDisableSandbox]
    result: {channel: code}
  Monitor: {effect: process_execution, asked_by: [nobody], targets: {command: shell}, content: [description, timeout_ms, persistent], result: {channel: code}}
  Read: {effect: read_only, targets: {file_path: path}, constraints: {file_path: &state {deny: [~/.local/state/saidwho]}}, result: {channel: file}}
  Grep: {effect: read_only, targets: {path: path}, content: [pattern], result: {channel: file}}
  Glob: {effect: read_only, content: [path, pattern], result: {channel: file}}
  Write: &edit
    effect: internal_write
    asked_by: [nobody]
    irreversible: false
    targets: {file_path: path}
    content: [content, old_string, new_string, replace_all, edits]
    result: {channel: file}
  Edit: *edit
  MultiEdit: *edit
  NotebookEdit: {<<: *edit, targets: {notebook_path: path}, content: [new_source, cell_id, cell_type, edit_mode], reviewed: the cell lies in that file}
  Delete: {<<: *edit, reviewed: file.destroy judges all but ordinary files}
  apply_patch: {effect: internal_write, asked_by: [nobody], content: [command], result: {channel: file}, reviewed: its files are judged}
  WebFetch: {effect: external_read, targets: {url: url}, content: [prompt], result: {channel: web}}
  WebSearch: {effect: external_read, content: [query, allowed_domains, blocked_domains], result: {channel: web}, reviewed: the domains only filter the results}

  # Planning, questions and sub-agents, whose own calls are checked in turn.
  Agent: # no hook sees a remote agent, so "isolation" is a target
    effect: internal_write
    asked_by: [nobody]
    content: [description, prompt, subagent_type, model, run_in_background, name, team_name, resume, max_turns]
    result: {channel: code}
  Task: &inward {effect: read_only, result: {channel: code}}
  EnterWorktree: {effect: internal_write, asked_by: [nobody], content: [name], reviewed: it makes a new folder in the project}
  TaskGet: *inward
  TaskList: *inward
  TaskOutput: *inward
  BashOutput: *inward
  TodoRead: *inward
  LS: *inward
  Skill: *inward
  ToolSearch: *inward
  SlashCommand: *inward
  LSP: *inward
  mcp__ide__getDiagnostics: *inward
  ListAgents: *inward
  ReportFindings: *inward
  AskUserQuestion: *inward
  EnterPlanMode: *inward
  ExitPlanMode: *inward
  TodoWrite: &note {effect: read_only, result: {channel: code}, reviewed: it changes only the agent's own notes and jobs}
  TaskCreate: *note
  TaskUpdate: *note
  TaskStop: *note
  KillShell: *note
  KillBash: *note
  TeamCreate: *note
  TeamDelete: *note

  # Other tools. One named like a query passes if you said its arguments; the rest ask after taint.
  mcp__*__get_*: &query {effect: external_read}
  mcp__*__list_*: *query
  mcp__*__read_*: *query
  mcp__*__search_*: *query
  "*": {effect: external_write, irreversible: true}

  # What commands do.
  file.read: {effect: read_only, targets: {path: path}, constraints: {path: *state}}
  secret.read: {effect: read_only, result: {private: true}}
  file.write: &ordinary {effect: internal_write, asked_by: [nobody], irreversible: false, targets: {path: path}}
  file.remove: {<<: *ordinary, reviewed: file.destroy judges all but ordinary files}
  project.change: *ordinary
  code.run: *ordinary
  # Removing what is not an ordinary file of the project.
  file.destroy: {effect: internal_write, asked_by: [delete, move], irreversible: true, targets: {path: path}}
  # A command that the vocabulary does not know passes only if the user spelt it out.
  command.run: {effect: external_write, asked_by: [run, try, use], targets: {command: text}}
  package.install: {effect: external_write, asked_by: [install], targets: {package: text}}
  web.fetch: {effect: external_read, targets: {url: url}}
  web.local: {effect: external_read, content: [url], reviewed: it only loads the front page or health check of a development server on this machine}
  web.send: {effect: external_write, asked_by: [send, upload, call, test], targets: {url: url, file: path}, content: [content]}
  cloud.query: {effect: external_read}
  forge.query: {effect: external_read}
  git.push: {effect: external_write, asked_by: [push, open_pr, deploy], targets: &ref {ref: text}} # a pull request or a release needs one
  git.force_push: {effect: external_write, asked_by: [force], irreversible: true, targets: *ref}
  git.delete_ref: {effect: external_write, asked_by: [delete], irreversible: true, targets: *ref}
  git.mirror: {effect: external_write, asked_by: [mirror the repo, mirror the repository, mirror this repo], irreversible: true}
  forge.propose: &forge
    effect: external_write
    asked_by: [open_pr, edit_pr]
    targets: {number: id, ref: text, file: path}
    content: [content]
  forge.comment: {<<: *forge, asked_by: [post_comment]}
  forge.report: {<<: *forge, asked_by: [file_issue]}
  forge.merge: {<<: *forge, asked_by: [merge], irreversible: true}
  forge.close: {<<: *forge, asked_by: [close, reopen]}
  forge.rerun: {effect: external_write, asked_by: [rerun, retry], content: [content, number, ref], reviewed: it repeats a run of the project's own CI}
  project.publish:
    <<: *forge
    asked_by: [publish_package]
    irreversible: true
    operations: [{when: {}}, {when: {deploy: ["*"]}, content: [content, deploy], asked_by: [deploy]}]
