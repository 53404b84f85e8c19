package kustomize

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/parallel/worker"
)

// PostRenderer is a kustomization that is written in an object, and whose only resources are what a chart rendered.
type PostRenderer struct {
	// Fields may have patches and images, and the older patchesStrategicMerge and patchesJson6902. Each patch is inline, and
	// in the older fields is no text but a mapping or list.
	Fields manifest.Value
	// Origin is that of the object, and Path leads to Fields there.
	Origin manifest.Origin
	Path   manifest.Path
}

// Refusal says why kustomize gave nothing.
type Refusal struct {
	// Cause holds no secret. At is zero if no line is to blame.
	Cause string
	At    manifest.Location
}

// Run returns the objects that are left. It changes them in place, and has each locate what a patch wrote at that patch. Its
// errors are those of BuildFor.
func (p PostRenderer) Run(ctx context.Context, objects []*manifest.Object) ([]*manifest.Object, *Refusal, error) {
	input := fileOf(objects)
	k := p.kustomization(input)
	if len(objects) == 0 || len(k.steps)+len(k.faults) == 0 {
		return objects, nil, nil
	}
	t := k.tree()
	if f, refused := t.refusal(); refused {
		return nil, &Refusal{f.text, f.at}, nil
	}
	text, _ := input.text() // It is in memory.
	built, err := Task().Do(ctx, request{Dir: k.Dir, Paths: []sentPath{
		{Path: k.Dir, Real: k.Dir, IsDir: true}, {Path: k.file.path, Real: k.file.path, Text: k.edited}, {Path: input.path, Real: input.path, Text: text},
	}})
	switch killed, wasKilled := errors.AsType[worker.Killed](err); {
	case wasKilled:
		return nil, &Refusal{Cause: killed.Error()}, nil
	case err != nil:
		return nil, nil, err
	case built.Failure != "":
		built.LastRead = ""
		f := t.explain(built)
		return nil, &Refusal{f.text, f.at}, nil
	}
	return t.updated(built.Objects), nil, nil
}

// postRenderDir is on no disk.
const postRenderDir = string(filepath.Separator) + "post-renderer"

// fileOf returns a file of the objects, whose documents have their origins.
func fileOf(objects []*manifest.Object) *file {
	nodes := make([]node, len(objects))
	for i, o := range objects {
		nodes[i] = node{Value: o.Value, origin: &inputOrigin{Origin: o.Origin, object: o, before: *o}}
	}
	f := &file{path: filepath.Join(postRenderDir, "rendered.yaml")}
	f.parsed = func() ([]node, error) { return nodes, nil }
	f.text = func() ([]byte, error) {
		var text []byte
		for _, n := range nodes {
			text = fmt.Appendf(text, "---\n%s\n", n.Value)
		}
		return text, nil
	}
	// JSON that was written here has neither aliases nor flaws.
	f.scanned = func() scanned { return scanned{objects: len(nodes)} }
	return f
}

// kustomization reads the steps in the order in which kustomize runs them, and makes the text that it is given.
//
//nolint:staticcheck // The older fields are deprecated, and still in use.
func (p PostRenderer) kustomization(input *file) *Kustomization {
	k := &Kustomization{
		Dir: postRenderDir, top: node{p.Fields, p.Origin, p.Path}, resources: []reference{{file: input}},
		file: &file{path: filepath.Join(postRenderDir, konfig.DefaultKustomizationFileName()), name: "post-renderer/kustomization"},
	}
	k.spec.Resources = []string{filepath.Base(input.path)}
	for patch := range k.top.at("patchesStrategicMerge").items() {
		k.addPatches([]node{patch}, node{}, types.PatchArgs{})
		k.spec.PatchesStrategicMerge = append(k.spec.PatchesStrategicMerge, types.PatchStrategicMerge(patch.String()))
	}
	for entry := range k.top.at("patches").items() {
		k.addPatches(k.inlineDocuments(entry.at("patch")), entry.at("target"), types.PatchArgs{})
		k.spec.Patches = append(k.spec.Patches, types.Patch{Patch: entry.Get("patch").Str(), Target: decode[*types.Selector](entry.at("target"))})
	}
	for entry := range k.top.at("patchesJson6902").items() {
		k.addPatches([]node{entry.at("patch")}, entry.at("target"), types.PatchArgs{})
		k.spec.PatchesJson6902 = append(k.spec.PatchesJson6902, types.Patch{Patch: entry.Get("patch").String(), Target: decode[*types.Selector](entry.at("target"))})
	}
	for entry := range k.top.at("images").items() {
		k.steps = append(k.steps, &imageStep{entry: entry})
		k.spec.Images = append(k.spec.Images, types.Image{
			Name: entry.Get("name").Text(), NewName: entry.Get("newName").Str(), NewTag: entry.Get("newTag").Str(), Digest: entry.Get("digest").Str(),
		})
	}
	k.edited, _ = json.Marshal(k.spec) // It was decoded from JSON.
	return k
}

// updated gives the objects that went into a post-renderer the values that came out.
func (t *tree) updated(values []manifest.Value) []*manifest.Object {
	built := make([]*manifest.Object, len(values))
	for i, value := range values {
		built[i] = manifest.NewObject(value, nodeOrigin{t.root.top})
	}
	t.attach(built, true)
	for i, o := range built {
		traced, isPaired := o.Origin.(*tracedOrigin)
		if !isPaired {
			continue
		}
		input := traced.resource.source.origin.(*inputOrigin)
		built[i] = input.object
		if o.Value.Equal(input.before.Value) {
			continue
		}
		kept := input.object
		kept.APIVersion, kept.Kind, kept.Name, kept.Namespace = o.APIVersion, o.Kind, o.Name, o.Namespace
		kept.Value = o.Value
		kept.Origin = &patchedOrigin{Relayed: manifest.Relayed{Origin: input.Origin}, traced: traced, before: &input.before}
	}
	return built
}

// An inputOrigin leads back from a resource to the object that it was made of.
type inputOrigin struct {
	manifest.Origin
	object *manifest.Object
	before manifest.Object
}

// A patchedOrigin locates the fields of an object that a post-renderer changed.
type patchedOrigin struct {
	manifest.Relayed
	traced *tracedOrigin
	before *manifest.Object
}

func (o *patchedOrigin) Locate(spot manifest.Spot) manifest.Location { return o.traced.Locate(spot) }

// IsRemote implements manifest.MixedOrigin. What a patch wrote is not the chart's.
func (o *patchedOrigin) IsRemote(spot manifest.Spot) bool {
	w, found := o.traced.writer(o.traced.field(spot.Path))
	if _, isInput := w.at.origin.(*inputOrigin); found && !isInput {
		return false
	}
	if found {
		spot.Path = w.at.path
	}
	return o.before.IsRemoteAt(spot)
}
