package update

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"fmt"
	"iter"
	"reflect"
	"strings"
	"sync"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"
	resourcev1beta1 "k8s.io/api/resource/v1beta1"
	resourcev1beta2 "k8s.io/api/resource/v1beta2"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"
)

//go:embed defaults.yaml
var defaultsText []byte

// defaultsTable maps the name of a struct and the dotted path of a field to its default.
type defaultsTable map[string]map[string]json.RawMessage

//nolint:gochecknoglobals // A cache of embedded text.
var constantDefaults = sync.OnceValues(func() (defaultsTable, error) {
	var table defaultsTable
	err := yaml.Unmarshal(defaultsText, &table)
	return table, err
})

// setDefaults fills in an addressable value, at every depth. An error is a mistake in the table.
func (table defaultsTable) setDefaults(v reflect.Value) error {
	switch v.Kind() {
	case reflect.Pointer:
		return table.setDefaults(v.Elem())
	case reflect.Slice:
		for i := range v.Len() {
			if err := table.setDefaults(v.Index(i)); err != nil {
				return err
			}
		}
	case reflect.Struct:
		setComputedDefaults(v.Addr().Interface())
		if err := table.setConstants(v); err != nil {
			return err
		}
		for _, field := range jsonFields(v) {
			if err := table.setDefaults(field); err != nil {
				return err
			}
		}
	}
	return nil
}

func (table defaultsTable) setConstants(v reflect.Value) error {
	for path, value := range table[v.Type().Name()] {
		field := v
		for name := range strings.SplitSeq(path, ".") {
			if field = jsonField(field, name); !field.IsValid() {
				return fmt.Errorf("%s has no field %s", v.Type(), path)
			}
		}
		if !isUnset(field) {
			continue
		}
		if err := json.Unmarshal(value, field.Addr().Interface()); err != nil {
			return fmt.Errorf("the default of %s in %s: %w", path, v.Type(), err)
		}
	}
	return nil
}

// isUnset reports whether a value is the same to the API server as none.
func isUnset(v reflect.Value) bool {
	if v.Kind() == reflect.Slice || v.Kind() == reflect.Map {
		return v.Len() == 0
	}
	return !v.IsValid() || v.IsZero()
}

// jsonFields visits the fields of a struct that JSON has. The name of one that is inlined is "".
func jsonFields(v reflect.Value) iter.Seq2[string, reflect.Value] {
	return func(yield func(string, reflect.Value) bool) {
		for field, value := range v.Fields() {
			tag, tagged := field.Tag.Lookup("json")
			name, _, _ := strings.Cut(tag, ",")
			if tagged && name != "-" && field.IsExported() && !yield(name, value) {
				return
			}
		}
	}
}

func jsonField(v reflect.Value, name string) reflect.Value {
	for other, field := range jsonFields(v) {
		if other == name {
			return field
		}
	}
	return reflect.Value{}
}

// setComputedDefaults fills in the fields whose default depends on others. It runs before the table's are set.
func setComputedDefaults(typed any) {
	switch v := typed.(type) {
	case *corev1.Pod:
		defaultPod(&v.Spec)
	case *corev1.Container:
		v.ImagePullPolicy = cmp.Or(v.ImagePullPolicy, pullPolicyOf(v.Image))
	case *corev1.ImageVolumeSource:
		v.PullPolicy = cmp.Or(v.PullPolicy, pullPolicyOf(v.Reference))
	case *corev1.Volume:
		if v.VolumeSource == (corev1.VolumeSource{}) {
			v.EmptyDir = &corev1.EmptyDirVolumeSource{}
		}
	case *corev1.ResourceRequirements:
		roundToMillis(v.Requests, v.Limits)
	case *corev1.VolumeResourceRequirements:
		roundToMillis(v.Requests, v.Limits)
	case *corev1.PersistentVolumeClaim:
		v.TypeMeta = metav1.TypeMeta{}
		v.Status = corev1.PersistentVolumeClaimStatus{}
	case *batchv1.JobSpec:
		if v.Completions == nil && v.Parallelism == nil {
			v.Completions = new(int32(1))
		}
	case *resourcev1.ExactDeviceRequest:
		defaultCount(&v.Count, v.AllocationMode)
	case *resourcev1.DeviceSubRequest:
		defaultCount(&v.Count, v.AllocationMode)
	case *resourcev1beta2.ExactDeviceRequest:
		defaultCount(&v.Count, v.AllocationMode)
	case *resourcev1beta2.DeviceSubRequest:
		defaultCount(&v.Count, v.AllocationMode)
	case *resourcev1beta1.DeviceSubRequest:
		defaultCount(&v.Count, v.AllocationMode)
	case *resourcev1beta1.DeviceRequest:
		if v.DeviceClassName != "" {
			v.AllocationMode = cmp.Or(v.AllocationMode, resourcev1beta1.DeviceAllocationModeExactCount)
			defaultCount(&v.Count, v.AllocationMode)
		}
	}
}

// defaultPod fills in what a Pod gets, and a template does not.
func defaultPod(spec *corev1.PodSpec) {
	for _, containers := range [][]corev1.Container{spec.InitContainers, spec.Containers} {
		for i := range containers {
			defaultRequests(&containers[i].Resources)
			for k := range containers[i].Ports {
				if port := &containers[i].Ports[k]; spec.HostNetwork {
					port.HostPort = cmp.Or(port.HostPort, port.ContainerPort)
				}
			}
		}
	}
}

func defaultRequests(resources *corev1.ResourceRequirements) {
	if resources.Requests == nil {
		resources.Requests = corev1.ResourceList{}
	}
	for name, limit := range resources.Limits {
		if _, requested := resources.Requests[name]; !requested {
			resources.Requests[name] = limit
		}
	}
}

// pullPolicyOf returns Always for an image whose tag is latest, or that has neither a tag nor a digest.
func pullPolicyOf(image string) corev1.PullPolicy {
	name, _, hasDigest := strings.Cut(image, "@")
	_, tag, hasTag := strings.Cut(name[strings.LastIndex(name, "/")+1:], ":")
	if tag == "latest" || !hasTag && !hasDigest {
		return corev1.PullAlways
	}
	return corev1.PullIfNotPresent
}

func roundToMillis(lists ...corev1.ResourceList) {
	for _, list := range lists {
		for name, amount := range list {
			amount.RoundUp(resource.Milli)
			list[name] = amount
		}
	}
}

func defaultCount[Mode ~string](count *int64, mode Mode) {
	if *count == 0 && mode != "All" {
		*count = 1
	}
}
