package constraint

import "k8s.io/apimachinery/pkg/util/version"

// DefaultMinor is the release of Kubernetes 1 that is assumed where no snapshot tells the cluster's.
const DefaultMinor = 34

// ServerVersion returns the Kubernetes version in the first snapshot that has one, or "".
func ServerVersion(snapshots []*Snapshot) string {
	for _, s := range snapshots {
		if written := s.Read("K8s.server.version", false).Readings[0].Value; written != "" {
			return written
		}
	}
	return ""
}

// ServerMinor returns the 35 of a ServerVersion such as v1.35.2-eks-1, or else DefaultMinor.
func ServerMinor(snapshots []*Snapshot) int {
	parsed, err := version.ParseGeneric(ServerVersion(snapshots))
	if err != nil || parsed.Major() != 1 {
		return DefaultMinor
	}
	return int(parsed.Minor())
}
