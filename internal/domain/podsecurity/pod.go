package podsecurity

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/json"

	"github.com/manifest-audit/audit/internal/domain/quantity"
	"github.com/manifest-audit/audit/internal/manifest"
)

// Pod is a pod as admission gets it.
type Pod struct {
	template corev1.PodTemplateSpec
	// known is the pod as written, with null for each value that is not known yet or too large to read.
	// Those are at the paths in unknown.
	known   manifest.Value
	unknown []manifest.Path
}

// Read takes a pod's metadata and spec. It reports false if they do not decode, placeholders and pending values aside.
func Read(written manifest.Value) (*Pod, bool) {
	pod := &Pod{}
	var known manifest.Builder
	pod.copyKnown(&known, written, nil)
	pod.known = known.Finish()
	if json.UnmarshalCaseSensitivePreserveInts([]byte(pod.known.String()), &pod.template) != nil {
		return nil, false
	}
	setDefaults(&pod.template.Spec)
	return pod, true
}

func (p *Pod) copyKnown(out *manifest.Builder, v manifest.Value, path manifest.Path) {
	switch {
	case v.Kind() == manifest.List:
		defer out.Close(out.Open(manifest.List))
		for i, item := range v.Items() {
			p.copyKnown(out, item, path.With(i))
		}
	case v.Kind() == manifest.Map:
		defer out.Close(out.Open(manifest.Map))
		for key, field := range v.Entries() {
			if manifest.IsUnknown(key) {
				p.unknown = append(p.unknown, path.With(anyStep))
				continue
			}
			out.Key(key)
			p.copyKnown(out, field, path.With(key))
		}
	case !manifest.IsUnknown(v.Str()) && !quantity.HasHugeExponent(v.Text()):
		out.Value(v)
	case len(path) > 0 && path[len(path)-1] == nameKey:
		// A name is always a string, and the details of a failure quote it.
		p.unknown = append(p.unknown, path)
		out.Value(v)
	default:
		p.unknown = append(p.unknown, path)
		out.Scalar(manifest.Null, "null", "null")
	}
}

// lacks reports whether a field, or something that holds it, is not known yet.
func (p *Pod) lacks(f field) bool { return slices.ContainsFunc(p.unknown, f.isWithin) }

// setDefaults applies those of the API server's defaults that a check can see.
// https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/apis/core/v1/defaults.go
func setDefaults(spec *corev1.PodSpec) {
	for i := range spec.Volumes {
		if source := &spec.Volumes[i].VolumeSource; *source == (corev1.VolumeSource{}) {
			source.EmptyDir = &corev1.EmptyDirVolumeSource{}
		}
	}
	if !spec.HostNetwork {
		return
	}
	for _, container := range slices.Concat(spec.InitContainers, spec.Containers) {
		for i := range container.Ports {
			if port := &container.Ports[i]; port.HostPort == 0 {
				port.HostPort = port.ContainerPort
			}
		}
	}
}

// faultlessWith returns a pod that passes every level, but for one field of another pod. A list on the way to that
// field has only the one item.
func faultlessWith(path manifest.Path, value manifest.Value) manifest.Value {
	type object = map[string]any
	containers := []any{object{"securityContext": object{"allowPrivilegeEscalation": false, "capabilities": object{"drop": []any{"ALL"}}}}}
	pod, _ := manifest.ValueOf(object{"spec": object{ // It holds only JSON's types.
		"securityContext": object{"runAsNonRoot": true, "seccompProfile": object{"type": "RuntimeDefault"}},
		"initContainers":  containers,
		"containers":      containers,
	}})
	return graft(pod, path, value)
}

func graft(onto manifest.Value, path manifest.Path, value manifest.Value) manifest.Value {
	if len(path) == 0 {
		return value
	}
	if key, isKey := path[0].(string); isKey {
		return onto.With(path[:1], graft(onto.Get(key), path[1:], value))
	}
	var out manifest.Builder
	list := out.Open(manifest.List)
	out.Value(graft(onto.Index(0), path[1:], value))
	out.Close(list)
	return out.Finish()
}
