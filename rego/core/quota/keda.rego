# METADATA
# description: What KEDA's ScaledObjects and ScaledJobs have in common.
package audit.core.quota.keda

# KEDA takes any value of the annotation for true unless Go reads it as false.
# https://github.com/kedacore/keda/blob/8b4f083ca/apis/keda/v1alpha1/scaledobject_types.go
paused(item) if {
	value := item.metadata.annotations["autoscaling.keda.sh/paused"]
	not value in {"0", "f", "F", "false", "False", "FALSE"}
}
