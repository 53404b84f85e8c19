package artifact

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/derive"
	"github.com/manifest-audit/audit/internal/derive/flux/toolkit"
	"github.com/manifest-audit/audit/internal/manifest"
)

// capture is what a generator's pathPattern fills in within the name of an artifact.
var capture = regexp.MustCompile(`\{\w+\}`)

// recipeOf returns the item of an ArtifactGenerator that makes an ExternalArtifact, or that may.
func recipeOf(seen *derive.Lookup, artifact manifest.Identity) (recipe manifest.Field, found bool) {
	makesIt := func(generator *manifest.Object) bool {
		_, found := recipeIn(generator, artifact)
		return found
	}
	for _, generator := range seen.Select(toolkit.ArtifactGenerator, makesIt) {
		if !found || hasPathPattern(recipe.Object) {
			recipe, found = recipeIn(generator, artifact)
		}
	}
	return recipe, found
}

func recipeIn(generator *manifest.Object, artifact manifest.Identity) (manifest.Field, bool) {
	if generator.Namespace != artifact.Namespace {
		return manifest.Field{}, false
	}
	for recipe := range manifest.FieldOf(generator, "spec", "artifacts").Elements() {
		name := recipe.Get("name").Text()
		matches := name == artifact.Name
		if hasPathPattern(generator) {
			matches, _ = path.Match(capture.ReplaceAllString(name, "*"), artifact.Name) // What is no pattern is no valid name either.
		}
		if matches {
			return recipe, true
		}
	}
	return manifest.Field{}, false
}

func hasPathPattern(generator *manifest.Object) bool {
	return generator.Value.Get("spec", "pathPattern").Text() != ""
}

// generate returns an ExternalArtifact.
func (o *opening) generate(ctx context.Context, reference toolkit.Reference) (*layout, *derive.Obstacle) {
	recipe, found := recipeOf(o.seen, reference.Identity)
	switch {
	case !found:
		return nil, o.notFollowed("is made by no ArtifactGenerator of the target")
	case hasPathPattern(recipe.Object):
		return nil, o.notFollowed("is made by a pathPattern")
	}
	steps, obstacle := stepsOf(recipe)
	switch {
	case obstacle != nil:
		return nil, obstacle
	case slices.ContainsFunc(steps, func(s step) bool { return s.strategy == "Extract" }):
		return nil, o.notFollowed("is extracted from an archive")
	case slices.ContainsFunc(steps, step.isUnknown):
		return nil, o.notFollowed("is copied from or to a path that is not known")
	}
	sources, obstacle := o.openEach(ctx, partsOf(steps))
	switch {
	case obstacle != nil:
		return nil, obstacle
	case slices.ContainsFunc(sources, func(l *layout) bool { return l.isChart }):
		return nil, o.notFollowed("is made from a chart")
	}
	l := o.layout(idOf(idsOf(sources), recipe.Get("copy").String()), func() *layout {
		top, refused := copyAll(steps, sources)
		return &layout{top: top, checkouts: checkoutsOf(sources...), refusal: refused}
	})
	if l.refusal != nil {
		return nil, l.refusal.obstacle(recipe.Field("copy", l.refusal.step, "from"))
	}
	return l, nil
}

// A refusal is why one copy fails. It has no place, since equal generators of several clusters share it.
type refusal struct {
	step     int
	obstacle func(from manifest.Field) *derive.Obstacle
}

// stepsOf reads the copies of a generator's artifact.
func stepsOf(recipe manifest.Field) ([]step, *derive.Obstacle) {
	sources := map[string]toolkit.Reference{}
	for item := range manifest.FieldOf(recipe.Object, "spec", "sources").Elements() {
		sources["@"+item.Get("alias").Text()] = toolkit.SourceReference(item)
	}
	var steps []step
	for item := range recipe.Field("copy").Elements() {
		alias, from, hasPath := strings.Cut(item.Get("from").Text(), "/")
		reference, hasAlias := sources[alias]
		to, isInArtifact := strings.CutPrefix(item.Get("to").Text(), "@artifact/")
		s := step{source: reference, from: clean(from), to: clean(to), isIntoDir: to == "" || strings.HasSuffix(to, "/"), strategy: item.Get("strategy").Text()}
		for _, pattern := range item.Get("exclude").Items() {
			s.exclude = append(s.exclude, pattern.Text())
		}
		switch {
		case manifest.IsPlaceholder(item.Get("from").Text()) || manifest.IsPlaceholder(item.Get("to").Text()):
			s.from = item.Get("from").Text()
		case !hasPath || !hasAlias:
			return nil, derive.Mistake(toolkit.RuleInvalidObject, item.Field("from"),
				"%s copies from %q, which does not start with @ALIAS/ for one of its sources", recipe.Object.Label(), item.Get("from").Text())
		case !isInArtifact:
			return nil, derive.Mistake(toolkit.RuleInvalidObject, item.Field("to"),
				"%s copies to %q, which does not start with @artifact/", recipe.Object.Label(), item.Get("to").Text())
		}
		steps = append(steps, s)
	}
	return steps, nil
}

// partsOf returns the source of each step, with all that any step takes of it.
func partsOf(steps []step) []part {
	asked := map[manifest.Identity][]string{}
	for _, s := range steps {
		asked[s.source.Identity] = append(asked[s.source.Identity], s.fixedPrefix())
	}
	parts := make([]part, len(steps))
	for i, s := range steps {
		parts[i] = part{s.source, asked[s.source.Identity]}
	}
	return parts
}
