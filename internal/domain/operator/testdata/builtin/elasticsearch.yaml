- name: defaults
  spec: {nodeSets: [{name: all}]}
  want: |
    a-es-all x0
      elasticsearch -/2Gi -/2Gi
      init elastic-internal-init-filesystem 100m/50Mi 100m/50Mi
      claim elasticsearch-data 1Gi
- name: empty fields
  spec:
    secureSettings: []
    nodeSets: [{name: all, resources: {}, volumeClaimTemplates: [], podTemplate: {spec: {containers: [{name: elasticsearch, resources: null}]}}}]
  same: defaults
- name: a keystore, a volume in place of the claim, and empty limits in place of the defaults
  spec:
    secureSettings: [{secretName: keys}]
    nodeSets:
      - name: all
        count: 2
        podTemplate: {spec: {volumes: [{name: elasticsearch-data}], containers: [{name: elasticsearch, resources: {limits: {}}}]}}
  want: |
    a-es-all x2
      elasticsearch -/- -/-
      init elastic-internal-init-filesystem 100m/50Mi 100m/50Mi
      init elastic-internal-init-keystore 500m/196Mi 500m/196Mi
      volumes [{"name":"elasticsearch-data"}]
- name: sizes beside count, and init containers
  spec:
    nodeSets:
      - name: hot
        count: 3
        resources: {requests: {cpu: 3}}
        podTemplate:
          metadata: {labels: {team: a}}
          spec:
            containers: [{image: exporter}, {name: elasticsearch, resources: {requests: {cpu: 2, memory: 8Gi}}}]
            initContainers:
              - {name: sysctl}
              - {name: plugins, resources: {limits: {cpu: 1}}}
              - {name: elastic-internal-init-filesystem, resources: {requests: {cpu: 10m}}}
        volumeClaimTemplates: [{metadata: {name: data}, spec: {resources: {requests: {storage: 200Gi}}}}]
      - name: cold
        count: 1
        resources: {limits: {memory: 4Gi}}
        podTemplate: {spec: {initContainers: [{name: elastic-internal-init-filesystem, image: own}]}}
  want: |
    a-es-hot x3
      - -/- -/-
      elasticsearch 3/8Gi -/-
      init elastic-internal-init-filesystem 10m/- -/-
      init sysctl 3/8Gi -/-
      init plugins -/- 1/-
      labels {"team":"a"}
      claim data 200Gi
    a-es-cold x1
      elasticsearch -/- -/4Gi
      init elastic-internal-init-filesystem 100m/50Mi 100m/50Mi
      claim elasticsearch-data 1Gi
