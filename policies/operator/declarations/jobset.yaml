# JobSet v0.12.0
# https://github.com/kubernetes-sigs/jobset/blob/v0.12.0/pkg/controllers/jobset_controller.go
# https://github.com/kubernetes-sigs/jobset/blob/v0.12.0/pkg/controllers/volume_claim_policy.go
# https://github.com/kubernetes-sigs/jobset/blob/v0.12.0/pkg/webhooks/jobset_webhook.go
apiVersion: audit.k8s.local/v1alpha1
kind: Reservation
metadata:
  name: jobset
spec:
  group: jobset.x-k8s.io
  kind: JobSet
  let:
    - name: active
      expression: '!values.?suspend.orValue(false) && status.?terminalState.orValue("") == ""'
    - name: replicatedJobs
      expression: |-
        values.?replicatedJobs.orValue([]).map(job, {
          "name": job.?name.orValue(""),
          "pods": job.?replicas.orValue(1)
            * [job.template.spec.?parallelism.orValue(1), ?job.template.spec.?completions].min(),
          "waits": job.?dependsOn.orValue([]).exists(dependency, dependency.?status.orValue("") == "Complete"),
          "template": job.template.spec.template
        })
  workloads:
    - forEach: replicatedJobs
      when: active
      name: metadata.name + "-" + each.name
      replicas: 'each.waits ? 0 : each.pods'
      maxReplicas: each.pods
      template: |-
        each.template.?spec.?restartPolicy.orValue("") != "" ? each.template
          : patch(each.template, {"spec": {"restartPolicy": "OnFailure"}})
    # All jobs share each claim.
    - forEach: values.?volumeClaimPolicies.orValue([]).map(policy, policy.?templates.orValue([])).flatten()
      name: each.?metadata.?name.orValue("") + "-" + metadata.name
      claims: "[each]"
