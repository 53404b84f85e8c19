# METADATA
# description: Places, which say where a finding belongs when that is not a field of the object being evaluated.
package audit.lib.place

# A field of an object from the inventory, or of `input` in the object phase.
of(item, path) := {"object": item._audit.id, "path": path}

# A field below another place.
below(at, steps) := {"object": at.object, "path": array.concat(at.path, steps)}
