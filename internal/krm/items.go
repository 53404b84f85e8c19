package krm

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/document"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/walker"
	"github.com/manifest-audit/audit/internal/walker/kustomize"
)

// Sources is where a list's items were written, as far as a function can tell.
type Sources struct {
	loader *kustomize.Loader
	// kustomization lists the function, if kustomize runs it.
	kustomization *kustomize.Kustomization
	// dir is what path annotations are relative to.
	dir  string
	root string
}

// Sources looks for the kustomization or the kpt package in dir, which by default is the working directory. Report paths
// are relative to root.
func (l *List) Sources(root, dir string) *Sources {
	s := &Sources{dir: walker.RealPath(cmp.Or(dir, ".")), root: root}
	s.loader = kustomize.NewLoader(s.name)
	if l.fromBuild() {
		s.kustomization = s.loader.Load(s.dir)
		return s
	}
	// kpt runs a function in its caller's directory. A package below that is named after its own.
	for _, item := range l.Value.Get("items").Items() {
		if name := item.Get("metadata", "name").Str(); pathOf(item) == "Kptfile" && filepath.IsLocal(name) {
			if _, err := os.Stat(filepath.Join(s.dir, name, "Kptfile")); err == nil {
				s.dir = filepath.Join(s.dir, name)
			}
		}
	}
	return s
}

// Passes reports whether a runner may have given this argument: kpt started this process, or the kustomization in the
// working directory starts the audit function with it.
func Passes(argument string) bool {
	if startedByKpt() {
		return true
	}
	k := kustomize.NewLoader(filepath.ToSlash).Load(walker.RealPath("."))
	return k != nil && k.PassesArgument(argument)
}

func (s *Sources) name(path string) string {
	if relative, err := filepath.Rel(walker.RealPath("."), path); err == nil {
		path = relative
	}
	return walker.ReportPath(s.root, path)
}

// runnerAnnotation returns path or index, under its current name or its old one.
func runnerAnnotation(item manifest.Value, name string) string {
	return cmp.Or(annotation(item, internalPrefix+name), annotation(item, legacyPrefix+name))
}

func pathOf(item manifest.Value) string { return runnerAnnotation(item, "path") }

// locate points an object at the file that its path annotation names.
func (s *Sources) locate(o *manifest.Object, path string) {
	if !filepath.IsLocal(path) || !s.loader.TraceTo(o, filepath.Join(s.dir, path)) {
		o.Origin = &unread{manifest.RenderedFrom(path)}
	}
}

// unread is the origin of an item whose file is not to be found. Each item has its own, which tells it apart.
type unread struct{ manifest.RenderedFrom }

// Input returns the items as objects, without the runner's annotations and pointed at their sources.
func (l *List) Input(s *Sources) manifest.Input {
	in := document.Read(l.name, l.text)
	in.First = l.name
	sent := make([]manifest.Value, len(in.Objects))
	walker.Relocate(&in, func() {
		for i, o := range in.Objects {
			sent[i], o.Value = o.Value, withoutRunnerAnnotations(o.Value)
			local := o.Value.Get("metadata", "annotations", localConfig)
			o.LocalConfig = local.IsSet() && local.Text() != "false"
			if path := pathOf(sent[i]); path != "" {
				s.locate(o, path)
			}
		}
		if s.kustomization != nil {
			s.kustomization.TraceItems(in.Objects, l.Value.Get("functionConfig"))
		}
	})
	for i, o := range in.Objects {
		l.items[o.Origin] = sent[i]
	}
	return in
}

func withoutRunnerAnnotations(item manifest.Value) manifest.Value {
	annotations := item.Get("metadata", "annotations")
	if annotations.Len() == 0 || annotations.Kind() != manifest.Map {
		return item
	}
	var b manifest.Builder
	mapping := b.Open(manifest.Map)
	for key, value := range annotations.Entries() {
		if !strings.HasPrefix(key, internalPrefix) &&
			!slices.Contains([]string{kustomizeID, "config.k8s.io/id", legacyPrefix + "path", legacyPrefix + "index"}, key) {
			b.Key(key)
			b.Value(value)
		}
	}
	b.Close(mapping)
	if annotations = b.Finish(); annotations.Len() == 0 {
		annotations = manifest.Value{}
	}
	return item.With(manifest.Path{"metadata", "annotations"}, annotations)
}
