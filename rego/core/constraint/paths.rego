# METADATA
# description: The names of constraints, held against the path grammar, the catalog and the snapshots.
package audit.core.constraint.paths

import data.audit.catalog.constraint.paths as catalog
import data.audit.core.constraint.documents
import data.audit.core.constraint.limits

parsed := {name: constraint.parse_path(name) | some name in {entry.name | some entry in limits.entries}}

# The valid paths that AICR would refuse to load.
uncatalogued := {name |
	some name, result in parsed
	name != documents.node_set_path
	path := result.path
	not is_catalogued(path)
}

# Those of them that a snapshot has all the same, as older ones have GPU.smi.
recorded := {name | some name in uncatalogued; is_recorded(name)}

is_recorded(name) if {
	some cluster in documents.snapshots
	some reading in snapshot.read(cluster.id, name, "all").readings
	object.get(reading, ["problem", "code"], "") != "missing-reading"
}

listing(path) := object.get(catalog[path.type], path.subtype, object.get(catalog[path.type], "*", {}))

is_catalogued(path) if {
	not path.selector
	some key in listing(path).keys
	key in {"*", path.key}
}

is_catalogued(path) if {
	keys := listing(path).item_keys
	path.key in keys
	object.get(path.selector, "field", path.key) in keys
}

# The end of a message about a name that is no known path.
hint(name) := sprintf("; did you mean %q?", [nearest]) if {
	nearest := constraint.nearest(name, candidates(name))
} else := sprintf(
	"; the items of %s.%s have %s, and are chosen as in %s[0].%s",
	[path.type, path.subtype, concat(", ", keys), path.subtype, keys[0]],
) if {
	path := parsed[name].path
	keys := listing(path).item_keys
	wants_item(path)
} else := sprintf("; %s.%s has %s", [path.type, path.subtype, concat(", ", keys)]) if {
	path := parsed[name].path
	keys := listing(path).keys
	keys != ["*"]
} else := ""

wants_item(path) if path.selector

wants_item(path) if path.key in listing(path).item_keys

wants_item(path) if not listing(path).keys

# Where the catalog takes any key or any selector, a candidate keeps the name's own.
candidates(name) := ((closed | open(name)) | selected(name)) - {name}

closed := {documents.node_set_path} | {concat(".", [type, subtype, key]) |
	some type, subtypes in catalog
	some subtype, listed in subtypes
	some key in listed.keys
	key != "*"
}

open(name) := {concat(".", array.concat([type, replace(subtype, "*", parts[1])], array.slice(parts, 2, count(parts)))) |
	parts := split(name, ".")
	count(parts) > 2
	some [type, subtype] in open_subtypes
}

open_subtypes := {[type, subtype] |
	some type, subtypes in catalog
	some subtype, listed in subtypes
	listed.keys == ["*"]
}

selected(name) := {sprintf("%s.%s[%s].%s", [type, subtype, item, key]) |
	some [_, field, rest] in regex.find_all_string_submatch_n(`\[([^\]=]*)([^\]]*)\]`, name, 1)
	some type, subtypes in catalog
	some subtype, listed in subtypes
	some key in listed.item_keys
	some item in selectors(field, rest, listed.item_keys)
}

selectors(index, "", _) := [index]

selectors(_, rest, fields) := [concat("", [field, rest]) | some field in fields] if rest != ""
