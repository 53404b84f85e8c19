# One set of build flags for every target, so that they share the compiler's cache.
export CGO_ENABLED ?= 0
export GOFLAGS += -trimpath

.PHONY: build run install test race lint generate differential bench dist

build:
	go build -o bin/audit ./cmd/audit

# The example is over its quota on purpose, so the expected exit code is 1.
run: build
	cd fixtures/flux && ../../bin/audit --root . .; [ $$? -eq 1 ]

install:
	go install ./cmd/audit

# It ends with what was skipped, and why.
test:
	go run ./test/summary ./...

# The race detector needs cgo, and so a C compiler. By default it waits a second whenever a program exits, and the
# command-line tests run hundreds. The packaging tests are left out: they build and run a binary that has no detector. So
# are some slow packages: config and report start no goroutine, and the rest take the command-line tests' paths.
race:
	CGO_ENABLED=1 GORACE=atexit_sleep_ms=0 go test -race -short -vet=off $$(go list ./... | grep -Ev '/(packaging|config|report|conformance|differential|properties)$$')

# golangci-lint's cache is keyed by a file's content but stores its path. Shared with another checkout, it replays that
# one's findings, and cannot read their nolint comments once it is gone. So each checkout has a cache of its own.
lint: export GOLANGCI_LINT_CACHE = $(shell go env GOCACHE)-lint/$(firstword $(shell pwd -P | cksum))
lint:
	go vet ./...
	golangci-lint run
	regal lint rego policies fixtures
	shellcheck .ci/run packaging/dist.sh packaging/ci/*.sh

# Rewrites the precompiled policies, docs/rules.md, docs/builtins.md, and rego/capabilities.json, which tells Regal and
# editors the builtins. Run it after a change to any Rego or builtin.
generate:
	go test ./internal/engine -run TestGenerated -update

# Needs etcd, kube-apiserver, kube-controller-manager, kube-scheduler, flux, helm and kustomize on PATH.
NAMESPACES ?= 1000
SLIPS ?= 18000
EDITS ?= 3000
TREES ?= 200
TRIALS ?= 500
PODS ?= 2000
SEED ?= 1

differential:
	go test ./test/differential -count 1 -v -timeout 2h -namespaces $(NAMESPACES) -slips $(SLIPS) -edits $(EDITS) -trees $(TREES) -trials $(TRIALS) -pods $(PODS) -seed $(SEED)

bench:
	go test ./test/bench -run '^$$' -bench '$(or $(BENCH),.)' -benchtime 1x -timeout 60m

# `make dist PLATFORMS=host` builds only this machine's archive.
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64
VERSION ?= $(shell git describe --tags --match 'v[0-9]*' --dirty 2>/dev/null || echo 0.0.0-g$$(git rev-parse --short HEAD 2>/dev/null))
DIST ?= dist

dist:
	packaging/dist.sh '$(DIST)' '$(VERSION)' $(patsubst host,$(shell go env GOHOSTOS)/$(shell go env GOHOSTARCH),$(PLATFORMS))
