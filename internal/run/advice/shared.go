package advice

import (
	"fmt"
	"maps"
	"slices"

	"github.com/manifest-audit/audit/internal/domain/quantity"
	"github.com/manifest-audit/audit/internal/finding"
)

// maxPeers is how many other workloads are asked where their replicas are written.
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
