# `make demo` and `make test` install what they lack: see scripts/setup.sh.

.PHONY: api arm64-drivers build install demo test test-drivers test-reference lint sweep soak mutants bench dist portable cross clean

# The command's OpenGL device and Draco need the system's headers. Without them they are left out.
# The shell asks, since make would do so before setup.sh has run.
OPENGL = $$( { [ "$$(uname)" != Linux ] || pkg-config --exists gl 2>/dev/null; } && echo opengl,)
DRACO = $$(echo '\#include <draco/draco_features.h>' | "$$(go env CXX)" -x c++ -E - >/dev/null 2>&1 && echo draco,)
# With nodynamic, AVIF is decoded by the libavif that is built in, whatever the system has.
TAGS = -tags=$(OPENGL)$(DRACO)nodynamic

# Packages that start no goroutine and hold no lock, or whose tests are about other processes: the race detector has nothing to find.
SERIAL = /($(SERIAL_PUBLIC)|internal/($(SERIAL_INTERNAL)|$(SERIAL_TOOLS)))(/|$$)
SERIAL_PUBLIC = suballoc|pixel|budget|api|docs|capi|cmd/resmgr|shaders|device/opengl|loader/(avif|internal/(fastjpeg|fastpng|gltf))|examples/(viewer-gl|viewer-vk|internal/objects)
SERIAL_INTERNAL = base/(bytesize|glob|text)|formats|engine/(policy|feedback|pagetable)|record/(registry|file|trace)|daemon/fairshare|driver/(vulkan/vk|sim/tiling)
SERIAL_TOOLS = cli/(simulate|replay|diff|manpage|calibrate|perfetto)|dev/(apirecord|browser|clib|dist|mutants)|interpose/[a-z]+

# The engine's random workloads, which run once more with a recount after each call. Under the race detector that takes minutes.
MODELS = AgainstTheModel|ManyGoroutines|RandomStreaming|WhateverCanGoOn|Plain|ALane|ShortPath

build:
	go build $(TAGS) -o bin/resmgr ./cmd/resmgr

# The command, and the library for C and C++: see docs/c.md.
PREFIX = /usr/local
install:
	go build $(TAGS) -ldflags='-X main.release=$(VERSION)' -o '$(DESTDIR)$(PREFIX)/bin/resmgr' ./cmd/resmgr
	go run ./internal/dev/clib/install -prefix '$(DESTDIR)$(PREFIX)' -version '$(VERSION)'

demo:
	@sh scripts/setup.sh demo
	go build $(TAGS) -o bin/resmgr ./cmd/resmgr
	bin/resmgr demo

test:
	@sh scripts/setup.sh test
	go test -tags opengl,$(DRACO) $(TESTFLAGS) ./...
	go test -tags invariants $(TESTFLAGS) -run '$(MODELS)' ./internal/engine
	GORACE=atexit_sleep_ms=0 go test -tags opengl,$(DRACO) $(TESTFLAGS) -vet=off -race -short $$(go list ./... | grep -Ev '$(SERIAL)')

# The tests of Vulkan again, on a newer lavapipe and validation layer than Debian's, and those of the drop-in for VMA.
# The drivers and VMA's header come from conda-forge.
test-drivers:
	@sh scripts/setup.sh test
	@sh scripts/mesa26.sh
	go build -o build/on ./internal/dev/realdriver/on
	go test -tags opengl $(TESTFLAGS) -exec "'$(CURDIR)/build/on' mesa26" -count=1 \
		-run 'OtherDrivers|Validation|AttachedConformance|Sparse' ./internal/engine ./device/vulkan ./internal/driver/vulkan ./internal/dev/realdriver
	go test -tags opengl $(TESTFLAGS) -exec "'$(CURDIR)/build/on' mesa26-discrete" -count=1 \
		-run 'UploadersOnOtherDrivers|QueuesOnOtherDrivers|Sparse' ./internal/engine ./device/vulkan ./internal/driver/vulkan
	go test -tags opengl $(TESTFLAGS) -exec "'$(CURDIR)/build/on' mesa26" -count=1 ./examples/internal/objects
	go test -tags opengl $(TESTFLAGS) -exec "'$(CURDIR)/build/on' mesa26" -count=1 -skip 'RADV|Window' ./examples/virtual
	RESMGR_VMA='$(CURDIR)/build/mesa26/include' go test $(TESTFLAGS) -run VMA ./capi/ctest

# Compares the decoders of Basis and meshopt with three.js's and meshoptimizer's, which come from npm.
test-reference:
	@sh scripts/npm.sh
	RESMGR_NPM='$(CURDIR)/build/npm' go test $(TESTFLAGS) -run Reference ./loader/internal/...

# The short tests as Windows programs under Wine, and then the Windows archive as its users meet it. With CI=true a missing driver fails.
# Wine kills a process that is slow to exit, so `start` is there to pass on the status.
WINDOWS = GOOS=windows GOARCH=amd64 CGO_ENABLED=1 CC=x86_64-w64-mingw32-gcc CXX=x86_64-w64-mingw32-g++ CGO_CPPFLAGS=-DAPIENTRY=__stdcall
.PHONY: test-windows
test-windows:
	@sh scripts/setup.sh windows
	CI=true $(WINDOWS) sh scripts/wine.sh go test -trimpath -tags opengl,nodynamic -vet=all -exec 'wine start /exec' -short \
		-ldflags="-extldflags '\"-L$(CURDIR)/build/wine/sdk\"'" $(TESTFLAGS) ./...
	CI=true sh scripts/wine.sh go test -trimpath -tags wine -count=1 -timeout 20m -run Windows $(TESTFLAGS) ./capi/ctest

# The short tests as programs for arm64, under qemu-user. Left out are the examples that link a window system or Vulkan,
# and the packages whose tests are about the source, the manual or installing.
NOT_ON_ARM64 = /(examples(/(deferred|virtual|viewer-..|internal/.*|tutorial.*))?|api|docs|internal/dev/(apirecord|dist|mutants))$$
.PHONY: test-arm64 release-check
test-arm64:
	@sh scripts/setup.sh arm64
	sh scripts/arm64.sh test -trimpath -vet=off -short $(TESTFLAGS) \
		$$(go list -f '{{if or .TestGoFiles .XTestGoFiles}}{{.ImportPath}}{{end}}' ./... | grep -Ev '$(NOT_ON_ARM64)')

# What CI has no time for. Run it before a release.
release-check: cross test-windows test-arm64

lint:
	@sh scripts/lint.sh

# Each device gets a process of its own, whose memory is then that device's alone.
OPS = 10000000
soak:
	@sh scripts/setup.sh test
	for api in vulkan opengl; do \
		nice go test ./internal/dev/soak -v -timeout 2h -run TestSoak/$$api -ops $(OPS) -validate=false || exit; \
	done

# Compares layouts with v3dv, turnip, panvk and NVK, as CHIP:LAYOUT. The script `on` says what it needs and downloads.
ARM64_CHIPS = pi4:raspberry-pi4-v3dv adreno650:quest2-adreno650 adreno740:quest3-adreno740 mali-g52:mali-g52 \
	kepler:nvidia-gtx660ti turing:nvidia-rtx2060-bar ada:nvidia-rtx4070-rebar
arm64-drivers:
	CGO_ENABLED=1 GOARCH=arm64 CC=aarch64-linux-gnu-gcc go build -o build/arm64-drivers ./internal/dev/realdriver/arm64
	for pair in $(ARM64_CHIPS); do \
		internal/dev/realdriver/arm64/on $${pair%:*} build/arm64-drivers -seed $(or $(SEED),1) $${pair#*:} || exit; \
	done

sweep:
	@sh scripts/setup.sh test
	go test -tags invariants ./internal/engine -v -timeout 0 -run '^TestSweep$$' -sweep.every

# M names the mutants to try; the default is all.
mutants:
	@sh scripts/setup.sh test
	go run ./internal/dev/mutants $(M)

# Adds to the records in api/ what is newly exported. It never drops a line.
API = -update-api
api:
	go test $(TAGS) ./api ./cmd/resmgr ./internal/daemon ./internal/daemon/monitor ./report/view ./capi/ctest -run '^TestRecordOf' $(API)

bench:
	bench/run.sh

# For the owner of a GPU: see docs/check.md. BENCH names the benchmarks' sections; the default is all.
.PHONY: hardware
hardware: build
	BENCH='$(BENCH)' sh scripts/hardware.sh

# The release archives: see docs/install.md. TARGETS is a list of OS/ARCH.
DIST = build/dist
dist:
	@sh scripts/setup.sh dist
	go run ./internal/dev/dist -o '$(DIST)' -version '$(VERSION)' $(TARGETS)

# Builds every package without cgo.
portable:
	CGO_ENABLED=0 go build ./...

# The same for Windows and macOS, and the other platforms' archives. With -trimpath, they share what is compiled.
cross: portable
	@sh scripts/setup.sh cross
	CGO_ENABLED=0 GOOS=windows GOARCH=amd64 go build -trimpath ./...
	CGO_ENABLED=0 GOOS=darwin GOARCH=arm64 go build -trimpath ./...
	go run ./internal/dev/dist -o build/cross -version cross linux/arm64 windows/amd64 darwin/arm64

clean:
	rm -rf bin build
