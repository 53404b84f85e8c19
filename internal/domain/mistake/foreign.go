package mistake

import (
	"fmt"
	"slices"

	"github.com/manifest-audit/audit/internal/manifest"
)

// notUnderstood reports an object that is nobody's slip, but that may do something to the sums which audit cannot tell.
func notUnderstood(o *manifest.Object, t *objectType) []Mistake {
	m := Mistake{Rule: manifest.RuleNotAudited, At: manifest.Spot{Path: manifest.Path{"kind"}}}
	switch {
	case t.groupKind == groupKind{"template.openshift.io", "Template"}:
		if m.Marks = templateNamespaces(o); len(m.Marks) == 0 {
			return nil
		}
		m.Message = label(o) + " is not processed, so the workloads and limits among its objects are not counted"
		m.Help = "Audit what it gives: oc process --local -f FILE | audit -"
	case t.groupKind == groupKind{"hnc.x-k8s.io", "HierarchicalResourceQuota"}:
		m.Message = label(o) + " is not checked: no sum is held against its limits"
		m.Help = "Compare it by hand with the sums of the namespace and its descendants, and waive this finding."
	case t.known:
		return nil
	case manifest.IsAICR(t.group) && (o.Value.Get("constraints").IsSet() || o.Value.Get("spec", "constraints").IsSet()):
		m.Message = label(o) + " has constraints that are not checked, as its kind is not one that audit reads"
		m.Help = "Audit the RecipeResult that it comes from or leads to."
	case o.Name != "" && (t.apiVersion() == "v1" || t.group != "" && isBuiltinGroup(t.group) || t.group == ownGroup):
		m.Message = fmt.Sprintf("%s is not audited: the kind %s is not known in %s", label(o), quote(t.kind), quote(t.apiVersion()))
		m.Help = "Correct the kind or the apiVersion. If the cluster does serve this kind, waive the finding."
		m.Marks = ownNamespace(o)
		// Our own kinds have no namespace, but one that is not ours may have been given one.
		if written := o.Value.Get("metadata", "namespace").Str(); t.group == ownGroup && isDNSLabel(written) {
			m.Marks = []string{written}
		}
	default:
		return nil
	}
	m.Uncounted = !t.known
	return []Mistake{m}
}

// templateNamespaces returns where the counted objects of an OpenShift Template would go.
func templateNamespaces(template *manifest.Object) []string {
	var namespaces []string
	for _, object := range template.Value.Get("objects").Items() {
		if !manifest.IsCounted(object.Get("kind").Str()) {
			continue
		}
		namespace := object.Get("metadata", "namespace").Str()
		if !isDNSLabel(namespace) {
			namespace = template.Namespace
		}
		namespaces = append(namespaces, namespace)
	}
	slices.Sort(namespaces)
	return slices.Compact(namespaces)
}
