# shellcheck shell=bash
# Debian's Chromium, with Playwright and axe-core under $CONSOLE_TOOLS.
console_list=internal/service/console/testdata/browser/package.json
export CONSOLE_TOOLS
CONSOLE_TOOLS=$CI_TOOLS/console-$(cksum <"$console_list" | cut -d' ' -f1)
if ! command -v chromium >/dev/null; then
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends chromium fonts-liberation >/dev/null
fi
if [ ! -e "$CONSOLE_TOOLS/.installed" ]; then
  mkdir -p "$CONSOLE_TOOLS"
  cp "$console_list" "$CONSOLE_TOOLS"
  npm install --silent --ignore-scripts --no-audit --no-fund --prefix "$CONSOLE_TOOLS"
  touch "$CONSOLE_TOOLS/.installed"
fi
