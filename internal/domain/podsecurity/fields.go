package podsecurity

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/manifest-audit/audit/internal/manifest"
)

// field is the steps from a pod to some of its values. A step that ends in "*" stands for each key that starts so.
type field []string

const (
	// anyStep is each index of a list, or each key of a mapping but nameKey: a volume's other keys are its source.
	anyStep = "*"
	nameKey = "name"
)

// fieldsRead returns what the check that gives a reason reads of a pod. It decides nothing: it says which placeholders
// keep a check from deciding, and where to look for the line to edit.
// https://github.com/kubernetes/pod-security-admission/tree/v0.37.2/policy
func fieldsRead(reason string) []field {
	switch reason {
	case "host namespaces":
		return inSpec("hostNetwork", "hostPID", "hostIPC")
	case "hostPath volumes":
		return inSpec("volumes.*.hostPath")
	case "restricted volume types":
		return inSpec("volumes.*.*")
	case "forbidden sysctls":
		return inSpec("securityContext.sysctls.*.name")
	case "hostPort":
		return inContainers("ports.*.hostPort")
	case "privileged":
		return inContainers("securityContext.privileged")
	case "non-default capabilities":
		return inContainers("securityContext.capabilities.add.*")
	case "unrestricted capabilities":
		return slices.Concat(inContainers("securityContext.capabilities.add.*", "securityContext.capabilities.drop.*"), inSpec("os.name"))
	case "allowPrivilegeEscalation != false":
		return slices.Concat(inContainers("securityContext.allowPrivilegeEscalation"), inSpec("os.name"))
	case "procMount":
		return slices.Concat(inContainers("securityContext.procMount"), inSpec("hostUsers"))
	case "runAsNonRoot != true":
		return slices.Concat(inContexts("runAsNonRoot"), inSpec("hostUsers"))
	case "runAsUser=0":
		return slices.Concat(inContexts("runAsUser"), inSpec("hostUsers"))
	case "hostProcess":
		return inContexts("windowsOptions.hostProcess")
	case "seLinuxOptions":
		return inContexts("seLinuxOptions.type", "seLinuxOptions.user", "seLinuxOptions.role")
	case "seccompProfile":
		annotations := inAnnotations(corev1.SeccompPodAnnotationKey, corev1.SeccompContainerAnnotationKeyPrefix+anyStep)
		return slices.Concat(inContexts("seccompProfile.type"), annotations, inSpec("os.name"))
	case "forbidden AppArmor profile", "forbidden AppArmor profiles":
		return slices.Concat(inContexts("appArmorProfile.type"), inAnnotations(corev1.DeprecatedAppArmorBetaContainerAnnotationKeyPrefix+anyStep))
	case "probe or lifecycle host":
		var hosts []string
		for _, handler := range []string{"livenessProbe", "readinessProbe", "startupProbe", "lifecycle.postStart", "lifecycle.preStop"} {
			hosts = append(hosts, handler+".httpGet.host", handler+".tcpSocket.host")
		}
		return inContainers(hosts...)
	default:
		return nil
	}
}

func below(parent string, dotted []string) []field {
	fields := make([]field, len(dotted))
	for i, steps := range dotted {
		fields[i] = strings.Split(parent+"."+steps, ".")
	}
	return fields
}

func inSpec(dotted ...string) []field { return below("spec", dotted) }

func inContainers(dotted ...string) []field {
	return slices.Concat(below("spec.initContainers.*", dotted), below("spec.containers.*", dotted))
}

// inContexts is for what both a pod's securityContext and a container's can set.
func inContexts(dotted ...string) []field {
	return slices.Concat(below("spec.securityContext", dotted),
		below("spec.initContainers.*.securityContext", dotted), below("spec.containers.*.securityContext", dotted))
}

func inAnnotations(keys ...string) []field {
	fields := make([]field, len(keys))
	for i, key := range keys {
		fields[i] = field{"metadata", "annotations", key}
	}
	return fields
}

func matches(pattern string, step any) bool {
	key, isKey := step.(string)
	if prefix, open := strings.CutSuffix(pattern, anyStep); open {
		return key != nameKey && strings.HasPrefix(key, prefix)
	}
	return isKey && key == pattern
}

// isWithin reports whether the value at a path is, or holds, one of the field's. In the path, anyStep is an unknown key.
func (f field) isWithin(path manifest.Path) bool {
	return len(path) <= len(f) && slices.EqualFunc(f[:len(path)], path, func(pattern string, step any) bool {
		return step == anyStep || matches(pattern, step)
	})
}

// find returns the paths at which v, which is at the given path, sets the field.
func (f field) find(v manifest.Value, at manifest.Path) []manifest.Path {
	if !v.IsSet() {
		return nil
	}
	if len(f) == 0 {
		return []manifest.Path{at}
	}
	var found []manifest.Path
	for i, item := range v.Items() {
		if matches(f[0], i) {
			found = append(found, f[1:].find(item, at.With(i))...)
		}
	}
	for key, value := range v.Entries() {
		if matches(f[0], key) {
			found = append(found, f[1:].find(value, at.With(key))...)
		}
	}
	return found
}
