# Strimzi 1.2.0
# https://github.com/strimzi/strimzi-kafka-operator/blob/1.2.0/cluster-operator/src/main/java/io/strimzi/operator/cluster/model/KafkaConnectCluster.java
# https://github.com/strimzi/strimzi-kafka-operator/blob/1.2.0/api/src/main/java/io/strimzi/api/kafka/model/connect/AbstractKafkaConnectSpec.java
apiVersion: audit.k8s.local/v1alpha1
kind: Reservation
metadata:
  name: kafka-connect
spec:
  group: kafka.strimzi.io
  kind: KafkaConnect
  scale: replicas
  let:
    - name: componentName
      expression: metadata.name + "-connect"
    - name: pod
      expression: values.?template.?pod.orValue({})
  workloads:
    - name: componentName
      replicas: values.?replicas.orValue(3)
      template: |-
        {
          ?"metadata": pod.?metadata,
          "spec": {
            "containers": [{"name": componentName, ?"resources": values.?resources}],
            ?"affinity": pod.?affinity,
            ?"tolerations": pod.?tolerations,
            ?"priorityClassName": pod.?priorityClassName
          }
        }
