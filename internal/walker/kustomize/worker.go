package kustomize

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log"
	"net/http"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/kustomize/kyaml/openapi"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/parallel/worker"
)

// Task is the build of one kustomization. Its limits are for what no other limit foresees.
func Task() worker.Task[request, response] {
	return worker.Task[request, response]{Name: "kustomize", Run: serve, MaxTime: 3 * time.Minute, MaxMemory: 4 << 30}
}

// A request holds all that a build may read.
type request struct {
	Dir       string
	Paths     []sentPath
	Downloads []sentDownload
	// OwnSchema says that an openapi field changes kustomize's one schema, which must not outlast the build.
	OwnSchema bool
}

// A sentPath is what one absolute path leads to.
type sentPath struct {
	Path, Real string
	IsDir      bool
	Text       []byte
	// Renders, if there are any, replace Text. They are what a chart gives each time that the file is read.
	Renders [][]byte
	// Refusal says why the file is not given to kustomize.
	Refusal string
}

// A sentDownload is a remote file.
type sentDownload struct {
	URL  string
	Text []byte
}

// sentDownloads answers kustomize's requests for remote files, without a connection.
type sentDownloads []sentDownload

func (downloads sentDownloads) RoundTrip(r *http.Request) (*http.Response, error) {
	for _, d := range downloads {
		if d.URL == r.URL.String() {
			return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(bytes.NewReader(d.Text))}, nil
		}
	}
	return nil, errors.New("a remote file is read only where a kustomization names it")
}

type response struct {
	Objects []manifest.Value
	Failure string
	// LastRead is the best lead to a failure that nothing else explains.
	LastRead string
	// Unsent are the paths that kustomize asked for, and that the request lacked.
	Unsent []string
}

// maxCopiedBytes bounds what the copy operations of one JSON patch may add to an object. Each can double it.
const maxCopiedBytes = 1 << 20

// serve runs in a worker.
func serve(r request) response {
	jsonpatch.AccumulatedCopySizeLimit = maxCopiedBytes
	log.SetOutput(fatalTrap{})
	http.DefaultTransport = sentDownloads(r.Downloads)
	defer func() { http.DefaultTransport = sentDownloads(nil) }()
	if r.OwnSchema {
		openapi.ResetOpenAPI()
		defer openapi.ResetOpenAPI()
	}
	files := &sentFiles{FileSystem: filesys.MakeFsInMemory(), paths: map[string]sentPath{}}
	for _, p := range r.Paths {
		files.paths[p.Path] = p
	}
	objects, err := run(files, r.Dir)
	if err != nil {
		return response{Failure: err.Error(), LastRead: files.lastRead, Unsent: files.unsent}
	}
	return response{Objects: objects}
}

func run(files filesys.FileSystem, dir string) (objects []manifest.Value, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("kustomize crashed: %v", cause)
		}
	}()
	options := krusty.MakeDefaultOptions()
	options.Reorder = krusty.ReorderOptionUnspecified     // As the command has it, so that rows come in the same order.
	options.LoadRestrictions = types.LoadRestrictionsNone // The Loader has checked each file that is sent.
	built, err := krusty.MakeKustomizer(options).Run(files, dir)
	if err != nil {
		return nil, err
	}
	objects = make([]manifest.Value, built.Size())
	for i, r := range built.Resources() {
		fields, err := r.Map()
		if err == nil {
			objects[i], err = manifest.ValueOf(fields)
		}
		if err != nil {
			return nil, fmt.Errorf("write %s: %w", r.CurId(), err)
		}
	}
	return objects, nil
}

// fatalTrap discards log lines, and turns log.Fatal, which kyaml calls on some malformed objects, into a panic.
type fatalTrap struct{}

func (fatalTrap) Write(line []byte) (int, error) {
	callers := make([]uintptr, 4)
	frames := runtime.CallersFrames(callers[:runtime.Callers(2, callers)])
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		if strings.HasPrefix(frame.Function, "log.Fatal") {
			// The line is left out because it may quote a whole object, which may be a Secret.
			panic("an object is malformed")
		}
	}
	return len(line), nil
}

// sentFiles is the file system of one build. It has the methods that kustomize's loader calls; the others find nothing.
type sentFiles struct {
	filesys.FileSystem
	paths    map[string]sentPath
	lastRead string
	unsent   []string
}

func (s *sentFiles) find(path string) (sentPath, error) {
	p, sent := s.paths[filepath.Clean(path)]
	if !sent {
		s.unsent = append(s.unsent, filepath.Clean(path))
		return p, fmt.Errorf("%s: %w", path, fs.ErrNotExist)
	}
	return p, nil
}

func (s *sentFiles) CleanedAbs(path string) (filesys.ConfirmedDir, string, error) {
	p, err := s.find(path)
	if err != nil || p.IsDir {
		return filesys.ConfirmedDir(p.Real), "", err
	}
	return filesys.ConfirmedDir(filepath.Dir(p.Real)), filepath.Base(p.Real), nil
}

func (s *sentFiles) ReadFile(path string) ([]byte, error) {
	p, err := s.find(path)
	switch {
	case err != nil:
		return nil, err
	case p.Refusal != "":
		return nil, errors.New(p.Refusal)
	case len(p.Renders) > 0:
		return s.nextRender(p)
	case p.IsDir:
		return nil, errors.New("it is a directory")
	}
	s.lastRead = p.Real
	return p.Text, nil
}
