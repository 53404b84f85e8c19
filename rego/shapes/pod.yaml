# What has a pod template.
pod:
  Pod: {<<: *pod, status: {phase: text}}
  ReplicationController: {spec+: *replicated}
  apps/ReplicaSet: {spec+: *replicated}
  apps/Deployment: {spec+: {<<: *replicated, strategy: *strategy}}
  apps/StatefulSet: {spec+: &stateful {<<: *replicated, ordinals: {start: count}, volumeClaimTemplates: [*claim]}}
  apps/DaemonSet: &daemon
    spec+: {template+: {<<: *pod, spec+: {<<: *pod-spec, hostNetwork: bool}}, updateStrategy: *strategy}
  batch/Job: {spec+: *job, status: {succeeded: count, conditions: [{type: text, status: any}]}}
  batch/CronJob: {spec+: {suspend: bool, concurrencyPolicy: text, jobTemplate+: {spec+: *job}}}
  argoproj.io/Rollout:
    spec+:
      replicas: count
      template: {<<: *pod}
      workloadRef: {<<: *target, scaleDown: word}
      strategy:
        blueGreen: present
        canary: {<<: *rolling, trafficRouting: present, dynamicStableScale: bool}
  apps.kruise.io/CloneSet:
    spec+: {<<: *replicated, volumeClaimTemplates: [*claim], updateStrategy: {<<: [*strategy, *rolling]}}
  apps.kruise.io/StatefulSet: {spec+: {<<: *stateful, reserveOrdinals: [any]}}
  apps.kruise.io/DaemonSet: *daemon
  apps.kruise.io/BroadcastJob: *embedded
  apps.kruise.io/AdvancedCronJob: {spec+: {template+: {jobTemplate: *embedded, broadcastJobTemplate: *embedded}}}
  apps.kruise.io/UnitedDeployment:
    spec+:
      template+:
        deploymentTemplate: *embedded
        statefulSetTemplate: *embedded
        advancedStatefulSetTemplate: *embedded
        cloneSetTemplate: *embedded
  keda.sh/ScaledJob: {spec+: {minReplicaCount: count, maxReplicaCount: count, jobTargetRef+: *job}}
