# shellcheck shell=bash
# Gathers the tools that the walls are tried with, and the plug-ins that the test's Maven registry serves.
if [ ! -x /usr/sbin/sshd ] || ! command -v chromium >/dev/null || ! /usr/bin/python3 -c 'import ensurepip' 2>/dev/null; then
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends openssh-server chromium python3-venv >/dev/null
fi
confine_tools=$CI_TOOLS/confine-1
if [ ! -e "$confine_tools/.installed" ]; then
  rm -rf "$confine_tools"
  mkdir -p "$confine_tools/maven"
  python3 -m pip install --quiet --disable-pip-version-check --target "$confine_tools/uv" uv
  cp -r internal/sandbox/testdata/maven "$confine_tools/maven/project"
  mvn --batch-mode --quiet --file "$confine_tools/maven/project" -Dmaven.repo.local="$confine_tools/maven/repository" test >/dev/null
  rm -r "$confine_tools/maven/project/target"
  touch "$confine_tools/.installed"
fi
export CONFINE_TOOLS=$confine_tools
