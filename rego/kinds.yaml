# Names that stand for several types in the `kinds` and `needs` of a module's metadata.

# Everything that has a pod template at a known place; rego/core/pod/workload.rego says where.
workload:
  - Pod
  - ReplicationController
  - apps/DaemonSet
  - apps/Deployment
  - apps/ReplicaSet
  - apps/StatefulSet
  - apps.kruise.io/AdvancedCronJob
  - apps.kruise.io/BroadcastJob
  - apps.kruise.io/CloneSet
  - apps.kruise.io/DaemonSet
  - apps.kruise.io/StatefulSet
  - apps.kruise.io/UnitedDeployment
  - argoproj.io/Rollout
  - audit.k8s.local/Part
  - batch/CronJob
  - batch/Job
  - keda.sh/ScaledJob
autoscaler:
  - autoscaling/HorizontalPodAutoscaler
  - keda.sh/ScaledObject

# What limits the sums of one namespace, or of several together.
quota:
  - ResourceQuota
  - quota.openshift.io/ClusterResourceQuota

# What gives a target nodes to place pods on. nodePools is the setting of that name.
nodes: [Node, nodePools]

# The documents of NVIDIA's AI Cluster Runtime that hold constraints.
recipe:
  - aicr.nvidia.com/RecipeMetadata
  - aicr.nvidia.com/RecipeMixin
  - aicr.nvidia.com/RecipeResult
  - aicr.run/RecipeMetadata
  - aicr.run/RecipeMixin
  - aicr.run/RecipeResult

# What shows that a target may hold applications. In `needs`, type#label is an object of that type with the label.
application:
  - apps.cozystack.io/*
  - audit.k8s.local/Reservation
  - helm.toolkit.fluxcd.io/HelmRelease#apps.cozystack.io/application.kind

# What may hold the template of a pod. A Rollout can borrow a PodTemplate.
templated: [workload, PodTemplate]

# What may set off each injector. kind~text is an object of that kind with the text anywhere in it.
dapr: [templated~dapr.io/enabled]
istio:
  - Namespace~istio-injection
  - Namespace~istio.io/rev
  - templated~istio.io/
  - templated~istio-proxy
  - ConfigMap~enableNamespacesByDefault
  - install.istio.io/IstioOperator
linkerd: [Namespace~linkerd.io/inject, templated~linkerd.io/inject]
opentelemetry: [Namespace~opentelemetry.io/inject, templated~opentelemetry.io/inject]
vault: [templated~vault.hashicorp.com/agent-inject]
annotated: [dapr, istio, linkerd, opentelemetry, vault]
injector: [annotated, apps.kruise.io/SidecarSet]

# What may have containers of an assumed size.
guessing: [annotated, audit.k8s.local/Part~assumedHelp]

# What may set a level of the Pod Security Standards.
secured: [Namespace~pod-security.kubernetes.io/]

# What may name a ServiceAccount or a class for its pods.
referring: [templated~serviceAccount, templated~priorityClassName, templated~runtimeClassName]

# The three dialects of kro definition.
graph:
  - experimental.kro.run/Graph
  - kro.run/Graph
  - kro.run/ResourceGraphDefinition

# What deploys other objects. A report counts those that were not followed.
deployer:
  - argoproj.io/Application
  - argoproj.io/ApplicationSet
  - fluxcd.controlplane.io/ResourceSet
  - helm.toolkit.fluxcd.io/HelmRelease
  - kustomize.toolkit.fluxcd.io/Kustomization
