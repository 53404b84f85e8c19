package expand

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/manifest-audit/audit/internal/domain/cel"
	"github.com/manifest-audit/audit/internal/domain/graph"
	"github.com/manifest-audit/audit/internal/domain/graph/compile"
	"github.com/manifest-audit/audit/internal/manifest"
)

// item renders the body once. It returns the value that readers see, and the object to emit if there is one.
func (e *evaluation) item() (cel.Value, owner) {
	r, n := e.render(), e.node
	switch {
	case e.failed:
		return cel.Absent(), owner{}
	case n.Body.Reads():
		return r.lookUp(), owner{}
	case n.Body.Writes():
		return r.object()
	default:
		return e.Wrap(cel.Document{Name: n.ID, Value: r.value, Exact: true, Marked: r.marked()}), owner{}
	}
}

// header is where a rendered manifest or reference belongs.
type header struct {
	compile.Kind
	apiVersion, kind, namespace string
	// pending is the source of the first of these that is not known.
	pending string
}

// header reads the kind and the namespace of a body. The namespace is empty if the body names none, or if the kind
// is cluster-scoped. It is false after a failure, which it has reported.
func (r *rendering) header(body manifest.Value) (header, bool) {
	n := r.node
	h := header{Kind: n.Kind, apiVersion: body.Get("apiVersion").Str(), kind: body.Get("kind").Str()}
	for _, text := range []string{body.Str(), h.apiVersion, h.kind} {
		if source, pending := manifest.PendingSource(text); pending {
			return header{pending: source}, true
		}
	}
	if h.apiVersion == "" || h.kind == "" {
		r.failAt(n.Content.Spot(), "the rendered %s has no apiVersion and kind", n.Body)
		return h, false
	}
	if n.Dynamic {
		if h.Kind = r.Kind(h.apiVersion, h.kind); h.Missing != "" {
			r.failAt(n.Content.Get("kind").Spot(), "%s", h.Missing)
			return h, false
		}
	}
	metadata := body.Get("metadata")
	if h.ClusterScoped = r.inventory.ClusterScoped(manifest.GroupOf(h.apiVersion), h.kind); !h.ClusterScoped {
		h.namespace = metadata.Get("namespace").Str()
	}
	h.pending, _ = manifest.PendingSource(metadata.Str() + h.namespace)
	return h, true
}

func (r *rendering) object() (cel.Value, owner) {
	n, shown := r.node, r.withoutSecrets()
	h, ok := r.header(shown)
	switch {
	case !ok:
		return cel.Absent(), owner{}
	case h.pending != "":
		if n.Body == graph.Template {
			message := fmt.Sprintf("the kind or namespace of what node %q of %s creates depends on %s", n.ID, r.owner.Label(), h.pending)
			r.gap(Gap{Namespace: r.owner.Namespace, Reason: Waiting, Message: message, Place: r.place(graph.At(n.Path, "id"))})
		}
		return r.Wrap(cel.Document{Name: n.ID, Value: r.value, Type: n.Kind.Type, Live: true, Marked: r.marked()}), owner{}
	case shown.Get("metadata", "name").Str() == "":
		r.failAt(n.Content.Get("metadata").Get("name").Spot(), "metadata.name must be a string that is not empty")
	case n.Dynamic && n.Body == graph.Patch:
		r.check(compile.PatchType(r.definition.Dialect, h.Type), shown, nil, false)
	case n.Dynamic:
		r.check(h.Type, shown, nil, false)
	}
	if !h.ClusterScoped {
		h.namespace = cmp.Or(h.namespace, r.namespace())
	}
	// The server ignores a status in what is applied.
	actual := inNamespace(r.value, h.namespace)
	readable := actual.With(manifest.Path{"status"}, manifest.Value{})
	value := r.Wrap(cel.Document{Name: n.ID, Value: readable, Type: h.Type, Live: true, Marked: append(r.marked(), secretFields(h.apiVersion, h.kind)...)})
	if n.Body == graph.Patch && !r.failed {
		r.notePatch(h, shown)
	}
	if n.Body != graph.Template || r.failed {
		return value, owner{}
	}
	if shown = r.withLabelMaps(shown); shown != r.value {
		shown = inNamespace(shown, h.namespace)
	} else {
		shown = actual
	}
	o := manifest.NewObject(shown, &origin{r.expander, r.definition.Object, n.Content, r.omitted})
	o.Derivation = manifest.Derivation{Parent: r.owner.Object, How: manifest.Created}
	o.Snapshot = r.owner.Snapshot
	r.notePartialCharges(o)
	return value, owner{Object: o, value: actual, marked: r.marked(), depth: r.owner.depth + 1, stamped: n.Stamped}
}

// withLabelMaps keeps labels, annotations and a Service's selector that are pending as a whole in the form of a
// mapping. Rules then see unknown labels, which matter only to a SidecarSet, and not a template that cannot be read.
func (r *rendering) withLabelMaps(value manifest.Value) manifest.Value {
	for _, path := range r.labels {
		if marker := value.At(path).Str(); manifest.IsPending(marker) && r.Spent <= MaxRootCost {
			value = value.With(path, manifest.Value{}.With(manifest.Path{marker}, manifest.StringValue(marker)))
			r.ChargeBytes(value.Size())
		}
	}
	return value
}

// notePartialCharges records a gap if a charge was worked out from a selection of which the cluster may hold more.
// An instance or Graph passes such marks on to its own expansion.
func (r *rendering) notePartialCharges(o *manifest.Object) {
	for _, leaf := range r.leaves {
		if leaf.marks&cel.Partial == 0 || o.Namespace == "" || r.createsMore(o.APIVersion, o.Kind) || !r.bearsCharge(o, leaf.path) {
			continue
		}
		message := fmt.Sprintf("%s of %s %s", cmp.Or(leaf.path.String(), "all"), o.Label(), dependsOnSelection)
		gap := Gap{Namespace: o.Namespace, Reason: Selection, Message: message, Place: r.place(leaf.field.Spot()), Group: o.Group(), Kind: o.Kind}
		if o.Type() == "Service" {
			gap.Kind = ""
		}
		r.gap(gap)
	}
}

// bearsCharge reports whether a field is, or holds, one that decides what a workload, claim or Service costs.
func (x *expander) bearsCharge(o *manifest.Object, path manifest.Path) bool {
	keys := slices.DeleteFunc(slices.Clone(path), func(step any) bool { _, isKey := step.(string); return !isKey })
	among := func(names ...any) bool {
		return slices.ContainsFunc(keys, func(key any) bool { return slices.Contains(names, key) })
	}
	switch {
	case len(keys) == 0:
		return true
	case among("labels") || keys[len(keys)-1] == "metadata":
		return x.sidecarSets && (keys[0] == "spec" || o.Type() == "Pod")
	case keys[0] != "spec":
		return false
	case o.Type() == "Service":
		return len(keys) == 1 || among("type", "ports")
	default:
		holders := []any{"spec", "template", "jobTemplate", "containers", "initContainers", "volumes", "volumeClaimTemplates"}
		return slices.Contains(holders, keys[len(keys)-1]) ||
			among("replicas", "parallelism", "completions", "resources", "overhead", "priorityClassName", "runtimeClassName", "storageClassName")
	}
}
