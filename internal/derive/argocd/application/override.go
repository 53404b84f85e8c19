package application

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/derive"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/document"
	"github.com/manifest-audit/audit/internal/walker/remote"
	"github.com/manifest-audit/audit/internal/walker/source"
)

// An override is an .argocd-source file.
// https://argo-cd.readthedocs.io/en/stable/user-guide/parameters/#store-overrides-in-git
type override struct {
	// Document has only the blocks of the tools. It is empty if the file is.
	document.Document
	digest string
	// flaw says why Argo CD cannot read it.
	flaw *document.Error
}

const maxOverrideSize = 4 << 20

// mergeOverrides lays the files of a source's directory over the source.
func (r *refresh) mergeOverrides(s *appSource) *derive.Obstacle {
	for _, name := range []string{".argocd-source.yaml", ".argocd-source-" + r.app.Name + ".yaml"} {
		if !r.folder(s).names[name] {
			continue
		}
		file := place{s.files, filepath.Join(s.dir, name)}
		if obstacle := s.files.Unseen(s.at(), file.path); obstacle != nil {
			return obstacle
		}
		s.reads = append(s.reads, s.files.Own(s.files.Tree.RealPath(file.path))...)
		o := r.overrides.Get(file, func() override { return r.readOverride(file) })
		if o.flaw != nil {
			obstacle := r.failure(s.at(), "%s: %s", name, o.flaw.Message)
			obstacle.Problem.Location = s.inRepository(o.flaw.Location)
			obstacle.Problem.Digest = o.digest
			s.reads = append(s.reads, s.files.Own(s.dir)...)
			return obstacle
		}
		if o.Value.Len() > 0 {
			s.merge(o.Document)
			if obstacle := r.mistyped(s.field.Object); obstacle != nil {
				return obstacle
			}
		}
	}
	return nil
}

func (b *Builder) readOverride(file place) override {
	name := file.files.Tree.ReportPath(file.path)
	text, err := file.files.Tree.ReadFile(file.path, maxOverrideSize)
	if err != nil {
		return override{flaw: &document.Error{Location: manifest.Location{File: name, Line: 1}, Message: "it " + source.Explain(err)}}
	}
	o := override{digest: manifest.Digest(string(text))}
	documents, err := b.reader.Documents(document.File{Name: name, Text: string(text)})
	if len(documents) == 0 {
		o.flaw, _ = errors.AsType[*document.Error](err)
		return o
	}
	first := documents[0]
	if first.Value.Kind() != manifest.Map {
		o.flaw = &document.Error{Location: first.Origin.Start(), Message: "it is " + first.Value.Kind().String() + ", not a mapping"}
		return o
	}
	o.Origin = first.Origin
	for _, t := range toolsOf(manifest.Field{Value: first.Value}) {
		block := first.Value.Get(string(t))
		if block.Kind() != manifest.Map {
			at := first.Origin.Locate(manifest.Spot{Path: manifest.Path{string(t)}, Key: true})
			at.Excerpt = "" // It may be values.
			o.flaw = &document.Error{Location: at, Message: string(t) + " is " + block.Kind().String() + ", not a mapping"}
			return o
		}
		o.Value = o.Value.With(manifest.Path{string(t)}, block)
	}
	o.Value = withForceStringSpelt(o.Value)
	return o
}

// withForceStringSpelt mends the "forcestring" that Argo CD Image Updater writes, and that Argo CD reads in any case.
func withForceStringSpelt(patch manifest.Value) manifest.Value {
	const key = "forceString"
	for i, parameter := range patch.Get("helm", "parameters").Items() {
		for written, value := range parameter.Entries() {
			if written != key && strings.EqualFold(written, key) {
				patch = patch.With(manifest.Path{"helm", "parameters", i, key}, value)
			}
		}
	}
	return patch
}

// merge replaces the source by one in a copy of the Application, which locates each value in the file that set it.
func (s *appSource) merge(patch document.Document) {
	before := s.field
	merged := mergePatch(before.Value, patch.Value, nil)
	app := *before.Object
	app.Value = app.Value.With(before.Path, merged)
	app.Origin = &overriddenOrigin{Relayed: manifest.Relayed{Origin: app.Origin}, before: before, patch: patch, inRepository: s.inRepository}
	s.field = manifest.Field{Value: merged, Object: &app, Path: before.Path}
}

// mergePatch applies the JSON merge patch that is at a path of an override. Argo CD decodes the outcome over the source
// that it had, so a null removes nothing but a value within valuesObject.
// https://www.rfc-editor.org/rfc/rfc7386
func mergePatch(target, patch manifest.Value, at manifest.Path) manifest.Value {
	if patch.Kind() != manifest.Map {
		return patch
	}
	if target.Kind() != manifest.Map {
		target = valueOf(map[string]any{})
	}
	isInValues := len(at) >= 2 && at[0] == "helm" && at[1] == "valuesObject"
	for key, value := range patch.Entries() {
		switch {
		case value.IsSet():
			target = target.With(manifest.Path{key}, mergePatch(target.Get(key), value, at.With(key)))
		case isInValues:
			target = target.With(manifest.Path{key}, manifest.Value{})
		}
	}
	return target
}

// valueOf packs what is made of strings, numbers, booleans and Values.
func valueOf(x any) manifest.Value {
	value, _ := manifest.ValueOf(x) // It knows all of those.
	return value
}

// overriddenOrigin is that of an Application with an override merged into one source.
type overriddenOrigin struct {
	manifest.Relayed
	before       manifest.Field
	patch        document.Document
	inRepository func(manifest.Location) manifest.Location
}

func (o *overriddenOrigin) Locate(spot manifest.Spot) manifest.Location {
	depth := len(o.before.Path)
	if len(spot.Path) <= depth || !slices.Equal(spot.Path[:depth], o.before.Path) || !o.sets(spot.Path[depth:]) {
		return o.Origin.Locate(spot)
	}
	spot.Path = spot.Path[depth:]
	return o.inRepository(o.patch.Origin.Locate(spot))
}

// sets reports whether the patch gave what is at a path of the source. A mapping that both add to is the Application's.
func (o *overriddenOrigin) sets(path manifest.Path) bool {
	patch, before := o.patch.Value, o.before.Value
	for i := range path {
		patch, before = patch.At(path[i:i+1]), before.At(path[i:i+1])
		if !patch.IsSet() {
			return false
		}
		if patch.Kind() != manifest.Map || before.Kind() != manifest.Map {
			return true
		}
	}
	return false
}

// inRepository returns the place to report for a line of the source's files.
func (s *appSource) inRepository(at manifest.Location) manifest.Location {
	if !s.files.IsElsewhere() {
		return at
	}
	return remote.Through(s.at().Locate(), at)
}
