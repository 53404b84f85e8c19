package constraint

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/version"

	"github.com/manifest-audit/audit/internal/manifest"
)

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
	if minor, known := minorOf(ServerVersion(snapshots)); known {
		return minor
	}
	return DefaultMinor
}

// ServerMinors returns each minor version that one of the objects states, sorted. They are those that Snapshots takes.
func ServerMinors(objects []*manifest.Object) []int {
	var minors []int
	for i, object := range objects {
		if object.Kind == "Node" {
			continue
		}
		if minor, known := minorOf(ServerVersion(Snapshots(objects[i : i+1]))); known {
			minors = append(minors, minor)
		}
	}
	slices.Sort(minors)
	return slices.Compact(minors)
}

func minorOf(serverVersion string) (minor int, known bool) {
	parsed, err := version.ParseGeneric(serverVersion)
	if err != nil || parsed.Major() != 1 {
		return 0, false
	}
	return int(parsed.Minor()), true
}
