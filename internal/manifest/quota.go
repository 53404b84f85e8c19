package manifest

// OpenShift's quota over several namespaces.
const (
	ClusterQuotaGroup = "quota.openshift.io"
	ClusterQuotaKind  = "ClusterResourceQuota"
	ClusterQuotaType  = ClusterQuotaGroup + "/" + ClusterQuotaKind
)

// IsQuota reports whether a type is that of a quota, of one namespace or of several.
func IsQuota(typ string) bool { return typ == "ResourceQuota" || typ == ClusterQuotaType }
