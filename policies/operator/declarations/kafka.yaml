# Strimzi 1.2.0, and 0.45.0 for ZooKeeper and for brokers outside a pool
# https://github.com/strimzi/strimzi-kafka-operator/blob/1.2.0/cluster-operator/src/main/java/io/strimzi/operator/cluster/model/EntityOperator.java
# https://github.com/strimzi/strimzi-kafka-operator/blob/1.2.0/cluster-operator/src/main/java/io/strimzi/operator/cluster/model/KafkaExporter.java
# https://github.com/strimzi/strimzi-kafka-operator/blob/1.2.0/cluster-operator/src/main/java/io/strimzi/operator/cluster/model/CruiseControl.java
# https://github.com/strimzi/strimzi-kafka-operator/blob/0.45.0/cluster-operator/src/main/java/io/strimzi/operator/cluster/model/KafkaCluster.java
# https://github.com/strimzi/strimzi-kafka-operator/blob/0.45.0/cluster-operator/src/main/java/io/strimzi/operator/cluster/model/ZookeeperCluster.java
apiVersion: audit.k8s.local/v1alpha1
kind: Reservation
metadata:
  name: kafka
spec:
  group: kafka.strimzi.io
  kind: Kafka
  let:
    - name: hasPool
      expression: |-
        lookup("kafka.strimzi.io/KafkaNodePool").exists(pool, pool.metadata.namespace == metadata.namespace
          && pool.metadata.labels[?"strimzi.io/cluster"].orValue("") == metadata.name)
    - name: ownBrokers
      expression: |-
        values.?kafka.?replicas.hasValue() && !hasPool
          && metadata.annotations[?"strimzi.io/node-pools"].orValue("") != "enabled"
    # In KRaft mode the operator ignores spec.zookeeper.
    - name: ownZookeeper
      expression: has(values.zookeeper) && metadata.annotations[?"strimzi.io/kraft"].orValue("") != "enabled"
    - name: entityOperators
      expression: |-
        [{"name": "topic-operator", "field": "topicOperator"}, {"name": "user-operator", "field": "userOperator"}]
          .filter(operator, operator.field in values.?entityOperator.orValue({}))
          .map(operator, {"name": operator.name, ?"resources": values.entityOperator[operator.field].?resources})
  workloads:
    - when: "!hasPool && !ownBrokers"
      incomplete: '"none of its KafkaNodePools is among the inputs"'
    - forEach: '(ownBrokers ? ["kafka"] : []) + (ownZookeeper ? ["zookeeper"] : [])'
      name: metadata.name + "-" + each
      replicas: values[each].replicas
      template: |-
        {
          ?"metadata": values[each].?template.?pod.?metadata,
          "spec": {
            "containers": [{"name": each, ?"resources": values[each].?resources}],
            ?"affinity": values[each].?template.?pod.?affinity,
            ?"tolerations": values[each].?template.?pod.?tolerations,
            ?"priorityClassName": values[each].?template.?pod.?priorityClassName
          }
        }
      claims: |-
        cel.bind(storage, values[each].?storage.orValue({}),
          (storage.?type.orValue("") == "jbod" ? storage.?volumes.orValue([]) : [storage])
            .filter(volume, volume.?type.orValue("") == "persistent-claim")
            .map(volume, {
              "metadata": {"name": storage.type == "jbod" ? "data-" + string(volume.?id.orValue(0)) : "data"},
              "spec": {?"storageClassName": volume.?class, "resources": {"requests": {?"storage": volume.?size}}}
            }))
    - when: size(entityOperators) > 0
      name: metadata.name + "-entity-operator"
      template: |-
        {
          ?"metadata": values.entityOperator.?template.?pod.?metadata,
          "spec": {
            "containers": entityOperators,
            ?"affinity": values.entityOperator.?template.?pod.?affinity,
            ?"tolerations": values.entityOperator.?template.?pod.?tolerations,
            ?"priorityClassName": values.entityOperator.?template.?pod.?priorityClassName
          }
        }
    - forEach: |-
        [
          {"name": "kafka-exporter", ?"spec": values.?kafkaExporter},
          {"name": "cruise-control", ?"spec": values.?cruiseControl}
        ]
      when: has(each.spec)
      name: metadata.name + "-" + each.name
      surge: 'each.spec.?template.?deployment.?deploymentStrategy.orValue("") == "Recreate" ? 0 : 1'
      unavailable: 'each.spec.?template.?deployment.?deploymentStrategy.orValue("") == "Recreate" ? 1 : 0'
      template: |-
        {
          ?"metadata": each.spec.?template.?pod.?metadata,
          "spec": {
            "containers": [{"name": each.name, ?"resources": each.spec.?resources}],
            ?"affinity": each.spec.?template.?pod.?affinity,
            ?"tolerations": each.spec.?template.?pod.?tolerations,
            ?"priorityClassName": each.spec.?template.?pod.?priorityClassName
          }
        }
