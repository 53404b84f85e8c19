package engine

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/manifest-audit/audit/internal/builtins"
	"github.com/manifest-audit/audit/internal/builtins/term"
	"github.com/manifest-audit/audit/internal/domain/mistake"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/document"
	"github.com/manifest-audit/audit/internal/manifest/inventory"
	"github.com/manifest-audit/audit/internal/parallel"
	"github.com/manifest-audit/audit/internal/parallel/once"
)

// crowded is the number of objects from which a namespace is worth spreading over workers itself.
const crowded = 64

// needsPools stands among a module's needs for a target that declares node pools.
const needsPools = "nodePools"

// run is the audit of one target.
type run struct {
	engine *Engine
	// target is without its objects, of which the inventory has copies, and read says how many it had.
	target   Target
	read     int
	env      *builtins.Env
	problems []manifest.Problem
	mistakes []mistake.Mistake
	steps    steps
	// cluster is input._audit.cluster.
	cluster *ast.Term
	results results
	// unplaced are the gaps whose pattern matches no namespace.
	unplaced []manifest.Gap
	// user is nil unless rules of the user's are to run.
	user *userRun
	// ownerNames holds the place of each owner's name, which many findings share.
	ownerNames once.Map[*manifest.Object, manifest.Location]
}

type steps struct {
	cluster, extra, index, namespace, target *step
	// objects is keyed by type.
	objects map[string]*step
}

func (e *Engine) run(ctx context.Context, target Target, render bool) (*run, error) {
	target.Name = cmp.Or(target.Name, "default")
	target.Namespace = cmp.Or(target.Namespace, "default")
	inv, problems := inventory.New(slices.Concat(target.Input.Borrowed, target.Input.Objects, target.Input.Implied), target.Namespace)
	r := &run{
		engine:   e,
		target:   target,
		env:      &builtins.Env{Inventory: inv, Criteria: target.Criteria, Catalogs: e.library.policies, Shapes: e.library.shapes},
		problems: slices.Concat(target.Input.Problems, metadataProblems(inv), problems),
	}
	r.env.Declarations = e.library.declarations
	r.env.NodePools = target.NodePools
	r.env.Beside = target.Input.Beside
	r.read = len(target.Input.Objects)
	r.target.Input.Objects = nil
	r.expand(ctx)
	r.results.gaps = r.inputGaps()
	if err := r.findMistakes(); err != nil {
		return nil, err
	}
	if err := r.addParts(ctx); err != nil {
		return nil, err
	}
	r.env.NodesLost = slices.ContainsFunc(r.problems, func(p manifest.Problem) bool { return p.Lost && !p.HidesNoNode })
	return r, r.evaluateAll(ctx, render)
}

// evaluateAll takes the inventory through the phases.
func (r *run) evaluateAll(ctx context.Context, render bool) error {
	e := r.engine
	if err := r.prepare(render); err != nil {
		return err
	}
	if e.user != nil && !render && !r.target.wantsCharges {
		if err := r.startUser(); err != nil {
			return err
		}
	}
	ctx = r.env.Attach(ctx)
	r.cluster = ast.ObjectTerm()
	r.cluster = r.index(r.steps.cluster.run(ctx, r.input(nil)), &r.results)

	// A namespace is the unit of work, so that only the facts of those in progress are in memory.
	names := r.namespaces(ctx)
	r.placePatterns(names)
	// What fails among the cluster-scoped objects leaves a gap in every namespace, so they come first.
	clusterScoped := r.namespace(ctx, "", false)
	r.results.merge(&clusterScoped)
	parts := make([]results, len(names))
	doubts := make([]doubt, len(names))
	parallel.For(e.workers, len(names), func(i int) {
		parts[i] = r.namespace(ctx, names[i], false)
		doubts[i] = r.settleNamespace(ctx, &parts[i])
	})
	for i := range parts {
		r.results.merge(&parts[i])
	}
	facts, earlier := r.results.takeFacts(), len(r.results.findings)
	r.evaluateWithGaps(ctx, r.steps.target, nil, &r.results, [][2]*ast.Term{term.Entry("cluster", r.cluster)}, facts)
	r.settleTarget(ctx, r.results.findings[earlier:], doubts)
	if r.user != nil {
		r.user.afterTarget(ctx, facts)
	}
	return ctx.Err()
}

// metadataProblems checks the user's objects, those that a later copy replaces included.
func metadataProblems(inv *inventory.Inventory) []manifest.Problem {
	var problems []manifest.Problem
	for id := 0; inv.ByID(id) != nil; id++ {
		if o := inv.ByID(id); !isContext(o) && o.Kindless == "" {
			problems = append(problems, document.CheckMetadata(o)...)
		}
	}
	return problems
}

func (r *run) prepare(render bool) error {
	types := r.types()
	lib := r.engine.library
	held := slices.Concat(types, lib.labelledTypes(r.env.Inventory), lib.mentioningTypes(r.env.Inventory, types))
	if len(r.target.NodePools) > 0 {
		held = append(held, needsPools)
	}
	unwanted := map[entryKind]bool{namespaceScales: true, objectEdits: !render && !r.awaitsRendering(), namespaceCharges: !r.target.wantsCharges}
	p, err := r.engine.plan(lib.selection(held, func(kind entryKind) bool { return !unwanted[kind] }))
	if err != nil {
		return err
	}
	r.steps = steps{
		cluster:   p.step(nil, clusterIndex),
		extra:     p.step(nil, extraNamespaces),
		index:     p.step(nil, namespaceIndex),
		namespace: p.step(nil, namespaceFindings, namespaceFact, namespaceRows, namespaceCharges),
		target:    p.step(nil, targetFindings, targetRows),
		objects:   map[string]*step{},
	}
	for _, typ := range types {
		sees := func(m *module) bool { return lib.matches(m.Custom.Kinds, typ) }
		r.steps.objects[typ] = p.step(sees, objectFindings, objectFact, objectRows, objectEdits, objectGuesses)
	}
	return nil
}

// input builds the input of a phase other than the object phase.
func (r *run) input(shared [][2]*ast.Term, fields ...[2]*ast.Term) *ast.Term {
	if shared == nil {
		shared = [][2]*ast.Term{term.Entry("cluster", r.cluster)}
	}
	return ast.ObjectTerm(append(fields, term.Entry("_audit", ast.ObjectTerm(shared...)))...)
}

// index gathers index entries by phase.
func (r *run) index(outputs []output, into *results) *ast.Term {
	r.reportFailures(outputs, nil, into)
	var entries [][2]*ast.Term
	for _, out := range outputs {
		if out.value != nil {
			entries = append(entries, term.Entry(out.phase(), out.value))
		}
	}
	return ast.ObjectTerm(entries...)
}

// namespaces returns the names to evaluate, sorted.
func (r *run) namespaces(ctx context.Context) []string {
	names := map[string]bool{}
	for _, gap := range r.results.gaps {
		names[gap.Namespace] = true
	}
	for _, name := range r.env.Inventory.Namespaces() {
		// The namespace of a mesh's configuration that was only borrowed is another target's.
		if slices.ContainsFunc(r.env.Inventory.In(name), func(o *manifest.Object) bool { return !o.Borrowed }) {
			names[name] = true
		}
	}
	outputs := r.steps.extra.run(ctx, r.input(nil))
	for i, out := range outputs {
		var extra []string
		if out.value != nil {
			outputs[i].err = term.Decode(out.value, &extra, r.env)
		}
		for _, name := range extra {
			names[name] = true
		}
	}
	r.reportFailures(outputs, nil, &r.results)
	delete(names, "")
	return slices.Sorted(maps.Keys(names))
}

// namespaceContext runs the index phase of a namespace, and returns the entries of input._audit that its objects share.
func (r *run) namespaceContext(ctx context.Context, name string, certain bool, into *results) [][2]*ast.Term {
	shared := [][2]*ast.Term{term.Entry("cluster", r.cluster), term.Entry("namespace", ast.StringTerm(name))}
	if certain {
		shared = append(shared, term.Entry("certain", ast.InternedTerm(true)))
	}
	if name == "" {
		return shared
	}
	outputs := r.steps.index.run(ctx, r.input(shared, term.Entry("name", ast.StringTerm(name))))
	return append(shared, term.Entry("local", r.index(outputs, into)))
}

// namespace runs the index, object and namespace phases of one namespace. If certain, it leaves out the containers of an
// assumed size, and the user's rules.
func (r *run) namespace(ctx context.Context, name string, certain bool) results {
	out := results{namespace: name}
	nameField := term.Entry("name", ast.StringTerm(name))
	shared := r.namespaceContext(ctx, name, certain, &out)

	objects := withParts(r.env.Inventory.In(name))
	workers := 1
	if len(objects) >= crowded {
		workers = r.engine.workers
	}
	parts := make([]results, len(objects))
	parallel.For(workers, len(objects), func(i int) {
		o := objects[i]
		if s := r.steps.objects[o.Type()]; len(s.entries) > 0 && inventory.Applied(o) && ctx.Err() == nil {
			parts[i].namespace = name
			var fields manifest.Value
			if s.readsObject {
				fields = o.Value
			}
			r.collect(s.run(ctx, r.env.Input(o, fields, shared)), o, &parts[i])
		}
	})
	for i := range parts {
		out.merge(&parts[i])
	}

	facts := out.takeFacts()
	if name != "" && ctx.Err() == nil {
		known := gapsIn(name, r.results.gaps)
		r.evaluateWithGaps(ctx, r.steps.namespace, known, &out, shared, nameField, facts)
	}
	if r.user != nil && !certain {
		r.user.afterNamespace(ctx, name, shared, facts, &out)
	}
	return out
}
