# The types that the API server, or else the controller, insists on. The notation is that of internal/manifest/shape.
# https://github.com/argoproj/argo-cd/blob/master/pkg/apis/application/v1alpha1/applicationset_types.go
texts: &texts {"*": text}

source: &source
  repoURL: text
  path: text
  chart: text
  targetRevision: text
  ref: text
  directory: {recurse: bool, include: text, exclude: text}
  helm:
    releaseName: text
    valueFiles: [text]
    values: text
    parameters: [{name: text, value: text, forceString: bool}]
    fileParameters: [{name: text, path: text}]
    ignoreMissingValueFiles: bool
    skipCrds: bool
  kustomize:
    namePrefix: text
    nameSuffix: text
    namespace: text
    images: [text]
    components: [text]
    commonLabels: *texts
    commonAnnotations: *texts

application: &application
  metadata: {name: text, labels: *texts, annotations: *texts, finalizers: [text]}
  spec:
    project: text
    source: *source
    sources: [*source]
    destination: {name: text, server: text, namespace: text}
    syncPolicy: {automated: {enabled: bool, prune: bool, selfHeal: bool, allowEmpty: bool}, syncOptions: [text]}

spec:
  generators: [any]
  template: *application
  templatePatch: text
  goTemplate: bool
  goTemplateOptions: [text]
  syncPolicy: {preserveResourcesOnDeletion: bool}

item:
  selector: &selector
    matchLabels: *texts
    matchExpressions: [{key: text, operator: text, values: [text]}]
  list: {elements: [any], elementsYaml: text, template: *application}
  clusters: {selector: *selector, values: *texts, flatList: bool, template: *application}
  git:
    repoURL+: text
    revision: text
    directories: &patterns [{path+: text, exclude: bool}]
    files: *patterns
    pathParamPrefix: text
    values: *texts
    template: *application
  matrix: {generators: [any], template: *application}
  merge: {generators: [any], mergeKeys: [text], template: *application}
