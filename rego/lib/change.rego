# METADATA
# description: What `--base` shows of the target before the change.
package audit.lib.change

# Whether the run has a base. A baseline is none, since it holds no manifests.
compared := update.compared()

# In the object phase: the earlier copy of `input`. It is undefined for a new object.
before := update.earlier(input._audit.id)

# The objects that the target had at the base, and has no longer.
removed := update.removed()
