# The fields that the API server does not let an update change, by type. They hold from Kubernetes 1.33 to 1.37 with the
# default feature gates. A type here needs its Go type in internal/domain/update/kinds.go, where the defaults are too.
#
#   fields     Dotted paths. A change to anything within one is refused. * is any key or index.
#   except     Paths within those that may change.
#   when       Conditions that must all hold. rego/core/update/conditions.rego defines them.
#   why        The reason, where it is not just that the field cannot change.
#   forbidden  The answer is 403 from admission, and not 422 from validation.

# https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/apis/apps/validation/validation.go
apps/DaemonSet: [{fields: [spec.selector]}]
apps/Deployment: [{fields: [spec.selector]}]
apps/ReplicaSet: [{fields: [spec.selector]}]
apps/StatefulSet:
  - fields: [spec.selector, spec.serviceName, spec.podManagementPolicy, spec.volumeClaimTemplates]

# https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/apis/batch/validation/validation.go
batch/Job:
  - fields: [spec.selector, spec.completionMode, spec.podFailurePolicy, spec.successPolicy, spec.backoffLimitPerIndex, spec.managedBy]
  - fields: [spec.completions]
    when: [not-scaled-with-parallelism]
    why: spec.completions can change only in an Indexed Job, to the new parallelism
  - fields: [spec.template]
    when: [not-suspended]
  - fields: [spec.template]
    when: [suspended]
    why: of a suspended Job's template, only labels, annotations and where it is scheduled can change
    except:
      - spec.template.metadata.annotations
      - spec.template.metadata.labels
      - spec.template.spec.affinity
      - spec.template.spec.nodeSelector
      - spec.template.spec.schedulingGates
      - spec.template.spec.tolerations
      - spec.template.spec.containers.*.resources
      - spec.template.spec.initContainers.*.resources
  - fields: [spec.template.spec.affinity.podAffinity, spec.template.spec.affinity.podAntiAffinity]
    when: [suspended]
  - fields: [spec.template.spec.containers.*.resources, spec.template.spec.initContainers.*.resources]
    when: [suspended, before-1.36]
    why: a suspended Job's resources can change only from Kubernetes 1.36

# https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/apis/core/validation/validation.go
Pod:
  - fields: [spec]
    why: little of a Pod's spec can change but its images
    except:
      - spec.containers.*.image
      - spec.initContainers.*.image
      # These have entries of their own.
      - spec.activeDeadlineSeconds
      - spec.affinity
      - spec.nodeName
      - spec.nodeSelector
      - spec.schedulingGates
      - spec.tolerations
      # The server fills these in, with values that the manifest does not show.
      - spec.overhead
      - spec.preemptionPolicy
      - spec.priority
      - spec.resources.requests
  - fields: [spec.nodeName]
    when: [once-set]
  - fields: [spec.activeDeadlineSeconds]
    when: [deadline-extended]
    why: spec.activeDeadlineSeconds can only be set or lowered
  - fields: [spec.tolerations]
    when: [toleration-removed]
    why: tolerations can only be added
  - fields: [spec.schedulingGates]
    when: [gate-added]
    why: scheduling gates can only be removed
  - fields: [spec.affinity, spec.nodeSelector]
    when: [not-gated]
  - fields: [spec.affinity.podAffinity, spec.affinity.podAntiAffinity]
    when: [gated]
  - fields: [spec.nodeSelector]
    when: [gated, had-value]
    why: a gated Pod's spec.nodeSelector can only be added to
  - fields: [spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution]
    when: [gated, node-affinity-loosened]
    why: a gated Pod's required node affinity can only gain expressions

# A claim is taken to be bound.
PersistentVolumeClaim:
  - fields: [spec.accessModes, spec.volumeMode, spec.selector, spec.resources.limits]
  - fields: [spec.storageClassName, spec.volumeName]
    when: [once-set]
  - fields: [spec.dataSource, spec.dataSourceRef]
    when: [still-set]
  - fields: [spec.resources.requests.storage]
    when: [claim-shrinks]
    why: a claim cannot shrink
  # https://github.com/kubernetes/kubernetes/blob/v1.34.3/plugin/pkg/admission/storage/persistentvolume/resize/admission.go
  - fields: [spec.resources.requests.storage]
    when: [claim-grows, class-cannot-expand]
    why: a claim can grow only in a storage class with allowVolumeExpansion
    forbidden: true

PersistentVolume:
  - fields: [spec.volumeMode]
  - fields: [spec.nodeAffinity]
    when: [once-set, no-beta-label-replaced]
  - fields: [spec.csi.controllerExpandSecretRef]
    when: [once-set]
  - except: [spec.csi.controllerExpandSecretRef]
    fields:
      - spec.awsElasticBlockStore
      - spec.azureDisk
      - spec.azureFile
      - spec.cephfs
      - spec.cinder
      - spec.csi
      - spec.fc
      - spec.flexVolume
      - spec.flocker
      - spec.gcePersistentDisk
      - spec.glusterfs
      - spec.hostPath
      - spec.iscsi
      - spec.local
      - spec.nfs
      - spec.photonPersistentDisk
      - spec.portworxVolume
      - spec.quobyte
      - spec.rbd
      - spec.scaleIO
      - spec.storageos
      - spec.vsphereVolume

Service:
  - fields: [spec.clusterIP]
    when: [has-cluster-ip, address-replaced]
  - fields: [spec.type]
    when: [headless-exposed]
    why: a headless Service cannot become a NodePort or LoadBalancer
  - fields: [spec.loadBalancerClass]
    when: [stays-load-balancer]

ConfigMap:
  - fields: [data, binaryData, immutable]
    when: [immutable]
    why: it is immutable
Secret:
  - fields: [type]
  - fields: [data, immutable]
    when: [immutable]
    why: it is immutable
ResourceQuota:
  - fields: [spec.scopes]
    when: [other-scopes]

# https://github.com/kubernetes/apiextensions-apiserver/blob/v0.34.3/pkg/apis/apiextensions/validation/validation.go
apiextensions.k8s.io/CustomResourceDefinition:
  - fields: [spec.scope, spec.names.kind]
  - fields: [spec.versions]
    when: [storage-version-dropped]
    why: the version in which objects are stored must stay until it is out of status.storedVersions

# https://github.com/kubernetes-sigs/kro/blob/v0.9.4/api/v1alpha1/resourcegraphdefinition_types.go
kro.run/ResourceGraphDefinition:
  - fields: [spec.schema.kind, spec.schema.apiVersion, spec.schema.group, spec.schema.scope]

# validation/validation.go of each group, in https://github.com/kubernetes/kubernetes/tree/v1.34.3/pkg/apis
discovery.k8s.io/EndpointSlice: [{fields: [addressType]}]
networking.k8s.io/IngressClass: [{fields: [spec.controller]}]
node.k8s.io/RuntimeClass: [{fields: [handler]}]
rbac.authorization.k8s.io/ClusterRoleBinding: [{fields: [roleRef]}]
rbac.authorization.k8s.io/RoleBinding: [{fields: [roleRef]}]
resource.k8s.io/ResourceClaim: [{fields: [spec]}]
resource.k8s.io/ResourceClaimTemplate: [{fields: [spec]}]
scheduling.k8s.io/PriorityClass: [{fields: [value, preemptionPolicy]}]
storage.k8s.io/CSIDriver: [{fields: [spec.attachRequired, spec.volumeLifecycleModes]}]
storage.k8s.io/StorageClass: [{fields: [provisioner, parameters, reclaimPolicy, volumeBindingMode]}]
storage.k8s.io/VolumeAttributesClass: [{fields: [driverName, parameters]}]
