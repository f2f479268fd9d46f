# The wheel builds, installs without Go or a network, and passes its tests on the oldest Python and, with the
# agent frameworks, on this machine's. The source passes strict mypy.
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export UV_CACHE_DIR=$CI_TOOLS/uv-cache UV_PYTHON_DOWNLOADS=never
uv() { "$SAIDWHO_UV" --quiet "$@"; }

"$SAIDWHO_OLDEST_PYTHON" -m venv "$work/oldest"
"$work/oldest/bin/pip" wheel --quiet --wheel-dir "$work" ./python
env PATH=/nowhere "$work/oldest/bin/pip" install --quiet --no-index "$work"/saidwho-*-py3-none-*_*.whl
"$work/oldest/bin/saidwho" --version
uv pip install --python "$work/oldest" pytest==8.4.2 injectionshield==0.1.0
"$work/oldest/bin/pytest" -q -p no:cacheprovider python \
  --ignore python/tests/test_adapters.py --ignore python/tests/test_outside_text.py

uv venv --python "$(command -v python3)" "$work/frameworks"
wheel=$(echo "$work"/saidwho-*.whl)
uv pip install --python "$work/frameworks" -r python/requirements-dev.txt \
  "${wheel}[openai-agents,langgraph,pydantic-ai]"
"$work/frameworks/bin/pytest" -q -p no:cacheprovider python
SAIDWHO_TEST_PYTHON=$work/frameworks/bin/python go test -count=1 ./internal/cli/surfacetest -run Alike/python
cd python && "$work/frameworks/bin/mypy" --cache-dir "$CI_TOOLS/mypy-cache"
