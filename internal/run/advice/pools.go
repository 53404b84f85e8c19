package advice

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/manifest-audit/audit/internal/domain/quantity"
	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
)

// poolTries is how many numbers of replicas are proposed for an application. Only its declaration knows whether all that
// it reserves grows with them, so the first may not be few enough.
const poolTries = 4

// An application is one of Cozystack's that has replicas.
type application struct {
	finding.Contributor
	object   *manifest.Object
	replicas int64
	was      finding.Contributor
}

// poolRemedy returns the ways out of a pool's overruns.
func (a *adviser) poolRemedy(s *sum) finding.Remedy {
	var raise finding.Plan
	var words []string
	for _, f := range s.findings {
		words = append(words, f.Overrun.Key+" to "+f.Overrun.Used)
		raise.Settings = append(raise.Settings, setting(f.Object, f.Spot.Path, f.Overrun.Used))
	}
	raise.Description = "raise the budget's " + list(words)
	remedy := finding.Remedy{Target: a.Name, Raise: finding.Option{Plans: []finding.Plan{raise}}}
	applications := a.applicationsIn(s.namespace)
	if len(applications) == 0 {
		remedy.Lower.WhyNot = "no application of the pool has replicas to lower"
		return remedy
	}
	key := s.findings[0].Overrun.Key
	app := slices.MaxFunc(applications, func(x, y application) int {
		return cmp.Or(cmp.Compare(a.growthOf(x, key), a.growthOf(y, key)), compare(amount(x.Total[key]), amount(y.Total[key])))
	})
	remedy.Namespace = app.object.Namespace
	remedy.Lower = app.lower(s.findings)
	return remedy
}

func (a *adviser) applicationsIn(pool string) []application {
	i := slices.IndexFunc(a.pools, func(row finding.Pool) bool { return row.Namespace == pool })
	if i < 0 {
		return nil
	}
	var applications []application
	for _, namespace := range a.pools[i].Namespaces {
		earlier := contributors(a.earlier[namespace])
		for _, c := range cmp.Or(a.rows[namespace], &finding.Reservation{}).Contributors {
			o := a.objects[c.Resource]
			if o == nil || o.Snapshot || !c.Declared {
				continue
			}
			if n, _ := o.Value.At(applicationReplicas(o)).Int(); n > 1 {
				applications = append(applications, application{c, o, n, earlier[c.Resource]})
			}
		}
	}
	return applications
}

// applicationReplicas returns the field of an application, which may be written as its HelmRelease.
func applicationReplicas(o *manifest.Object) manifest.Path {
	if o.Kind == "HelmRelease" {
		return manifest.Path{"spec", "values", "replicas"}
	}
	return replicasPath()
}

func (a *adviser) growthOf(app application, key string) float64 {
	if !a.IsCompared {
		return 0
	}
	growth := quantity.Sub(amount(app.Total[key]), amount(app.was.Total[key]))
	return max(growth.AsApproximateFloat64(), 0)
}

func (app application) lower(findings []*finding.Finding) finding.Option {
	// saves reports whether going down to n replicas takes an amount, at least, off a key.
	saves := func(n int64, key, least string) bool {
		return compare(quantity.Mul(amount(app.Total[key]), app.replicas-n), quantity.Mul(amount(least), app.replicas)) >= 0
	}
	fits := func(n int64) bool {
		return !slices.ContainsFunc(findings, func(f *finding.Finding) bool { return !saves(n, f.Overrun.Key, f.Overrun.Excess) })
	}
	isBelowBase := func(n int64) bool {
		key := findings[0].Overrun.Key
		return compare(quantity.Mul(amount(app.Total[key]), n), quantity.Mul(amount(app.was.Total[key]), app.replicas)) < 0
	}
	most := largest(app.replicas-1, app.replicas-1, fits)
	switch {
	case most == 0:
		return finding.Option{WhyNot: "the sum is over even with 1 replica of " + app.Resource}
	case isBelowBase(most):
		return finding.Option{WhyNot: fmt.Sprintf("%s fits only with %s, which is less than it had before the change", app.Resource, replicas(most))}
	}
	var option finding.Option
	for n := most; n > max(0, most-poolTries) && !isBelowBase(n); n-- {
		option.Plans = append(option.Plans, finding.Plan{
			Description: fmt.Sprintf("lower %s from %d to %s", app.Resource, app.replicas, replicas(n)),
			Settings:    []finding.Setting{setting(app.object, applicationReplicas(app.object), strconv.FormatInt(n, 10))},
		})
	}
	return option
}
