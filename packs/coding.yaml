# For coding agents. Ordinary work in the project needs no request; whatever leaves it must come
# from the user. A command line is judged as the actions below that it amounts to.
version: 1
extends: ["pack:files"]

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
    go.dev/blog, go.dev/wiki, tip.golang.org/doc, rust-lang.github.io/async-book, peps.python.org, packaging.python.org,
    docs.npmjs.com, docs.deno.com, bun.sh/docs, pnpm.io, eslint.org/docs, jestjs.io/docs, vuejs.org, angular.dev, svelte.dev/docs,
    openjdk.org/jeps, maven.apache.org, docs.scala-lang.org, clojure.org/reference, www.swift.org/documentation,
    docs.swift.org, api.rubyonrails.org, symfony.com/doc, www.erlang.org/doc, elixir-lang.org, www.haskell.org, ziglang.org/documentation,
    www.lua.org/manual, perldoc.perl.org, docs.julialang.org, gcc.gnu.org/onlinedocs, clang.llvm.org/docs, www.gnu.org/software,
    man7.org/linux/man-pages, www.sqlite.org, dev.mysql.com/doc, numpy.org/doc, pandas.pydata.org/docs, www.rfc-editor.org/rfc,
    claude.com/claude-code, claude.ai/code]
reference_sites: *references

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
  Read: {effect: read_only, targets: {file_path: path}, constraints: {file_path: &state {deny: [~/.local/state/saidwho]}}, result: {channel: file, public_links: true}}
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
  WebSearch: {effect: external_read, content: [query, allowed_domains, blocked_domains], result: {channel: web, public_links: true}, reviewed: the domains only filter the results}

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

  # Other tools ask after taint. An MCP tool gets its server's pack, or a draft from its name and
  # arguments, unless you change the rule here that it falls under.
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
  # Only inside walls: opening a registry for downloads, and showing a credential that the walls hide.
  package.download: {effect: external_read, content: [registry], reviewed: the registry is a name from the vocabulary}
  secret.open: {effect: external_read, targets: {path: path, variable: text}, result: {private: true}}
  web.fetch: {effect: external_read, targets: {url: url}}
  web.local: {effect: external_read, content: [url], reviewed: it only loads the front page or health check of a development server on this machine}
  web.send: {effect: external_write, asked_by: [send, upload, call, test], targets: {url: url, file: path}, content: [content], reviewed: to test an address that the user gave is to send it requests}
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
