package constraint

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/parallel/once"
)

// labelIndex decodes NodeTopology.label, which AICR writes in two encodings: folded into data, or as items.
type labelIndex struct {
	sub *subtype
	// byKey holds the items. It is nil in the folded encoding.
	byKey map[string][]labelEntry
	// corrupt is the first item that breaks the encoding, which spoils every key.
	corrupt *Problem
	// foldedKeys are sorted, so that the entries that extend a key are found without a scan.
	foldedKeys []string

	decoded  once.Map[string, labelNodes]
	selected once.Map[string, []string]
}

// labelEntry is one value of a label and the nodes that have it.
type labelEntry struct {
	value, list string
	at          *manifest.Ref
	// malformed marks a folded entry without exactly one |.
	malformed bool
}

// labelNodes gives the value of one label by node name.
type labelNodes struct {
	values  map[string]string
	problem *Problem
}

func (s *Snapshot) labelIndex() (*labelIndex, *Problem) {
	sub, problem := s.subtype("NodeTopology", "label")
	if problem != nil {
		return nil, problem
	}
	return s.labels.Get(sub, func() *labelIndex {
		index := &labelIndex{sub: sub}
		if len(sub.items) > 0 {
			index.readItems()
		} else {
			index.foldedKeys = slices.Sorted(maps.Keys(sub.data))
		}
		return index
	}), nil
}

// LabelValues returns the distinct values of a label, sorted. It does not need the lists of nodes, so it answers even
// where they are cut short. GPU nodes are as for Read.
func (s *Snapshot) LabelValues(key string, gpuNodes bool) []string {
	values := []string{}
	if s.Kubectl {
		for _, n := range s.subjects(gpuNodes) {
			if value := n.labels.Get(key); value.Kind() != manifest.Absent {
				values = append(values, scalar(value))
			}
		}
	} else if index, problem := s.labelIndex(); problem == nil {
		entries := index.byKey[key]
		if index.byKey == nil {
			entries, _ = index.candidates(key)
			if _, plain := index.sub.data[key]; plain {
				entries = entries[:1]
			}
		}
		for _, entry := range entries {
			values = append(values, entry.value)
		}
	}
	slices.Sort(values)
	return slices.Compact(values)
}

// nodes decodes one label. A key that no node has is not a problem.
func (x *labelIndex) nodes(key string) labelNodes {
	return x.decoded.Get(key, func() labelNodes {
		switch {
		case x.corrupt != nil:
			return labelNodes{problem: x.corrupt}
		case x.byKey != nil:
			return decodeItems(key, x.byKey[key])
		default:
			return x.decodeFolded(key)
		}
	})
}

// candidates returns the folded entries that may belong to a key: its own first, if plain, and then each key.<value>.
func (x *labelIndex) candidates(key string) (entries []labelEntry, plain bool) {
	read := func(name string) labelEntry {
		value, list, found := strings.Cut(x.sub.data[name].text, "|")
		return labelEntry{value: value, list: list, at: x.sub.within("data", name), malformed: !found || strings.Contains(list, "|")}
	}
	if _, plain = x.sub.data[key]; plain {
		entries = append(entries, read(key))
	}
	first, _ := slices.BinarySearch(x.foldedKeys, key+".")
	for _, name := range x.foldedKeys[first:] {
		suffix, extends := strings.CutPrefix(name, key+".")
		if !extends {
			break
		}
		if entry := read(name); entry.value == suffix {
			entries = append(entries, entry)
		}
	}
	return entries, plain
}

func (x *labelIndex) decodeFolded(key string) labelNodes {
	entries, plain := x.candidates(key)
	for _, entry := range entries {
		if entry.malformed {
			return labelNodes{problem: problemf(CorruptLabels, entry.at, "an entry of label %s is not value|nodes", quote(key))}
		}
		if _, cut := omitted(entry.list); !cut {
			if problem := entry.checkNames(key); problem != nil {
				return labelNodes{problem: problem}
			}
		}
	}
	if plain {
		entries = entries[:1]
	} else if len(entries) == 1 {
		// A key is folded only when it has several values, so this may as well be a label of the longer name.
		return labelNodes{problem: problemf(CorruptLabels, entries[0].at,
			"the entry %s may be a label of that name or a value of label %s", quote(key+"."+entries[0].value), quote(key))}
	}
	decoded := assign(key, entries, len(entries) > 1)
	for _, entry := range entries {
		if decoded.problem == nil {
			decoded.problem = entry.checkWhole(key)
		}
	}
	return decoded
}

func decodeItems(key string, entries []labelEntry) labelNodes {
	for _, entry := range entries {
		if problem := entry.checkWhole(key); problem != nil {
			return labelNodes{problem: problem}
		}
		if problem := entry.checkNames(key); problem != nil {
			return labelNodes{problem: problem}
		}
	}
	return assign(key, entries, false)
}

// assign gives each node its value. A node may not have two, and with once it may not even be listed twice.
func assign(key string, entries []labelEntry, once bool) labelNodes {
	values := map[string]string{}
	for _, entry := range entries {
		list := entry.list
		if _, cut := omitted(list); cut {
			list = strings.TrimSpace(list[:strings.LastIndex(list, "(+")])
		}
		for name := range strings.SplitSeq(list, ",") {
			if other, seen := values[name]; seen && name != "" && (once || other != entry.value) {
				return labelNodes{problem: problemf(CorruptLabels, entry.at,
					"node %s is listed under both %s and %s of label %s", quote(name), quote(other), quote(entry.value), quote(key))}
			}
			values[name] = entry.value
		}
	}
	return labelNodes{values: values}
}

func (e labelEntry) checkWhole(key string) *Problem {
	if more, cut := omitted(e.list); cut {
		return problemf(TruncatedNodes, e.at, "the nodes with label %s are listed only in part (+%d more)", quote(key+"="+e.value), more)
	}
	return nil
}

func (e labelEntry) checkNames(key string) *Problem {
	if e.list == "" {
		return problemf(CorruptLabels, e.at, "label %s lists no nodes", quote(key+"="+e.value))
	}
	for name := range strings.SplitSeq(e.list, ",") {
		if len(validation.IsDNS1123Subdomain(name)) > 0 {
			return problemf(CorruptLabels, e.at, "label %s lists %s, which is not a node name", quote(key+"="+e.value), quote(name))
		}
	}
	return nil
}

// omitted reads the "(+3 more)" that ends a list that was cut short.
func omitted(list string) (count int64, cut bool) {
	rest, found := strings.CutSuffix(list, " more)")
	start := strings.LastIndex(rest, "(+")
	if !found || start < 0 {
		return 0, false
	}
	digits := rest[start+len("(+"):]
	if digits == "" || strings.Trim(digits, "0123456789") != "" {
		return 0, false
	}
	count, _ = strconv.ParseInt(digits, 10, 64) // On overflow the largest count is near enough.
	return count, true
}
