#!/usr/bin/env bash
# Installs srt and times the walls beside it. bubblewrap, socat and ripgrep come from Debian.
set -euo pipefail
peers=$(mktemp -d -p /var/tmp)
trap 'rm -rf "$peers"' EXIT
npm install --silent --prefix "$peers" @anthropic-ai/sandbox-runtime
PATH=$peers/node_modules/.bin:$PATH go -C "$(dirname "$0")/.." run ./walls "$@"
