package artifact

import (
	"github.com/manifest-audit/audit/internal/derive"
	"github.com/manifest-audit/audit/internal/derive/flux/toolkit"
	"github.com/manifest-audit/audit/internal/manifest"
)

// isImplicit reports whether a source is this repository even if it is not in the target: it is the entry's, or the path
// that is asked of it is here.
func (s *Sources) isImplicit(reference toolkit.Reference, asked ...string) bool {
	return isStored(reference) && (reference.Identity == s.Entry || s.hasAny(asked))
}

// Lacking returns the references that lead nowhere, among one to a source and those of the includes and generators behind
// it. Asked is the path that the referrer wants. A source that is implicit, or whose name is not known, is not lacking, nor
// is an ExternalArtifact that a generator makes.
func (s *Sources) Lacking(seen *derive.Lookup, reference toolkit.Reference, asked string) []toolkit.Reference {
	var lacking []toolkit.Reference
	visited := map[manifest.Identity]bool{}
	for queue := []part{{reference, []string{asked}}}; len(queue) > 0; queue = queue[1:] {
		p := queue[0]
		if visited[p.Identity] || isUnknown(p.Reference) {
			continue
		}
		visited[p.Identity] = true
		parts, exists := partsBehind(seen, p.Identity)
		if !exists && !s.isImplicit(p.Reference, p.asked...) {
			lacking = append(lacking, p.Reference)
		}
		queue = append(queue, parts...)
	}
	return lacking
}

// partsBehind returns what a source is made from, and whether the target has it.
func partsBehind(seen *derive.Lookup, source manifest.Identity) (parts []part, exists bool) {
	if source.Type == toolkit.ExternalArtifact {
		if recipe, found := recipeOf(seen, source); found {
			steps, _ := stepsOf(recipe) // Open reports a step that is invalid.
			return partsOf(steps), true
		}
	}
	object := seen.Get(source.Type, source.Namespace, source.Name)
	if object != nil && source.Type == toolkit.GitRepository {
		parts = includesOf(manifest.FieldOf(object, "spec"))
	}
	return parts, object != nil
}
