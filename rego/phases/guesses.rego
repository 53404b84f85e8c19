# METADATA
# description: Tells the engine, and the namespace phase, which workloads have containers of an assumed size.
# custom:
#   kinds: [workload]
#   needs: [guessing]
package audit.phases.guesses

import data.audit.core.pod.guesses
import data.audit.core.quota.counts

object_guesses := {guess.cure | some guess in guesses.found}

object_fact := guesses.found if {
	guesses.found != set()
	counts.judged
}
