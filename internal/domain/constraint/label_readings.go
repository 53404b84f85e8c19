package constraint

import (
	"maps"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/manifest"
)

// ReadLabel gives a reading for each value of a label, with the nodes that have it. Nodes without the label are left
// out. That no node has it is a problem, so that nothing passes for want of nodes.
func (s *Snapshot) ReadLabel(key string) Lookup {
	failed := func(problem *Problem) Lookup {
		return Lookup{Readings: []Reading{{Problem: problem, Count: 1}}, Partial: s.partial()}
	}
	index, problem := s.labelIndex()
	if problem != nil {
		return failed(problem)
	}
	decoded := index.nodes(key)
	if decoded.problem != nil {
		return failed(decoded.problem)
	}
	if len(decoded.values) == 0 {
		return failed(index.unlabelled(key))
	}
	var readings []Reading
	position := map[string]int{}
	for _, name := range slices.Sorted(maps.Keys(decoded.values)) {
		value := decoded.values[name]
		if _, seen := position[value]; !seen {
			position[value] = len(readings)
			readings = append(readings, Reading{Value: value, Node: name, At: s.placeOfLabel(index, key, name)})
		}
		reading := &readings[position[value]]
		reading.Nodes = append(reading.Nodes, name)
		reading.Count++
	}
	return Lookup{Readings: readings, Partial: s.partial()}
}

func (x *labelIndex) unlabelled(key string) *Problem {
	keys := x.foldedKeys
	if x.byKey != nil {
		keys = slices.Sorted(maps.Keys(x.byKey))
	}
	if nearest := Nearest(key, keys); nearest != "" {
		return problemf(MissingReading, x.sub.at, "no node has the label %s; did you mean %s?", key, quote(nearest))
	}
	return problemf(MissingReading, x.sub.at, "no node has the label %s", key)
}

// placeOfLabel returns the label of one of kubectl's Nodes, or else the labels of an AICR snapshot.
func (s *Snapshot) placeOfLabel(index *labelIndex, key, name string) *manifest.Ref {
	i, found := slices.BinarySearchFunc(s.nodes, name, func(n node, name string) int { return strings.Compare(n.object.Name, name) })
	if !found {
		return index.sub.at
	}
	return ref(s.nodes[i].object.ID, manifest.Path{"metadata", "labels", key})
}
