replicaCount: 1
nameOverride: ""
fullnameOverride: ""
commonLabels: {}

image:
  repository: example.com/service
  tag: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

serviceAccount:
  create: true
  name: ""
  annotations: {}
rbac:
  create: true
  rules:
    - {apiGroups: [""], resources: [configmaps], verbs: [get, list, watch]}

config:
  logLevel: info
  timeout: 30s
  features: {search: true, checkout: true, reviews: false}
env: {}

podAnnotations: {}
podSecurityContext:
  runAsNonRoot: true
  seccompProfile: {type: RuntimeDefault}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
resources:
  requests: {cpu: 50m, memory: 64Mi}
  limits: {memory: 256Mi}
probes:
  liveness: {httpGet: {path: /healthz, port: http}, periodSeconds: 10}
  readiness: {httpGet: {path: /ready, port: http}, periodSeconds: 5}
nodeSelector: {}
tolerations: []
affinity: {}

service:
  type: ClusterIP
  ports: {http: 8080, metrics: 9090}
ingress:
  enabled: true
  className: public
  host: ""
  annotations: {}
autoscaling:
  enabled: false
  minReplicas: 2
  maxReplicas: 10
  cpu: 80
disruptionBudget:
  maxUnavailable: 1
networkPolicy:
  enabled: true
serviceMonitor:
  interval: 30s
