# METADATA
# title: An autoscaler can ask for more pods than the pools hold
# description: >-
#   The workload fits today, but at its autoscaler's maximum it would not, even alone and with every pool of
#   `nodePools` at its largest. Pods then stay Pending just when they are needed.
# custom:
#   level: warning
#   help: Lower the autoscaler's maximum, or let the pool grow further.
#   needs: [nodePools]
#   example: |
#     apiVersion: apps/v1
#     kind: Deployment
#     metadata: {name: web}
#     spec:
#       template:
#         spec:
#           containers: [{name: app, image: web, resources: {requests: {cpu: 1}}}]
#     ---
#     apiVersion: autoscaling/v2
#     kind: HorizontalPodAutoscaler
#     metadata: {name: web}
#     spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, maxReplicas: 20}
#     ---
#     apiVersion: audit.k8s.local/v1alpha1
#     kind: Audit
#     spec:
#       nodePools: [{name: general, min: 2, max: 4, allocatable: {cpu: 4, memory: 16Gi}}]
package audit.rules.placement.exceeded_at_ceiling

import data.audit.core.placement.proofs
import data.audit.core.placement.verdicts
import data.audit.core.placement.wording

target_findings contains {
	"at": entry.ceiling.at,
	"subject": entry.label,
	"message": $"{entry.label} does not fit the nodes at full scale: {wording.arithmetic(proof)}",
	"label": $"room for {wording.counted(proof.most, `pod`)}",
	"notes": wording.notes(proof),
	"help": wording.help(proof, $"lower the maximum to {proof.most} or less"),
	"overrun": proofs.overrun(proof.pods, proof.most),
} if {
	verdicts.kind == "declared"
	questions := [{"workload": each.id, "pods": each.ceiling.pods} | some each in verdicts.fitting]
	some proof in placement.bounds(verdicts.scene, questions)
	entry := verdicts.workloads[proof.workload]
}
