package kustomize

import (
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	"sigs.k8s.io/kustomize/kyaml/openapi"
)

// maxCopiedBytes bounds what the copy operations of one JSON patch may add to an object. Each can double it.
const maxCopiedBytes = 1 << 20

// process guards what kustomize takes from the process instead of from its caller. It has to be a global because what
// it guards is: the OpenAPI schema, os.Stderr, the standard logger and the default HTTP transport.
var process struct { //nolint:gochecknoglobals // See above.
	// schema is held for reading by builds that use the built-in schema, and for writing by anything that changes it.
	schema       sync.RWMutex
	schemaLoaded atomic.Bool
	// loading lets one build load the schema. A second that asked for the write lock would wait for the whole first build.
	loading sync.Mutex

	mu      sync.Mutex
	builds  int
	restore func()
}

// schemaUse says what a build does with kustomize's one OpenAPI schema.
type schemaUse int

const (
	noSchema schemaUse = iota
	// builtinSchema is read by strategic merges. It is loaded on first use, into maps that other builds read unlocked.
	builtinSchema
	// ownSchema is set by a kustomization's openapi field, and would leak into every other build.
	ownSchema
)

// confined runs a build so that it cannot print, exit, panic, fetch anything or disturb another build.
func confined(use schemaUse, build func() error) (err error) {
	defer holdSchema(use)()
	defer isolate()()
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("kustomize crashed: %v", r)
		}
	}()
	return build()
}

func holdSchema(use schemaUse) (release func()) {
	if use == ownSchema {
		process.schema.Lock()
		openapi.ResetOpenAPI()
		return func() {
			openapi.ResetOpenAPI()
			process.schemaLoaded.Store(false)
			process.schema.Unlock()
		}
	}
	for {
		process.schema.RLock()
		if use == noSchema || process.schemaLoaded.Load() {
			return process.schema.RUnlock
		}
		process.schema.RUnlock()
		process.loading.Lock()
		if !process.schemaLoaded.Load() {
			process.schema.Lock()
			openapi.Schema()
			process.schemaLoaded.Store(true)
			process.schema.Unlock()
		}
		process.loading.Unlock()
	}
}

// isolate replaces the globals that kustomize uses for as long as any build runs. Deprecation warnings go straight to
// os.Stderr; the command writes to the stream that it was given at start, and so is not silenced.
func isolate() (release func()) {
	process.mu.Lock()
	defer process.mu.Unlock()
	if process.builds++; process.builds == 1 {
		stderr, logger, transport := os.Stderr, log.Writer(), http.DefaultTransport
		// Writes to a nil file fail, and kustomize ignores that.
		os.Stderr, http.DefaultTransport, jsonpatch.AccumulatedCopySizeLimit = nil, offline{}, maxCopiedBytes
		log.SetOutput(fatalTrap{})
		process.restore = func() {
			os.Stderr, http.DefaultTransport = stderr, transport
			log.SetOutput(logger)
		}
	}
	return func() {
		process.mu.Lock()
		defer process.mu.Unlock()
		if process.builds--; process.builds == 0 {
			process.restore()
		}
	}
}

// offline refuses every request. Remote references are found before a build starts; this stops the one kind that
// cannot be, a URL that a patch writes into a transformer's configuration.
type offline struct{}

func (offline) RoundTrip(*http.Request) (*http.Response, error) {
	return nil, errors.New("remote files are never fetched")
}

// fatalTrap discards log lines, and turns log.Fatal, which kyaml calls on some malformed objects, into a panic.
type fatalTrap struct{}

func (fatalTrap) Write(line []byte) (int, error) {
	callers := make([]uintptr, 4)
	frames := runtime.CallersFrames(callers[:runtime.Callers(2, callers)])
	for more := true; more; {
		var frame runtime.Frame
		if frame, more = frames.Next(); strings.HasPrefix(frame.Function, "log.Fatal") {
			// The line is left out because it may quote a whole object, which may be a Secret.
			panic("an object is malformed")
		}
	}
	return io.Discard.Write(line)
}
