package appset

import (
	"slices"

	"github.com/manifest-audit/audit/internal/manifest"
)

// The keys of the generators that need no service.
const (
	listKind     = "list"
	clustersKind = "clusters"
	gitKind      = "git"
	matrixKind   = "matrix"
	mergeKind    = "merge"
)

func serviceKinds() []string {
	return []string{"scmProvider", "clusterDecisionResource", "pullRequest", "plugin"}
}

// A branch is a generator of spec.generators, with all that is nested in it. It is followed whole or not at all.
type branch struct {
	manifest.Field
	// item holds it and its selector.
	item manifest.Field
}

func branchesOf(spec manifest.Field) []branch {
	var branches []branch
	for item := range spec.Field("generators").Elements() {
		for _, generator := range generatorsIn(item) {
			branches = append(branches, branch{generator, item})
		}
	}
	return branches
}

// generatorsIn returns those of one item of a list of generators, in the order in which the controller runs them.
func generatorsIn(item manifest.Field) []manifest.Field {
	var generators []manifest.Field
	for _, kind := range append([]string{listKind, clustersKind, gitKind, matrixKind, mergeKind}, serviceKinds()...) {
		if item.Get(kind).IsSet() {
			generators = append(generators, item.Field(kind))
		}
	}
	return generators
}

func kindOf(generator manifest.Field) string {
	kind, _ := generator.Path[len(generator.Path)-1].(string)
	return kind
}

func combines(generator manifest.Field) bool {
	return kindOf(generator) == matrixKind || kindOf(generator) == mergeKind
}

// holds returns the generators of some kinds, at any depth.
func (b branch) holds(kinds ...string) []manifest.Field { return generatorsBelow(b.Field, kinds) }

func (b branch) services() []manifest.Field { return b.holds(serviceKinds()...) }

func generatorsBelow(generator manifest.Field, kinds []string) []manifest.Field {
	var found []manifest.Field
	if slices.Contains(kinds, kindOf(generator)) {
		found = append(found, generator)
	}
	if !combines(generator) {
		return found
	}
	for item := range generator.Field("generators").Elements() {
		for _, child := range generatorsIn(item) {
			found = append(found, generatorsBelow(child, kinds)...)
		}
	}
	return found
}
