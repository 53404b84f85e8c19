package mistake

import (
	"slices"

	"github.com/manifest-audit/audit/internal/manifest"
)

// marking says which unknown keys of a kind put the sums in doubt.
type marking struct {
	// anyKeyBelow is a field in which every unknown key does.
	anyKeyBelow string
	// anySlip says that every slip does, but for one in a field of except.
	anySlip bool
	except  []string
	// A slip for one of fields does, wherever that is. So does one for, or anywhere below, one of subtrees.
	fields, subtrees []string
	// paths are single fields for which a slip does.
	paths []string
	// everywhere says that the doubt is about every namespace, and not the object's own.
	everywhere bool
}

func workloadMarking() marking {
	return marking{
		fields: []string{
			"metadata", "labels", "annotations", "spec", "template", "jobTemplate",
			"replicas", "parallelism", "completions", "suspend",
			"containers", "initContainers", "restartPolicy", "overhead", "runtimeClassName", "priorityClassName", "nodeSelector",
		},
		subtrees: []string{"resources", "strategy", "updateStrategy", "volumeClaimTemplates", "ephemeral", "affinity", "tolerations"},
	}
}

// touchesAll reports whether an object of a kind bears on the sums of any namespace.
func touchesAll(name groupKind) bool {
	return name == groupKind{kruiseGroup, "SidecarSet"} || name == groupKind{ownGroup, "Reservation"} || name == groupKind{"", listKind} ||
		name == groupKind{manifest.ClusterQuotaGroup, manifest.ClusterQuotaKind}
}

func (c *checker) markingOf(name groupKind) marking {
	switch manifest.TypeOf(name.group, name.kind) {
	case "ResourceQuota", "LimitRange":
		return marking{anyKeyBelow: "spec"}
	case manifest.ClusterQuotaType:
		return marking{anyKeyBelow: "spec", everywhere: true}
	case "Service":
		return marking{paths: []string{"spec", "spec.type"}}
	case "autoscaling/HorizontalPodAutoscaler", "keda.sh/ScaledObject":
		return marking{anySlip: true, except: []string{"metrics", "behavior"}}
	case "Pod", "ReplicationController", "apps/Deployment", "apps/ReplicaSet", "apps/StatefulSet", "apps/DaemonSet", "batch/Job", "batch/CronJob":
		return workloadMarking()
	}
	return marking{anySlip: c.catalog.counts(name) || touchesAll(name), everywhere: touchesAll(name)}
}

func (m marking) covers(key unknownKey) bool {
	if m.anyKeyBelow != "" && key.path[0] == m.anyKeyBelow {
		return true
	}
	if key.slip == nil {
		return false
	}
	meant := key.slip.meant
	return m.anyKeyBelow != "" && meant[0] == m.anyKeyBelow ||
		m.anySlip && !passesThrough(meant, m.except) ||
		passesThrough(meant[len(meant)-1:], m.fields) ||
		passesThrough(meant, m.subtrees) || passesThrough(key.path[:len(key.path)-1], m.subtrees) ||
		slices.Contains(m.paths, meant.String())
}

func passesThrough(path manifest.Path, names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return slices.Contains(path, any(name)) })
}

// namespaces returns those whose sums an object bears on.
func (m marking) namespaces(o *manifest.Object) []string {
	if m.everywhere {
		return []string{EveryNamespace}
	}
	return ownNamespace(o)
}

// ownNamespace returns the namespace of o, or none if it is cluster-scoped.
func ownNamespace(o *manifest.Object) []string {
	if o.Namespace == "" {
		return nil
	}
	return []string{o.Namespace}
}

// marks returns the namespaces whose sums an unknown key puts in doubt.
func (c *checker) marks(o *manifest.Object, t *objectType, key unknownKey) []string {
	namespace, isAboutPlace := namespaceMeant(key)
	if !isAboutPlace && !t.marking.covers(key) {
		return nil
	}
	marks := t.marking.namespaces(o)
	if o.Namespace == "" || namespace == "" || namespace == o.Namespace {
		return marks
	}
	// A row that is added for the mark would show its name, which in a Secret is a value like any other.
	if c.hasRow(namespace) || isDNSLabel(namespace) && !o.ResemblesSecret() {
		return append(marks, namespace)
	}
	if manifest.IsPlaceholder(namespace) {
		return append(marks, EveryNamespace)
	}
	return marks
}

// namespaceMeant reports whether a key is a slip for the object's metadata or namespace, and the namespace that it holds.
func namespaceMeant(key unknownKey) (string, bool) {
	if key.slip == nil {
		return "", false
	}
	switch key.slip.meant.String() {
	case "metadata":
		return key.value.Get("namespace").Str(), true
	case "metadata.namespace":
		return key.value.Str(), true
	}
	return "", false
}

func (c *checker) hasRow(namespace string) bool {
	return namespace != "" && len(c.Inventory.In(namespace)) > 0
}
