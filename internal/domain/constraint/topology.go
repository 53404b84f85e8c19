package constraint

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/manifest-audit/audit/internal/manifest"
)

// mark is one distinct label or taint. A label has no effect.
type mark struct{ key, effect, value string }

// marks holds the names of the nodes that carry each mark, sorted.
type marks map[mark][]string

// topology encodes kubectl's Nodes as AICR's collector would, so that one decoder serves both.
func topology(nodes []node) *measurement {
	labels := sync.OnceValue(func() marks { return labelMarks(nodes) })
	taints := sync.OnceValue(func() marks { return taintMarks(nodes) })
	return &measurement{subtypes: map[string]func() *subtype{
		"label": sync.OnceValue(func() *subtype { return labels().encode(foldLabel) }),
		"taint": sync.OnceValue(func() *subtype { return taints().encode(foldTaint) }),
		"summary": sync.OnceValue(func() *subtype {
			return &subtype{data: map[string]datum{
				"node-count":  {text: strconv.Itoa(len(nodes))},
				"label-count": {text: strconv.Itoa(len(labels()))},
				"taint-count": {text: strconv.Itoa(len(taints()))},
			}}
		}),
	}}
}

func labelMarks(nodes []node) marks {
	all := marks{}
	for _, n := range nodes {
		for key, value := range n.labels.Entries() {
			all.add(mark{key: key, value: scalar(value)}, n)
		}
	}
	return all
}

func taintMarks(nodes []node) marks {
	all := marks{}
	for _, n := range nodes {
		for _, taint := range n.object.Value.Get("spec", "taints").Items() {
			all.add(mark{scalar(taint.Get("key")), scalar(taint.Get("effect")), scalar(taint.Get("value"))}, n)
		}
	}
	return all
}

func (m marks) add(key mark, n node) {
	if names := m[key]; len(names) == 0 || names[len(names)-1] != n.object.Name {
		m[key] = append(names, n.object.Name)
	}
}

// A fold returns a mark's key in data, and the text before its nodes. Shared says that other marks have the same key.
type fold func(m mark, shared bool) (key, prefix string)

func foldLabel(m mark, shared bool) (key, prefix string) {
	if shared {
		return m.key + "." + m.value, m.value
	}
	return m.key, m.value
}

func foldTaint(m mark, shared bool) (key, prefix string) {
	if shared {
		return m.key + "." + m.effect, m.value
	}
	return m.key, m.effect + "|" + m.value
}

func (m marks) encode(fold fold) *subtype {
	sorted := slices.SortedFunc(maps.Keys(m), func(a, b mark) int {
		return cmp.Or(cmp.Compare(a.key, b.key), cmp.Compare(a.effect, b.effect), cmp.Compare(a.value, b.value))
	})
	perKey := map[string]int{}
	for _, each := range sorted {
		perKey[each.key]++
	}
	sub := &subtype{data: make(map[string]datum, len(m))}
	var b manifest.Builder
	for _, each := range sorted {
		list := strings.Join(m[each], ",")
		key, prefix := fold(each, perKey[each.key] > 1)
		_, taken := sub.data[key]
		sub.data[key] = datum{text: prefix + "|" + list, ambiguous: taken}
		sub.items = append(sub.items, item{data: itemData(&b, list, len(m[each])), context: itemContext(&b, each)})
	}
	return sub
}

func itemData(b *manifest.Builder, list string, count int) manifest.Value {
	open := b.Open(manifest.Map)
	b.Key("node-count")
	b.Scalar(manifest.Number, strconv.Itoa(count), strconv.Itoa(count))
	b.Key("truncated")
	b.Scalar(manifest.Bool, "false", "false")
	b.Key("node-list")
	b.Str(list)
	b.Close(open)
	return b.Finish()
}

func itemContext(b *manifest.Builder, m mark) manifest.Value {
	open := b.Open(manifest.Map)
	b.Key("key")
	b.Str(m.key)
	b.Key("value")
	b.Str(m.value)
	if m.effect != "" {
		b.Key("effect")
		b.Str(m.effect)
	}
	b.Close(open)
	return b.Finish()
}
