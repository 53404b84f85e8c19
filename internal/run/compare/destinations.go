package compare

import (
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/derive/argocd/argo"
	"github.com/manifest-audit/audit/internal/finding"
)

// HomeOf returns the target from which Argo CD or a kubeConfig deploys to another, and the name that the other has there.
// Both are "" for a target that has none.
func (s State) HomeOf(target string) (home, cluster string) {
	entry := s.Report.Entries[target]
	for _, other := range s.Report.Targets {
		name, isBelow := strings.CutPrefix(entry, s.Report.Entries[other]+":")
		isOutermost := home == "" || len(name) > len(cluster)
		if isBelow && isOutermost && s.Identify(other).Family == s.Identify(target).Family {
			home, cluster = other, name
		}
	}
	return home, cluster
}

// A destination is a cluster that an Argo CD deploys to. Address is that of its server, or its name if no Secret gives one.
type destination struct{ name, address string }

// isOtherThan reports whether both are destinations, and nothing shows that they are one cluster. Those of a fleet hold
// the same objects, so being alike does not.
func (d destination) isOtherThan(e destination) bool {
	return d.name != "" && e.name != "" && d.name != e.name && d.address != e.address
}

// destinations returns that of each target which is one.
func (s State) destinations() map[string]destination {
	found := map[string]destination{}
	known := map[string][]argo.Cluster{}
	for _, target := range s.Report.Targets {
		home, name := s.HomeOf(target)
		hasApplications := func(row finding.Deployers) bool { return row.Target == home && row.Kind == "Application" }
		if home == "" || !slices.ContainsFunc(s.Report.Deployers, hasApplications) {
			continue
		}
		if _, isRead := known[home]; !isRead {
			known[home] = argo.ClustersIn(s.Objects[home])
		}
		found[target] = destination{name, name}
		for _, cluster := range known[home] {
			if cluster.Name == name {
				found[target] = destination{name, argo.AddressOf(cluster.Server)}
			}
		}
	}
	return found
}
