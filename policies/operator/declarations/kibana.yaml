# ECK v3.5.0
# https://github.com/elastic/cloud-on-k8s/blob/v3.5.0/pkg/controller/kibana/pod.go
# https://github.com/elastic/cloud-on-k8s/blob/v3.5.0/pkg/controller/kibana/initcontainer/prepare_fs.go
# https://github.com/elastic/cloud-on-k8s/blob/v3.5.0/pkg/controller/kibana/initcontainer/keystore.go
# https://github.com/elastic/cloud-on-k8s/blob/v3.5.0/pkg/controller/common/defaults/pod_template.go
apiVersion: audit.k8s.local/v1alpha1
kind: Reservation
metadata:
  name: kibana
  annotations:
    audit.k8s.local/assumed-help: >-
      Set resources on the Kibana or on its kibana container: the default depends on the version of ECK.
spec:
  group: kibana.k8s.elastic.co
  kind: Kibana
  scale: count
  let:
    - name: defaultResources
      expression: '{"requests": {"memory": "2Gi"}, "limits": {"memory": "2Gi"}}'
    - name: prepareFilesystem
      expression: |-
        {
          "name": "elastic-internal-init",
          "resources": {"requests": {"cpu": "100m", "memory": "50Mi"}, "limits": {"cpu": "100m", "memory": "50Mi"}}
        }
    - name: initKeystore
      expression: |-
        {
          "name": "elastic-internal-init-keystore",
          "resources": {"requests": {"cpu": "100m", "memory": "128Mi"}, "limits": {"cpu": "100m", "memory": "128Mi"}}
        }
    # The operator puts each before those that it has.
    - name: operatorInitContainers
      expression: 'size(values.?secureSettings.orValue([])) > 0 ? [initKeystore, prepareFilesystem] : [prepareFilesystem]'
    - name: podSpec
      expression: values.?podTemplate.?spec.orValue({})
    - name: containers
      expression: podSpec.?containers.orValue([])
    - name: initContainers
      expression: podSpec.?initContainers.orValue([])
    - name: main
      expression: containers.filter(c, c.?name.orValue("") == "kibana").first()
    - name: written
      expression: patch(main.?resources.orValue({}), values.?resources.orValue({}))
    # A container with requests or limits, even empty ones, gets no defaults.
    - name: sized
      expression: has(written.requests) || has(written.limits)
    - name: resources
      expression: 'sized ? written : defaultResources'
    - name: sizedInitContainers
      expression: initContainers.filter(c, c.?resources.?requests.hasValue() || c.?resources.?limits.hasValue())
    - name: otherInitContainers
      expression: initContainers.filter(c, !operatorInitContainers.exists(own, c.?name.orValue("") == own.name))
  workloads:
    - name: metadata.name + "-kb"
      replicas: values.?count.orValue(0)
      surge: '"25%"'
      unavailable: '"25%"'
      template: |-
        {
          ?"metadata": values.?podTemplate.?metadata,
          "spec": podSpec.merge({
            "containers": (main.hasValue() ? containers : containers + [{"name": "kibana"}])
              .map(c, c.?name.orValue("") == "kibana" ? patch(c, {"resources": resources}) : c),
            "initContainers": operatorInitContainers
              .map(own, sizedInitContainers.filter(c, c.?name.orValue("") == own.name).first().orValue(own))
              + otherInitContainers.map(c, c in sizedInitContainers ? c : patch(c, {"resources": resources}))
          })
        }
      # The default depends on the operator's version: v3.1 had 1Gi.
      assumed: |-
        sized ? [] : ["kibana"]
          + otherInitContainers.filter(c, c.?name.orValue("") != "" && !(c in sizedInitContainers)).map(c, c.name)
