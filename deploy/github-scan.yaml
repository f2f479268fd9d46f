# A GitHub Actions workflow that reports prompt injections in a repository as code-scanning alerts.
# Copy it to .github/workflows/, and set the variable SAIDWHO_REPOSITORY to your clone of saidwho.
name: saidwho
on: [push, pull_request]

permissions:
  contents: read
  security-events: write

jobs:
  scan:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          repository: ${{ vars.SAIDWHO_REPOSITORY }}
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - run: CGO_ENABLED=0 go install ./cmd/saidwho
      - uses: actions/checkout@v5
      - name: Scan the text that agents read
        # As one folder: that gives one report for any number of files, and follows no link out of it.
        run: |
          mkdir "$RUNNER_TEMP/text"
          git ls-files -z '*.md' '*.txt' '*.html' | git checkout-index -z --stdin --prefix="$RUNNER_TEMP/text/"
          cd "$RUNNER_TEMP/text"
          saidwho scan --format sarif . > ../saidwho.sarif
      - uses: github/codeql-action/upload-sarif@v4
        if: ${{ !cancelled() }}
        with:
          sarif_file: ${{ runner.temp }}/saidwho.sarif
