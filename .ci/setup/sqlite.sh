# shellcheck shell=bash
# The documented backup is tested with SQLite's own shell.
if ! command -v sqlite3 >/dev/null; then
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends sqlite3 >/dev/null
fi
