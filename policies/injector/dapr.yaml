# Dapr v1.18.3.
# https://github.com/dapr/dapr/tree/v1.18.3/pkg/injector/patcher
name: dapr
title: Dapr
advice: Dapr has no default for it.

sizes:
  - {annotation: dapr.io/sidecar-cpu-request, kind: requests, name: cpu}
  - {annotation: dapr.io/sidecar-memory-request, kind: requests, name: memory}
  - {annotation: dapr.io/sidecar-cpu-limit, kind: limits, name: cpu}
  - {annotation: dapr.io/sidecar-memory-limit, kind: limits, name: memory}

keys:
  enabled: dapr.io/enabled
  native: dapr.io/enable-native-sidecar

truthy: ["y", "yes", "true", "t", "on", "1"]
deployment: dapr-sidecar-injector
native_variable: NATIVE_SIDECAR_ENABLED
