// Package configsync gives the objects of a hierarchical repository of Config Sync the namespaces that its directories
// stand for. It follows https://github.com/GoogleContainerTools/kpt-config-sync/tree/v1.22.0/pkg/validate.
package configsync

import (
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/manifest-audit/audit/internal/domain/selector"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/inventory"
)

// The directories at the top of a hierarchy.
const (
	SystemDir     = "system"
	ClusterDir    = "cluster"
	NamespacesDir = "namespaces"
)

// RepoType is the type of the object in SystemDir that marks a hierarchy.
const RepoType = "configmanagement.gke.io/Repo"

// GapClusterSelector is the reason of the gap for an object that only some clusters get.
const GapClusterSelector = "cluster-selector"

const (
	selectorType        = "configmanagement.gke.io/NamespaceSelector"
	namespaceSelector   = "configmanagement.gke.io/namespace-selector"
	clusterSelector     = "configmanagement.gke.io/cluster-selector"
	clusterNameSelector = "configsync.gke.io/cluster-name-selector"
	localConfig         = "config.kubernetes.io/local-config"
	// maxCopies bounds inheritance, which multiplies objects by namespaces.
	maxCopies = 500_000
)

// File is the objects of one file. Dir leads to it from the top of the hierarchy, with forward slashes.
type File struct {
	Dir     string
	Objects []*manifest.Object
}

// A namespace is a directory with a Namespace. It may have several, each for other clusters.
type namespace struct {
	name, dir   string
	definitions []*manifest.Object
}

type declaredSelector struct {
	dir    string
	object *manifest.Object
}

// Hierarchy is the structure of one repository.
type Hierarchy struct {
	// Partial says that some files were not read, so that the lack of a Namespace or selector is no mistake.
	Partial bool

	// below holds, for each directory, the namespaces in it and under it.
	below     map[string][]*namespace
	byDir     map[string]*namespace
	selectors map[string]declaredSelector
	copies    int
}

// New learns the namespaces and selectors of a hierarchy from its files.
func New(files []File) *Hierarchy {
	h := &Hierarchy{below: map[string][]*namespace{}, byDir: map[string]*namespace{}, selectors: map[string]declaredSelector{}}
	for _, f := range files {
		for _, o := range f.Objects {
			switch {
			case !isUnder(NamespacesDir, f.Dir) || isLocal(o):
			case o.Type() == "Namespace" && f.Dir != NamespacesDir:
				h.addNamespace(f.Dir, o)
			case o.Type() == selectorType:
				h.selectors[o.Name] = declaredSelector{f.Dir, o}
			}
		}
	}
	return h
}

func (h *Hierarchy) addNamespace(dir string, o *manifest.Object) {
	if h.byDir[dir] == nil {
		h.byDir[dir] = &namespace{name: o.Name, dir: dir}
		for above := dir; above != "."; above = path.Dir(above) {
			h.below[above] = append(h.below[above], h.byDir[dir])
		}
	}
	h.byDir[dir].definitions = append(h.byDir[dir].definitions, o)
}

func isUnder(top, dir string) bool { return dir == top || strings.HasPrefix(dir, top+"/") }

// Place returns the objects of a file as Config Sync applies them, in the namespaces whose directories are wanted.
func (h *Hierarchy) Place(f File, wanted func(dir string) bool) manifest.Input {
	var in manifest.Input
	for _, o := range f.Objects {
		switch {
		case isLocal(o):
			in.Skipped = append(in.Skipped, skip(o, "Config Sync does not apply local configuration"))
		case isUnder(NamespacesDir, f.Dir) && !inventory.KnownClusterScoped(o.Group(), o.Kind):
			in.Append(h.placeNamespaced(o, f.Dir, wanted))
		case wanted(f.Dir):
			in.Append(placeClusterScoped(o, f.Dir))
		}
	}
	return in
}

func placeClusterScoped(o *manifest.Object, dir string) manifest.Input {
	in := manifest.Input{Objects: []*manifest.Object{o}}
	switch {
	case o.Type() == "Namespace" && (dir == NamespacesDir || o.Name != path.Base(dir)):
		in.Problems = append(in.Problems, refused(o, manifest.Path{"metadata", "name"},
			errors.New("a Namespace must be in a directory of its own name, below namespaces")))
	case !selectsClusters(o):
	case o.Type() == "Namespace":
		return leftOut(o, []string{o.Name})
	case o.Type() == "apps.kruise.io/SidecarSet":
		return leftOut(o, []string{o.Value.Get("spec", "namespace").Str()})
	default:
		return leftOut(o, nil)
	}
	return in
}

// placeNamespaced copies an object into the namespace of its directory, or into those below it.
// https://github.com/GoogleContainerTools/kpt-config-sync/blob/v1.22.0/pkg/validate/tree/hydrate/inheritance_hydrator.go
func (h *Hierarchy) placeNamespaced(o *manifest.Object, dir string, wanted func(dir string) bool) manifest.Input {
	candidates := h.below[dir]
	switch {
	case o.Namespace != "" && o.Namespace != path.Base(dir):
		return lost(o, manifest.Path{"metadata", "namespace"}, fmt.Errorf("its namespace is not that of its directory, %q", path.Base(dir)))
	case len(candidates) == 0 && h.Partial:
		return manifest.Input{Skipped: []manifest.Skip{skip(o, "for no namespace that is read")}}
	case len(candidates) == 0:
		return lost(o, manifest.Path{"metadata", "name"}, errors.New("no Namespace is defined in its directory or below it"))
	}
	picks, err := h.selectorOf(o, dir)
	if err != nil {
		return lost(o, manifest.Path{"metadata", "annotations", namespaceSelector}, err)
	}
	var in manifest.Input
	var undecided []string
	for _, n := range candidates {
		switch picked := n.countPicked(picks); {
		case picked == 0 || !wanted(n.dir):
		case picked < len(n.definitions) || selectsClusters(o):
			undecided = append(undecided, n.name)
		case h.copies >= maxCopies:
			return tooMany(o)
		default:
			h.copies++
			copied := *o
			copied.Namespace = n.name
			in.Objects = append(in.Objects, &copied)
		}
	}
	if len(undecided) > 0 {
		in.Append(leftOut(o, undecided))
	} else if len(in.Objects) == 0 && wanted(dir) {
		in.Skipped = append(in.Skipped, skip(o, "its namespace selector picks no namespace"))
	}
	return in
}

// selectorOf returns the selector that an object names. Without one, it gives a selector that picks every namespace.
// https://github.com/GoogleContainerTools/kpt-config-sync/blob/v1.22.0/pkg/validate/tree/hydrate/namespace_selector_hydrator.go
func (h *Hierarchy) selectorOf(o *manifest.Object, dir string) (labels.Selector, error) {
	name := annotation(o, namespaceSelector)
	if !name.IsSet() {
		return labels.Everything(), nil
	}
	declared, known := h.selectors[name.Str()]
	// Config Sync compares the paths as text, so that a selector in "shop" also serves "shop-eu".
	if !known || !strings.HasPrefix(dir, declared.dir) {
		return nil, fmt.Errorf("no NamespaceSelector %q is defined in its directory or above it", name.Str())
	}
	spec := declared.object.Value.Get("spec")
	if mode := spec.Get("mode").Str(); mode != "" && mode != "static" {
		return nil, fmt.Errorf("NamespaceSelector %q has the mode %q, and a hierarchy allows only static", name.Str(), mode)
	}
	var written metav1.LabelSelector
	if text := spec.Get("selector"); text.IsSet() && json.Unmarshal([]byte(text.String()), &written) != nil {
		return nil, fmt.Errorf("the selector of NamespaceSelector %q is no label selector", name.Str())
	}
	compiled, err := selector.Compile([]*metav1.LabelSelector{&written})
	switch {
	case err != nil:
		return nil, fmt.Errorf("NamespaceSelector %q is invalid: %w", name.Str(), err)
	case compiled[0].Empty():
		return nil, fmt.Errorf("the selector of NamespaceSelector %q is empty", name.Str())
	}
	return compiled[0], nil
}

// countPicked returns how many of the namespace's definitions have labels that the selector matches.
func (n *namespace) countPicked(picks labels.Selector) int {
	if picks.Empty() {
		return len(n.definitions)
	}
	return len(slices.DeleteFunc(slices.Clone(n.definitions), func(o *manifest.Object) bool {
		set := labels.Set{}
		for key, value := range o.Value.Get("metadata", "labels").Entries() {
			set[key] = value.Str()
		}
		return !picks.Matches(set)
	}))
}

// selectsClusters reports whether only some clusters get an object. Which cluster is meant is not known here.
// https://github.com/GoogleContainerTools/kpt-config-sync/blob/v1.22.0/pkg/validate/raw/hydrate/cluster_selector_hydrator.go
func selectsClusters(o *manifest.Object) bool {
	return annotation(o, clusterSelector).IsSet() || annotation(o, clusterNameSelector).IsSet()
}

// isLocal reports whether Config Sync drops an object as it reads the file.
// https://github.com/GoogleContainerTools/kpt-config-sync/blob/v1.22.0/pkg/importer/reader/parse_file.go
func isLocal(o *manifest.Object) bool {
	value := annotation(o, localConfig)
	return value.IsSet() && value.Text() != "false"
}

func annotation(o *manifest.Object, key string) manifest.Value {
	return o.Value.Get("metadata", "annotations", key)
}

// leftOut returns the skip of an object that only some clusters get, and a gap for each of its namespaces.
func leftOut(o *manifest.Object, namespaces []string) manifest.Input {
	in := manifest.Input{Skipped: []manifest.Skip{skip(o, "Config Sync applies it only in some clusters")}}
	for _, name := range namespaces {
		in.Gaps = append(in.Gaps, manifest.Gap{
			Namespace: name, Reason: GapClusterSelector, Resource: o.Label(), Location: o.Origin.Start(),
			Message: o.Label() + " is left out, since a cluster selector decides whether Config Sync applies it",
		})
	}
	return in
}

func skip(o *manifest.Object, reason string) manifest.Skip {
	start := o.Origin.Start()
	return manifest.Skip{File: start.File, Line: start.Line, Reason: reason}
}

// refused is the problem of an object for which Config Sync applies nothing of the repository.
func refused(o *manifest.Object, at manifest.Path, cause error) manifest.Problem {
	return manifest.Problem{
		Rule:     manifest.RuleBuildFailed,
		Message:  fmt.Sprintf("Config Sync refuses %s: %v", o.Label(), cause),
		Help:     "Correct it, and check the hierarchy with: nomos vet",
		Subject:  o.Label(),
		Location: o.Origin.Locate(manifest.Spot{Path: at}),
	}
}

// lost is refused for an object that has no place, and so is in no sum.
func lost(o *manifest.Object, at manifest.Path, cause error) manifest.Input {
	problem := refused(o, at, cause)
	problem.Lost = true
	problem.HidesNoNode = true
	problem.HidesLimit = manifest.IsQuota(o.Type())
	problem.Digest = manifest.Digest(o.Value.String())
	return manifest.Input{Problems: []manifest.Problem{problem}}
}

func tooMany(o *manifest.Object) manifest.Input {
	in := lost(o, nil, nil)
	in.Problems[0].Message = fmt.Sprintf("%s is left out: with it, the hierarchy would give more than %d objects", o.Label(), maxCopies)
	in.Problems[0].Help = "Name a part of the hierarchy's namespaces in each run."
	return in
}
