// Package podsecurity holds pods against the Pod Security Standards. Every verdict is that of
// k8s.io/pod-security-admission, which the API server runs too.
package podsecurity

import (
	"fmt"
	"slices"

	"k8s.io/pod-security-admission/api"
	"k8s.io/pod-security-admission/policy"

	"github.com/manifest-audit/audit/internal/manifest"
)

// Standards are the checks of every level and version. It is safe for concurrent use.
type Standards struct {
	evaluator policy.Evaluator
	// newestMinor is the last release of Kubernetes 1 that changed a check.
	newestMinor int
}

// New returns the checks that the API server has.
func New() (*Standards, error) {
	checks := policy.DefaultChecks()
	evaluator, err := policy.NewEvaluator(checks, nil)
	if err != nil {
		return nil, err
	}
	s := &Standards{evaluator: evaluator}
	for _, check := range checks {
		for _, versioned := range check.Versions {
			s.newestMinor = max(s.newestMinor, versioned.MinimumVersion.Minor())
		}
	}
	return s, nil
}

// Failure is a check that a pod does not pass, in the API server's words.
type Failure struct {
	Reason string `json:"reason"`
	Detail string `json:"detail"`
	// Fields are those of the pod whose value the check forbids. One that is only left unset is not among them.
	Fields []manifest.Path `json:"fields"`
}

// Evaluate returns the checks of a level and version, such as baseline and v1.34, that the pod fails. A check that reads
// a value which is not known yet is left out.
func (s *Standards) Evaluate(pod *Pod, level, version string) ([]Failure, error) {
	var standard api.LevelVersion
	var err error
	if standard.Level, err = api.ParseLevel(level); err != nil {
		return nil, fmt.Errorf("level: %w", err)
	}
	if standard.Version, err = api.ParseVersion(version); err != nil {
		return nil, fmt.Errorf("version: %w", err)
	}
	var failures []Failure
	for _, result := range s.failed(pod, standard) {
		read := fieldsRead(result.ForbiddenReason)
		if slices.ContainsFunc(read, pod.lacks) {
			continue
		}
		failure := Failure{Reason: result.ForbiddenReason, Detail: result.ForbiddenDetail}
		for _, field := range read {
			failure.Fields = append(failure.Fields, s.forbidden(pod, field, standard)...)
		}
		failures = append(failures, failure)
	}
	return failures, nil
}

func (s *Standards) failed(pod *Pod, standard api.LevelVersion) []policy.CheckResult {
	results := s.evaluator.EvaluatePod(standard, &pod.template.ObjectMeta, &pod.template.Spec)
	return slices.DeleteFunc(results, func(result policy.CheckResult) bool { return result.Allowed })
}

// forbidden returns the paths at which a field's value is enough to fail. The library names fields only in prose, so it
// is asked about each value in a pod that has no other fault.
func (s *Standards) forbidden(pod *Pod, f field, standard api.LevelVersion) []manifest.Path {
	if slices.Contains(f, "drop") {
		return nil // To drop a capability is never the fault.
	}
	return slices.DeleteFunc(f.find(pod.known, nil), func(path manifest.Path) bool {
		alone, decoded := Read(faultlessWith(path, pod.known.At(path)))
		return !decoded || len(s.failed(alone, standard)) == 0
	})
}
