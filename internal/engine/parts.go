package engine

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/manifest-audit/audit/internal/builtins/term"
	"github.com/manifest-audit/audit/internal/domain/operator"
	"github.com/manifest-audit/audit/internal/manifest"
)

// addParts gives custom resources the workloads that the declarations of their kinds say they have.
func (r *run) addParts(ctx context.Context) (err error) {
	lib := r.engine.library
	isWorkload := map[string]bool{}
	for _, typ := range lib.kindSets["workload"] {
		isWorkload[typ] = true
	}
	r.env.Operators, err = lib.declarations.Expand(ctx, operator.Target{
		Inventory: r.env.Inventory, Workers: r.engine.workers, Uncounted: r.env.Uncounted, Workloads: isWorkload,
		Autoscale: func(instances []operator.Scalable) (map[*manifest.Object]operator.Range, error) {
			return r.autoscale(r.env.Attach(ctx), instances)
		},
	})
	return err
}

// types returns those of the target's objects, and that of a part if a declaration was used.
func (r *run) types() []string {
	types := r.env.Inventory.Types()
	if r.env.Operators.Instances > 0 {
		types = append(types, manifest.PartType)
	}
	return types
}

// withParts returns what the object phase evaluates: the objects, and then their parts.
func withParts(objects []*manifest.Object) []*manifest.Object {
	all := slices.Clip(objects)
	for _, o := range objects {
		all = append(all, o.Parts...)
	}
	return all
}

// autoscale asks the policies, which know the autoscalers, about the instances of each namespace that has one.
func (r *run) autoscale(ctx context.Context, instances []operator.Scalable) (map[*manifest.Object]operator.Range, error) {
	lib, inv := r.engine.library, r.env.Inventory
	byNamespace := map[string][]*ast.Term{}
	for _, each := range instances {
		o := each.Instance
		if slices.ContainsFunc(lib.kindSets["autoscaler"], func(typ string) bool { return len(inv.OfTypeIn(typ, o.Namespace)) > 0 }) {
			byNamespace[o.Namespace] = append(byNamespace[o.Namespace], ast.ObjectTerm(
				term.Entry("id", ast.InternedTerm(o.ID)),
				term.Entry("target", ast.StringTerm(o.Type()+"/"+o.Name)),
				term.Entry("replicas", ast.InternedTerm(each.Replicas)),
			))
		}
	}
	ranges := map[*manifest.Object]operator.Range{}
	if len(byNamespace) == 0 {
		return ranges, nil
	}
	p, err := r.engine.plan(lib.selection(inv.Types(), func(kind entryKind) bool { return kind == namespaceScales }))
	if err != nil {
		return nil, err
	}
	s := p.step(nil, namespaceScales)
	for _, name := range slices.Sorted(maps.Keys(byNamespace)) {
		shared := [][2]*ast.Term{term.Entry("namespace", ast.StringTerm(name))}
		for _, out := range s.run(ctx, r.input(shared, term.Entry("instances", ast.ArrayTerm(byNamespace[name]...)))) {
			var found []operator.Range
			if out.err == nil {
				out.err = term.Decode(out.value, &found, r.env)
			}
			if out.err != nil {
				return nil, fmt.Errorf("read the autoscalers of namespace %q: %w", name, out.err)
			}
			for _, each := range found {
				ranges[each.Instance] = each
			}
		}
	}
	return ranges, nil
}
