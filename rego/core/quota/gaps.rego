# METADATA
# description: Every reason why the namespace's figures are incomplete.
package audit.core.quota.gaps

import data.audit.core.graph.expansion
import data.audit.core.operator.instances
import data.audit.core.pod.container
import data.audit.core.pod.injectors
import data.audit.core.quota.claims
import data.audit.core.quota.declared
import data.audit.core.quota.evidence
import data.audit.core.quota.gap
import data.audit.core.quota.objects
import data.audit.core.quota.sums
import data.audit.core.reservation.sums as applications
import data.audit.core.view

_index := input._audit.local.quota

# Unread input, what a deriver could not follow, and evaluations that failed.
found contains given if {
	some given in input._audit.gaps
	given.reason != "generated-secrets"
}

# Secrets that could not be counted matter only to a quota on them.
found contains given if {
	some given in input._audit.gaps
	given.reason == "generated-secrets"
	some quota in _index.quotas
	some limit in quota.limits
	limit.key in {"secrets", "count/secrets"}
}

found contains each if {
	some fact in input.facts.quota
	some each in fact.gaps
}

found contains gap.of_problem(problem) if {
	input.facts.quota
	some problem in injectors.unresolved
}

found contains each if some each in applications.gaps

found contains unseen if some unseen in declared.gaps

# A rejected ResourceQuota or LimitRange is simply not there, which leaves no gap.
found contains gap.of_problem(problem) if some problem in objects.problems

found contains gap.new("missing-reference", item, view.at(item, ["spec", "scaleTargetRef"]), message) if {
	not _lacks_deployed_objects
	some autoscaler in _index.orphan_autoscalers
	item := autoscaler.item
	message := $"{item.label} scales {autoscaler.target}, which is not among the inputs"
}

found contains gap.new("vertical-autoscaler", item, view.at(item, ["spec", "updatePolicy", "updateMode"]), message) if {
	some item in view.applied("autoscaling.k8s.io/VerticalPodAutoscaler")
	not item.spec.updatePolicy.updateMode == "Off"
	not item.covered
	message := $"{item.label} changes requests at run time; they are counted as declared"
}

found contains gap.new(doubt.reason, item, view.at(item, ["spec"]), message) if {
	some item in _index.volume_claims
	some doubt in claims.doubts(item)
	message := $"the {doubt.what} of {item.label} is unknown: {doubt.why}"
}

found contains gap.new("missing-reference", use.quota, use.at, message) if {
	container.devices_are_resources
	some key, _ in sums.figures.peak
	endswith(key, claims.class_suffix)
	class := trim_suffix(key, claims.class_suffix)
	not input._audit.cluster.quota.device_classes[class]
	some each in array.concat(sums.quotas, sums.shared)
	some use in each.usage
	use.quota.scopes == []
	_could_count_class(use.key, class)
	message := $`claims for DeviceClass "{class}" may count as {use.key}, but the class is not among the inputs`
}

found contains each.gap if {
	some each in evidence.found
	not _accounted_for(each.item)
}

found contains gap.new("pod-making-kind", item, view.at(item, ["kind"]), message) if {
	some item in input._audit.cluster.quota.pod_makers[input.name]
	not _accounted_for(item)
	message := $"the pods of {item.label} are made by its controller, and are not counted"
}

found contains each if some each in expansion.gaps

found contains each if some each in instances.gaps

# What seems to be missing is most likely among them.
_lacks_deployed_objects if {
	some given in input._audit.gaps
	given.namespace != ""
	given.reason in {"build-failed", "not-fetched", "not-followed"}
}

_could_count_class(key, class) if key == $"requests.{container.device_class_prefix}{class}"

_could_count_class(key, _) if {
	regex.match(`^requests\.[^/]+/`, key)
	not container.reserved(key)
}

# A dump shows what the object made.
_accounted_for(item) if inventory.owns(item.id)

# What a followed object deploys is counted, and one that could not be followed has a gap that says why.
_accounted_for(item) if item.tried

# An instance's parts or children are counted, or it has a gap that says why not.
_accounted_for(item) if item.declared

_accounted_for(item) if item.covered

# An application reserves what its declaration says.
_accounted_for(item) if input._audit.cluster.reservation.kinds[item.type]

# What a kro definition or Graph creates is expanded and counted, and so are instances whose definition is at hand.
_accounted_for(item) if item.type in {"kro.run/Graph", "experimental.kro.run/Graph"}

_accounted_for(item) if item.type in input._audit.cluster.quota.kro_kinds
