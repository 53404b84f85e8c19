package flux

import (
	"cmp"
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/derive/flux/artifact"
	"github.com/manifest-audit/audit/internal/derive/flux/toolkit"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/walker"
	"github.com/manifest-audit/audit/internal/walker/dirs"
)

// SyncFile is where `flux bootstrap` writes a cluster's source and first Kustomization.
const SyncFile = "gotk-sync.yaml"

// A declaration says that a cluster syncs a path of a source.
type declaration struct {
	path        string
	source      manifest.Identity
	url, branch string
	// kustomization builds the path.
	kustomization *manifest.Object
	// written holds the source, if it is in the same file. Its spec.ignore applies to the very build that deploys it.
	written []*manifest.Object
}

// declaredEntries returns the entries that the files declare as they are written, each directory once.
func (f *Follower) declaredEntries(ctx context.Context) ([]*Entry, error) {
	var entries []*Entry
	files := f.Listing.Written(ctx, SyncFile,
		[]string{toolkit.KustomizeGroup, toolkit.System}, []string{"FluxInstance"}, []string{toolkit.HelmGroup, "instance", "sync"})
	for _, file := range files {
		declared, err := f.entriesOf(ctx, file)
		if err != nil {
			return nil, err
		}
		for _, e := range declared {
			switch i := slices.IndexFunc(entries, func(other *Entry) bool { return other.Dir == e.Dir }); {
			case i < 0:
				entries = append(entries, e)
			case entries[i].seeds[0].Implied && !e.seeds[0].Implied:
				entries[i] = e
			}
		}
	}
	return entries, nil
}

// entriesOf returns the entries of one file. A file that is not in its cluster's own flux-system may be a base, whose path
// the overlay of each cluster replaces.
func (f *Follower) entriesOf(ctx context.Context, file walker.Part) ([]*Entry, error) {
	written := f.entriesIn(file.Path, file.Input)
	mayBeBase := func(e *Entry) bool { return e.Dir == e.sources.Root || !dirs.Contains(e.Dir, file.Path) }
	if len(written) != 1 || !mayBeBase(written[0]) || filepath.Dir(file.Path) == filepath.Join(written[0].Dir, toolkit.System) {
		return written, nil
	}
	builds, err := f.Listing.BuildsOf(ctx, file.Path)
	var built []*Entry
	for _, build := range builds {
		if objects := sameNamed(file.Input.Objects, build.Objects); len(objects) > 0 {
			built = append(built, f.entriesIn(file.Path, manifest.Input{Objects: objects})...)
		}
	}
	if len(built) == 0 || slices.ContainsFunc(built, func(e *Entry) bool { return e.Dir == written[0].Dir }) {
		return written, err
	}
	return built, err
}

// sameNamed returns those of the built objects that have the type and name of a written one.
func sameNamed(written, built []*manifest.Object) []*manifest.Object {
	return slices.DeleteFunc(slices.Clone(built), func(o *manifest.Object) bool {
		return !slices.ContainsFunc(written, func(w *manifest.Object) bool { return w.Name == o.Name && w.Type() == o.Type() })
	})
}

func (f *Follower) entriesIn(file string, content manifest.Input) []*Entry {
	var entries []*Entry
	for _, d := range f.declarationsIn(walker.Part{Path: file, Input: content}) {
		if e := f.entryOf(d, file); e != nil {
			entries = append(entries, e)
		}
	}
	return entries
}

// entryOf returns nil unless the declaration's directory exists and lies within the paths. It notes a cluster that has lost its path.
func (f *Follower) entryOf(d declaration, file string) *Entry {
	sources := f.sourcesFor(file, d.path)
	dir := sources.Tree.RealPath(artifact.Within(sources.Root, d.path))
	exists := sources.Tree.IsDir(dir)
	if home, isBootstrapped := strings.CutSuffix(file, string(filepath.Separator)+filepath.Join(toolkit.System, SyncFile)); isBootstrapped && !exists {
		f.misdeclared = append(f.misdeclared, home)
	}
	if !exists || !f.Listing.Covers(dir) {
		return nil
	}
	sources.Entry = d.source
	sources.EntryURL = d.url
	sources.EntryBranch = d.branch
	return &Entry{
		Dir: dir, Name: f.Listing.Name(dir), DeclaredIn: file,
		setting: setting{sources: sources, isWhole: true}, seeds: append([]*manifest.Object{d.kustomization}, d.written...), walked: &walker.Found{},
	}
}

func (f *Follower) declarationsIn(file walker.Part) []declaration {
	isSyncFile := filepath.Base(file.Path) == SyncFile
	if isSyncFile && len(file.Input.Objects)+len(file.Input.Problems) == 0 {
		dir, _ := filepath.Rel(f.sourcesFor(file.Path).Root, filepath.Dir(filepath.Dir(file.Path))) // Both are absolute.
		at := manifest.Field{Object: &manifest.Object{Origin: fileStart(f.Listing.Name(file.Path))}}
		return []declaration{implied(filepath.ToSlash(dir), systemSource(""), at)}
	}
	var found []declaration
	for _, o := range file.Input.Objects {
		if o.Value.Get("status", "conditions").Len() > 0 {
			continue
		}
		switch spec := manifest.FieldOf(o, "spec"); o.Type() {
		case toolkit.Kustomization:
			if isSyncFile || o.Name == toolkit.System {
				found = append(found, byKustomization(spec, file.Input.Objects)...)
			}
		case toolkit.FluxInstance:
			if sync := spec.Field("sync"); sync.IsSet() {
				namespace := cmp.Or(o.Namespace, toolkit.System)
				source := systemSource(sync.Get("kind").Text())
				source.Namespace = namespace
				source.Name = cmp.Or(sync.Get("name").Text(), namespace)
				found = append(found, bySync(sync, source))
			}
		case toolkit.HelmRelease:
			// https://github.com/controlplaneio-fluxcd/charts/tree/main/charts/flux-instance
			if sync := spec.Field("values", "instance", "sync"); sync.Get("url").IsSet() {
				found = append(found, bySync(sync, systemSource(sync.Get("kind").Text())))
			}
		}
	}
	return found
}

// byKustomization reads the spec of a cluster's first Kustomization. One with no source is a patch, which declares an
// entry only if it sets the path.
func byKustomization(spec manifest.Field, beside []*manifest.Object) []declaration {
	dir := spec.Field("path")
	switch {
	case spec.Get("sourceRef", "name").IsSet():
	case dir.IsSet():
		return []declaration{implied(dir.Text(), systemSource(""), dir)}
	default:
		return nil
	}
	first := *spec.Object
	first.Namespace = cmp.Or(first.Namespace, toolkit.System)
	d := declaration{path: dir.Text(), source: toolkit.SourceReference(manifest.FieldOf(&first, "spec", "sourceRef")).Identity, kustomization: &first}
	for _, o := range beside {
		if o.Type() == d.source.Type && o.Name == d.source.Name {
			source := *o
			source.Namespace = cmp.Or(o.Namespace, d.source.Namespace)
			// What it includes is not known until this build has deployed it, along with the source as it is written.
			source.Value = o.Value.With(manifest.Path{"spec", "include"}, manifest.Value{})
			d.written = append(d.written, &source)
			d.url = o.Value.Get("spec", "url").Text()
			d.branch = cmp.Or(o.Value.Get("spec", "ref", "branch").Text(), branchOf(o.Value.Get("spec", "ref", "name")))
		}
	}
	return []declaration{d}
}

// bySync reads the sync of a FluxInstance.
// https://fluxoperator.dev/docs/crd/fluxinstance/#sync-configuration
func bySync(sync manifest.Field, source manifest.Identity) declaration {
	d := implied(sync.Get("path").Text(), source, sync.Field("path"))
	d.url = sync.Get("url").Text()
	d.branch = branchOf(sync.Get("ref"))
	return d
}

func branchOf(ref manifest.Value) string {
	if branch, isBranch := strings.CutPrefix(ref.Text(), "refs/heads/"); isBranch {
		return branch
	}
	return ""
}

func systemSource(kind string) manifest.Identity {
	return manifest.Identity{Type: manifest.TypeOf(toolkit.SourceGroup, cmp.Or(kind, "GitRepository")), Namespace: toolkit.System, Name: toolkit.System}
}

// implied declares a path that a Kustomization which is in no file builds. That is named as its source, and every one of
// its fields is located at the same place.
func implied(dir string, source manifest.Identity, at manifest.Field) declaration {
	value, _ := manifest.ValueOf(map[string]any{ // It holds only what ValueOf knows.
		"apiVersion": toolkit.KustomizeGroup + "/v1",
		"kind":       "Kustomization",
		"metadata":   map[string]any{"name": source.Name, "namespace": source.Namespace},
		"spec":       map[string]any{"path": dir, "prune": true, "sourceRef": map[string]any{"kind": path.Base(source.Type), "name": source.Name}},
	})
	kustomization := manifest.NewObject(value, at.Origin())
	kustomization.Implied = true
	return declaration{path: dir, source: source, kustomization: kustomization}
}

// fileStart locates everything at the first line of the file with this report path.
type fileStart string

func (name fileStart) Start() manifest.Location {
	return manifest.Location{File: string(name), Line: 1}
}

func (name fileStart) Locate(manifest.Spot) manifest.Location { return name.Start() }
