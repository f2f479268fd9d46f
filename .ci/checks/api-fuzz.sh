# shellcheck shell=bash
# Fuzzes the service from its own OpenAPI document, as an agent and as an admin.
version=4.32.5
tool=$CI_TOOLS/schemathesis-$version
if [ ! -x "$tool/bin/schemathesis" ]; then
  python3 -m venv "$tool"
  "$tool/bin/pip" install --quiet "schemathesis==$version"
fi

work=$(mktemp -d)
export SAIDWHO_HOME=$work/home
"$SAIDWHO_BIN" serve --listen 127.0.0.1:0 --policy internal/service/servicetest/testdata/policy.yaml 2>"$work/log" &
server=$!
trap 'kill $server; wait $server; rm -rf "$work"' EXIT
until url=$(grep -o 'http://127.0.0.1:[0-9]*' "$work/log"); do
  kill -0 $server
  sleep 0.1
done

fuzz() (
  cd "$work"
  "$tool/bin/schemathesis" run "$url/openapi.json" --seed 1 --max-examples "${FUZZ_EXAMPLES:-25}" --phases coverage,fuzzing \
    --header "Authorization: Bearer $("$SAIDWHO_BIN" tokens create --role "$1")" "${@:2}" \
    --checks not_a_server_error,status_code_conformance,response_schema_conformance,ignored_auth
)
fuzz agent --include-path-regex '^/v1/(scan|sessions)'
fuzz admin --exclude-path-regex '^/v1/(scan|sessions)'
"$SAIDWHO_BIN" audit verify
