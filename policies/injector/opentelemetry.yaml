# The OpenTelemetry operator v0.158.0.
# https://github.com/open-telemetry/opentelemetry-operator/tree/v0.158.0/pkg/sidecar
# https://github.com/open-telemetry/opentelemetry-operator/tree/v0.158.0/internal/instrumentation
title: OpenTelemetry
cure: Add the Instrumentation to the inputs, or pass it with --snapshot.

keys:
  collector: sidecar.opentelemetry.io/inject
  language_prefix: instrumentation.opentelemetry.io/inject-
  container_names: instrumentation.opentelemetry.io/container-names

# It adds no container, but counts as one more language.
sdk: {name: sdk, names_key: instrumentation.opentelemetry.io/sdk-container-names}

default_limits: {cpu: 500m, memory: 256Mi}

# In the order in which they are injected. The operator injects those with a flag only when it is started with that.
languages:
  - name: java
    names_key: instrumentation.opentelemetry.io/java-container-names
    containers: [opentelemetry-auto-instrumentation-java]
    extension_prefix: opentelemetry-auto-instrumentation-extension-
    path: [spec, java, resources]
    default_requests: {cpu: 50m, memory: 64Mi}
  - name: nodejs
    names_key: instrumentation.opentelemetry.io/nodejs-container-names
    containers: [opentelemetry-auto-instrumentation-nodejs]
    path: [spec, nodejs, resourceRequirements]
    default_requests: {cpu: 50m, memory: 128Mi}
  - name: python
    names_key: instrumentation.opentelemetry.io/python-container-names
    containers: [opentelemetry-auto-instrumentation-python]
    path: [spec, python, resourceRequirements]
    default_requests: {cpu: 50m, memory: 64Mi}
  - name: dotnet
    names_key: instrumentation.opentelemetry.io/dotnet-container-names
    containers: [opentelemetry-auto-instrumentation-dotnet]
    path: [spec, dotnet, resourceRequirements]
    default_requests: {cpu: 50m, memory: 128Mi}
  - name: apache-httpd
    names_key: instrumentation.opentelemetry.io/apache-httpd-container-names
    containers: [otel-agent-source-container-clone, otel-agent-attach-apache]
    path: [spec, apacheHttpd, resourceRequirements]
    default_requests: {cpu: 1m, memory: 128Mi}
  - name: nginx
    names_key: instrumentation.opentelemetry.io/inject-nginx-container-names
    containers: [otel-agent-source-container-clone, otel-agent-attach-nginx]
    path: [spec, nginx, resourceRequirements]
    default_requests: {cpu: 1m, memory: 128Mi}
    flag: --enable-nginx-instrumentation
  - name: go
    names_key: instrumentation.opentelemetry.io/go-container-names
    containers: [opentelemetry-auto-instrumentation]
    ordinary: true
    path: [spec, go, resourceRequirements]
    default_requests: {cpu: 50m, memory: 64Mi}
    flag: --enable-go-instrumentation
