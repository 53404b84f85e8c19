# METADATA
# description: Places, which are how a finding or a row says where something was written.
package audit.core.place

# A field of an object from the inventory, or of `input`.
of(item, path) := {"object": item._audit.id, "path": path}

# A field below another place.
below(at, steps) := {"object": at.object, "path": array.concat(at.path, steps)}

# The key of that field instead of its value.
key(at) := object.union(at, {"key": true})
