package kustomize

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/manifest-audit/audit/internal/manifest"
)

// errorText is what kustomize said. A plan is only a model, so what it finds wrong counts only if kustomize agrees.
type errorText string

func (e errorText) has(phrases ...string) bool {
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(string(e), phrase) })
}

// faultAt leaves the excerpt out, since n may be part of a Secret's patch.
func faultAt(n node, format string, args ...any) *fault {
	location := n.locate()
	location.Excerpt = ""
	return &fault{at: location, text: fmt.Sprintf(format, args...)}
}

// misaimed explains the errors that come from a step which does not fit the resources.
func (t *tree) misaimed(e errorText) *fault {
	p := t.plan()
	return cmp.Or(e.twin(p), e.unaimedStep(p), e.failedOperation(p), e.failedReplacement(t))
}

func (e errorText) twin(p *plan) *fault {
	for _, pair := range p.twins {
		if e.has("already registered id", "behavior must be merge or replace") && e.has(pair[1].id().Name) {
			return faultAt(pair[1].source, "%s is already defined at %s", pair[1].label(), pair[0].source.start())
		}
	}
	return nil
}

func (e errorText) unaimedStep(p *plan) *fault {
	for _, s := range p.unaimed {
		switch s := s.(type) {
		case *mergePatch:
			if s.target == nil && e.has("no matches for Id", "failed to find unique target") && e.has(s.id.Name) {
				return faultAt(s.patch.at("metadata", "name"), "the patch is for %s, which is not among the resources",
					manifest.Label(s.id.Kind, s.id.Namespace, s.id.Name))
			}
		case *replicasStep:
			if e.has("resource with name " + s.name + " does not match") {
				return faultAt(s.entry.field("name"), "replicas names %q, and no workload has that name", s.name)
			}
		case *generator:
			if e.has("cannot merge or replace") && e.has(s.id.Name) {
				return faultAt(s.name, "there is no %s %q to merge with or replace", s.id.Kind, s.id.Name)
			}
		}
	}
	return nil
}

func (e errorText) failedOperation(p *plan) *fault {
	if !e.has("operation does not apply", "testing value", "for path", "invalid index") {
		return nil
	}
	for _, r := range p.resources {
		_, failed := r.replay()
		for _, o := range failed {
			if pointer := o.Get("path").Str(); e.has(pointer) {
				return faultAt(o.at("path"), "the patch's %s of %s does not apply to %s", o.op, pointer, r.label())
			}
		}
	}
	return nil
}

func (e errorText) failedReplacement(t *tree) *fault {
	for _, k := range t.kustomizations {
		for _, s := range k.steps {
			s, ok := s.(*replacementStep)
			if !ok {
				continue
			}
			if i := slices.IndexFunc(s.target.FieldPaths, func(path string) bool { return e.has("field " + strconv.Quote(path)) }); i >= 0 {
				return faultAt(s.entry.field("fieldPaths").at(i), "%s", e)
			}
			if s.source != nil && e.has("by "+s.source.String(), "selector "+s.source.String(), "`"+s.source.FieldPath+"`", "by "+s.source.ResId.String()) {
				return faultAt(s.replacement.field("source"), "%s", e)
			}
		}
	}
	return nil
}
