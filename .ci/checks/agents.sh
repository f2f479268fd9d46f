# The hooks inside the real coding agents, each with a scratch home and a scripted model.
SAIDWHO_AGENTS=$CI_TOOLS/agents/node_modules/.bin go test -count=1 ./internal/agent/hook/realagents
