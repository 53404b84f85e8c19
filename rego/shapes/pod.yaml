# What has a pod template.
pod:
  Pod:
    <<: *pod
    status:
      phase: text
      conditions: [{type: any, reason: any}]
      containerStatuses: *statuses
      initContainerStatuses: *statuses
  PodTemplate: {template+: *pod}
  ReplicationController: {spec+: *replicated}
  apps/ReplicaSet: {spec+: *replicated}
  apps/Deployment: {spec+: {<<: *replicated, strategy: *strategy}}
  apps/StatefulSet:
    spec+: &stateful {<<: *replicated, ordinals: {start: count}, volumeClaimTemplates: [*claim], updateStrategy: any}
  apps/DaemonSet:
    spec+: &daemon
      selector: present
      template+: {<<: *pod, spec+: {<<: *pod-spec, hostNetwork: bool}}
      updateStrategy: *strategy
  batch/Job: {spec+: *job, status: {succeeded: count, conditions: [{type: text, status: any}]}}
  batch/CronJob:
    spec+:
      schedule: present
      suspend: bool
      concurrencyPolicy: text
      successfulJobsHistoryLimit: count
      failedJobsHistoryLimit: count
      jobTemplate+: {spec+: *job}
  argoproj.io/Rollout:
    spec+:
      replicas: count
      template: {<<: *pod}
      workloadRef: {<<: *target, scaleDown: word}
      strategy:
        blueGreen: {previewReplicaCount: count}
        canary:
          <<: *rolling
          trafficRouting: {maxTrafficWeight: count}
          dynamicStableScale: bool
          minPodsPerReplicaSet: count
          steps:
            - setWeight: count
              setCanaryScale: {replicas: count, weight: count, matchTrafficWeight: bool}
              experiment: {templates: [{replicas: count}]}
  apps.kruise.io/CloneSet:
    spec+: {<<: *replicated, volumeClaimTemplates: [*claim], updateStrategy: {<<: [*strategy, *rolling]}}
  apps.kruise.io/StatefulSet: {spec+: {<<: *stateful, reserveOrdinals: [any]}}
  apps.kruise.io/DaemonSet:
    spec+: {<<: *daemon, updateStrategy: {type: word, rollingUpdate: {<<: *rolling, rollingUpdateType: word}}}
  apps.kruise.io/BroadcastJob: *embedded
  apps.kruise.io/AdvancedCronJob: {spec+: {template+: {jobTemplate: *embedded, broadcastJobTemplate: *embedded}}}
  apps.kruise.io/UnitedDeployment:
    spec+:
      template+:
        deploymentTemplate: *embedded
        statefulSetTemplate: *embedded
        advancedStatefulSetTemplate: *embedded
        cloneSetTemplate: *embedded
  keda.sh/ScaledJob:
    metadata: {annotations: {autoscaling.keda.sh/paused: word}}
    spec+: {minReplicaCount: count, maxReplicaCount: count, jobTargetRef+: *job}
  # What internal/domain/operator makes of one entry of a declaration.
  audit.k8s.local/Part:
    spec+:
      replicas: count
      maxReplicas: count
      perNode: bool
      surge: count-or-percent
      unavailable: count-or-percent
      template: {<<: *pod, spec+: {<<: *pod-spec, hostNetwork: bool}}
      volumeClaimTemplates: [*claim]
      assumed: [text]
      assumedHelp: text
