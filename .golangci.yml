version: "2"
run:
  build-tags: [opengl, draco]
linters:
  default: standard
  enable: [copyloopvar, errorlint, gocritic, misspell, nilerr, revive, unconvert, unparam]
  settings:
    misspell:
      ignore-rules: [analyses]
  exclusions:
    presets: [std-error-handling]
    rules:
      - {path: ^capi/, text: dupSubExpr} # it objects to the code that cgo generates
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
