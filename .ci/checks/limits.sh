# shellcheck shell=bash
# Every limit, just under and far over, with the real binary under a cap on memory and processor time.
# A row is: try MEGABYTES 'what the output must match' COMMAND. The output ends in "exit STATUS".
# ONLY=pattern runs the rows that match, and VERBOSE=1 shows what each took.
here=$PWD/.ci/checks/limits
peer=("$(python3 -c 'import sys; print(sys.executable)')" -S "$here/peer.py")
policy=$PWD/internal/service/servicetest/testdata/policy.yaml
work=$(mktemp -d)
cd "$work"
export HOME=$work SAIDWHO_HOME=$work/state GOMAXPROCS=2
failed=0

text() { "${peer[@]}" text "$@" 2>/dev/null; }
capped() { exec timeout 60 prlimit --data=$((cap << 20)) --cpu=15 "$SAIDWHO_BIN" "$@"; }
saidwho() { (capped "$@"); }
try() {
  [[ ${*:2} =~ ${ONLY:-} ]] || return 0
  local cap=$1 want=$2 status=0 started=${EPOCHREALTIME/./}
  "${@:3}" >output 2>&1 || status=$?
  output="$(head -c 2000 output) $(tail -c 2000 output) exit $status"
  if [[ ! $output =~ $want ]] || grep -aqE "^(fatal error|panic|runtime/cgo):" output; then # Go dies with status 2 too
    echo "line ${BASH_LINENO[0]}: want /$want/, got: ${output:0:300} ... ${output: -200}"
    failed=1
  fi
  [ -z "${VERBOSE:-}" ] || echo "line ${BASH_LINENO[0]}: $(((${EPOCHREALTIME/./} - started) / 1000)) ms"
}

# post serves one request: post PATH FILE [FLAG OF serve...].
post() {
  : >log
  capped serve --listen 127.0.0.1:0 --policy "$policy" "${@:3}" 2>log &
  local server=$! url
  until url=$(grep -om1 '"url":"http://127.0.0.1:[0-9]*' log); do kill -0 $server && sleep 0.02 || return; done
  local curl=(curl -sS --noproxy '*' -H "Authorization: Bearer $token" -H Content-Type:application/json)
  "${curl[@]}" -o /dev/null "${url:7}/v1/sessions" -d "{\"id\": \"$server\"}"
  "${curl[@]}" -w ' status %{http_code}' -X POST "${url:7}${1/SESSION/sessions/$server}" -T - <"$2" || true
  kill $server && wait $server || { head -3 log && false; }
}
chat() { post /v1/chat/completions "$1" --upstream "$upstream"; }
gateway() {
  echo '{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{}}}' >hello
  text '{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"read_page","arguments":' "$@" '}}\n' |
    cat hello - | saidwho mcp --policy "$policy" -- "${peer[@]}" mcp
}
hook() { text "{\"session_id\":\"$RANDOM\",\"cwd\":\"$work/app\",\"hook_event_name\":" "$@" | saidwho hook claude-code; }
lint() { text 'version: 1\n' "$@" >policy.yaml && saidwho policy lint policy.yaml; }

cap=200
token=$(saidwho tokens create --role agent 2>/dev/null)
exec 3< <(exec "${peer[@]}" model 2>/dev/null)
model=$!
trap 'kill $model; rm -rf "$work"' EXIT
read -r upstream <&3
truncate --size 10G huge
prose='Lunch is at one. ' # 17 bytes: 980,000 are just under 16 MiB, and 3,900,000 under 64 MiB

# shellcheck source=/dev/null
source "$here/table.sh"
exit $failed
