package run

import (
	"cmp"
	"context"
	"runtime"
	"slices"

	"github.com/manifest-audit/audit/internal/engine"
	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/parallel"
	"github.com/manifest-audit/audit/internal/run/formula"
)

// Calculation is a formula tried on a job's targets.
type Calculation struct {
	Table *finding.FormulaTable
	// Report holds as its findings what could not be read, and what the formula brings about.
	Report *finding.Report
	// Failed says that something could not be read, or that a rule about sidecars gives an error.
	Failed bool
}

// trial is one cluster audited as it is and, if it has the formula's container, with the edit.
type trial struct {
	before audited
	after  *finding.Report
	edit   formula.Edit
}

// Calculate audits the job's targets with and without a checked formula. What no cluster deploys is left out.
func (j *Job) Calculate(ctx context.Context, eng *engine.Engine, f formula.Formula) (*Calculation, error) {
	if err := j.checkPaths(); err != nil {
		return nil, err
	}
	// The container is chosen once for all clusters, so all are read first.
	clusters, err := eachCluster(ctx, j, func(c cluster) (cluster, error) { return c, nil })
	if err != nil {
		return nil, err
	}
	clusters = slices.DeleteFunc(clusters, func(c cluster) bool { return c.isUndeployed })
	inputs := make([]manifest.Input, len(clusters))
	for i, c := range clusters {
		inputs[i] = c.Input
	}
	if f, err = f.Choose(inputs); err != nil {
		return nil, err
	}
	trials, errs := make([]trial, len(clusters)), make([]error, len(clusters))
	parallel.For(runtime.GOMAXPROCS(0), len(clusters), func(i int) {
		trials[i], errs[i] = tryFormula(ctx, eng, clusters[i], f)
	})
	if err := cmp.Or(errs...); err != nil {
		return nil, err
	}
	return j.calculation(eng, f, trials), nil
}

func tryFormula(ctx context.Context, eng *engine.Engine, c cluster, f formula.Formula) (trial, error) {
	before, err := eng.Audit(ctx, c.Target)
	if err != nil {
		return trial{}, err
	}
	t := trial{before: audited{Report: before, emptiness: c.emptiness}}
	edit, applies := f.Apply(c.Input)
	if !applies {
		return t, nil
	}
	c.Input = edit.Input
	t.edit = edit
	t.after, err = eng.Audit(ctx, c.Target)
	return t, err
}

func (j *Job) calculation(eng *engine.Engine, f formula.Formula, trials []trial) *Calculation {
	table := f.Table()
	var parts []audited
	var consequences []finding.Finding
	for _, t := range trials {
		parts = append(parts, t.before)
		if t.after != nil {
			t.edit.Tabulate(table, t.before.Report, t.after)
			consequences = append(consequences, t.edit.Consequences(t.before.Report, t.after)...)
		}
	}
	consequences, _ = j.applyLevels(consequences)
	problems := j.unread(joinReports(eng, parts))
	failed := Failed(problems, finding.Error) || slices.ContainsFunc(consequences, formula.IsSidecarError)
	problems.Findings = engine.Ordered(append(problems.Findings, consequences...))
	return &Calculation{Table: table, Report: mergeDuplicates(problems), Failed: failed}
}
