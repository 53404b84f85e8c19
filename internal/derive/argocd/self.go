package argocd

import (
	"slices"

	"github.com/manifest-audit/audit/internal/derive"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/walker"
)

// A root is applied by hand once. After that it often deploys itself, so that Argo CD keeps it up to date.

// A redeployment is a result that has the objects of one of the roots' parts.
type redeployment struct {
	result *derive.Result
	// part is an index in kept.
	part int
}

func (in *Installation) redeployments() []redeployment {
	partsByFile := map[string][]int{}
	for i, part := range in.kept {
		for _, o := range part.Input.Objects {
			if file := o.Origin.Start().File; !slices.Contains(partsByFile[file], i) {
				partsByFile[file] = append(partsByFile[file], i)
			}
		}
	}
	var found []redeployment
	for i := range in.followed.Results {
		result := &in.followed.Results[i]
		var parts []int
		for _, o := range result.Objects {
			parts = append(parts, partsByFile[o.Origin.Start().File]...)
		}
		if len(parts) == 0 {
			continue
		}
		read := walker.PathSet{}
		read.Add(result.Reads...)
		slices.Sort(parts)
		for _, k := range slices.Compact(parts) {
			if part := in.kept[k]; part.root.isReadIn(read, part.Part) {
				found = append(found, redeployment{result, k})
			}
		}
	}
	return found
}

// homeName returns the name that home had, or else the one cluster to which the roots' applications are deployed again.
func (in *Installation) homeName(redeployments []redeployment) string {
	if home := in.followed.Clusters.Home; home != "" {
		return home
	}
	var names []string
	for _, again := range redeployments {
		if HoldsApplication(in.kept[again.part].Part) {
			names = append(names, again.result.Destination)
		}
	}
	if names = slices.Compact(slices.Sorted(slices.Values(names))); len(names) != 1 {
		return ""
	}
	return names[0]
}

// replaceRoots drops the parts that are deployed again: to home if they hold an application, else to any cluster. It
// reports whether there are any.
func (in *Installation) replaceRoots(redeployments []redeployment, home string) bool {
	isReplaced := map[int]bool{}
	var results []*derive.Result
	for _, again := range redeployments {
		to := again.result.Destination
		if to == "" || to == home || !HoldsApplication(in.kept[again.part].Part) {
			isReplaced[again.part] = true
			results = append(results, again.result)
		}
	}
	var kept []rootPart
	for i, part := range in.kept {
		if !isReplaced[i] {
			kept = append(kept, part)
		}
	}
	in.kept = kept
	starts := slices.Concat(in.seeds, in.ownObjects())
	for _, result := range results {
		if seed := deployedCopy(topOf(*result), results); !slices.ContainsFunc(starts, func(o *manifest.Object) bool { return o.Value == seed.Value }) {
			in.seeds = append(in.seeds, seed)
			starts = append(starts, seed)
		}
	}
	return len(isReplaced) > 0
}

// topOf returns the object from which following came to a result.
func topOf(result derive.Result) *manifest.Object {
	top := result.Parent
	for top.Derivation.Parent != nil {
		top = top.Derivation.Parent
	}
	return top
}

// deployedCopy returns what one of the results makes of an object, or else the object. Its namespace may be another.
func deployedCopy(o *manifest.Object, results []*derive.Result) *manifest.Object {
	isCopy := func(made *manifest.Object) bool {
		return made.Kind == o.Kind && made.Name == o.Name && made.Origin.Start().File == o.Origin.Start().File
	}
	for _, result := range results {
		if i := slices.IndexFunc(result.Objects, isCopy); i >= 0 {
			seed := *result.Objects[i]
			seed.Derivation = manifest.Derivation{}
			return &seed
		}
	}
	return o
}

// creditRoots adds each result to the reach of the root that it follows from.
func (in *Installation) creditRoots() {
	type written struct{ kind, name, file string }
	keyOf := func(o *manifest.Object) written { return written{o.Kind, o.Name, o.Origin.Start().File} }
	roots := map[written]*holder{}
	for _, root := range in.roots {
		for _, o := range objectsIn(root.parts()) {
			roots[keyOf(o)] = root
		}
	}
	for _, result := range in.followed.Results {
		if root := roots[keyOf(topOf(result))]; root != nil {
			root.reaches(result)
		}
	}
}
