package engine

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/manifest-audit/audit/internal/builtins"
	"github.com/manifest-audit/audit/internal/engine/policy"
	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/inventory"
	"github.com/manifest-audit/audit/internal/parallel"
)

// needsBase, among the needs of a rule, keeps it for AuditChange. No object has this type.
const needsBase = "--base"

// Side is a target at the base of a comparison, or after the change.
//
// Which two targets are compared follows from their reports. So each side is audited alone, without the rules that read
// the base, and AuditChange runs those afterwards.
type Side struct {
	Report *finding.Report
	run    *run
	// errors lists those of each object, before any waiver.
	errors map[manifest.Identity][]builtins.EarlierError
	// edits are those of admission, if the target was to keep them.
	edits []edit
}

// AuditSide is Audit for one side of a comparison.
func (e *Engine) AuditSide(ctx context.Context, target Target) (*Side, error) {
	target.awaitsBase = true
	r, err := e.run(ctx, target, false)
	if err != nil {
		return nil, err
	}
	side := &Side{Report: r.report(), run: r, edits: r.results.edits, errors: map[manifest.Identity][]builtins.EarlierError{}}
	side.Report.Pricer = r.pricer(ctx)
	for _, f := range side.Report.Findings {
		if f.Level == finding.Error && f.Object != nil {
			side.errors[f.Object.Identity()] = append(side.errors[f.Object.Identity()], earlierError(f))
		}
	}
	r.results = results{gaps: r.results.gaps}
	r.env.Forget()
	return side, nil
}

// Emptied returns the later side of a cluster to which home no longer deploys anything.
func (e *Engine) Emptied(ctx context.Context, name string, home *Side) (*Side, error) {
	return e.AuditSide(ctx, Target{Name: name, Input: manifest.Input{Owners: home.run.target.Input.Owners, MayBeEmpty: true}})
}

func earlierError(f finding.Finding) builtins.EarlierError {
	related := make([]string, len(f.Related))
	for i, place := range f.Related {
		related[i] = place.Message
	}
	return builtins.EarlierError{Rule: f.Rule, Field: f.Field, Related: related}
}

// Deploys reports whether the target has a manifest of an object. A nil side has none.
func (s *Side) Deploys(id manifest.Identity) bool {
	if s == nil {
		return false
	}
	o := s.run.env.Inventory.Get(id.Type, id.Namespace, id.Name)
	return o != nil && !isContext(o) && !o.MayBePatch
}

// Owners returns the objects of an Argo CD that deploys to the target, on whichever cluster they are.
func (s *Side) Owners() []*manifest.Object { return s.run.target.Input.Owners }

// Whereabouts tell what became of the objects of the base that a target no longer has. Each may be nil.
type Whereabouts struct {
	// IsMoved is true of one that is removed only from this target's sight.
	IsMoved func(*manifest.Object) bool
	// IsUnseen is true of one whose deployer is still there and can no longer be followed. It is not removed.
	IsUnseen func(*manifest.Object) bool
}

// AuditChange returns the findings of the rules that read the base. Earlier is nil for a new target. It must be called
// once for each later side.
func (e *Engine) AuditChange(ctx context.Context, earlier, later *Side, where Whereabouts) ([]finding.Finding, error) {
	r := later.run
	base := &builtins.Base{Moved: where.IsMoved, Gaps: later.gaps()}
	before, _ := inventory.New(nil, "")
	if earlier != nil {
		before = earlier.run.env.Inventory
		base.Errors = earlier.errors
	}
	r.env.CompareWith(before, r.target.Input.Owners, base)
	base.Rises = later.risesSince(earlier)
	if where.IsUnseen != nil {
		base.Removed = slices.DeleteFunc(base.Removed, where.IsUnseen)
	}
	redactor := sync.OnceValue(func() *strings.Replacer { return redactorOf(r.secretTexts()) })
	base.Redact = func(text string) string { return redactor().Replace(text) }
	found, err := r.changeFindings(ctx)
	if err != nil {
		return nil, err
	}
	if e.user != nil && slices.ContainsFunc(e.user.Rules, func(rule *policy.Rule) bool { return rule.ReadsBase }) {
		// A user's rule may read any index or sum, so all phases run again.
		if err := r.evaluateAll(ctx, false); err != nil {
			return nil, err
		}
		found = append(found, without(Ordered(r.results.findings), later.Report.Findings)...)
	}
	return Ordered(found), ctx.Err()
}

// changeFindings runs our own rules that need a base, on the objects that changed.
func (r *run) changeFindings(ctx context.Context) ([]finding.Finding, error) {
	edited := r.env.Base.Edited
	if len(edited)+len(r.env.Base.Removed)+len(r.env.Base.Rises) == 0 && !r.env.Base.HasMoves {
		return nil, nil
	}
	modules := r.engine.library.modules
	roots := slices.DeleteFunc(slices.Clone(modules), func(m *module) bool { return !m.readsBase() })
	p, err := r.engine.plan(closure(roots, modules))
	if err != nil {
		return nil, err
	}
	ctx = r.env.Attach(ctx)
	perObject := p.step((*module).readsBase, objectFindings)
	parts := make([]results, len(edited))
	parallel.For(r.engine.workers, len(edited), func(i int) {
		r.collect(perObject.run(ctx, r.env.ObjectTerm(edited[i])), edited[i], &parts[i])
	})
	var all results
	r.collect(p.step((*module).readsBase, targetFindings).run(ctx, r.input(nil)), nil, &all)
	for i := range parts {
		all.merge(&parts[i])
	}
	return all.findings, nil
}

func (m *module) readsBase() bool { return slices.Contains(m.Custom.Needs, needsBase) }

// isDue reports whether a user's rule belongs to this pass over the target.
func (r *run) isDue(rule *policy.Rule) bool {
	return !r.target.awaitsBase || rule.ReadsBase == (r.env.Base != nil)
}

// gaps returns those that Go knows of, and those of each row.
func (s *Side) gaps() []manifest.Gap {
	gaps := slices.Clone(s.run.results.gaps)
	for _, row := range s.Report.Reservations {
		for _, gap := range row.Incomplete {
			gap.Namespace = row.Namespace
			gaps = append(gaps, gap)
		}
	}
	return gaps
}

// without returns the findings whose ids are not among those known.
func without(findings, known []finding.Finding) []finding.Finding {
	ids := make(map[string]bool, len(known))
	for _, f := range known {
		ids[f.ID] = true
	}
	return slices.DeleteFunc(findings, func(f finding.Finding) bool { return ids[f.ID] })
}

// auditPair returns the report on a target, with the findings of the change from an earlier state of it.
func (e *Engine) auditPair(ctx context.Context, before, after Target) (*finding.Report, error) {
	earlier, err := e.AuditSide(ctx, before)
	if err != nil {
		return nil, err
	}
	later, err := e.AuditSide(ctx, after)
	if err != nil {
		return nil, err
	}
	found, err := e.AuditChange(ctx, earlier, later, Whereabouts{})
	report := later.Report
	report.Findings = Ordered(append(report.Findings, found...))
	report.Recount()
	return report, err
}
