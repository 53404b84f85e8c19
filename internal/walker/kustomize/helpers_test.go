package kustomize

import (
	"flag"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/parallel/worker"
	"github.com/manifest-audit/audit/internal/walker/helm"
	"github.com/manifest-audit/audit/internal/walker/source"
)

// TestMain seeds the property tests. The command line, which is parsed later, can choose another seed.
func TestMain(m *testing.M) {
	worker.Serve(Task(), MergeTask(), helm.Task())
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	m.Run()
}

// base is the start of most fixtures.
const base = `
-- base/kustomization.yaml --
resources: [web.yaml]
-- base/web.yaml --
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  labels: {app: web}
spec:
  replicas: 2
  template:
    spec:
      containers:
        - name: app
          image: app:1
          resources:
            requests:
              cpu: 100m
              memory: 64Mi
        - name: proxy
          image: proxy:1
          resources:
            requests:
              cpu: 100m
            limits:
              cpu: 1
`

// unpack writes an archive's files, and returns a Loader that names them relative to their directory.
func unpack(tb testing.TB, archive string) (*Loader, string) {
	tb.Helper()
	dir := source.RealPath(tb.TempDir())
	if err := txtar.Write(txtar.Parse([]byte(archive)), dir); err != nil {
		tb.Fatal(err)
	}
	return loaderIn(dir), dir
}

func loaderIn(dir string) *Loader {
	return NewLoader(source.New(source.Options{Root: dir}), func(path string) string {
		relative, _ := filepath.Rel(dir, path)
		return filepath.ToSlash(relative)
	})
}

// build builds the archive's prod directory.
func build(tb testing.TB, archive string) manifest.Input {
	tb.Helper()
	loader, dir := unpack(tb, archive)
	in, err := loader.Load(filepath.Join(dir, "prod")).BuildFor(tb.Context(), helm.Cluster{})
	if err != nil {
		tb.Fatal(err)
	}
	return in.Input
}

func find(tb testing.TB, in manifest.Input, namePrefix string) *manifest.Object {
	tb.Helper()
	for _, o := range in.Objects {
		if strings.HasPrefix(o.Kind+"/"+o.Name, namePrefix) {
			return o
		}
	}
	tb.Fatalf("no %s among %d objects; problems: %+v", namePrefix, len(in.Objects), in.Problems)
	return nil
}

// pathTo reads a dotted path, in which a name picks an item of a list and C stands for the containers.
func pathTo(o *manifest.Object, dotted string) manifest.Path {
	var path manifest.Path
	for part := range strings.SplitSeq(strings.Replace(dotted, "C.", "spec.template.spec.containers.", 1), ".") {
		var step any = part
		for i, item := range o.Value.At(path).Items() {
			if item.Get("name").Str() == part || strconv.Itoa(i) == part {
				step = i
			}
		}
		path = append(path, step)
	}
	return path
}

// shown writes a location as its file, its line and the text that it underlines.
func shown(l manifest.Location) string {
	text := l.File + ":" + strconv.Itoa(l.Line)
	if excerpt := []rune(l.Excerpt); len(excerpt) > 0 {
		text += " " + string(excerpt[l.Column-1:l.EndColumn-1])
	}
	return text
}
