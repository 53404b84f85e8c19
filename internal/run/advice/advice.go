// Package advice works out how a sum that is over its limit could fit: with fewer replicas, smaller requests or higher
// limits. It looks at all the keys that are over at once, since a figure that cures one of them is no way out.
package advice

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/manifest-audit/audit/internal/domain/quantity"
	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
)

// Target is one cluster of a report.
type Target struct {
	Name    string
	Objects []*manifest.Object
	Pricer  finding.Pricer
	// Earlier holds its rows at the base or in the baseline, if IsCompared.
	Earlier    []finding.Reservation
	IsCompared bool
}

// Give sets the Remedies of the findings that are about a sum over its limit, and for quotas their Help too. Each finding
// must be of one target.
func Give(r *finding.Report, targets map[string]Target) {
	figures := map[string]finding.Figure{}
	for _, rule := range r.Rules {
		figures[rule.ID] = rule.Figure
	}
	// It holds what the cluster has in use, and not a figure of the report. Still, each pod of the total adds to that.
	figures["quota/exceeded-in-cluster"] = finding.FigureTotal
	advisers := map[string]*adviser{}
	for i := range r.Findings {
		f := &r.Findings[i]
		target, isKnown := targets[f.Target]
		if !isKnown || f.Overrun == nil || f.Object == nil || f.NeverAnError || figures[f.Rule] == "" {
			continue
		}
		if advisers[f.Target] == nil {
			advisers[f.Target] = newAdviser(target, r)
		}
		advisers[f.Target].add(f, figures[f.Rule])
	}
	var sums []*sum
	for _, a := range advisers {
		sums = slices.AppendSeq(sums, maps.Values(a.byName))
	}
	slices.SortFunc(sums, func(x, y *sum) int {
		return byUrgency(slices.MinFunc(x.findings, byUrgency), slices.MinFunc(y.findings, byUrgency))
	})
	for i, s := range sums {
		s.isPriced = i < maxPriced
		advisers[s.findings[0].Target].advise(s)
	}
}

// maxPriced is how many sums of a run get the figures for which a pod is evaluated again: a size, and the replicas that
// leave room for a rollout. That takes milliseconds for each, and one new sidecar can put a thousand namespaces over.
const maxPriced = 20

// byUrgency puts first the findings that a change brought, and then the more severe.
func byUrgency(a, b *finding.Finding) int {
	weight := func(f *finding.Finding) int {
		if f.Change == finding.Unchanged {
			return 0
		}
		return f.Level.Rank()
	}
	return cmp.Or(cmp.Compare(weight(b), weight(a)), finding.Compare(*a, *b))
}

// A sum is one figure of a namespace, a cluster quota or a pool, with the findings on its keys.
type sum struct {
	sumName
	findings []*finding.Finding
	isPriced bool
}

type sumName struct {
	figure                  finding.Figure
	namespace, clusterQuota string
}

// adviser advises on one target.
type adviser struct {
	Target
	rows, earlier map[string]*finding.Reservation
	clusterQuotas []finding.ClusterQuota
	pools         []finding.Pool
	// objects has parts too, by label, and scalers the autoscalers by the label of what they scale.
	objects map[string]*manifest.Object
	scalers map[string][]*manifest.Object
	byName  map[sumName]*sum
}

func newAdviser(target Target, r *finding.Report) *adviser {
	a := &adviser{
		Target: target, rows: map[string]*finding.Reservation{}, earlier: map[string]*finding.Reservation{},
		objects: map[string]*manifest.Object{}, scalers: map[string][]*manifest.Object{}, byName: map[sumName]*sum{},
	}
	for i, row := range r.Reservations {
		if row.Target == target.Name {
			a.rows[row.Namespace] = &r.Reservations[i]
		}
	}
	for i, row := range target.Earlier {
		a.earlier[row.Namespace] = &target.Earlier[i]
	}
	a.clusterQuotas = slices.DeleteFunc(slices.Clone(r.ClusterQuotas), func(row finding.ClusterQuota) bool { return row.Target != target.Name })
	a.pools = slices.DeleteFunc(slices.Clone(r.Pools), func(row finding.Pool) bool { return row.Target != target.Name })
	for _, o := range target.Objects {
		a.objects[o.Label()] = o
		for _, part := range o.Parts {
			a.objects[part.Label()] = part
		}
		if scaled := o.Scaled(); scaled != "" {
			a.scalers[scaled] = append(a.scalers[scaled], o)
		}
	}
	return a
}

func (a *adviser) add(f *finding.Finding, figure finding.Figure) {
	name := sumName{figure: figure, namespace: f.Overrun.Namespace}
	if figure.OfPool() {
		name.figure = finding.FigurePool
	}
	if f.Resource.IsClusterQuota() {
		name.clusterQuota = f.Resource.Name
	}
	if a.byName[name] == nil {
		a.byName[name] = &sum{sumName: name}
	}
	a.byName[name].findings = append(a.byName[name].findings, f)
}

func (a *adviser) advise(s *sum) {
	if s.figure == finding.FigurePool {
		remedy := a.poolRemedy(s)
		for _, f := range s.findings {
			f.Remedies = []finding.Remedy{remedy}
		}
		return
	}
	limits := a.limitsOf(s)
	raise, raiseWords := raiseLimits(limits)
	if further, words := raiseLimits(atFullScale(limits)); s.figure == finding.FigureTotal && raiseWords != "" && words != raiseWords {
		raise.Plans = append(raise.Plans, further.Plans...)
	}
	remedy := finding.Remedy{Target: a.Name, Raise: raise}
	lowerWords := ""
	if ranked := a.rank(s, slices.DeleteFunc(slices.Clone(limits), func(l limit) bool { return !l.isOver() })); len(ranked) > 0 {
		w := ranked[0]
		w.findLimits()
		if s.isPriced {
			w.prices = map[manifest.Value]*finding.Price{}
		}
		remedy.Namespace = w.object.Namespace
		remedy.Lower, lowerWords = w.advise()
		if len(remedy.Lower.Plans) == 0 && s.figure == finding.FigureTotal {
			remedy.Lower.Plans = lowerInTurn(ranked)
		}
		remedy.Lower.Together = w.lowerTogether
	} else {
		remedy.Lower.WhyNot = "no workload of the inputs is charged to every key that is over"
	}
	for _, f := range s.findings {
		f.Remedies = []finding.Remedy{remedy}
		if !isOfOnePod(f) && raiseWords != "" {
			// The advice takes the place of the first clause, which is the rule's. A comparison may have added another.
			clauses := strings.Split(f.Help, "; ")
			clauses[0] = cmp.Or(lowerWords, freeWords(limits)) + "; or " + raiseWords
			f.Help = strings.Join(clauses, "; ")
		}
	}
}

// isOfOnePod reports whether a finding is about a pod that is over a limit by itself, and not about a sum.
func isOfOnePod(f *finding.Finding) bool { return f.Subject != "" }

// freeWords is the advice where no one workload can make the sum fit.
func freeWords(limits []limit) string {
	var amounts []string
	for _, l := range limits {
		if l.isOver() {
			amounts = append(amounts, fmt.Sprintf("%s of %s", quantity.Format(quantity.Sub(l.used, l.hard)), l.Key))
		}
	}
	return "free " + list(slices.Compact(amounts))
}

// list joins words as a sentence does: a, b and c.
func list(words []string) string {
	last := len(words) - 1
	if last < 1 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:last], ", ") + " and " + words[last]
}

// amount reads a figure of the report, where an absent one is zero.
func amount(text string) resource.Quantity {
	q, _ := quantity.ParseAmount(text) // The engine wrote it.
	return q
}

func compare(a, b resource.Quantity) int { return a.Cmp(b) }

// setting changes a field of an object, or for a part the field of its instance that gave it.
func setting(o *manifest.Object, path manifest.Path, text string) finding.Setting {
	old := o.Value.At(path).Text()
	o, spot := o.Written(manifest.Spot{Path: path})
	return finding.Setting{Object: o, Spot: spot, Old: old, New: text}
}
