# What is known of custom kinds that have no declaration. A user's Reservation for a kind overrides all of it.
# rego/core/quota/pod_makers.rego handles Flux's HelmReleases, Argo CD's Applications and kro's instances.

# Their controller creates pods, even for an object that shows no sign of one.
make_pods:
  - acid.zalan.do/postgresql
  - argoproj.io/ArgoCD
  - fluxcd.controlplane.io/FluxInstance
  - kafka.strimzi.io/KafkaBridge
  - kafka.strimzi.io/KafkaMirrorMaker2
  - kubevirt.io/VirtualMachine
  - loki.grafana.com/LokiStack
  - operator.victoriametrics.com/VMAgent
  - operator.victoriametrics.com/VMAlert
  - operator.victoriametrics.com/VMAlertmanager
  - operator.victoriametrics.com/VMCluster
  - operator.victoriametrics.com/VMSingle
  - postgres-operator.crunchydata.com/PostgresCluster
  - serving.kserve.io/InferenceService
  - tempo.grafana.com/TempoStack
  - trainer.kubeflow.org/TrainJob

# A Gateway of one of these classes gets a Deployment in its own namespace.
gateway_classes: [istio, istio-waypoint]

# They make no pods, whatever they hold: they are templates, policies or settings for other objects.
make_none:
  - argoproj.io/AnalysisTemplate
  - argoproj.io/WorkflowTemplate
  - chainsaw.kyverno.io/*
  - gateway.envoyproxy.io/EnvoyProxy
  - install.istio.io/*
  - kafka.strimzi.io/KafkaConnector # It scales, but its tasks run in the pods of a KafkaConnect.
  - kyverno.io/*
  - opendatahub.io/OdhDashboardConfig
  - opentelemetry.io/Instrumentation
  - pkg.crossplane.io/DeploymentRuntimeConfig
  - serving.kserve.io/ClusterServingRuntime
  - serving.kserve.io/ClusterStorageContainer
  - serving.kserve.io/ServingRuntime
  - tekton.dev/Pipeline
  - tekton.dev/Task
  - trainer.kubeflow.org/ClusterTrainingRuntime
  - trainer.kubeflow.org/TrainingRuntime
  - triggers.tekton.dev/TriggerTemplate

# They have no namespace. Without their CustomResourceDefinition they are taken to be in one, usually `default`, which
# says nothing of where their pods run.
cluster_scoped:
  - konflux.konflux-ci.dev/Konflux
  - kubeflow.org/ClusterTrainingRuntime
  - operator.tekton.dev/TektonConfig

# Other parts of audit know what these make, so sizes and claim templates in them are no evidence.
understood:
  - aicr.nvidia.com/*
  - aicr.run/*
  - apps.cozystack.io/*
  - apps.kruise.io/*
  - argoproj.io/AppProject
  - argoproj.io/Application
  - argoproj.io/ApplicationSet
  - cozystack.io/*
  - experimental.kro.run/*
  - fluxcd.controlplane.io/*
  - helm.toolkit.fluxcd.io/*
  - kro.run/*
  - kustomize.toolkit.fluxcd.io/*
