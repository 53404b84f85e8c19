# OpenKruise's injector.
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
