package servers

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
)

// Files serves files. Once a chart is published there, it is also a Helm repository.
type Files struct {
	*Server

	mu    sync.Mutex
	files map[string][]byte
	// charts holds the lines of the index for each name and version.
	charts map[string]map[string]string
	login  login
}

// NewFiles starts a server with no files.
func NewFiles(tb testing.TB, scheme Scheme) *Files {
	tb.Helper()
	f := &Files{files: map[string][]byte{}, charts: map[string]map[string]string{}}
	f.Server = Start(tb, scheme, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { f.answer(r)(w, r) }))
	return f
}

func (f *Files) answer(r *http.Request) http.HandlerFunc {
	f.mu.Lock()
	defer f.mu.Unlock()
	content, found := f.files[strings.TrimPrefix(r.URL.Path, "/")]
	switch {
	case !f.login.admits(r):
		return Status(http.StatusUnauthorized, "WWW-Authenticate", `Basic realm="files"`)
	case !found:
		return Status(http.StatusNotFound)
	}
	return Body(content)
}

// Put adds or replaces a file, and returns its URL.
func (f *Files) Put(path string, content []byte) string {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.files[path] = content
	return f.URL + "/" + path
}

// Publish adds or replaces NAME-VERSION.tgz, and lists it in index.yaml.
func (f *Files) Publish(name, version string, archive []byte) {
	path := name + "-" + version + ".tgz"
	f.Put(path, archive)
	f.List(name, version, path, Digest(archive))
}

// List adds or replaces an entry of index.yaml. The digest may be empty.
func (f *Files) List(name, version, url, digest string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.charts[name] == nil {
		f.charts[name] = map[string]string{}
	}
	f.charts[name][version] = fmt.Sprintf("  - apiVersion: v2\n    digest: %q\n    name: %s\n    urls:\n    - %s\n    version: %s\n",
		strings.TrimPrefix(digest, "sha256:"), name, url, version)
	index := []byte("apiVersion: v1\nentries:\n")
	for _, name := range slices.Sorted(maps.Keys(f.charts)) {
		index = fmt.Appendf(index, "  %s:\n", name)
		for _, version := range slices.Sorted(maps.Keys(f.charts[name])) {
			index = append(index, f.charts[name][version]...)
		}
	}
	f.files["index.yaml"] = index
}

// RequireLogin answers 401 from now on, except to that user and password.
func (f *Files) RequireLogin(user, password string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.login = login{user, password}
}

// The zero login admits everyone.
type login struct{ user, password string }

func (l login) admits(r *http.Request) bool {
	user, password, _ := r.BasicAuth()
	return l == login{} || l == login{user, password}
}
