- name: no pool
  spec: {kafka: {}, entityOperator: {topicOperator: null}, kafkaExporter: null}
  want: |
    incomplete: none of its KafkaNodePools is among the inputs
- name: the annotation hands the brokers to pools
  metadata: {annotations: {strimzi.io/node-pools: enabled, strimzi.io/kraft: enabled}}
  spec: {kafka: {replicas: 3}, zookeeper: {replicas: 3}}
  others:
    - {apiVersion: kafka.strimzi.io/v1, kind: KafkaNodePool, metadata: {name: elsewhere, namespace: other, labels: {strimzi.io/cluster: a}}}
    - {apiVersion: kafka.strimzi.io/v1, kind: KafkaNodePool, metadata: {name: unlabelled, namespace: shop}}
  same: no pool
- name: so do pools that name it
  spec: {kafka: {replicas: 3}}
  others: &pools
    - {apiVersion: kafka.strimzi.io/v1, kind: KafkaNodePool, metadata: {name: brokers, namespace: shop, labels: {strimzi.io/cluster: a}}}
    - {apiVersion: kafka.strimzi.io/v1, kind: KafkaNodePool, metadata: {name: controllers, namespace: shop, labels: {strimzi.io/cluster: a}}}
  want: ""
- name: brokers and ZooKeeper of v1beta2
  spec:
    kafka:
      replicas: 3
      resources: {requests: {cpu: 1, memory: 4Gi}}
      storage: {type: jbod, volumes: [{id: 7, type: persistent-claim, size: 30Gi, class: fast}, {id: 8, type: ephemeral}]}
      template: {pod: {priorityClassName: high}}
    zookeeper: {replicas: 5, resources: {limits: {memory: 512Mi}}, storage: {type: persistent-claim, size: 1Gi}}
  want: |
    a-kafka x3
      kafka 1/4Gi -/-
      priorityClassName "high"
      claim data-7 30Gi fast
    a-zookeeper x5
      zookeeper -/- -/512Mi
      claim data 1Gi
- name: the other components
  spec:
    entityOperator: {topicOperator: {}, userOperator: {resources: {requests: {cpu: 50m}}}, template: {pod: {metadata: {labels: {team: a}}}}}
    kafkaExporter: {resources: {requests: {cpu: 20m}}, template: {pod: {tolerations: [{operator: Exists}]}}}
    cruiseControl: {}
  others: *pools
  want: |
    a-entity-operator x1
      topic-operator -/- -/-
      user-operator 50m/- -/-
      labels {"team":"a"}
    a-kafka-exporter x1, surge 1, unavailable 0
      kafka-exporter 20m/- -/-
      tolerations [{"operator":"Exists"}]
    a-cruise-control x1, surge 1, unavailable 0
      cruise-control -/- -/-
- name: one entity operator, and Recreate
  spec: {entityOperator: {userOperator: {}}, cruiseControl: {template: {deployment: {deploymentStrategy: Recreate}}}}
  others: *pools
  want: |
    a-entity-operator x1
      user-operator -/- -/-
    a-cruise-control x1
      cruise-control -/- -/-
