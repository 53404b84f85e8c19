package audit.rules.quota.exceeded_test

import data.audit.lib.testing

rule := "quota/exceeded"

test_fires if {
	[finding] := testing.findings(rule, testing.example(rule))
	contains(finding.message, `reserves 1500m of requests.cpu, 500m over the 1 of quota "compute"`)
}

test_quiet_when_exactly_full if {
	testing.quiet(rule, replace(testing.example(rule), `replicas: 3`, `replicas: 2`))
}

_idle := `
{apiVersion: v1, kind: ResourceQuota, metadata: {name: compute}, spec: {hard: {requests.cpu: 1}}}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: agent}
spec: {template: {spec: {containers: [{name: app, image: app, resources: {requests: {cpu: 2}}}]}}}
`

test_one_pod_over_the_quota_fires_without_nodes if testing.fires(rule, _idle)

test_one_pod_that_fits_is_quiet if testing.quiet(rule, replace(_idle, "cpu: 2", "cpu: 1"))

_scheduled := replace(
	replace(_idle, "apps/v1\nkind: DaemonSet", "batch/v1\nkind: CronJob"),
	"spec: {template: {spec: {containers: [{name: app, image: app, resources: {requests: {cpu: 2}}}]}}}",
	"spec: {jobTemplate: {spec: {template: {spec: {containers: [{name: a, resources: {requests: {cpu: 2}}}]}}}}}",
)

test_one_scheduled_pod_is_one_finding if {
	testing.fires(rule, _scheduled)
	testing.quiet("quota/exceeded-at-ceiling", _scheduled)
}

test_suspended_cron_job_is_quiet if {
	testing.quiet(rule, replace(_scheduled, "{jobTemplate", "{suspend: true, jobTemplate"))
}

test_a_cluster_quota_adds_up_its_namespaces if {
	[finding] := testing.findings(rule, `
apiVersion: quota.openshift.io/v1
kind: ClusterResourceQuota
metadata: {name: team}
spec:
  selector: {labels: {matchExpressions: [{key: kubernetes.io/metadata.name, operator: Exists}]}}
  quota: {hard: {pods: 1}}
---
{apiVersion: v1, kind: Pod, metadata: {name: one, namespace: a}, spec: {containers: [{name: app, image: app}]}}
---
{apiVersion: v1, kind: Pod, metadata: {name: one, namespace: b}, spec: {containers: [{name: app, image: app}]}}
`)
	finding.overrun.used == "2"
}
