# METADATA
# description: How the injectors pick pods. It is apart from their chain, which reads the pods that this decides about.
package audit.core.pod.selection

import data.audit.core.sidecar.selection as openkruise

# Some injector picks pods by their labels.
by_labels if openkruise.by_labels

# The labels whose values decide an injection in this namespace.
compared_labels contains key if some key in openkruise.compared_labels
