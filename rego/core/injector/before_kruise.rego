# METADATA
# description: The pod as the injectors that admission calls before OpenKruise leave it.
# custom:
#   needs: [dapr, istio]
package audit.core.injector.before_kruise

import data.audit.core.injector.dapr
import data.audit.core.injector.istio
import data.audit.core.injector.step
import data.audit.core.pod.own

_of_dapr := step.counted([c | some c in dapr.added])

_of_istio := step.counted([c | some c in istio.added])

containers := step.applied(step.applied(own.containers, _of_dapr), _of_istio)
