# Istio 1.30.3.
# https://github.com/istio/istio/tree/1.30.3/pkg/kube/inject
# https://github.com/istio/istio/tree/1.30.3/manifests/charts/istio-control/istio-discovery
name: istio
title: Istio
cure: >-
  Add Istio's ConfigMap istio-sidecar-injector to the inputs, by rendering its chart or with --snapshot.
advice: Any one of Istio's four size annotations discards all its configured values, so set each that you need.

sizes:
  - {annotation: sidecar.istio.io/proxyCPU, kind: requests, name: cpu}
  - {annotation: sidecar.istio.io/proxyMemory, kind: requests, name: memory}
  - {annotation: sidecar.istio.io/proxyCPULimit, kind: limits, name: cpu}
  - {annotation: sidecar.istio.io/proxyMemoryLimit, kind: limits, name: memory}

keys:
  injection: istio-injection
  revision: istio.io/rev
  tag: istio.io/tag
  inject: sidecar.istio.io/inject
  status: sidecar.istio.io/status
  templates: inject.istio.io/templates
  native: sidecar.istio.io/nativeSidecar
  interception: sidecar.istio.io/interceptionMode

# A pod with no label or annotation that starts so is like every other in its namespace.
prefixes: [istio.io/, sidecar.istio.io/, inject.istio.io/]

config_map: istio-sidecar-injector
ignored_namespaces: [kube-system, kube-public, kube-node-lease, local-path-storage]

# The chart's values, and what a profile of an IstioOperator changes in them.
values:
  global:
    proxy:
      resources:
        requests: {cpu: 100m, memory: 128Mi}
        limits: {cpu: "2", memory: 1Gi}
profiles:
  demo: {global: {proxy: {resources: {requests: {cpu: 10m, memory: 40Mi}}}}}
  ambient: {pilot: {cni: {enabled: true}}}
  openshift: {pilot: {cni: {enabled: true}}}
  openshift-ambient: {pilot: {cni: {enabled: true}}}

# The minor versions of Istio and of the kubelet from which the proxy is a native sidecar.
native_since: {istio: 27, kubelet: 33}

# What a compatibilityVersion from before that changes in the values.
before_native: {pilot: {env: {ENABLE_NATIVE_SIDECARS: "false"}}}
