# METADATA
# title: Helm would refuse a chart on this cluster
# description: >-
#   helm install holds the server's version, suffix and all, against the chart's kubeVersion. helm template does
#   not.
# custom:
#   level: error
#   needs: [kindless/Chart]
#   help: Upgrade the cluster, or widen kubeVersion.
#   example: |
#     serverVersion: {gitVersion: v1.33.1-eks-3025e55}
#     ---
#     apiVersion: v2
#     name: shop
#     version: 1.0.0
#     kubeVersion: ">= 1.30.0"
package audit.rules.constraint.kube_version

import data.audit.core.constraint.documents
import data.audit.core.constraint.limits
import data.audit.core.constraint.results
import data.audit.core.constraint.wording

target_findings contains object.union(wording.finding(result), advice(entry, result.actual)) if {
	some result in results.binding
	result.status == "fail"
	entry := limits.entries[result.constraint]
	documents.by_id[entry.document].kind == "Chart"
}

# When the same release without its vendor suffix would do, the range is at fault and not the cluster.
advice(entry, server) := {"help": sprintf(
	"Quote it: Helm reads the number %s as %s.",
	[entry.value, entry.rounded],
)} if {
	entry.rounded
} else := {"help": concat("", [
	"Helm reads the server's suffix as a pre-release. Admit it by ending the lower bound in -0, as in ",
	documents.quoted(tolerant(entry.value, server)), ".",
])} if {
	constraint.helm_accepts(entry.value, regex.replace(server, `-.*`, "")).passed
} else := {}

tolerant(range, server) := rewritten if {
	rewritten := regex.replace(range, `(\d)(\s|,|\||$)`, "$1-0$2")
	constraint.helm_accepts(rewritten, server).passed
} else := sprintf(">= %s-0", [regex.replace(server, `^v|-.*`, "")])
