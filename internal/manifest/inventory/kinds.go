package inventory

import (
	"cmp"
	"strings"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/plural"
)

// customKind is what a CustomResourceDefinition or a kro definition among the inputs says about a kind.
type customKind struct {
	clusterScoped bool
	plural        string
	// fromCRD says that a CustomResourceDefinition said so, which outranks a kro definition.
	fromCRD bool
}

func (inv *Inventory) learnKind(o *manifest.Object) {
	switch {
	case o.Kind == "CustomResourceDefinition" && o.Group() == "apiextensions.k8s.io":
		spec := o.Value.Get("spec")
		inv.custom[manifest.TypeOf(spec.Get("group").Str(), spec.Get("names", "kind").Str())] = customKind{
			clusterScoped: spec.Get("scope").Str() == "Cluster",
			plural:        spec.Get("names", "plural").Str(),
			fromCRD:       true,
		}
	case o.Kind == "ResourceGraphDefinition" && o.Group() == "kro.run":
		schema := o.Value.Get("spec", "schema")
		kind := schema.Get("kind").Str()
		if typ := manifest.TypeOf(cmp.Or(schema.Get("group").Str(), "kro.run"), kind); !inv.custom[typ].fromCRD {
			inv.custom[typ] = customKind{clusterScoped: schema.Get("scope").Str() == "Cluster", plural: plural.Of(strings.ToLower(kind))}
		}
	}
}

// ClusterScoped reports whether objects of the kind have no namespace. A kind that nothing describes has one.
func (inv *Inventory) ClusterScoped(group, kind string) bool {
	if custom, ok := inv.custom[manifest.TypeOf(group, kind)]; ok {
		return custom.clusterScoped
	}
	return KnownClusterScoped(group, kind)
}

// KnownClusterScoped is ClusterScoped for the kinds that need no definition among the inputs.
func KnownClusterScoped(group, kind string) bool {
	switch group {
	case "audit.k8s.local", "configmanagement.gke.io":
		return true
	case "apps.kruise.io":
		return kind == "SidecarSet"
	case manifest.ClusterQuotaGroup:
		return kind == manifest.ClusterQuotaKind
	case "kro.run":
		return kind == "ResourceGraphDefinition"
	case "cozystack.io":
		return kind == "ApplicationDefinition"
	case "instancetype.kubevirt.io":
		return kind == "VirtualMachineClusterInstancetype" || kind == "VirtualMachineClusterPreference"
	case "policy", "extensions":
		return kind == "PodSecurityPolicy"
	case "":
		return kind == "Namespace" || kind == "Node" || kind == "PersistentVolume"
	}
	if !strings.HasSuffix(group, ".k8s.io") {
		return manifest.IsAICR(group)
	}
	switch kind {
	case "ClusterRole", "ClusterRoleBinding", "CustomResourceDefinition", "APIService", "CSIDriver", "CSINode",
		"VolumeAttachment", "CertificateSigningRequest", "ClusterTrustBundle", "FlowSchema",
		"PriorityLevelConfiguration", "IPAddress", "ServiceCIDR", "ResourceSlice", "DeviceTaintRule":
		return true
	}
	for _, suffix := range []string{"Class", "WebhookConfiguration", "AdmissionPolicy", "AdmissionPolicyBinding"} {
		if strings.HasSuffix(kind, suffix) {
			return true
		}
	}
	return false
}

// Plural returns the kind's resource name: from its definition if that is among the inputs, else by English rules.
func (inv *Inventory) Plural(group, kind string) string {
	if defined := inv.custom[manifest.TypeOf(group, kind)].plural; defined != "" {
		return defined
	}
	name := strings.ToLower(kind)
	stem, endsInY := strings.CutSuffix(name, "y")
	switch {
	case name == "endpoints":
		return name
	case strings.HasSuffix(name, "s"):
		return name + "es"
	case endsInY && strings.TrimRight(stem, "aeiou") == stem:
		return stem + "ies"
	default:
		return name + "s"
	}
}
