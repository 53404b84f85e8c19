# What sizes injected containers.
sidecar:
  apps.kruise.io/SidecarSet:
    apiVersion: text
    metadata: {annotations: {apps.kruise.io/sidecarset-canary: text, apps.kruise.io/sidecarset-base: text}}
    spec+:
      selector: *selector
      namespaceSelector: *selector
      namespace: word
      containers!: [*sidecar]
      initContainers!: [*sidecar]
      volumes: [*volume]
      updateStrategy: {type: word}
      injectionStrategy: {paused: bool, revision: present}
  opentelemetry.io/OpenTelemetryCollector:
    spec!: {mode: word, resources!: *resources, initContainers!: [*container]}
  opentelemetry.io/Instrumentation:
    spec!:
      java: {resources: &given {requests: *amounts, limits: *amounts}, extensions: [any]}
      nodejs: &language {resourceRequirements: *given}
      dotnet: *language
      python: *language
      apacheHttpd: *language
      nginx: *language
      go: *language
