package selector

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/manifest-audit/audit/internal/manifest"
)

// OfNamespaces is the selector of a ClusterResourceQuota. A namespace must meet both halves.
// https://github.com/openshift/library-go/blob/93ac9206a/pkg/quota/clusterquotamapping/helpers.go
type OfNamespaces struct {
	Labels      *metav1.LabelSelector `json:"labels"`
	Annotations map[string]string     `json:"annotations"`
}

// Namespaces is a compiled OfNamespaces. A nil one selects nothing.
type Namespaces struct {
	labels      labels.Requirements
	annotations map[string]string
}

// Compile fails if the label selector is not valid.
func (s *OfNamespaces) Compile() (*Namespaces, error) {
	set, err := Compile([]*metav1.LabelSelector{s.Labels})
	if err != nil {
		return nil, err
	}
	requirements, _ := set[0].Requirements()
	return &Namespaces{labels: requirements, annotations: s.Annotations}, nil
}

// Verdict says whether a namespace is selected. That of several conditions is the least of theirs.
type Verdict int

// A namespace is Undecided if nothing rules it out, and something that the selector reads is not known.
const (
	Excluded Verdict = iota
	Undecided
	Selected
)

// Namespace is what is known of a namespace's metadata.
type Namespace struct{ labels, annotations entries }

// entries are labels or annotations. If open, there may be more than these.
type entries struct {
	values labels.Set
	open   bool
}

// NamespaceOf reads a Namespace. Without one, which is nil, only the label with the name is known.
func NamespaceOf(name string, o *manifest.Object) Namespace {
	n := Namespace{labels: entries{labels.Set{}, true}, annotations: entries{open: true}}
	if o != nil {
		n = Namespace{entriesOf(o.Value.Get("metadata", "labels")), entriesOf(o.Value.Get("metadata", "annotations"))}
	}
	n.labels.values[corev1.LabelMetadataName] = name
	return n
}

func entriesOf(v manifest.Value) entries {
	e := entries{values: labels.Set{}, open: manifest.IsUnknown(v.Str())}
	for key, value := range v.Entries() {
		e.values[key] = value.Text()
		e.open = e.open || manifest.IsUnknown(key)
	}
	return e
}

// judge gives the verdict of a condition on one key, which holds or not for the entries as they are written.
func (e entries) judge(key string, readsValue, holds bool) Verdict {
	switch value, has := e.values[key]; {
	case has && readsValue && manifest.IsUnknown(value), !has && e.open:
		return Undecided
	case holds:
		return Selected
	}
	return Excluded
}

// Judge says whether the selector selects the namespace.
func (s *Namespaces) Judge(n Namespace) Verdict {
	if s == nil {
		return Excluded
	}
	verdict := Selected
	for _, r := range s.labels {
		verdict = min(verdict, n.labels.judge(r.Key(), len(r.ValuesUnsorted()) > 0, r.Matches(n.labels.values)))
	}
	for key, want := range s.annotations {
		value, has := n.annotations.values[key]
		verdict = min(verdict, n.annotations.judge(key, true, has && value == want))
	}
	return verdict
}
