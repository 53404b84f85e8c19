package constraint

import (
	"errors"
	"fmt"
	"strings"

	"github.com/manifest-audit/audit/internal/manifest"
)

// readItems checks every item, whatever its key: one that contradicts itself shows that the snapshot was edited or
// written by a faulty collector, and then none can be trusted.
func (x *labelIndex) readItems() {
	marks := make([]mark, len(x.sub.items))
	perKey := map[string]int{}
	for i, it := range x.sub.items {
		marks[i] = mark{key: printed(it.context.Get("key")), value: printed(it.context.Get("value"))}
		perKey[marks[i].key]++
	}
	folded := make([]string, len(marks))
	perFolded := map[string]int{}
	for i, m := range marks {
		folded[i], _ = foldLabel(m, perKey[m.key] > 1)
		perFolded[folded[i]]++
	}
	x.byKey = make(map[string][]labelEntry, len(perKey))
	for i, it := range x.sub.items {
		list, err := x.nodeList(it.data, folded[i], perFolded[folded[i]] > 1)
		if marks[i].key == "" {
			err = errors.New("context.key is missing")
		} else if err == nil {
			err = checkCounts(it.data, list)
		}
		entry := labelEntry{value: marks[i].value, list: list, at: x.sub.within("items", i)}
		if err != nil && x.corrupt == nil {
			x.corrupt = problemf(CorruptLabels, entry.at, "in label item %d (%s), %v", i, quote(marks[i].key), err)
		}
		x.byKey[marks[i].key] = append(x.byKey[marks[i].key], entry)
	}
}

// nodeList returns an item's nodes, which it holds itself or shares with its own folded entry.
func (x *labelIndex) nodeList(data manifest.Value, folded string, shared bool) (string, error) {
	inline, reference := data.Get("node-list"), data.Get("node-list-ref")
	switch {
	case (inline.Kind() == manifest.Absent) == (reference.Kind() == manifest.Absent):
		return "", errors.New("exactly one of node-list and node-list-ref must be present")
	case kindOf(inline) == manifest.String:
		return printed(inline), nil
	case kindOf(reference) != manifest.String:
		return "", errors.New("node-list or node-list-ref is not a string")
	case printed(reference) != folded:
		return "", fmt.Errorf("node-list-ref is %s, but the item's own entry is %s", quote(printed(reference)), quote(folded))
	case shared:
		return "", fmt.Errorf("node-list-ref %s fits another item too", quote(folded))
	}
	entry, found := x.sub.data[folded]
	if !found {
		return "", fmt.Errorf("node-list-ref %s is not in data", quote(folded))
	}
	return entry.text[strings.LastIndexByte(entry.text, '|')+1:], nil
}

func checkCounts(data manifest.Value, list string) error {
	more, cut := omitted(list)
	truncated := data.Get("truncated")
	if kindOf(truncated) != manifest.Bool {
		return fmt.Errorf("truncated must be a boolean, not %s", describe(truncated))
	}
	if truncated.IsTrue() != cut {
		return fmt.Errorf("truncated is %t, which the list of nodes contradicts", truncated.IsTrue())
	}
	count, whole := data.Get("node-count").Int()
	if !whole {
		return fmt.Errorf("node-count must be an integer, not %s", describe(data.Get("node-count")))
	}
	var named int64
	if list != "" {
		named = int64(strings.Count(list, ",")) + 1
	}
	if count < named || count-named != more {
		return fmt.Errorf("node-count is %d, but the list names %d and leaves out %d", count, named, more)
	}
	return nil
}
