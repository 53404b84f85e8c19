# The lists, mappings and switches of an Application's spec that decide what is built. The API server refuses one of another
# type. The notation is that of internal/manifest/shape.
source: &source
  directory: {recurse: bool, disableExtensionFilter: bool}
  helm:
    valueFiles: [any]
    parameters: [{forceString: bool}]
    fileParameters: [{path: any}]
    apiVersions: [any]
    ignoreMissingValueFiles: bool
    skipCrds: bool
    skipTests: bool
    skipSchemaValidation: bool
  kustomize:
    images: [any]
    replicas: [{count: any}]
    patches: [{patch: any}]
    components: [any]
    apiVersions: [any]
    commonLabels: {"*": any}
    commonAnnotations: {"*": any}
    commonAnnotationsEnvsubst: bool
    forceCommonLabels: bool
    forceCommonAnnotations: bool
    labelWithoutSelector: bool
    labelIncludeTemplates: bool
    ignoreMissingComponents: bool
sources: [*source]
syncPolicy: {syncOptions: [any]}
