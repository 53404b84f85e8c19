// Package diff tells how the rendered objects of some targets differ from those of the base. It does no I/O.
package diff

import (
	"cmp"
	"runtime"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/engine"
	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/parallel"
)

// Input is the two sides of a change.
type Input struct {
	Before, After []*Target
	// Counterparts maps the name of each later target to that of its earlier one.
	Counterparts map[string]string
	Dropped      []Drop
	// Verbose shows the fields that are otherwise only counted.
	Verbose bool
}

// Target is one cluster on one side.
type Target struct {
	// Family and Part are as in compare.Target, with the family under its later name.
	Name, Family, Part string
	// Home is the target that deploys to this one, if another does.
	Home                     string
	IsFollowed, IsUndeployed bool
	// IsUnselected marks an earlier target that the run was not asked about.
	IsUnselected bool
	Objects      []engine.Admitted
	BlindSpots   []engine.BlindSpot
	// Unparsed are the files that were passed over because they neither parse nor look like manifests.
	Unparsed []string
	// Emptiness is set if no manifest was read for it.
	Emptiness *engine.BlindSpot
}

// A Drop is a path that still exists, and that the configuration no longer reads for a family.
type Drop struct {
	Family, Path string
	// Files are sorted. A chart's directory counts as one.
	Files []string
}

// Of returns the diff, without its Base.
func Of(in Input) *finding.Diff {
	pairs := in.pairs()
	results := make([]result, len(pairs))
	parallel.For(runtime.GOMAXPROCS(0), len(pairs), func(i int) { results[i] = pairs[i].compare() })
	d := &finding.Diff{}
	var all result
	for i, p := range pairs {
		if !slices.Contains(d.Targets, p.name) {
			d.Targets = append(d.Targets, p.name)
		}
		all.changes = append(all.changes, results[i].changes...)
		all.unseen = append(all.unseen, results[i].unseen...)
		all.withheld = append(all.withheld, results[i].withheld...)
	}
	d.Objects = sharedObjects(all.changes)
	d.Images = sharedImages(all.changes)
	d.Unseen = sharedUnseen(all.unseen)
	d.Hidden, d.HiddenFields = countHidden(all.changes)
	d.Withheld = len(slices.Compact(slices.Sorted(slices.Values(all.withheld))))
	return d
}

// result is what one pair of targets gives.
type result struct {
	changes []change
	unseen  []finding.Unseen
	// withheld holds labels.
	withheld []string
}

// A change is what happens to one object in one target. Its Diff is empty if only hidden fields changed.
type change struct {
	finding.ObjectChange
	// signature is equal for changes that differ only in the lines around them.
	signature string
	images    []finding.ImageChange
	hidden    int
}

// share joins the items that have one key, in the order of their first.
func share[T any, K comparable](items []T, keyOf func(T) K, join func(into *T, other T)) []T {
	var shared []T
	first := map[K]int{}
	for _, item := range items {
		key := keyOf(item)
		if i, isKnown := first[key]; isKnown {
			join(&shared[i], item)
			continue
		}
		first[key] = len(shared)
		shared = append(shared, item)
	}
	return shared
}

// union returns a new list, with those of more that list lacks after its own.
func union(list []string, more ...string) []string {
	list = slices.Clip(list)
	for _, item := range more {
		if item != "" && !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

func sharedObjects(changes []change) []finding.ObjectChange {
	shown := slices.DeleteFunc(slices.Clone(changes), func(c change) bool { return c.Diff == "" })
	shared := share(shown, func(c change) [2]string { return [2]string{c.Resource, c.signature} }, func(into *change, c change) {
		into.Targets = union(into.Targets, c.Targets...)
		into.Owner = cmp.Or(into.Owner, c.Owner)
		if owners := union(union(into.Owners, into.Owner), c.Owner); len(owners) > 1 {
			into.Owners = owners
		}
	})
	objects := make([]finding.ObjectChange, len(shared))
	for i, c := range shared {
		objects[i] = c.ObjectChange
	}
	slices.SortStableFunc(objects, func(a, b finding.ObjectChange) int { return compareLabels(a.Resource, b.Resource) })
	return objects
}

// sharedImages puts the images that are replaced before those that are added or removed.
func sharedImages(changes []change) []finding.ImageChange {
	var images []finding.ImageChange
	for _, c := range changes {
		images = append(images, c.images...)
	}
	images = share(images,
		func(c finding.ImageChange) [4]string { return [4]string{c.Resource, c.Container, c.Before, c.After} },
		func(into *finding.ImageChange, c finding.ImageChange) {
			into.Targets = union(into.Targets, c.Targets...)
		})
	rank := func(c finding.ImageChange) int {
		if c.Before == "" || c.After == "" {
			return 1
		}
		return 0
	}
	slices.SortStableFunc(images, func(a, b finding.ImageChange) int {
		return cmp.Or(rank(a)-rank(b), compareLabels(a.Resource, b.Resource))
	})
	return images
}

// sharedUnseen puts what is unseen on one side first, since the change has to do with that.
func sharedUnseen(unseen []finding.Unseen) []finding.Unseen {
	unseen = share(unseen,
		func(u finding.Unseen) [4]string {
			return [4]string{string(u.Side), u.Resource, u.Message, u.Location.File}
		},
		func(into *finding.Unseen, u finding.Unseen) { into.Targets = union(into.Targets, u.Targets...) })
	order := []finding.Side{finding.HeadSide, finding.BaseSide, finding.BothSides}
	slices.SortStableFunc(unseen, func(a, b finding.Unseen) int {
		return cmp.Or(
			slices.Index(order, a.Side)-slices.Index(order, b.Side),
			cmp.Compare(a.Location.File, b.Location.File), a.Location.Line-b.Location.Line,
		)
	})
	return unseen
}

// countHidden counts an object of several targets once.
func countHidden(changes []change) (objects, fields int) {
	for _, c := range share(changes, func(c change) string { return c.Resource }, func(into *change, c change) {
		into.hidden = max(into.hidden, c.hidden)
		into.Diff = cmp.Or(into.Diff, c.Diff)
	}) {
		fields += c.hidden
		if c.Diff == "" {
			objects++
		}
	}
	return objects, fields
}

// compareLabels orders Kind/namespace/name by namespace, kind and name. What has no namespace comes last, since
// definitions and roles are long and seldom the point of a change.
func compareLabels(a, b string) int {
	namespaceOf := func(label string) string {
		if parts := strings.SplitN(label, "/", 3); len(parts) == 3 {
			return parts[1]
		}
		return "\xff"
	}
	return cmp.Or(strings.Compare(namespaceOf(a), namespaceOf(b)), strings.Compare(a, b))
}
