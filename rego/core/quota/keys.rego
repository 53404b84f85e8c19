# METADATA
# description: The keys of a ResourceQuota, and the canonical names under which they are summed.
package audit.core.quota.keys

import data.audit.core.pod.container

# The objects that are counted under their own name, as well as under count/<name>.
named_counts := {
	"configmaps", "persistentvolumeclaims", "replicationcontrollers",
	"resourcequotas", "secrets", "services",
}

_plain := named_counts | {
	"pods", "count/pods", "services.loadbalancers", "services.nodeports", "requests.storage",
	"requests.cpu", "requests.memory", "requests.ephemeral-storage",
	"limits.cpu", "limits.memory", "limits.ephemeral-storage",
}

_families := [
	`^requests\.hugepages-[^/]+$`,
	`^requests\.[^/]+/[^/]+$`,
	`^[^/]+\.storageclass\.storage\.k8s\.io/(requests\.storage|persistentvolumeclaims)$`,
	`^[^/]+\.deviceclass\.resource\.k8s\.io/devices$`,
]

# Undefined for a key that nothing is ever charged to.
canonical(key) := key if {
	key in _plain
} else := "count/imagestreams.image.openshift.io" if {
	key == "openshift.io/imagestreams"
} else := concat(".", ["requests", key]) if {
	regex.match(`^(cpu|memory|ephemeral-storage|hugepages-[^/]+)$`, key)
} else := name if {
	name := trim_prefix(key, "count/")
	name in named_counts
} else := key if {
	some pattern in _families
	regex.match(pattern, key)
	container.charged(trim_prefix(key, "requests."))
} else := key if {
	[[_, resource, group]] := regex.find_all_string_submatch_n(`^count/([^./]+)\.?([^/]*)$`, key, 1)
	_is_resource(resource, group)
}

_is_resource(resource, group) if resource in data.audit.catalog.quota.resources[group]

# Any other group could be a custom one, if it has a dot as they must.
_is_resource(_, group) if {
	contains(group, ".")
	not data.audit.catalog.quota.resources[group]
}

# The key that was probably meant by one that has no effect.
suggestion(key) := concat(".", ["requests", trim_prefix(key, "limits.")]) if {
	not startswith(key, "count/")
	not contains(key, "k8s.io/")
	not container.reserved(key)
} else := name if {
	name := trim_prefix(key, "count/")
	name in _plain
} else := [trim_suffix($"count/{resource}.{group}", ".") |
	word := split(trim_prefix(key, "count/"), ".")[0]
	some group, resources in data.audit.catalog.quota.resources
	some resource in resources
	resource in {word, $"{word}s", $"{word}es"}
][0]

# The key of which one that the API server refuses is a misspelling.
nearest(key) := constraint.nearest(key, sort(_plain | {"cpu", "memory", "ephemeral-storage"})) if count(key) > 3

# The API server wants a whole number for these.
counts_things(key) if key in (named_counts | {"pods", "services.loadbalancers", "services.nodeports"})

counts_things(key) if {
	contains(key, "/")
	not startswith(key, "requests.")
	not container.reserved(key)
}
