# Manifests that the API server accepts, for TestSlips to spoil. The first is applied before the others are tried.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: backups.ops.example.com}
spec:
  group: ops.example.com
  scope: Namespaced
  names: {kind: Backup, plural: backups}
  versions:
    - {name: v1alpha1, served: false, storage: false, schema: {openAPIV3Schema: {type: object}}}
    - name: v1beta1
      served: true
      storage: false
      schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                schedule: {type: string}
                retention: {type: object, properties: {days: {type: integer}, copies: {type: integer}}}
                tags: {type: object, additionalProperties: {type: string}}
                stores:
                  type: object
                  additionalProperties: {type: object, properties: {bucket: {type: string}, region: {type: string}}}
                options:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    level: {type: integer}
                    cipher: {type: object, properties: {algorithm: {type: string}}}
                sources:
                  type: array
                  items: {type: object, properties: {claim: {type: string}, port: {x-kubernetes-int-or-string: true}}}
                hooks:
                  type: array
                  x-kubernetes-preserve-unknown-fields: true
                  items: {type: object, properties: {command: {type: string}}}
                notice:
                  type: object
                  x-kubernetes-embedded-resource: true
                  x-kubernetes-preserve-unknown-fields: true
---
apiVersion: ops.example.com/v1
kind: Backup
metadata: {name: nightly, namespace: shop, labels: {team: shop}}
spec:
  schedule: "@daily"
  retention: {days: 7, copies: 2}
  tags: {tier: gold, example.com/owner: shop}
  stores: {main: {bucket: shop, region: north}}
  options: {level: 3, cipher: {algorithm: aes}, extra: {depth: 2}}
  sources: [{claim: data, port: http}]
  hooks: [{command: sync, timeout: 5}]
  notice: {apiVersion: v1, kind: ConfigMap, metadata: {name: done, labels: {team: shop}}, data: {text: done}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: shop, labels: {app.kubernetes.io/name: web}, annotations: {example.com/owner: shop}}
spec:
  replicas: 3
  revisionHistoryLimit: 2
  strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      serviceAccountName: web
      nodeSelector: {kubernetes.io/os: linux}
      securityContext: {runAsNonRoot: true, fsGroup: 1000}
      tolerations: [{key: spot, operator: Exists, effect: NoSchedule}]
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - {weight: 1, podAffinityTerm: {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: web}}}}
      initContainers: [{name: migrate, image: web, command: [migrate]}]
      containers:
        - name: app
          image: web
          imagePullPolicy: Always
          ports: [{name: http, containerPort: 8080}]
          env: [{name: MODE, value: live}, {name: TOKEN, valueFrom: {secretKeyRef: {name: login, key: token}}}]
          envFrom: [{configMapRef: {name: settings}}]
          resources: {requests: {cpu: 100m, memory: 64Mi}, limits: {memory: 128Mi}}
          readinessProbe: {httpGet: {path: /ready, port: http}, periodSeconds: 5}
          securityContext: {readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
          volumeMounts: [{name: cache, mountPath: /cache}]
      volumes: [{name: cache, emptyDir: {sizeLimit: 1Gi}}, {name: settings, configMap: {name: settings}}]
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: report, namespace: shop}
spec:
  schedule: "0 3 * * *"
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 2
      template:
        spec: {restartPolicy: Never, containers: [{name: app, image: report, args: [daily]}]}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web, namespace: shop}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  minReplicas: 2
  maxReplicas: 6
  metrics: [{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 70}}}]
  behavior: {scaleDown: {stabilizationWindowSeconds: 60}}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: web, namespace: shop}
spec:
  ingressClassName: public
  tls: [{hosts: [shop.example.com], secretName: tls}]
  rules:
    - host: shop.example.com
      http: {paths: [{path: /, pathType: Prefix, backend: {service: {name: web, port: {number: 80}}}}]}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: web, namespace: shop}
spec:
  podSelector: {matchLabels: {app: web}}
  policyTypes: [Ingress]
  ingress: [{from: [{namespaceSelector: {matchLabels: {team: shop}}}], ports: [{port: 8080, protocol: TCP}]}]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: web, namespace: shop}
spec: {maxUnavailable: 1, selector: {matchLabels: {app: web}}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: "shop:reader"}
rules: [{apiGroups: [""], resources: [pods], verbs: [get]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: reader, namespace: shop}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view}
subjects: [{kind: ServiceAccount, name: web, namespace: shop}]
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: archive}
provisioner: disks.example.com
parameters: {type: cold}
allowVolumeExpansion: true
---
apiVersion: v1
kind: ConfigMap
metadata: {name: settings, namespace: shop}
data: {mode: live, app.conf: "debug = false"}
---
apiVersion: v1
kind: Secret
metadata: {name: login, namespace: shop}
type: Opaque
stringData: {token: example}
---
apiVersion: v1
kind: Namespace
metadata: {name: blog, labels: {team: blog}}
