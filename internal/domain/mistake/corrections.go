package mistake

import "github.com/manifest-audit/audit/internal/manifest"

// Correction is the word that was meant by a key or a value.
type Correction struct {
	At             manifest.Spot
	Written, Meant string
}

// corrections returns the edits that give an object a type which is served.
func (u *unserved) corrections(o *manifest.Object) []Correction {
	if u.apiVersion == "" || u.fieldsDiffer {
		return nil
	}
	// In policy/v1beta1 an empty selector picks no pod, and in policy/v1 all.
	if o.APIVersion == "policy/v1beta1" && o.Value.Get("spec", "selector").Len() == 0 {
		return nil
	}
	var corrections []Correction
	if u.apiVersion != o.APIVersion {
		corrections = append(corrections, Correction{manifest.Spot{Path: manifest.Path{"apiVersion"}}, o.APIVersion, u.apiVersion})
	}
	if u.meant.kind != "" && u.meant.kind != o.Kind {
		corrections = append(corrections, Correction{manifest.Spot{Path: manifest.Path{"kind"}}, o.Kind, u.meant.kind})
	}
	return corrections
}

// keepsItsFields reports whether the successor of a removed version has the same fields and defaults.
// https://kubernetes.io/docs/reference/using-api/deprecation-guide/
func keepsItsFields(apiVersion, kind string) bool {
	switch apiVersion {
	case "apiregistration.k8s.io/v1beta1", "autoscaling/v2beta2", "batch/v1beta1", "coordination.k8s.io/v1beta1", "node.k8s.io/v1beta1",
		"policy/v1beta1", "rbac.authorization.k8s.io/v1beta1", "scheduling.k8s.io/v1beta1", "storage.k8s.io/v1beta1":
		return true
	}
	return kind == "NetworkPolicy" || kind == "IngressClass"
}

// isRetiredWithOtherFields reports whether a CRD still lists a version that it does not serve, with another schema than its successor's.
func isRetiredWithOtherFields(versions manifest.Value, written, successor string) bool {
	schemas := map[string]manifest.Value{}
	for _, version := range versions.Items() {
		schemas[version.Get("name").Str()] = version.Get("schema")
	}
	schema, isListed := schemas[written]
	return isListed && !schema.Equal(schemas[successor])
}
