package derive

import (
	"slices"

	"github.com/manifest-audit/audit/internal/manifest"
)

// An index holds the objects that are known at the start of a round.
type index map[shelf][]*manifest.Object

type shelf struct{ cluster, typ string }

func (r *rounds) index(nodes []*node) index {
	known := index{}
	if len(nodes) == 0 {
		return known
	}
	known.add("", r.given)
	for _, n := range nodes {
		known.add(n.result.Destination, n.result.Objects)
	}
	return known
}

func (known index) add(cluster string, objects []*manifest.Object) {
	for _, o := range objects {
		at := shelf{cluster, o.Type()}
		known[at] = append(known[at], o)
	}
}

// find leaves out the node's own objects. A chart that makes a CRD only if there is none would never settle otherwise.
func (known index) find(n *node, typ string) []*manifest.Object {
	return slices.DeleteFunc(slices.Clone(known[shelf{n.cluster, typ}]), func(o *manifest.Object) bool { return o.Derivation.Parent == n.parent })
}

// isCurrent reports whether a node has a result, and would get the same answers again.
func (known index) isCurrent(n *node) bool {
	for typ, answer := range n.asked {
		if !slices.EqualFunc(answer, known.find(n, typ), func(a, b *manifest.Object) bool { return a.Value == b.Value }) {
			return false
		}
	}
	return n.asked != nil
}
