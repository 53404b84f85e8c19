# The measurement paths that AICR accepts in a recipe, by type and subtype.
# keys are read as Type.subtype.key. item_keys are read as Type.subtype[selector].key, and can be a selector's field.
# "*" stands for any key or subtype.
K8s:
  server:
    keys: [version, platform, goVersion]
  node:
    keys:
      - source-node
      - provider
      - provider-id
      - container-runtime-id
      - container-runtime-name
      - container-runtime-version
      - kubelet-version
      - kernel-version
      - operating-system
      - os-image
  image: {keys: ["*"]}
  policy: {keys: ["*"]}
  aks-gpu-pools:
    keys: [gpu-pool-count, gpu-pools, gpu-driver]
  gke-gpu-pools:
    keys: [gpu-pool-count, gpu-pools, gpu-driver-installation]
  oke-addons:
    keys: [addon-count, nvidia-gpu-plugin]
  oke-legacy-plugin:
    keys: [nvidia-gpu-device-plugin, daemonset]
  mariadb-operator:
    keys: [collection-state, api-available, api-version]
  percona-server-mongodb:
    keys: [collection-state, api-available, api-version]
  default-storage-class:
    keys: [collection-state, default-count, default-classes]
  slinky-slurm:
    keys:
      - api-available
      - api-version
      - collection-state
      - controller-count
      - detected
      - nodeset-count
      - loginset-count
      - restapi-count
      - accounting-count
    item_keys:
      - cluster-name
      - external
      - accounting-ref-present
      - partition-enabled
      - id
      - kind
      - namespace
      - name
      - api-version
      - controller-id
GPU:
  hardware:
    keys: [gpu-present, gpu-count, driver-loaded, detection-source, model]
OS:
  release: {keys: ["*"]}
  sysctl: {keys: ["*"]}
  grub: {keys: ["*"]}
  kmod: {keys: ["*"]}
  extensions: {keys: ["*"]}
SystemD:
  "*": {keys: ["*"]}
NodeTopology:
  summary:
    keys: [node-count, taint-count, label-count]
  label: {keys: ["*"]}
  taint: {keys: ["*"]}
NetworkTopology:
  identity:
    keys: [pf-count, rail-count]
  capabilities:
    keys: [sriov, rdma, ib]
  kernel-modules: {keys: ["*"]}
  pfs:
    item_keys:
      - pciAddress
      - deviceID
      - psid
      - partNumber
      - rdmaDevice
      - networkInterface
      - model
      - connectedGPU
      - gpuProximity
      - rail
      - numaNode
      - traffic
