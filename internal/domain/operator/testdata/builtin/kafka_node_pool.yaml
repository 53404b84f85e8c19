- name: its own size, and JBOD
  metadata: &pool {labels: {strimzi.io/cluster: events}}
  spec:
    replicas: 4
    resources: {requests: {cpu: 2, memory: 8Gi}}
    storage:
      type: jbod
      volumes: [{id: 0, type: persistent-claim, size: 100Gi}, {id: 1, type: ephemeral}, {id: 2, type: persistent-claim, size: 5Gi, class: fast}]
  want: |
    events-a x4
      kafka 2/8Gi -/-
      claim data-0 100Gi
      claim data-2 5Gi fast
- name: the size and the pod of its Kafka
  metadata: *pool
  spec: {replicas: 3, resources: null, template: {}, storage: {type: persistent-claim, size: 10Gi}}
  others:
    - &kafka
      apiVersion: kafka.strimzi.io/v1beta2
      kind: Kafka
      metadata: {name: events, namespace: shop}
      spec: {kafka: {resources: {requests: {cpu: 750m}}, template: {pod: {priorityClassName: high, metadata: {labels: {team: a}}}}}}
  want: |
    events-a x3
      kafka 750m/- -/-
      labels {"team":"a"}
      priorityClassName "high"
      claim data 10Gi
- name: its own replace them, even when empty
  metadata: *pool
  spec: {replicas: 1, resources: {}, template: {pod: {tolerations: [{operator: Exists}], affinity: {nodeAffinity: {}}}}, storage: {type: ephemeral}}
  others: [*kafka]
  want: |
    events-a x1
      kafka -/- -/-
      affinity {"nodeAffinity":{}}
      tolerations [{"operator":"Exists"}]
- name: a Kafka without a size
  metadata: *pool
  spec: {replicas: 1}
  others: [{apiVersion: kafka.strimzi.io/v1, kind: Kafka, metadata: {name: events, namespace: shop}, spec: {kafka: {resources: null, template: {pod: null}}}}]
  want: |
    events-a x1
      kafka -/- -/-
- name: the Kafka is in another namespace
  metadata: *pool
  spec: {replicas: 1}
  others: [{<<: *kafka, metadata: {name: events, namespace: other}}]
  want: |
    events-a x1
      kafka -/- -/- assumed
- name: no label
  spec: {replicas: 1}
  want: |
    a x1
      kafka -/- -/- assumed
