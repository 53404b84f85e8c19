package compare

import (
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
)

// A pod that was refused before excuses no new fault, and a cluster goes on refusing it when the inputs stop showing why.

const (
	rulePodSecurity       = "admission/pod-security"
	rulePodSecurityUnset  = "admission/pod-security-unset"
	ruleInvalidLevel      = "admission/invalid-level"
	ruleMissingReference  = "admission/missing-reference"
	ruleMisspeltReference = "admission/misspelt-reference"
)

// byRefusedWorkload finds a workload's one finding about Pod Security, which moves to the next field when one is mended.
func byRefusedWorkload(f *finding.Finding) string {
	if f.Rule != rulePodSecurity || f.Resource == nil || f.Resource.Name == "" {
		return ""
	}
	return f.Resource.String() + "\x00" + f.Subject
}

// failsAnotherCheck reports whether a pod now fails a check of Pod Security that it passed. Each note of these findings
// starts with the reason of one check.
func failsAnotherCheck(was, is *finding.Finding) bool {
	return (is.Rule == rulePodSecurity || is.Rule == rulePodSecurityUnset) && slices.ContainsFunc(is.Notes, func(note string) bool {
		reason, _, isCheck := strings.Cut(note, ": ")
		// One reason has a plural.
		reason = strings.TrimSuffix(reason, "s")
		return isCheck && !slices.ContainsFunc(was.Notes, func(earlier string) bool { return strings.Contains(earlier, reason) })
	})
}

// refusedOtherwise reports whether a warning about a workload's pods is gone only because it became an error, or a
// missing name is now reported as a misspelt one.
func refusedOtherwise(was *finding.Finding, now []*finding.Finding) bool {
	var successor string
	switch was.Rule {
	case rulePodSecurityUnset:
		successor = rulePodSecurity
	case ruleMisspeltReference:
		successor = ruleMissingReference
	case ruleMissingReference:
		successor = ruleMisspeltReference
	default:
		return false
	}
	return was.Resource != nil && slices.ContainsFunc(now, func(is *finding.Finding) bool {
		return is.Rule == successor && is.Subject == was.Subject && is.Resource != nil && *is.Resource == *was.Resource
	})
}

// mayStillBeRefused reports whether an earlier finding about a workload that is still there may be gone only because
// this run knows less.
func (p *pair) mayStillBeRefused(f *finding.Finding) bool {
	if !strings.HasPrefix(f.Rule, "admission/") || f.Rule == ruleInvalidLevel || f.Resource == nil {
		return false
	}
	workloads := p.after.labelled(f.Resource.String())
	switch {
	case len(workloads) == 0:
		return false
	case f.Rule == ruleMissingReference:
		return p.stillNamesNothing(workloads[0], f.Field)
	case f.Rule == rulePodSecurity || f.Rule == rulePodSecurityUnset:
		return p.lostLevel(f.Resource.Namespace) || p.lostSight(f.Resource.Namespace)
	}
	return false
}

// stillNamesNothing reports whether a field of a pod spec has the name that it had, and no object has that name.
func (p *pair) stillNamesNothing(workload *manifest.Object, field string) bool {
	steps := strings.Split(field, ".")
	name := workload.Value.Get(steps...)
	// A baseline has no objects, so the name may have changed, to one that is not known to exist either.
	if earlier := p.before.labelled(workload.Label()); !name.IsSet() || len(earlier) > 0 && !earlier[0].Value.Get(steps...).Equal(name) {
		return false
	}
	group, kind, namespace := "", "ServiceAccount", workload.Namespace
	switch steps[len(steps)-1] {
	case "priorityClassName":
		group, kind, namespace = "scheduling.k8s.io", "PriorityClass", ""
	case "runtimeClassName":
		group, kind, namespace = "node.k8s.io", "RuntimeClass", ""
	}
	id := manifest.Identity{Type: manifest.TypeOf(group, kind), Namespace: namespace, Name: name.Str()}
	return len(p.after.labelled(manifest.Label(kind, namespace, id.Name))) == 0 && (p.after.beside == nil || !p.after.beside.Has(id))
}

// lostLevel reports whether the Namespace left the inputs, or has labels that no longer say what it enforces.
func (p *pair) lostLevel(namespace string) bool {
	label := manifest.Label("Namespace", "", namespace)
	copies := p.after.labelled(label)
	if len(copies) == 0 {
		return true
	}
	for key, value := range copies[0].Value.Get("metadata", "labels").Entries() {
		if strings.HasPrefix(key, "pod-security.kubernetes.io/enforce") && (manifest.IsPlaceholder(value.Str()) || value.HoldsPending()) {
			return true
		}
	}
	return slices.ContainsFunc(p.after.all(), func(f *finding.Finding) bool {
		return f.Rule == ruleInvalidLevel && f.Resource != nil && f.Resource.String() == label
	})
}
