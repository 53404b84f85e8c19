# What the API server fills in, for the fields that cannot change or that decide whether another can.
# Each key is the name of a Go struct, and holds the values of the fields that are left out of it.
# https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/apis/core/v1/defaults.go, and its namesakes in other groups

# Pods and their templates
PodSpec:
  dnsPolicy: ClusterFirst
  restartPolicy: Always
  schedulerName: default-scheduler
  securityContext: {}
  terminationGracePeriodSeconds: 30
Pod:
  spec.enableServiceLinks: true
Container:
  terminationMessagePath: /dev/termination-log
  terminationMessagePolicy: File
ContainerPort: {protocol: TCP}
Probe: {timeoutSeconds: 1, periodSeconds: 10, successThreshold: 1, failureThreshold: 3}
HTTPGetAction: {path: /, scheme: HTTP}
GRPCAction: {service: ""}
ObjectFieldSelector: {apiVersion: v1}
FileKeySelector: {optional: false}

# Volumes
ConfigMapVolumeSource: {defaultMode: 420}
DownwardAPIVolumeSource: {defaultMode: 420}
ProjectedVolumeSource: {defaultMode: 420}
SecretVolumeSource: {defaultMode: 420}
ServiceAccountTokenProjection: {expirationSeconds: 3600}
HostPathVolumeSource: {type: ""}
AzureDiskVolumeSource: {cachingMode: ReadWrite, fsType: ext4, kind: Shared, readOnly: false}
ISCSIVolumeSource: &iscsi {iscsiInterface: default}
ISCSIPersistentVolumeSource: *iscsi
RBDVolumeSource: &rbd {pool: rbd, user: admin, keyring: /etc/ceph/keyring}
RBDPersistentVolumeSource: *rbd
ScaleIOVolumeSource: &scaleio {storageMode: ThinProvisioned, fsType: xfs}
ScaleIOPersistentVolumeSource: *scaleio
PersistentVolumeClaimSpec: {volumeMode: Filesystem}
PersistentVolumeSpec: {volumeMode: Filesystem}
StorageClass: {reclaimPolicy: Delete, volumeBindingMode: Immediate}
CSIDriverSpec: {attachRequired: true, volumeLifecycleModes: [Persistent]}

# Workloads
StatefulSetSpec: {podManagementPolicy: OrderedReady}
JobSpec: {completionMode: NonIndexed, parallelism: 1}
PodFailurePolicyOnPodConditionsPattern: {status: "True"}

# Devices
DeviceSubRequest: {allocationMode: ExactCount}
ExactDeviceRequest: {allocationMode: ExactCount}
DeviceToleration: {operator: Equal}

# Others
PriorityClass: {preemptionPolicy: PreemptLowerPriority}
RoleRef: {apiGroup: rbac.authorization.k8s.io}
Secret: {type: Opaque}
ServiceSpec: {type: ClusterIP}
graphKind: {group: kro.run, scope: Namespaced}
