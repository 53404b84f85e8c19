# METADATA
# description: For audit usage, what each workload, claim, Service and application adds to each figure of its namespace.
package audit.phases.usage

import data.audit.core.quota.sums
import data.audit.core.reservation.sums as applications

namespace_charges := array.concat(_of_sources, _of_applications)

_of_sources := [_charge(source.row.location.object, figures) |
	some source in sums.sources
	charges := array.concat(source.charges, object.get(source, "implied", []))
	figures := {figure: sums.add_up(charges, figure) | some figure in _figures}
]

_of_applications := [_charge(application.location.object, figures) |
	some application in applications.contributors
	figures := {figure: application.total | some figure in _figures}
]

_figures := ["total", "ceiling", "peak"]

_charge(id, figures) := {"namespace": input.name, "object": id, "figures": figures}
