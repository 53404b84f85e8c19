package update

import (
	"cmp"
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/manifest-audit/audit/internal/manifest"
)

// resolveAliases deals with the fields that the API server fills in from one another. An update removes only the field
// that the earlier manifest wrote, so a value can outlive it in the other. Both objects are of one type.
func resolveAliases(earlier, later any) {
	switch before := earlier.(type) {
	case *corev1.Pod:
		resolveServiceAccount(&before.Spec, &later.(*corev1.Pod).Spec, "default")
	case *batchv1.Job:
		resolveServiceAccount(&before.Spec.Template.Spec, &later.(*batchv1.Job).Spec.Template.Spec, "")
		keepJobCounts(&before.Spec, &later.(*batchv1.Job).Spec)
	case *corev1.Secret:
		mergeStringData(before, later.(*corev1.Secret))
	case *corev1.PersistentVolumeClaim:
		mirrorDataSource(&before.Spec)
		mirrorDataSource(&later.(*corev1.PersistentVolumeClaim).Spec)
	}
}

// resolveServiceAccount leaves in serviceAccountName what the server stores there and in serviceAccount.
// https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/apis/core/v1/conversion.go
func resolveServiceAccount(before, after *corev1.PodSpec, fallback string) {
	stored := cmp.Or(before.ServiceAccountName, before.DeprecatedServiceAccount, fallback)
	applied := func(was, is string) string {
		if was == "" {
			return cmp.Or(is, stored)
		}
		return is
	}
	name := applied(before.ServiceAccountName, after.ServiceAccountName)
	alias := applied(before.DeprecatedServiceAccount, after.DeprecatedServiceAccount)
	before.ServiceAccountName = stored
	before.DeprecatedServiceAccount = ""
	after.ServiceAccountName = cmp.Or(name, alias)
	after.DeprecatedServiceAccount = ""
}

// keepJobCounts keeps the counts that the server gave the earlier Job. Completions has a default only while parallelism
// is unset, which it is no longer once it has had its own.
func keepJobCounts(before, after *batchv1.JobSpec) {
	if before.Parallelism != nil {
		return
	}
	after.Parallelism = cmp.Or(after.Parallelism, new(int32(1)))
	if before.Completions == nil {
		after.Completions = cmp.Or(after.Completions, new(int32(1)))
	}
}

// sourceOf returns the field from which the server fills in the one at path, or nil.
func sourceOf(path manifest.Path) manifest.Path {
	last := len(path) - 1
	switch {
	case len(path) == 2 && path[0] == "data":
		return manifest.Path{"stringData", path[1]}
	case last >= 0 && path[last] == "serviceAccountName":
		return path[:last].With("serviceAccount")
	case slices.Equal(path, manifest.Path{"spec", "completions"}):
		return manifest.Path{"spec", "parallelism"}
	}
	return nil
}

// mergeStringData moves stringData into data. A key that leaves stringData stays in data.
func mergeStringData(before, after *corev1.Secret) {
	for _, secret := range []*corev1.Secret{before, after} {
		if secret.Data == nil {
			secret.Data = map[string][]byte{}
		}
		for key, text := range secret.StringData {
			secret.Data[key] = []byte(text)
		}
	}
	for key := range before.StringData {
		if _, written := after.Data[key]; !written {
			after.Data[key] = before.Data[key]
		}
	}
	before.StringData = nil
	after.StringData = nil
}

// mirrorDataSource copies whichever of dataSource and dataSourceRef is written to the other.
// https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/api/persistentvolumeclaim/util.go
func mirrorDataSource(spec *corev1.PersistentVolumeClaimSpec) {
	switch source, ref := spec.DataSource, spec.DataSourceRef; {
	case source != nil && ref == nil:
		spec.DataSourceRef = &corev1.TypedObjectReference{APIGroup: source.APIGroup, Kind: source.Kind, Name: source.Name}
	case ref != nil && source == nil && ref.Namespace == nil:
		spec.DataSource = &corev1.TypedLocalObjectReference{APIGroup: ref.APIGroup, Kind: ref.Kind, Name: ref.Name}
	}
}
