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

// spreadSelection leaves a gap wherever a node that depends on a selection created something, directly or not. More
// items could add to any of those namespaces, unless the name allows only one object in each.
func (e *evaluation) spreadSelection(created []*manifest.Object) {
	if len(created) == 0 {
		return
	}
	marked, onePerNamespace := e.namespaceOf(e.node), !e.outcome.partial && !nameVaries(e.node)
	for _, o := range created {
		if o.Namespace != "" && o.Namespace != marked && (!onePerNamespace || o.Creator() != e.owner.Object) {
			gap := e.gapOf(e.node, Selection, o.Namespace)
			gap.Group, gap.Kind = o.Group(), o.Kind
			e.gap(gap)
		}
	}
}

// nameVaries reports whether the items of a forEach can have different names.
func nameVaries(n *compile.Node) bool {
	name := n.Fields.Child("metadata").Child("name")
	if name == nil || name.Text == nil { // It is literal, or part of a larger expression.
		return n.Content.Value.Get("metadata", "name").Str() == ""
	}
	return slices.ContainsFunc(n.ForEach, func(i graph.Iterator) bool { return name.Text.Reads(i.Name) })
}

const dependsOnSelection = "depends on a selection of which the cluster may hold more"

// leaveOut records that a node may create objects that were not counted.
func (e *evaluation) leaveOut(n *compile.Node, reason Reason) {
	if n.Inner != nil {
		for _, inner := range n.Inner.Nodes {
			e.leaveOut(inner, reason)
		}
	}
	if n.Body != graph.Template || n.Finalizes != "" {
		return
	}
	gap := e.gapOf(n, reason, e.namespaceOf(n))
	apiVersion, kind := n.Content.Value.Get("apiVersion").Str(), n.Content.Value.Get("kind").Str()
	if !n.Dynamic && !e.createsMore(apiVersion, kind) {
		if gap.Group, gap.Kind = manifest.GroupOf(apiVersion), kind; e.inventory.ClusterScoped(gap.Group, kind) {
			return
		}
	}
	e.gap(gap)
}

func (e *evaluation) gapOf(n *compile.Node, reason Reason, namespace string) Gap {
	why := map[Reason]string{Waiting: "is pending", Failure: "could not be evaluated", Selection: dependsOnSelection}[reason]
	return Gap{Namespace: namespace, Reason: reason, Message: fmt.Sprintf("node %q of %s %s", n.ID, e.owner.Label(), why), Place: e.place(graph.At(n.Path, "id"))}
}

// namespaceOf returns the namespace that a template names, if that is known without its iterators, and else the owner's.
func (e *evaluation) namespaceOf(n *compile.Node) string {
	namespace := n.Content.Value.Get("metadata", "namespace")
	if field := n.Fields.Child("metadata").Child("namespace"); field != nil && field.Text != nil {
		probe := &evaluation{frame: e.frame, node: n, quiet: true}
		if namespace = probe.text(field); e.Marks&cel.Secret != 0 || namespace.HoldsPending() {
			namespace = manifest.Value{}
		}
	}
	return cmp.Or(namespace.Str(), e.owner.Namespace)
}

// notePatch leaves a gap where a patch would change the figures.
func (e *evaluation) notePatch(h header, patch manifest.Value) {
	spec := cmp.Or(patch.Get("spec"), patch.Get("body", "spec"))
	sizes := []string{"eplica", "ontainers", "resources", "parallelism", "suspend", "hard", "limits"} // As in minReplicas and initContainers.
	if h.ClusterScoped && h.kind != manifest.ClusterQuotaKind || !slices.ContainsFunc(sizes, spec.MayContain) {
		return
	}
	gap := Gap{Namespace: h.namespace, Reason: Patched, Place: e.place(graph.At(e.node.Path, "id"))}
	gap.Message = fmt.Sprintf("node %q of %s patches the spec of a %s, which is counted without the patch", e.node.ID, e.owner.Label(), h.kind)
	// These cost nothing themselves, and decide what others do.
	if !slices.Contains([]string{"ResourceQuota", manifest.ClusterQuotaKind, "LimitRange", "HorizontalPodAutoscaler", "ScaledObject"}, h.kind) {
		gap.Group = manifest.GroupOf(h.apiVersion)
		gap.Kind = h.kind
	}
	e.gap(gap)
}
