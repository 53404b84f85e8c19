# ECK v3.5.0
# https://github.com/elastic/cloud-on-k8s/blob/v3.5.0/pkg/controller/elasticsearch/nodespec/podspec.go
# https://github.com/elastic/cloud-on-k8s/blob/v3.5.0/pkg/controller/elasticsearch/initcontainer/initcontainer.go
# https://github.com/elastic/cloud-on-k8s/blob/v3.5.0/pkg/controller/common/defaults/pod_template.go
apiVersion: audit.k8s.local/v1alpha1
kind: Reservation
metadata:
  name: elasticsearch
spec:
  group: elasticsearch.k8s.elastic.co
  kind: Elasticsearch
  let:
    - name: defaultResources
      expression: '{"requests": {"memory": "2Gi"}, "limits": {"memory": "2Gi"}}'
    - name: prepareFilesystem
      expression: |-
        {
          "name": "elastic-internal-init-filesystem",
          "resources": {"requests": {"cpu": "100m", "memory": "50Mi"}, "limits": {"cpu": "100m", "memory": "50Mi"}}
        }
    - name: initKeystore
      expression: |-
        {
          "name": "elastic-internal-init-keystore",
          "resources": {"requests": {"cpu": "500m", "memory": "196Mi"}, "limits": {"cpu": "500m", "memory": "196Mi"}}
        }
    - name: operatorInitContainers
      expression: 'size(values.?secureSettings.orValue([])) > 0 ? [prepareFilesystem, initKeystore] : [prepareFilesystem]'
    - name: defaultClaim
      expression: '{"metadata": {"name": "elasticsearch-data"}, "spec": {"resources": {"requests": {"storage": "1Gi"}}}}'
  workloads:
    - forEach: values.?nodeSets.orValue([])
      name: metadata.name + "-es-" + each.?name.orValue("")
      replicas: each.?count.orValue(0)
      # A container with requests or limits, even empty ones, gets no defaults.
      template: |-
        cel.bind(podSpec, each.?podTemplate.?spec.orValue({}),
        cel.bind(containers, podSpec.?containers.orValue([]),
        cel.bind(initContainers, podSpec.?initContainers.orValue([]),
        cel.bind(main, containers.filter(c, c.?name.orValue("") == "elasticsearch").first(),
        cel.bind(written, patch(main.?resources.orValue({}), each.?resources.orValue({})),
        cel.bind(resources, has(written.requests) || has(written.limits) ? written : defaultResources,
          {
            ?"metadata": each.?podTemplate.?metadata,
            "spec": podSpec.merge({
              "containers": (main.hasValue() ? containers : containers + [{"name": "elasticsearch"}])
                .map(c, c.?name.orValue("") == "elasticsearch" ? patch(c, {"resources": resources}) : c),
              "initContainers": operatorInitContainers
                .map(own, initContainers
                  .filter(c, c.?name.orValue("") == own.name)
                  .filter(c, c.?resources.?requests.hasValue() || c.?resources.?limits.hasValue())
                  .first().orValue(own))
                + initContainers
                  .filter(c, !operatorInitContainers.exists(own, c.?name.orValue("") == own.name))
                  .map(c, c.?resources.?requests.hasValue() || c.?resources.?limits.hasValue()
                    ? c : patch(c, {"resources": resources}))
            })
          }))))))
      claims: |-
        size(each.?volumeClaimTemplates.orValue([])) > 0 ? each.volumeClaimTemplates
          : each.?podTemplate.?spec.?volumes.orValue([]).exists(v, v.?name.orValue("") == "elasticsearch-data") ? []
          : [defaultClaim]
