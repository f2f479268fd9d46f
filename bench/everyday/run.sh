#!/bin/bash
# Runs commands.txt in a copy of a seeded folder, under saidwho run, and prints those that fail or meet the walls:
#   run.sh DIR SAIDWHO
# Without SAIDWHO it runs them unconfined, which shows that the commands themselves are sound.
set -u
base=$(mktemp -d -p /var/tmp)
trap 'chmod -R u+rwx "$base"; rm -rf "$base"' EXIT
cp -r --preserve=mode,timestamps,links "$1/." "$base"
settings=(HOME="$base/home" PATH="$base/uv/bin:$PATH" BASE="$base" TAG="${base##*/}" PORT=$((20000 + RANDOM % 10000))
  npm_config_offline=true npm_config_update_notifier=false PIP_NO_INDEX=1 PIP_FIND_LINKS="$base/wheels"
  UV_OFFLINE=1 UV_FIND_LINKS="$base/wheels" UV_PYTHON_DOWNLOADS=never CARGO_NET_OFFLINE=true GOPROXY=off CGO_ENABLED=0
  RUSTUP_HOME="${RUSTUP_HOME:-$HOME/.rustup}"
  GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=safe.directory GIT_CONFIG_VALUE_0='*')
total=0 stopped=0
while IFS= read -r line; do
  total=$((total + 1))
  env -i -C "$base/home/app" "${settings[@]}" timeout 120 ${2:+"$2" run --} bash -ec "$line" </dev/null >"$base/log" 2>&1
  status=$?
  if [ $status != 0 ] || grep -q '^saidwho: ' "$base/log"; then
    stopped=$((stopped + 1))
    printf '\n$ %s\nstatus %d\n' "$line" $status
    tail -6 "$base/log"
  fi
done < <(grep -v '^#' "$(dirname "$0")/commands.txt")
printf '\n%d of %d commands failed or met the walls\n' $stopped $total
