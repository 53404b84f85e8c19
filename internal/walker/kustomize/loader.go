// Package kustomize builds kustomizations with the kustomize library, and traces each field of what a build gives back to the line that
// set it.
//
// A Loader first reads the tree of references itself. That tells which kustomizations are roots, finds what must never
// reach kustomize (remotes, plugins, alias bombs), explains a failure by file and line, and gives the steps that a field's
// value is traced through. The objects themselves always come from kustomize.
package kustomize

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/yaml"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/document"
	"github.com/manifest-audit/audit/internal/walker/dirs"
	"github.com/manifest-audit/audit/internal/walker/remote"
	"github.com/manifest-audit/audit/internal/walker/source"
)

// IsFileName reports whether a file of that name is a kustomization.
func IsFileName(name string) bool {
	return slices.Contains(konfig.RecognizedKustomizationFileNames(), name)
}

// Exists reports whether dir has a kustomization.
func Exists(tree *source.Tree, dir string) bool { return FileIn(tree, dir) != "" }

// FileIn returns the path of the kustomization in dir, or "".
func FileIn(tree *source.Tree, dir string) string { return cmp.Or(kustomizationFiles(tree, dir)...) }

func kustomizationFiles(tree *source.Tree, dir string) []string {
	if !tree.IsDir(dir) {
		return nil
	}
	var found []string
	for _, name := range konfig.RecognizedKustomizationFileNames() {
		// One that is a link to somewhere forbidden is there, and fails its build.
		if info, err := tree.Stat(filepath.Join(dir, name)); source.IsRefused(err) || err == nil && !info.IsDir() {
			found = append(found, filepath.Join(dir, name))
		}
	}
	return found
}

// Loader reads kustomizations, each once. Load is not safe for concurrent use; all that it returns is.
type Loader struct {
	source  *source.Tree
	name    func(path string) string
	reader  document.Reader
	dirs    map[string]*Kustomization
	filesMu sync.Mutex
	files   map[string]*file

	// controller is zero for the kustomize command.
	controller Controller

	remotes *remote.Resolver
	// content is the remote base that the Loader is confined to, if any. others holds the Loader of each remote.
	content *remote.Content
	others  map[*remote.Content]*Loader
	// contentOf returns the remote that a real path comes from, or nil.
	contentOf func(path string) *remote.Content
}

// NewLoader returns a Loader that reads from tree, and calls name for the report path of an absolute path.
func NewLoader(tree *source.Tree, name func(path string) string) *Loader {
	return &Loader{
		source: tree, name: name, contentOf: func(string) *remote.Content { return nil },
		dirs: map[string]*Kustomization{}, files: map[string]*file{}, others: map[*remote.Content]*Loader{},
	}
}

// Kustomization is one kustomization file with its references resolved.
type Kustomization struct {
	// Dir is absolute, with links resolved.
	Dir    string
	loader *Loader
	file   *file
	top    node
	spec   types.Kustomization
	// unparsed says that what the file refers to is not known.
	unparsed bool
	loading  bool
	// asker is set on what a Draft gave, and names Dir. isGenerated says that its file does not exist.
	asker       *manifest.Field
	isGenerated bool
	// isEdited says that a Draft has changed spec, or has read the file as kustomize would not.
	isEdited bool
	// edited, if not nil, is given to kustomize in place of the file's text. It is what the edits make of that.
	edited []byte
	edits  []edit
	// invented and downloads are what kustomize is given besides the files that the text names.
	invented  []sentPath
	downloads []sentDownload
	decrypted []decryptedFile
	omissions []omission
	// outdated is why kustomize refuses a file that was read as it is meant.
	outdated *fault
	// outside is the first entry that names a file outside Dir.
	outside *node

	resources, components, plugins []reference
	// inputs are the other files that it names: patches, generators' data and the like.
	inputs     []reference
	generators []*generator
	charts     []*chart
	steps      []step
	functions  []auditFunction
	faults     []fault
	// named are the absolute paths that it names, its own included, with their links unresolved.
	named []string
	// secrets are the values that it gives to Secrets.
	secrets []string
	// builtinEntries counts the entries of transformers and generators that configure only kustomize's own.
	builtinEntries int
}

// A reference is an entry that names a file or a kustomization.
type reference struct {
	entry node
	file  *file
	dir   *Kustomization
	// data marks a file that kustomize does not parse, or parses with a library that has limits of its own.
	data bool
}

// A fault is a reason why a build cannot work.
type fault struct {
	at   manifest.Location
	text string
	// certain stops the build before it starts. Any other fault only explains a build that did fail.
	certain bool
	// external marks what the kustomize command can do and a build in process does not.
	external bool
	// inevitable marks what fails the build whatever is left out of it.
	inevitable bool
	// oversized marks a tree that is too large to read even in part.
	oversized bool
}

// Load reads the kustomization in dir, an absolute path, and all that it refers to. It returns nil if there is none.
func (l *Loader) Load(dir string) *Kustomization {
	dir = l.source.RealPath(dir)
	if k := l.dirs[dir]; k != nil {
		return k
	}
	k := l.unresolved(dir, false)
	if k == nil {
		return nil
	}
	l.dirs[dir] = k
	if !k.unparsed {
		k.loading = true
		k.resolve()
		k.loading = false
	}
	return k
}

// unresolved reads the kustomization in a real directory, and nothing that it refers to. It returns nil if there is none.
func (l *Loader) unresolved(dir string, isLenient bool) *Kustomization {
	paths := kustomizationFiles(l.source, dir)
	if len(paths) == 0 {
		return nil
	}
	k := &Kustomization{Dir: dir, loader: l, file: l.file(paths[0]), named: paths}
	if len(paths) > 1 {
		k.refuse(l.file(paths[1]).line(1), "the directory has more than one kustomization file")
	}
	k.unparsed = !k.parse(isLenient)
	return k
}

// IsComponent reports whether k is a Component, which only makes sense as part of another kustomization.
func (k *Kustomization) IsComponent() bool { return k.spec.Kind == types.ComponentKind }

func (k *Kustomization) refuse(at manifest.Location, format string, args ...any) {
	k.faults = append(k.faults, fault{at: at, text: fmt.Sprintf(format, args...), certain: true})
}

func (k *Kustomization) suspect(at manifest.Location, format string, args ...any) {
	k.faults = append(k.faults, fault{at: at, text: fmt.Sprintf(format, args...)})
}

func (k *Kustomization) parse(isLenient bool) bool {
	text, err := k.file.text()
	if err != nil {
		k.refuse(k.file.line(1), "%s %v", k.file.name, err)
		return false
	}
	if hazard := k.file.scanned().hazard; hazard != nil {
		k.refuse(k.file.line(hazard.line), "%s", hazard.text)
		return false
	}
	if isLenient {
		err = yaml.Unmarshal(text, &k.spec)
	} else {
		err = k.spec.Unmarshal(text)
	}
	documents := k.file.documents()
	if len(documents) == 0 && isLenient && err == nil && k.file.flaw() == nil {
		documents = []node{{origin: manifest.RenderedFrom(k.file.name)}}
	}
	if len(documents) == 0 {
		f := cmp.Or(k.file.flaw(), &fault{at: k.file.line(1), text: "the kustomization is empty"})
		k.refuse(f.at, "%s", f.text)
		return false
	}
	k.top = documents[0]
	if err != nil && k.loader.controller.BuildsOutdated && k.readPathPatches() {
		err = nil
	}
	if err != nil {
		k.refuse(misfit(k.top, err).narrow(manifest.Spot{Key: true}), "%s", strings.Replace(err.Error(), "json: ", "", 1))
		// What does decode still says which files are not to be read as loose manifests.
		_ = json.Unmarshal([]byte(k.top.String()), &k.spec)
	}
	if wrong := k.spec.EnforceFields(); len(wrong) > 0 {
		k.refuse(k.top.field(strings.Fields(wrong[0])[0]).locate(), "%s", wrong[0])
	}
	return true
}

// misfit finds the field that an error of encoding/json is about.
func misfit(top node, err error) node {
	_, name, unknown := strings.Cut(err.Error(), `unknown field "`)
	name, _, _ = strings.Cut(name, `"`)
	if !unknown {
		_, name, _ = strings.Cut(err.Error(), "Go struct field ")
		name, _, _ = strings.Cut(name, " ")
		name = name[strings.LastIndex(name, ".")+1:]
	}
	for queue := []node{top}; len(queue) > 0; queue = queue[1:] {
		n := queue[0]
		for key := range n.Entries() {
			if key == name {
				return n.at(key)
			}
			queue = append(queue, n.at(key))
		}
		queue = slices.AppendSeq(queue, n.items())
	}
	return top
}

// resolve follows every reference. Paths are taken from spec, which is exactly what kustomize will see, and only
// positions from top.
func (k *Kustomization) resolve() {
	k.resources = slices.Concat(
		k.follow("resources", k.spec.Resources, remote.ParseReference),
		k.follow("bases", k.spec.Bases, remote.ParseReference), //nolint:staticcheck // Deprecated, and still in use.
	)
	k.components = k.follow("components", k.spec.Components, remote.ParseRepository)
	for _, r := range k.resources {
		if r.dir != nil && r.dir.IsComponent() {
			k.suspect(r.entry.locate(), "%q is a Component, so it belongs under components", quotable(r.entry.Text()))
		}
	}
	for _, r := range k.components {
		if r.dir == nil || !r.dir.IsComponent() && !r.dir.unparsed {
			k.suspect(r.entry.locate(), "%q is not a Component", quotable(r.entry.Text()))
		}
	}
	for i, path := range k.spec.Crds {
		k.input(k.top.field("crds").at(i), path, true)
	}
	for i, path := range k.spec.Configurations {
		k.input(k.top.field("configurations").at(i), path, false)
	}
	if path, found := k.spec.OpenAPI["path"]; found {
		k.input(k.top.field("openapi").field("path"), path, true)
	}
	k.readCharts()
	k.readGenerators()
	k.readTransformers()
	k.readPlugins()
	k.rewrite()
}

func (k *Kustomization) follow(field string, paths []string, parse func(string) (remote.Reference, error)) []reference {
	var references []reference
	for i, path := range paths {
		if r, ok := k.reference(k.top.field(field).at(i), path, parse); ok {
			references = append(references, r)
		}
	}
	return references
}

// reference resolves an entry that may name a file or a directory.
func (k *Kustomization) reference(entry node, path string, parse func(string) (remote.Reference, error)) (reference, bool) {
	if remote.IsReference(path) {
		return k.remoteReference(entry, path, parse)
	}
	if !k.loader.source.IsDir(k.join(path)) {
		f := k.open(entry, path)
		return reference{entry: entry, file: f}, f != nil
	}
	k.named = append(k.named, filepath.Clean(k.join(path)))
	switch dir := k.loader.Load(k.join(path)); {
	case dir == nil:
		k.refuse(entry.locate(), "the directory %q has no kustomization file", path)
	case dir.loading:
		k.refuse(entry.locate(), "%q leads back to this kustomization", path)
	default:
		return reference{entry: entry, dir: dir}, true
	}
	return reference{}, false
}

// input records a file that is neither a resource nor a plugin's configuration. It returns nil if there is none.
func (k *Kustomization) input(entry node, path string, data bool) *file {
	open := k.open
	if remote.IsFileReference(path) {
		open = k.remoteFile
	}
	f := open(entry, path)
	if f != nil {
		k.inputs = append(k.inputs, reference{entry: entry, file: f, data: data})
	}
	return f
}

func (k *Kustomization) open(entry node, path string) *file {
	if _, err := k.loader.source.Resolve(k.join(path)); err != nil {
		k.refuse(entry.locate(), "%q %v", quotable(path), err)
		return nil
	}
	k.named = append(k.named, filepath.Clean(k.join(path)))
	f := k.loader.file(k.join(path))
	if _, err := f.text(); err != nil {
		text := fmt.Sprintf("%q %v%s", quotable(path), err, k.hint(path))
		if resemblesURL.MatchString(path) {
			text += "; kustomize takes it for a path, since a remote starts with https://, or for a base also with ssh:// or git@"
		}
		k.faults = append(k.faults, fault{at: entry.locate(), text: text, inevitable: true})
		return nil
	}
	switch {
	case dirs.Contains(k.Dir, f.path):
	case k.loader.content != nil:
		// https://github.com/kubernetes-sigs/kustomize/blob/api/v0.21.1/api/internal/loader/fileloader.go#L245
		k.refuse(entry.locate(), "%q is outside the kustomization's directory, which kustomize never allows in a remote base", path)
	case k.outside == nil:
		k.outside = &entry
	}
	return f
}

func (k *Kustomization) join(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(k.Dir, path)
}
