package krm

import (
	"cmp"
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/document"
	"github.com/manifest-audit/audit/internal/walker/dirs"
	"github.com/manifest-audit/audit/internal/walker/kustomize"
	"github.com/manifest-audit/audit/internal/walker/remote"
	"github.com/manifest-audit/audit/internal/walker/source"
)

// Sources is where a list's items were written, as far as a function can tell.
type Sources struct {
	loader *kustomize.Loader
	// kustomization lists the function, if kustomize runs it.
	kustomization *kustomize.Kustomization
	// dir is what path annotations are relative to.
	dir  string
	tree *source.Tree
}

// Sources looks for the kustomization or the kpt package in dir, which by default is the working directory.
func (l *List) Sources(tree *source.Tree, dir string) *Sources {
	dir = cmp.Or(dir, ".")
	s := &Sources{dir: source.RealPath(dir), tree: tree.From(dir)}
	s.loader = kustomize.NewLoader(s.tree, s.name)
	if l.fromBuild() {
		s.kustomization = s.loader.Load(s.dir)
		return s
	}
	// kpt runs a function in its caller's directory. A package below that is named after its own.
	for _, item := range l.Value.Get("items").Items() {
		if name := item.Get("metadata", "name").Str(); pathOf(item) == "Kptfile" && filepath.IsLocal(name) {
			if s.tree.IsFile(filepath.Join(s.dir, name, "Kptfile")) {
				s.dir = filepath.Join(s.dir, name)
			}
		}
	}
	return s
}

// Tree returns the files that the package or kustomization may name.
func (s *Sources) Tree() *source.Tree { return s.tree }

// Passes reports whether a runner may have given this argument: kpt started this process, or the kustomization in the
// working directory starts the audit function with it.
func Passes(argument string) bool {
	if StartedByKpt() {
		return true
	}
	k := kustomize.NewLoader(source.New(source.Options{}), filepath.ToSlash).Load(source.RealPath("."))
	return k != nil && k.PassesArgument(argument)
}

func (s *Sources) name(path string) string {
	if relative, err := filepath.Rel(source.RealPath("."), path); err == nil {
		path = relative
	}
	return s.tree.ReportPath(path)
}

// runnerAnnotation returns path or index, under its current name or its old one.
func runnerAnnotation(item manifest.Value, name string) string {
	return cmp.Or(annotation(item, internalPrefix+name), annotation(item, legacyPrefix+name))
}

func pathOf(item manifest.Value) string { return runnerAnnotation(item, "path") }

// fileOf returns the absolute path of the file that an item's annotations name, or "". Under `kpt fn render` the path is
// relative to the item's own package, which may be a subpackage.
// https://github.com/kptdev/kpt/blob/v1.0.0-beta.61/internal/fnruntime/runner.go
func (s *Sources) fileOf(item manifest.Value) string {
	path, dir := pathOf(item), annotation(item, packagePath)
	switch {
	case !filepath.IsLocal(path):
		return ""
	case filepath.IsAbs(dir):
		return filepath.Join(dir, path)
	}
	return filepath.Join(s.dir, dir, path)
}

// locate points an object at the file that it was sent from.
func (s *Sources) locate(o *manifest.Object, item manifest.Value) {
	path := s.fileOf(item)
	if path != "" && s.loader.TraceTo(o, path) {
		return
	}
	name := pathOf(item)
	if path != "" && annotation(item, packagePath) != "" {
		name = s.name(path)
	}
	o.Origin = &unread{manifest.RenderedFrom(name)}
}

// unread is the origin of an item whose file is not to be found. Each item has its own, which tells it apart.
type unread struct{ manifest.RenderedFrom }

// Input returns the items as objects, without the runner's annotations and pointed at their sources.
func (l *List) Input(ctx context.Context, s *Sources, remotes *remote.Resolver) (manifest.Input, error) {
	in := document.Read(l.name, l.text)
	in.First = l.name
	sent := make([]manifest.Value, len(in.Objects))
	for i, o := range in.Objects {
		sent[i], o.Value = o.Value, withoutRunnerAnnotations(o.Value)
		local := o.Value.Get("metadata", "annotations", localConfig)
		o.LocalConfig = local.IsSet() && local.Text() != "false"
		if pathOf(sent[i]) != "" {
			s.locate(o, sent[i])
		}
	}
	if s.kustomization != nil {
		// It is loaded again, since the stand-ins are in the configuration that the first load was to find.
		k := cmp.Or(kustomize.NewLoader(s.tree, s.name).WithRemotes(remotes).Load(s.dir), s.kustomization)
		if err := k.TraceItems(ctx, in.Objects, l.Value.Get("functionConfig")); err != nil {
			return manifest.Input{}, err
		}
	}
	for i, o := range in.Objects {
		l.items[o.Origin] = sent[i]
	}
	return in, nil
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

// fromTopPackage returns an item's path from the package that the function runs in, which holds those of all items.
func (l *List) fromTopPackage(item manifest.Value, file string) string {
	if within, err := filepath.Rel(l.topPackage(), annotation(item, packagePath)); err == nil && filepath.IsLocal(within) {
		return path.Join(filepath.ToSlash(within), file)
	}
	return file
}

// findTopPackage returns the deepest directory that holds the package of every item.
func (l *List) findTopPackage() string {
	top := ""
	for _, item := range l.Value.Get("items").Items() {
		dir := annotation(item, packagePath)
		top = cmp.Or(top, dir)
		for dir != "" && !dirs.Contains(top, dir) && top != filepath.Dir(top) {
			top = filepath.Dir(top)
		}
	}
	return top
}
