package podsecurity

import (
	"maps"
	"slices"

	"k8s.io/pod-security-admission/api"
)

// Policy is what a Namespace's labels enforce. It means nothing if any of them is refused.
type Policy struct {
	Level string `json:"level"`
	// Version is as the label has it: latest, or v1.N.
	Version string `json:"version"`
	// Minor is the N of Version, but at most that of the newest checks.
	Minor   int            `json:"minor"`
	Refused []RefusedLabel `json:"refused"`
}

// RefusedLabel is a label for which the API server refuses a Namespace.
type RefusedLabel struct {
	Key string `json:"key"`
	Why string `json:"why"`
}

// PolicyOf reads a Namespace's labels as an API server does that has no default level.
func (s *Standards) PolicyOf(labels map[string]string) Policy {
	open := api.LevelVersion{Level: api.LevelPrivileged, Version: api.LatestVersion()}
	defaults := api.Policy{Enforce: open, Audit: open, Warn: open}
	parsed, _ := api.PolicyToEvaluate(labels, defaults) // The loop below has its errors by label.
	enforce := parsed.Enforce
	result := Policy{Level: string(enforce.Level), Version: enforce.Version.String(), Minor: s.newestMinor}
	if !enforce.Latest() {
		result.Minor = min(enforce.Minor(), s.newestMinor)
	}
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		if _, errs := api.PolicyToEvaluate(map[string]string{key: labels[key]}, defaults); len(errs) > 0 {
			result.Refused = append(result.Refused, RefusedLabel{Key: key, Why: errs[0].Detail})
		}
	}
	return result
}
