package kustomize

import (
	"encoding/json"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/walker/source"
)

// Draft is the kustomization of a directory while a controller edits it, as `kustomize edit` would. No file changes, and
// what is added is traced to the object that gave it.
type Draft struct {
	workspace *Workspace
	k         *Kustomization
	// value has its keys as kustomize spells them.
	value  manifest.Value
	origin draftOrigin
}

// Draft starts on the kustomization in dir, an absolute path that the asker names. It returns nil if there is none, and the
// controller generates none.
func (w *Workspace) Draft(dir string, asker manifest.Field) *Draft {
	l := w.loader
	dir = l.source.RealPath(dir)
	k := l.unresolved(dir, l.controller.IsLenient)
	if k == nil && l.controller.Generates {
		k = l.generate(dir, nodeOfField(asker))
	}
	if k == nil {
		return nil
	}
	k.asker = &asker
	text, _ := json.Marshal(k.spec) // It was decoded from JSON.
	var fields map[string]any
	_ = json.Unmarshal(text, &fields)    // It was just encoded.
	value, _ := manifest.ValueOf(fields) // It holds only what JSON does.
	return &Draft{workspace: w, k: k, value: value, origin: draftOrigin{written: k.top}}
}

// IsGenerated reports whether the directory has no kustomization of its own.
func (d *Draft) IsGenerated() bool { return d.k.isGenerated }

// Get returns a field as it stands.
func (d *Draft) Get(field string) manifest.Value { return d.value.Get(field) }

// Field is Get with the means to find its line. Its items keep their places if they are added again.
func (d *Draft) Field(name string) manifest.Field {
	return manifest.FieldOf(&manifest.Object{Value: d.value, Origin: d.origin}, name)
}

// Set replaces what is at a path, or for a Field with no value removes it.
func (d *Draft) Set(at manifest.Path, to manifest.Field) {
	d.value = d.value.With(at, to.Value)
	d.origin.grafts = append(d.origin.grafts, graft{at, nodeOfField(to)})
}

// Append adds items to the end of a list. A patch under patchesStrategicMerge or patchesJson6902 need not be a string.
func (d *Draft) Append(field string, items ...manifest.Field) {
	if len(items) == 0 {
		return
	}
	list := itemsOf(d.Get(field))
	for _, item := range items {
		d.origin.grafts = append(d.origin.grafts, graft{manifest.Path{field, len(list)}, nodeOfField(item)})
		list = append(list, item.Value)
	}
	d.value = d.value.With(manifest.Path{field}, listOf(list))
}

// Finish reads all that the edited kustomization refers to. The Draft must not be used again.
func (d *Draft) Finish() *Kustomization {
	k := d.k
	if k.unparsed {
		return k
	}
	k.isEdited = k.isEdited || len(d.origin.grafts) > 0 || k.isGenerated || k.loader.controller.IsLenient
	k.top = node{Value: d.value, origin: d.origin}
	k.spec = types.Kustomization{}
	if err := json.Unmarshal([]byte(withPatchesAsText(d.value).String()), &k.spec); err != nil {
		k.refuse(misfit(k.top, err).locateUnquoted(), "%s", strings.Replace(err.Error(), "json: ", "", 1))
	}
	d.workspace.mu.Lock()
	defer d.workspace.mu.Unlock()
	k.resolve()
	if k.isGenerated {
		k.invented = append(k.invented, sentPath{Path: k.file.path, Real: k.file.path, Text: k.edited})
	}
	return k
}

// withPatchesAsText writes the patches that are values as the strings that kustomize takes.
func withPatchesAsText(spec manifest.Value) manifest.Value {
	for field, within := range map[string]manifest.Path{"patchesStrategicMerge": nil, "patchesJson6902": {"patch"}} {
		for i, item := range spec.Get(field).Items() {
			if patch := item.At(within); patch.Kind() >= manifest.List {
				spec = spec.With(manifest.Path{field, i}.With(within...), manifest.StringValue(patch.String()))
			}
		}
	}
	return spec
}

// draftOrigin locates each field of a Draft in the object that set it last, or else in the file.
type draftOrigin struct {
	written node
	grafts  []graft
}

// A graft is a value from elsewhere at a path of a Draft.
type graft struct {
	at   manifest.Path
	from node
}

func (o draftOrigin) Start() manifest.Location { return o.written.origin.Start() }

func (o draftOrigin) Locate(spot manifest.Spot) manifest.Location {
	for _, g := range slices.Backward(o.grafts) {
		if len(g.at) <= len(spot.Path) && slices.Equal(g.at, spot.Path[:len(g.at)]) {
			return g.from.at(spot.Path[len(g.at):]...).narrow(spot)
		}
	}
	n := o.written
	for _, step := range spot.Path {
		if key, isKey := step.(string); isKey {
			n = n.field(key)
		} else {
			n = n.at(step)
		}
	}
	return n.narrow(spot)
}

// generate returns the kustomization that Flux writes for a directory without one. All of it is located at the asker.
// https://github.com/fluxcd/pkg/blob/kustomize/v1.39.0/kustomize/kustomize_generator.go
func (l *Loader) generate(dir string, asker node) *Kustomization {
	name := konfig.DefaultKustomizationFileName()
	k := &Kustomization{
		Dir: dir, loader: l, isGenerated: true, top: node{origin: pinnedOrigin{asker}},
		file: &file{path: filepath.Join(dir, name), name: path.Join(l.name(dir), name), text: func() ([]byte, error) { return nil, nil }},
	}
	k.listManifests(".")
	return k
}

// listManifests adds each YAML file below a directory to the resources, and each directory with a kustomization in place
// of its files.
func (k *Kustomization) listManifests(dir string) {
	tree := k.loader.source
	entries, err := tree.ReadDir(k.join(dir))
	if err != nil && !source.IsRefused(err) {
		k.refuse(k.top.locate(), "the directory %q %s", dir, source.Explain(err))
	}
	for _, entry := range entries {
		name := dir + "/" + entry.Name()
		switch extension := path.Ext(name); {
		case entry.IsDir() && !Exists(tree, k.join(name)):
			k.listManifests(name)
		case entry.IsDir(), extension == ".yaml", extension == ".yml":
			k.spec.Resources = append(k.spec.Resources, name)
		}
	}
}
