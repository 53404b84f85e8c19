# Strimzi 1.2.0, and 0.45.0 for the resources that a pool inherits
# https://github.com/strimzi/strimzi-kafka-operator/blob/1.2.0/cluster-operator/src/main/java/io/strimzi/operator/cluster/model/KafkaPool.java
# https://github.com/strimzi/strimzi-kafka-operator/blob/0.45.0/cluster-operator/src/main/java/io/strimzi/operator/cluster/model/KafkaPool.java
apiVersion: audit.k8s.local/v1alpha1
kind: Reservation
metadata:
  name: kafka-node-pool
  annotations:
    audit.k8s.local/assumed-help: >-
      Add the Kafka that the pool's label strimzi.io/cluster names to the inputs, or give the pool resources of its
      own.
spec:
  group: kafka.strimzi.io
  kind: KafkaNodePool
  scale: replicas
  let:
    - name: cluster
      expression: metadata.labels[?"strimzi.io/cluster"].orValue("")
    - name: kafka
      expression: |-
        lookup("kafka.strimzi.io/Kafka")
          .filter(k, k.metadata.namespace == metadata.namespace && k.metadata.name == cluster).first()
    - name: resources
      expression: values.?resources.or(kafka.?spec.?kafka.?resources)
    - name: pod
      expression: values.?template.?pod.or(kafka.?spec.?kafka.?template.?pod).orValue({})
    - name: storage
      expression: values.?storage.orValue({})
  workloads:
    - name: 'cluster == "" ? metadata.name : cluster + "-" + metadata.name'
      replicas: values.replicas
      template: |-
        {
          ?"metadata": pod.?metadata,
          "spec": {
            "containers": [{"name": "kafka", ?"resources": resources}],
            ?"affinity": pod.?affinity,
            ?"tolerations": pod.?tolerations,
            ?"priorityClassName": pod.?priorityClassName
          }
        }
      claims: |-
        (storage.?type.orValue("") == "jbod" ? storage.?volumes.orValue([]) : [storage])
          .filter(volume, volume.?type.orValue("") == "persistent-claim")
          .map(volume, {
            "metadata": {"name": storage.type == "jbod" ? "data-" + string(volume.?id.orValue(0)) : "data"},
            "spec": {?"storageClassName": volume.?class, "resources": {"requests": {?"storage": volume.?size}}}
          })
      assumed: 'resources.hasValue() || kafka.hasValue() ? [] : ["kafka"]'
