package artifact

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/derive"
	"github.com/manifest-audit/audit/internal/derive/flux/toolkit"
	"github.com/manifest-audit/audit/internal/manifest"
)

// pack returns what source-controller keeps of a checkout. The object is nil unless it is in the target.
// https://github.com/fluxcd/source-controller/blob/39b711b111fa/internal/controller/gitrepository_controller.go
func (o *opening) pack(ctx context.Context, l *layout, typ string, object *manifest.Object) (*layout, *derive.Obstacle) {
	var spec manifest.Field
	if object != nil {
		spec = manifest.FieldOf(object, "spec")
	}
	if object != nil && typ == toolkit.GitRepository {
		var obstacle *derive.Obstacle
		if l, obstacle = o.clone(l, spec); obstacle != nil {
			return nil, obstacle
		}
		if l, obstacle = o.include(ctx, l, spec); obstacle != nil {
			return nil, obstacle
		}
	}
	if spec.Get("layerSelector", "operation").Text() == "copy" {
		return l, nil
	}
	ignore, isBucket := spec.Get("ignore").Text(), typ == toolkit.Bucket
	return o.filtered(l, idOf("ignore", ignore, isBucket), func(top *node) *node { return withoutIgnored(top, ignore, isBucket) }), nil
}

// filtered returns a layout with some of the files of another. Step stands for the filter.
func (s *Sources) filtered(l *layout, step id, filter func(top *node) *node) *layout {
	return s.layout(idOf(l.id, step), func() *layout { return &layout{top: filter(l.top), dir: l.dir, checkouts: l.checkouts} })
}

// clone applies the options of a GitRepository that say what is checked out.
func (o *opening) clone(l *layout, spec manifest.Field) (*layout, *derive.Obstacle) {
	if l.checkouts[0].hasSubmodules && !spec.Get("recurseSubmodules").IsTrue() {
		l = o.filtered(l, idOf("submodules"), withoutSubmodules)
	}
	var dirs []string
	for item := range spec.Field("sparseCheckout").Elements() {
		if manifest.IsPlaceholder(item.Text()) {
			return nil, o.notFollowed("checks out a directory that is not known")
		}
		if obstacle := l.require(item, "directory", clean(item.Text())); obstacle != nil {
			return nil, obstacle
		}
		dirs = append(dirs, clean(item.Text()))
	}
	if len(dirs) == 0 || slices.Contains(dirs, ".") {
		return l, nil
	}
	isLeftOut := func(name string, _ *node) *absence {
		isOnTheWay := func(dir string) bool {
			return strings.HasPrefix(name+"/", dir+"/") || strings.HasPrefix(dir, name+"/")
		}
		if slices.ContainsFunc(dirs, isOnTheWay) {
			return nil
		}
		return &absence{name: name, predicate: "is not among the directories of the GitRepository's sparseCheckout"}
	}
	return o.filtered(l, idOf("sparse", dirs), func(top *node) *node { return top.without(".", isLeftOut) }), nil
}

// includesOf returns the GitRepositories that the spec of another includes, each with its fromPath.
func includesOf(spec manifest.Field) []part {
	var parts []part
	for item := range spec.Field("include").Elements() {
		at := item.Field("repository")
		identity := manifest.Identity{Type: toolkit.GitRepository, Namespace: spec.Object.Namespace, Name: at.Get("name").Text()}
		parts = append(parts, part{toolkit.Reference{Identity: identity, At: at}, []string{item.Get("fromPath").Text()}})
	}
	return parts
}

// include adds the artifacts of other GitRepositories to a checkout.
func (o *opening) include(ctx context.Context, l *layout, spec manifest.Field) (*layout, *derive.Obstacle) {
	parts := includesOf(spec)
	if len(parts) == 0 {
		return l, nil
	}
	included, obstacle := o.openEach(ctx, parts)
	if obstacle != nil {
		return nil, obstacle
	}
	layers := []*node{l.top}
	for i, other := range included {
		item := spec.Field("include", i)
		from, to := clean(item.Get("fromPath").Text()), clean(cmp.Or(item.Get("toPath").Text(), parts[i].Name))
		if manifest.IsPlaceholder(from) || manifest.IsPlaceholder(to) {
			return nil, o.notFollowed("includes a path that is not known")
		}
		if obstacle := other.require(item.Field("fromPath"), "fromPath", from); obstacle != nil {
			return nil, obstacle
		}
		taken := other.top.get(from)
		if to == "." && !taken.isDir() {
			return nil, derive.Mistake(toolkit.RuleInvalidObject, item.Field("toPath"), "%s includes a file in place of its root", spec.Object.Label())
		}
		layers = append(layers, taken.at(to))
	}
	return o.layout(idOf(l.id, idsOf(included), spec.Get("include").String()), func() *layout {
		return &layout{top: union(layers...), dir: l.dir, checkouts: checkoutsOf(append([]*layout{l}, included...)...)}
	}), nil
}

// loopOf is the obstacle of references that each lead to the source which holds the next. It is the same wherever the loop
// is entered.
func loopOf(loop []toolkit.Reference) *derive.Obstacle {
	first := slices.MinFunc(loop, func(a, b toolkit.Reference) int {
		return cmp.Or(cmp.Compare(a.At.Object.Label(), b.At.Object.Label()), cmp.Compare(a.Label(), b.Label()))
	})
	start := slices.IndexFunc(loop, func(r toolkit.Reference) bool { return r.Identity == first.Identity })
	labels := []string{loop[(start+len(loop)-1)%len(loop)].Label()}
	for _, r := range slices.Concat(loop[start:], loop[:start]) {
		labels = append(labels, r.Label())
	}
	return derive.Mistake(toolkit.RuleDependencyCycle, first.At.Field("name"),
		"%s is made from itself, so it never becomes ready: %s", labels[0], strings.Join(labels, " -> "))
}
