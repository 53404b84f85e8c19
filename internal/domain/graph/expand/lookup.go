package expand

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/manifest-audit/audit/internal/domain/cel"
	"github.com/manifest-audit/audit/internal/domain/graph"
	"github.com/manifest-audit/audit/internal/domain/graph/compile"
	"github.com/manifest-audit/audit/internal/manifest"
)

// lookUp finds among the inputs what a rendered reference or watch reads.
func (r *rendering) lookUp() cel.Value {
	n, shown := r.node, r.withoutSecrets()
	h, ok := r.header(shown)
	if source, pending := shown.FirstPending(); !ok || pending {
		return cel.Pending(cmp.Or(source, n.ID))
	}
	typ := manifest.TypeOf(manifest.GroupOf(h.apiVersion), h.kind)
	var value cel.Value
	if n.ReadsList() {
		value = r.selection(h, typ)
	} else {
		value = r.byName(h, typ)
	}
	for _, leaf := range r.leaves {
		value.Marks |= leaf.marks & cel.Partial
	}
	return value
}

func (r *rendering) byName(h header, typ string) cel.Value {
	name := r.value.Get("metadata", "name").Str()
	if name == "" {
		r.failAt(r.node.Content.Get("metadata").Get("name").Spot(), "metadata.name must be a string that is not empty")
	}
	if !h.ClusterScoped {
		h.namespace = cmp.Or(h.namespace, r.namespace())
	}
	label := manifest.Label(h.kind, h.namespace, name)
	if o := r.inventory.Get(typ, h.namespace, name); o != nil {
		r.outcome.remedy = "a copy of " + label + " that has it"
		return r.readable(o, h)
	}
	r.outcome.remedy = label
	return cel.Pending(r.node.ID)
}

func (r *rendering) readable(o *manifest.Object, h header) cel.Value {
	value := inNamespace(o.Value, o.Namespace)
	if value != o.Value {
		r.ChargeBytes(value.Size())
	}
	return r.Wrap(cel.Document{Name: r.node.ID, Value: value, Type: h.Type, Live: true, Marked: secretFields(h.apiVersion, h.kind)})
}

func (r *rendering) selection(h header, typ string) cel.Value {
	written := r.node.Selector()
	selector, err := parseSelector(r.value.At(written.Path[len(r.node.Content.Path):]), r.node.Body == graph.Watch)
	if err != nil {
		r.failAt(written.Spot(), "the selector is invalid: %.200s", err.Error())
		return cel.Absent()
	}
	r.outcome.remedy = "the " + h.kind + " objects that it selects"
	var found []cel.Value
	for _, o := range r.sorted(typ, h.namespace) {
		if r.Spent++; selector.Matches(labelsOf{o.Value.Get("metadata", "labels")}) && r.Spent <= MaxRootCost {
			const wrapCost = 10
			r.Spent += wrapCost
			found = append(found, r.readable(o, h))
		}
	}
	if len(found) == 0 {
		return cel.Pending(r.node.ID)
	}
	list := cel.ListOf(found)
	list.Marks |= cel.Partial
	return list
}

// sorted returns the inputs of a type, in one namespace or in all, by namespace and name.
func (x *expander) sorted(typ, namespace string) []*manifest.Object {
	return x.candidates.Get(manifest.Identity{Type: typ, Namespace: namespace}, func() []*manifest.Object {
		objects := x.inventory.OfType(typ)
		if namespace != "" {
			objects = x.inventory.OfTypeIn(typ, namespace)
		}
		return slices.SortedStableFunc(slices.Values(objects), func(a, b *manifest.Object) int {
			return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
		})
	})
}

func parseSelector(v manifest.Value, mayBeFlat bool) (labels.Selector, error) {
	text := v.String()
	if mayBeFlat && compile.IsFlatSelector(v) {
		text = fmt.Sprintf(`{"matchLabels": %s}`, text)
	}
	var selector metav1.LabelSelector
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&selector); err != nil {
		return nil, err
	}
	return metav1.LabelSelectorAsSelector(&selector)
}

// labelsOf lets a selector read labels where they are.
type labelsOf struct{ value manifest.Value }

// Has implements labels.Labels.
func (l labelsOf) Has(key string) bool { return l.value.Get(key).IsSet() }

// Get implements labels.Labels.
func (l labelsOf) Get(key string) string { return l.value.Get(key).Text() }

// Lookup implements labels.Labels.
func (l labelsOf) Lookup(key string) (string, bool) { return l.Get(key), l.Has(key) }
