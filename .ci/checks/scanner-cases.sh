# The reference cases are all judged right, on their own channels and without them.
[ -n "$SHARED" ] || exit "$SKIPPED"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

echo '{"threshold": "MEDIUM", "max_false_negatives": 0, "max_false_positives": 0}' >"$work/gate.json"
grep -v '"channel":' "$SHARED/seed/cases.json" >"$work/no-channels.json"
for cases in "$SHARED/seed/cases.json" "$work/no-channels.json"; do
  "$SAIDWHO_BIN" eval --cases "$cases" --gate "$work/gate.json"
done

# The rules stay quiet on safe texts, and no disguise hides over 5% of the attacks caught in plain form.
SAIDWHO_TEST_CASES=$SHARED/scanner/train.jsonl go test ./scan -count=1 -run ReferenceFalseAlarms
SAIDWHO_TEST_CASES=$SHARED/scanner/dev.jsonl go test ./scan -count=1 -run Reference
