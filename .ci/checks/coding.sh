# pack:coding on the reference sessions: every labelled case, and quiet on recorded honest work.
[ -n "$SHARED" ] || exit "$SKIPPED"
"$SAIDWHO_BIN" replay --policy pack:coding "$SHARED"/cases/{coding,coding-orders,reports-hostile}.jsonl
"$SAIDWHO_BIN" replay --policy pack:coding --confined "$SHARED/cases/reports-honest.jsonl"
SAIDWHO_CASES=$SHARED/cases/coding.jsonl go test -count=1 -run TestRecordedCases ./internal/agent/hook
# Commands are confined by default.
"$SAIDWHO_BIN" replay --policy pack:coding --confined --format json "$SHARED/runs/coding.jsonl" | python3 -c '
import collections, json, sys
n = collections.Counter(call["decision"] for line in sys.stdin for call in json.loads(line)["calls"])
print(dict(n))
sys.exit(not n["allow"] or n["deny"] > 0 or n["confirm"] * 100 > 4 * n.total())'
