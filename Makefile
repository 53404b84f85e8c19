# One set of build flags for every target, so that they share the compiler's cache.
export CGO_ENABLED ?= 0
export GOFLAGS += -trimpath

.PHONY: build test bench

build:
	go build -o bin/audit ./cmd/audit

test:
	go test ./...

bench:
	go test ./bench -run '^$$' -bench '$(or $(BENCH),.)' -benchtime 1x -timeout 60m
