package engine

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/manifest-audit/audit/internal/builtins/term"
	"github.com/manifest-audit/audit/internal/engine/policy"
	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/parallel"
)

// userRun is the user's rules at work on one target.
type userRun struct {
	*run
	policies *userPolicies
	program  *policy.Program
	// rules are those that can run on the target, by phase. Exceptions are among the conftest rules.
	rules   map[policy.Phase][]*policy.Rule
	indexes bool
	// stopped says that a limit kept some rule from finishing.
	stopped atomic.Bool
	// secrets and redactor are worked out when a rule first has something to say.
	secrets  func() []string
	redactor func() *strings.Replacer
}

// startUser prepares the user's rules, if there are any.
func (r *run) startUser() error {
	policies, lib := r.engine.user, r.engine.library
	if len(policies.Rules) == 0 {
		return nil
	}
	present := lib.among(slices.Concat(r.types(), lib.labelledTypes(r.env.Inventory), lib.mentioningTypes(r.env.Inventory, r.types())))
	program, err := policies.programFor(present)
	if err != nil {
		return err
	}
	u := &userRun{run: r, policies: policies, program: program, rules: map[policy.Phase][]*policy.Rule{}, indexes: policies.usesIndexes()}
	u.secrets = sync.OnceValue(u.secretTexts)
	u.redactor = sync.OnceValue(func() *strings.Replacer { return redactorOf(u.secrets()) })
	for _, rule := range policies.Rules {
		switch {
		case rule.Phase == policy.Exception:
			u.rules[policy.Conftest] = append(u.rules[policy.Conftest], rule)
		case r.isDue(rule) && present(rule.Needs) && (policies.Off == nil || !policies.Off(rule.ID)):
			u.rules[rule.Phase] = append(u.rules[rule.Phase], rule)
		}
	}
	r.user, r.env.Files = u, policies.ReadBeside
	return nil
}

// context returns the entries of input._audit that the engine shares with our own rules.
func (u *userRun) context(shared [][2]*ast.Term) [][2]*ast.Term {
	if u.indexes {
		return slices.Clip(shared)
	}
	return slices.Clip(slices.DeleteFunc(slices.Clone(shared), func(entry [2]*ast.Term) bool {
		return entry[0].Value != ast.String("namespace")
	}))
}

// afterNamespace runs the native rules of the object and namespace phases, once ours are done with the namespace.
func (u *userRun) afterNamespace(ctx context.Context, name string, shared [][2]*ast.Term, facts [2]*ast.Term, out *results) {
	shared = u.context(shared)
	objects := u.env.Inventory.In(name)
	if rules := u.rules[policy.Object]; len(rules) > 0 {
		out.findings = append(out.findings, u.eachObject(objects, func(objects []*manifest.Object) []finding.Finding {
			return u.runNative(ctx, u.objectJobs(rules, objects, shared))
		})...)
	}
	if len(u.rules[policy.Namespace]) == 0 || name == "" {
		return
	}
	shared = append(shared, u.gapsEntry(append(gapsIn(name, u.results.gaps), out.gaps...)), term.Entry("at", term.Encode(u.placeOfNamespace(name), u.env)))
	out.findings = append(out.findings, u.runNative(ctx, u.jobs(u.rules[policy.Namespace], &policy.Input{
		About: fmt.Sprintf("namespace %q", name), Size: len(objects),
		Value: func() *ast.Term { return u.input(shared, term.Entry("name", ast.StringTerm(name)), facts) },
	}))...)
}

func (u *userRun) objectJobs(rules []*policy.Rule, objects []*manifest.Object, shared [][2]*ast.Term) []policy.Job {
	var jobs []policy.Job
	lib := u.engine.library
	for _, o := range objects {
		typ := o.Type()
		input := &policy.Input{Object: o, Value: func() *ast.Term {
			return u.env.Input(o, o.Value, append(shared, term.Entry("workload", ast.InternedTerm(lib.matches([]string{"workload"}, typ)))))
		}}
		for _, rule := range rules {
			if !o.LocalConfig && !o.Borrowed && !o.Implied && lib.matches(rule.Kinds, typ) {
				jobs = append(jobs, policy.Job{Rule: rule, Input: input, Print: u.printerFor(input.Object), Tracer: u.policies.tracer})
			}
		}
	}
	return jobs
}

func (u *userRun) jobs(rules []*policy.Rule, input *policy.Input) []policy.Job {
	jobs := make([]policy.Job, len(rules))
	for i, rule := range rules {
		jobs[i] = policy.Job{Rule: rule, Input: input, Print: u.printerFor(input.Object), Tracer: u.policies.tracer}
	}
	return jobs
}

// eachObject spreads objects over the workers in batches, each of which is supervised as one.
func (u *userRun) eachObject(objects []*manifest.Object, do func([]*manifest.Object) []finding.Finding) []finding.Finding {
	const batchSize = 64
	batches := slices.Collect(slices.Chunk(objects, batchSize))
	found := make([][]finding.Finding, len(batches))
	parallel.For(u.engine.workers, len(batches), func(i int) { found[i] = do(batches[i]) })
	return slices.Concat(found...)
}

// placeOfNamespace returns where a finding about a whole namespace belongs: at its Namespace, or else at its first
// object, but in a snapshot only if all of them are.
func (u *userRun) placeOfNamespace(name string) *manifest.Ref {
	inv := u.env.Inventory
	candidates := inv.In(name)
	if own := inv.Get("Namespace", "", name); own != nil {
		candidates = slices.Concat([]*manifest.Object{own}, candidates)
	}
	if len(candidates) == 0 {
		candidates = inv.Objects() // Only a phase knows why the namespace exists.
	}
	if len(candidates) == 0 {
		return nil
	}
	o := candidates[max(0, slices.IndexFunc(candidates, func(o *manifest.Object) bool { return !o.Snapshot }))]
	if o.Namespace == name {
		return &manifest.Ref{Object: o.ID, Spot: manifest.Spot{Path: manifest.Path{"metadata", "namespace"}}}
	}
	return &manifest.Ref{Object: o.ID, Spot: manifest.Spot{Path: manifest.Path{"metadata", "name"}}}
}

// afterTarget runs the native rules of the target phase and the conftest rules, once all of ours are done.
func (u *userRun) afterTarget(ctx context.Context, facts [2]*ast.Term) {
	var found []finding.Finding
	if rules := u.rules[policy.Target]; len(rules) > 0 {
		shared := append(u.context([][2]*ast.Term{term.Entry("cluster", u.cluster)}), term.Entry("namespaces", term.Encode(u.totals(), u.env)))
		found = u.runNative(ctx, u.jobs(rules, &policy.Input{
			About: "the target", Size: len(u.env.Inventory.Objects()), Value: func() *ast.Term { return u.input(shared, facts) },
		}))
	}
	u.results.findings = slices.Concat(u.results.findings, found, u.runConftest(ctx))
	if u.stopped.Load() {
		u.results.findings = append(u.results.findings, u.stopFindings()...)
	}
}

// namespaceTotals is one entry of data.audit.lib.target.namespaces.
type namespaceTotals struct {
	Complete bool            `json:"complete"`
	Total    finding.Amounts `json:"total"`
	Ceiling  finding.Amounts `json:"ceiling"`
	Peak     finding.Amounts `json:"peak"`
	Sidecars finding.Amounts `json:"sidecars"`
	At       *manifest.Ref   `json:"at"`
}

func (u *userRun) totals() map[string]namespaceTotals {
	totals := map[string]namespaceTotals{}
	for _, row := range u.results.tables.Reservations {
		totals[row.Namespace] = namespaceTotals{row.Complete, row.Total, row.Ceiling, row.Peak, row.Sidecars, u.placeOfNamespace(row.Namespace)}
	}
	return totals
}

func (u *userRun) runNative(ctx context.Context, jobs []policy.Job) []finding.Finding {
	into := results{redact: u.redactFinding}
	for i, out := range u.program.Evaluate(ctx, jobs) {
		job, err := jobs[i], out.Err
		if out.Stopped {
			u.stopped.Store(true)
			continue
		}
		if err == nil && len(out.BuiltinErrors) > 0 {
			err = &out.BuiltinErrors[0]
		}
		if err == nil && len(out.Values) > 0 {
			err = u.fileNative(job, out.Values[0], &into)
		}
		if err != nil {
			into.findings = append(into.findings, u.failure(ruleEvaluationFailed, job.Rule, job.Input, "could not be evaluated for", err))
		}
	}
	return into.findings
}

func (u *userRun) fileNative(job policy.Job, value *ast.Term, into *results) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("a finding is malformed: %v", cause)
		}
	}()
	// A namespace or target is the user's to mend, wherever the finding about it points.
	into.always = job.Rule.Phase != policy.Object
	// An id has no dot or underscore, so a module of that name has it too.
	entry := entry{&module{outline: outline{Name: rulePrefix + job.Rule.ID}}, entryKind(job.Rule.Phase)}
	return u.fileFindings(output{entry: entry, value: value}, job.Input.Object, into)
}
