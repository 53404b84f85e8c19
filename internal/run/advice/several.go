package advice

import (
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/manifest-audit/audit/internal/domain/quantity"
	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
)

// maxPeers is the most workloads that are looked at for one plan.
const maxPeers = 30

// lowerTogether returns the plan for a value that scales other workloads too, as a chart's replicaCount may. It need not
// go as low as that of this workload alone would.
func (w *workload) lowerTogether(isOneValue func(a, b finding.Setting) bool) []finding.Plan {
	if w.figure != finding.FigureTotal || !w.runsItsReplicas() {
		return nil
	}
	peers := slices.DeleteFunc(w.workloadsIn(w.object.Namespace, w.figure), func(peer *workload) bool {
		return peer.object == w.object || peer.pods() != w.pods() || !peer.runsItsReplicas()
	})
	all := *w
	all.Total = maps.Clone(w.Total)
	names := []string{w.Resource}
	for _, peer := range peers[:min(len(peers), maxPeers)] {
		if !isOneValue(setting(w.object, replicasPath(), ""), setting(peer.object, replicasPath(), "")) {
			continue
		}
		names = append(names, peer.Resource)
		for key, total := range peer.Total {
			all.Total[key] = quantity.Format(quantity.Add(amount(all.Total[key]), amount(total)))
		}
	}
	most := all.mostFitting()
	if len(names) == 1 || most < max(podsOf(w.was, w.figure), 1) {
		return nil
	}
	return []finding.Plan{{
		Description: fmt.Sprintf("lower %s, which share the value, from %d to %s", list(names), w.pods(), replicas(most)),
		Settings:    w.replicaSettings(most, false),
	}}
}

// runsItsReplicas reports whether spec.replicas alone decides how many pods there are.
func (w *workload) runsItsReplicas() bool {
	written, _ := w.object.Value.At(replicasPath()).Int()
	return written == w.pods() && len(w.autoscalers()) == 0
}

// lowerInTurn returns the plan for a change that scaled several workloads up, when no one of them can make the sum fit.
// Each goes back to what it had, until one need not go as far.
func lowerInTurn(ranked []*workload) []finding.Plan {
	type limitName struct {
		quota *manifest.Object
		key   string
	}
	saved := map[limitName]resource.Quantity{}
	var words []string
	var settings []finding.Setting
	for _, next := range ranked[:min(len(ranked), maxPeers)] {
		w := *next
		floor := max(podsOf(w.was, w.figure), 1)
		if w.grown == 0 || w.pods() <= floor || len(w.replicaSettings(floor, false)) == 0 {
			continue
		}
		w.findLimits()
		for i, l := range w.limits {
			w.limits[i].used = quantity.Sub(l.used, saved[limitName{l.quota, l.Written}])
		}
		most := w.mostFitting()
		n := max(most, floor)
		words = append(words, fmt.Sprintf("%s from %d to %s", w.Resource, w.pods(), replicas(n)))
		settings = append(settings, w.replicaSettings(n, false)...)
		if most >= floor {
			return []finding.Plan{{Description: "lower " + list(words), Settings: settings}}
		}
		for _, l := range w.limits {
			name := limitName{l.quota, l.Written}
			saved[name] = quantity.Add(saved[name], quantity.Mul(amount(w.Pod[l.Key]), w.pods()-n))
		}
	}
	return nil
}
