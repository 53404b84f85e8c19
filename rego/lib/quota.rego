# METADATA
# description: "For the namespace phase: each limit of each ResourceQuota, with what is charged to it."
package audit.lib.quota

import data.audit.core.quota.sums

# [{"quota", "key", "hard", "total", "ceiling", "peak", "at"}], where quota is a name and key is canonical.
usage := [object.union(object.remove(use, ["quota", "written"]), {"quota": use.quota.name}) | some use in sums.usage]
