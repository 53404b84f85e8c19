package config

import (
	"path"
	"slices"
	"strings"
)

// WaiverIndex finds the waivers that match a finding without trying them all.
//
// A glob can match only a name in which some element, a part between slashes, starts as one of the glob's own does. Each
// waiver is filed under the rarest such start.
type WaiverIndex struct {
	waivers []Waiver
	filed   map[start][]int
	// lengths lists the lengths of the starts that are in use, and unfiled the waivers that have none.
	lengths []int
	unfiled []int
}

// A start is the literal beginning of an element of one of a waiver's globs. A whole element ends in a slash.
type start struct{ field, text string }

// NewWaiverIndex files the waivers.
func NewWaiverIndex(waivers []Waiver) *WaiverIndex {
	index := &WaiverIndex{waivers: waivers, filed: map[start][]int{}}
	all, uses := make([][]start, len(waivers)), map[start]int{}
	for i, w := range waivers {
		all[i] = slices.Concat(
			startsOf("rule", string(w.Rule)), startsOf("resource", string(w.Resource)),
			startsOf("target", string(w.Target)), startsOf("file", path.Clean(string(w.File))))
		for _, s := range all[i] {
			uses[s]++
		}
	}
	for i, starts := range all {
		if len(starts) == 0 {
			index.unfiled = append(index.unfiled, i)
			continue
		}
		rarest := slices.MinFunc(starts, func(a, b start) int { return uses[a] - uses[b] })
		index.filed[rarest] = append(index.filed[rarest], i)
		if !slices.Contains(index.lengths, len(rarest.text)) {
			index.lengths = append(index.lengths, len(rarest.text))
		}
	}
	return index
}

func startsOf(field, glob string) []start {
	var starts []start
	for element := range strings.SplitSeq(glob, "/") {
		end := strings.IndexAny(element, globCharacters)
		switch {
		case end < 0 && element != "" && element != ".":
			starts = append(starts, start{field, element + "/"})
		case end > 0:
			starts = append(starts, start{field, element[:end]})
		}
		// The next slash may be inside a class.
		if strings.ContainsAny(element, `[\`) {
			break
		}
	}
	return starts
}

// Matching returns the indexes of the waivers that match, in order.
func (index *WaiverIndex) Matching(s Subject) []int {
	candidates := slices.Clone(index.unfiled)
	lookUp := func(field, name string) {
		for element := range strings.SplitSeq(name, "/") {
			element += "/"
			for _, length := range index.lengths {
				if length <= len(element) {
					candidates = append(candidates, index.filed[start{field, element[:length]}]...)
				}
			}
		}
	}
	lookUp("rule", s.Rule)
	lookUp("file", s.File)
	lookUp("target", s.Target)
	lookUp("target", s.Family)
	if s.Resource != nil {
		lookUp("resource", s.Resource.String())
	}
	slices.Sort(candidates)
	return slices.DeleteFunc(slices.Compact(candidates), func(i int) bool { return !index.waivers[i].Matches(s) })
}
