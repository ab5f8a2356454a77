#!/bin/sh
# Vets the module, and runs golangci-lint v2:
# the one on PATH, else one that it installs under build/.
set -eu
cd "$(dirname "$0")/.."

version=2.12.2
tools="$PWD/build/golangci-lint-$version"

echo "go vet"
go vet -tags opengl,draco ./...
go vet -tags invariants ./internal/engine
go vet -tags distfiles ./cmd/resmgr ./internal/cli/opendevice

# Distributions' builds may not know their version, but only v2 has this command.
if golangci-lint formatters --help >/dev/null 2>&1; then
	lint=golangci-lint
else
	lint="$tools/bin/golangci-lint"
	if [ ! -x "$lint" ]; then
		echo "installing golangci-lint $version in $tools"
		if ! command -v micromamba >/dev/null || ! micromamba create -q -y -p "$tools" -c conda-forge "golangci-lint=$version"; then
			GOBIN="$tools/bin" go install "github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$version"
		fi
	fi
fi
# The linter files a finding under the file's content, but with its path, and looks there for a nolint comment.
# So a cache that another checkout filled gives false findings once that checkout has moved or gone.
export GOLANGCI_LINT_CACHE="$PWD/build/lint-cache$PWD"

echo "golangci-lint"
"$lint" run --allow-parallel-runners ./...
