#!/bin/bash
# Seeds a project, and lists the everyday commands that fail or meet the walls in it.
set -euo pipefail
cd "$(dirname "$0")"
work=$(mktemp -d -p /var/tmp)
trap 'chmod -R u+rwx "$work"; rm -rf "$work"' EXIT
CGO_ENABLED=0 go -C ../.. build -o "$work/saidwho" ./cmd/saidwho
./seed.sh "$work/seed" >&2
./run.sh "$work/seed" "$work/saidwho" | grep -E '^\$ |^[0-9]+ of ' | sed 's/^/    /'
