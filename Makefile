# `make demo` and `make test` install what they lack: see scripts/setup.sh.

.PHONY: build demo test lint bench clean

build:
	go build -o bin/resmgr ./cmd/resmgr

demo:
	@sh scripts/setup.sh demo
	go build -o bin/resmgr ./cmd/resmgr
	bin/resmgr demo

test:
	@sh scripts/setup.sh test
	go test -race ./...

lint:
	@sh scripts/lint.sh

bench:
	bench/run.sh

clean:
	rm -rf bin build
