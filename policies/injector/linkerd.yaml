# Linkerd edge-26.8.3.
# https://github.com/linkerd/linkerd2/tree/edge-26.8.3/pkg/inject
name: linkerd
title: Linkerd
cure: >-
  Add Linkerd's ConfigMap linkerd-config to the inputs, by rendering its chart or with --snapshot.
advice: The annotation may be on the Namespace too.

sizes:
  - {annotation: config.linkerd.io/proxy-cpu-request, kind: requests, name: cpu, field: request}
  - {annotation: config.linkerd.io/proxy-memory-request, kind: requests, name: memory, field: request}
  - {annotation: config.linkerd.io/proxy-ephemeral-storage-request, kind: requests, name: ephemeral-storage, field: request}
  - {annotation: config.linkerd.io/proxy-cpu-limit, kind: limits, name: cpu, field: limit}
  - {annotation: config.linkerd.io/proxy-memory-limit, kind: limits, name: memory, field: limit}
  - {annotation: config.linkerd.io/proxy-ephemeral-storage-limit, kind: limits, name: ephemeral-storage, field: limit}

keys:
  inject: linkerd.io/inject
  debug: config.linkerd.io/enable-debug-sidecar
  native: [config.linkerd.io/proxy-enable-native-sidecar, config.alpha.linkerd.io/proxy-enable-native-sidecar]

config_map: linkerd-config

# The chart's values.
values:
  proxy: {nativeSidecar: true}
namespace_selector:
  matchExpressions:
    - {key: config.linkerd.io/admission-webhooks, operator: NotIn, values: [disabled]}
    - {key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system, cert-manager]}

# A pod with one of these is skipped.
skipped_labels: [linkerd.io/control-plane-component, linkerd.io/cni-resource]
skipped_containers: [linkerd-proxy, linkerd-init, istio-proxy, istio-init]
