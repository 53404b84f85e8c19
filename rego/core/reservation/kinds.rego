# METADATA
# description: For each kind of application that the target holds, which declaration and which schema apply.
package audit.core.reservation.kinds

import data.audit.core.place
import data.audit.core.reservation.cozystack
import data.audit.core.reservation.declarations
import data.audit.core.reservation.tenants

# Each type has the place of its `declaration`, and a `plan`. One with a CRD has a plan for each of its `versions`, and
# its own is for any other version.
index[type] := entry if {
	some type in cozystack_types
	declared := declaration(type)
	entry := {
		"declaration": declared.at,
		"plan": plan(declared, defined_schema(type)),
		"versions": {},
		"prefix": release_prefix(type),
		"rendered_in": rendered_in(type),
	}
}

index[type] := object.union(custom_plans(type, declared), {"declaration": declared.at}) if {
	some type in custom_types
	declared := declaration(type)
}

# Only the kinds in use are listed, so that no other built-in declaration is compiled.
cozystack_types contains type if {
	some type in inventory.types()
	startswith(type, cozystack.type_of(""))
}

cozystack_types contains cozystack.type_of(kind) if {
	some kind in inventory.label_values(cozystack.release_type, cozystack.kind_label)
}

cozystack_types contains cozystack.type_of(module.kind) if {
	some modules in tenants.modules
	some module in modules
}

# A declaration of workloads makes parts, and no applications.
custom_types contains type if {
	some type, documents in declarations.reservations
	every document in documents {
		not declarations.has_workloads(document)
	}
	not startswith(type, cozystack.type_of(""))
	inventory.count(type) > 0
}

# What to do with an application: take a fixed `outcome`, or evaluate it with a `declaration` and a `schema`.
plan(declared, schema) := {"outcome": {"amounts": {}}, "exempt": true} if {
	declared.exempt
} else := obstacle("no-definition") if {
	schema == "missing"
} else := obstacle("invalid-declaration") if {
	declared.invalid
} else := obstacle("invalid-declaration") if {
	reservation.check_schema(schema)
} else := obstacle("no-declaration") if {
	declared.empty
} else := {"declaration": declared.at, "schema": schema}

obstacle(code) := {"outcome": {"failure": {"code": code}}}

# The first that is present applies, even if it is empty or invalid. The cluster enforces spec.consumption, so it leads.
declaration(type) := {"at": null, "invalid": true} if {
	declarations.rivals(declarations.definitions[type]) != []
} else := compiled(at) if {
	at := declarations.consumption(declarations.definitions[type][0])
} else := {"at": null, "invalid": true} if {
	declarations.rivals(declarations.reservations[type]) != []
} else := {"at": null, "invalid": true} if {
	declarations.has_version(declarations.reservations[type][0])
} else := {"at": null, "invalid": true} if {
	declarations.has_wrong_case(declarations.reservations[type][0])
} else := compiled(at) if {
	at := declarations.body(declarations.reservations[type][0])
} else := builtin if {
	builtin := compiled({"builtin": trim_prefix(type, cozystack.type_of(""))})
} else := {"at": null, "empty": true}

compiled(at) := {"at": at, "exempt": result.exempt, "empty": result.empty, "invalid": result.problems != []} if {
	result := reservation.compile(at)
}

# Schemas are never built in: their defaults change from one release of Cozystack to the next.
defined_schema(type) := declarations.schema(declarations.definitions[type][0]) if {
	declarations.definitions[type]
} else := "missing"

release_prefix(type) := "tenant-" if {
	type == cozystack.type_of("Tenant")
} else := prefix if {
	prefix := declarations.definitions[type][0].spec.release.prefix
	is_string(prefix)
} else := ""

# The namespaces in which other applications stand for those of this type.
rendered_in(type) := tenants.rendered_planes if {
	type == cozystack.type_of("ComputePlane")
} else := set()

# Without its CRD, a custom resource is evaluated as it is written.
custom_plans(type, declared) := {"plan": plan(declared, "missing"), "versions": versions, "crd": crd._audit.label} if {
	crd := crds[type][0]
	versions := {concat("/", [crd.spec.group, version.name]): plan(declared, version_schema(crd, i)) |
		some i, version in crd.spec.versions
		is_string(version.name)
		i == min([j | crd.spec.versions[j].name == version.name])
	}
} else := {"plan": plan(declared, null), "versions": {}}

version_schema(crd, i) := place.of(crd, ["spec", "versions", i, "schema", "openAPIV3Schema", "properties", "spec"])

crds := pairs.group([[type, crd] |
	some crd in declarations.by_name(inventory.all("apiextensions.k8s.io/CustomResourceDefinition"))
	type := sprintf("%v/%v", [crd.spec.group, crd.spec.names.kind])
	type in custom_types
	is_string(crd.spec.group)
])

# The schemas that are needed and cannot be read, in the form of declarations.problems.
problems contains {"document": crd._audit.label, "type": type, "at": at, "detail": detail} if {
	some type, documents in crds
	crd := documents[0]
	not declaration(type).exempt
	some i, _ in crd.spec.versions
	at := version_schema(crd, i)
	detail := sprintf("its schema cannot be read: %s", [reservation.check_schema(at)])
}
