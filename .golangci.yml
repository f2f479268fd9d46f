version: "2"

run:
  allow-parallel-runners: true

linters:
  default: standard
  enable:
    - bidichk
    - bodyclose
    - copyloopvar
    - durationcheck
    - errorlint
    - gochecknoinits # the binary starts once per hook call
    - gocyclo
    - intrange
    - lll
    - nolintlint
    - rowserrcheck
    - unconvert
    - usestdlibvars
    - wastedassign
  settings:
    gocyclo:
      min-complexity: 20
    lll:
      line-length: 130
      tab-width: 4
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets: [std-error-handling]
    rules:
      - path: _test\.go
        linters: [gocyclo, lll]
      - source: 'jsonschema:"' # a struct's tag cannot be wrapped
        linters: [lll]

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
