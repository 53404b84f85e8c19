# The OpenTelemetry operator v0.158.0.
# https://github.com/open-telemetry/opentelemetry-operator/tree/v0.158.0/pkg/sidecar
# https://github.com/open-telemetry/opentelemetry-operator/tree/v0.158.0/internal/instrumentation
title: OpenTelemetry
cure: Add the Instrumentation to the inputs, or pass it with --snapshot.

keys:
  collector: sidecar.opentelemetry.io/inject
  language_prefix: instrumentation.opentelemetry.io/inject-
  container_names_suffix: container-names

default_limits: {cpu: 500m, memory: 256Mi}

# In the order in which they are injected. The operator injects those with a flag only when it is started with that.
languages:
  - name: java
    containers: [opentelemetry-auto-instrumentation-java]
    extension_prefix: opentelemetry-auto-instrumentation-extension-
    path: [spec, java, resources]
    default_requests: {cpu: 50m, memory: 64Mi}
  - name: nodejs
    containers: [opentelemetry-auto-instrumentation-nodejs]
    path: [spec, nodejs, resourceRequirements]
    default_requests: {cpu: 50m, memory: 128Mi}
  - name: dotnet
    containers: [opentelemetry-auto-instrumentation-dotnet]
    path: [spec, dotnet, resourceRequirements]
    default_requests: {cpu: 50m, memory: 128Mi}
  - name: python
    containers: [opentelemetry-auto-instrumentation-python]
    path: [spec, python, resourceRequirements]
    default_requests: {cpu: 50m, memory: 64Mi}
  - name: apache-httpd
    containers: [otel-agent-source-container-clone, otel-agent-attach-apache]
    path: [spec, apacheHttpd, resourceRequirements]
    default_requests: {cpu: 1m, memory: 128Mi}
  - name: nginx
    containers: [otel-agent-source-container-clone, otel-agent-attach-nginx]
    path: [spec, nginx, resourceRequirements]
    default_requests: {cpu: 1m, memory: 128Mi}
    flag: --enable-nginx-instrumentation
  - name: go
    containers: [opentelemetry-auto-instrumentation]
    ordinary: true
    path: [spec, go, resourceRequirements]
    default_requests: {cpu: 50m, memory: 64Mi}
    flag: --enable-go-instrumentation
