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
    - name: nodeSets
      expression: |-
        values.?nodeSets.orValue([]).map(set, cel.bind(podSpec, set.?podTemplate.?spec.orValue({}), {
          "name": set.?name.orValue(""),
          "count": set.?count.orValue(0),
          "volumeClaimTemplates": set.?volumeClaimTemplates.orValue([]),
          "metadata": set.?podTemplate.?metadata.orValue({}),
          "podSpec": podSpec,
          "containers": podSpec.?containers.orValue([]),
          "initContainers": podSpec.?initContainers.orValue([]),
          "resources": patch(
            podSpec.?containers.orValue([]).filter(c, c.?name.orValue("") == "elasticsearch").first()
              .?resources.orValue({}),
            set.?resources.orValue({}))
        }))
  workloads:
    - forEach: nodeSets
      name: metadata.name + "-es-" + each.name
      replicas: each.count
      # A container with requests or limits, even empty ones, gets no defaults.
      template: |-
        cel.bind(resources, has(each.resources.requests) || has(each.resources.limits) ? each.resources : defaultResources,
        cel.bind(sized, each.initContainers.filter(c, c.?resources.?requests.hasValue() || c.?resources.?limits.hasValue()), {
          "metadata": each.metadata,
          "spec": each.podSpec.merge({
            "containers": each.containers.exists(c, c.?name.orValue("") == "elasticsearch")
              ? each.containers.map(c, c.?name.orValue("") == "elasticsearch" ? patch(c, {"resources": resources}) : c)
              : each.containers + [{"name": "elasticsearch", "resources": resources}],
            "initContainers": operatorInitContainers
              .map(own, sized.filter(c, c.?name.orValue("") == own.name).first().orValue(own))
              + each.initContainers
                .filter(c, !operatorInitContainers.exists(own, c.?name.orValue("") == own.name))
                .map(c, c in sized ? c : patch(c, {"resources": resources}))
          })
        }))
      claims: |-
        size(each.volumeClaimTemplates) > 0 ? each.volumeClaimTemplates
          : each.podSpec.?volumes.orValue([]).exists(volume, volume.?name.orValue("") == "elasticsearch-data") ? []
          : [defaultClaim]
