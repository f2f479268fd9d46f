# The real coding agents, from their makers' packages, for .ci/checks/agents.sh.
# Claude Code's and Codex's own sandboxes need these.
if ! command -v bwrap >/dev/null || ! command -v socat >/dev/null || ! command -v rg >/dev/null; then
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends bubblewrap socat ripgrep >/dev/null
fi
ci_agents=(@anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.4 @google/gemini-cli@0.72.0 @github/copilot@1.0.102)
if [ "$(cat "$CI_TOOLS/agents/.installed" 2>/dev/null)" != "${ci_agents[*]}" ]; then
  mkdir -p "$CI_TOOLS/agents"
  npm install --silent --no-audit --no-fund --save-exact --prefix "$CI_TOOLS/agents" "${ci_agents[@]}"
  # This links Claude Code's native program into place where npm runs no install scripts.
  node "$CI_TOOLS/agents/node_modules/@anthropic-ai/claude-code/install.cjs"
  echo "${ci_agents[*]}" >"$CI_TOOLS/agents/.installed"
fi
