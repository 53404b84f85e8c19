# What each built-in declaration reserves, worked out from the formulas in docs/reservations.md. No schema is used, so
# every case spells out what it reads: `values` holds what its cases share, and `with` replaces top-level fields.
MariaDB: &replicated
  values: {replicas: 3, resourcesPreset: s1.small, resources: {}, size: 7Gi, external: false}
  cases:
    - want: {cpu: 3, memory: 6Gi, storage: 21Gi}
    - with: {resources: {cpu: 100m, memory: null}, external: true}
      want: {cpu: 300m, memory: 6Gi, storage: 21Gi, services.loadbalancers: 1}
    - with: {resources: {memory: 1.5Gi}, size: 20.5Gi}
      want: {cpu: 3, memory: 4608Mi, storage: 62976Mi}
    - {with: {replicas: 0}, want: {}}
    - {with: {replicas: -1, size: -1Gi}, fails: replicas is negative}
    - {with: {replicas: 0, size: -1Gi}, fails: '"-1Gi" is negative'}
    - {with: {resourcesPreset: s9.small, resources: {cpu: 1, memory: 1Gi}}, fails: no preset "s9.small"}
Qdrant: *replicated
RabbitMQ: *replicated
Redis: *replicated
Postgres:
  values: {replicas: 2, resourcesPreset: c1.small, size: 5Gi, external: false}
  cases:
    - {with: {external: true}, want: {cpu: 2, memory: 2Gi, storage: 10Gi, services.loadbalancers: 1}}
    - {with: {autoscaling: {enabled: true}}, want: {cpu: 6, memory: 6Gi, storage: 30Gi}}
    - {with: {autoscaling: {enabled: true, maxReplicas: 4}}, want: {cpu: 4, memory: 4Gi, storage: 20Gi}}
    - {with: {autoscaling: {enabled: true, maxReplicas: 1}}, want: {cpu: 2, memory: 2Gi, storage: 10Gi}}
    - {with: {autoscaling: {maxReplicas: 9}}, want: {cpu: 2, memory: 2Gi, storage: 10Gi}}
    - {with: {autoscaling: null}, want: {cpu: 2, memory: 2Gi, storage: 10Gi}}
    - {with: {autoscaling: {enabled: true, maxReplicas: -1}}, fails: maxReplicas is negative}
NATS:
  values: {replicas: 3, resourcesPreset: c1.small, jetstream: {enabled: true, size: 2Gi}, external: false}
  cases:
    - want: {cpu: 3, memory: 3Gi, storage: 6Gi}
    - {with: {jetstream: {enabled: false}, external: true}, want: {cpu: 3, memory: 3Gi, services.loadbalancers: 1}}
OpenBAO:
  values: {replicas: 0, resourcesPreset: c1.small, size: 1Gi, external: true, ui: false}
  cases:
    - want: {cpu: 1, memory: 1Gi, storage: 1Gi, services.loadbalancers: 1}
    - {with: {replicas: 2, ui: true}, want: {cpu: 2, memory: 2Gi, storage: 2Gi, services.loadbalancers: 4}}
    - {with: {replicas: 2, ui: true, external: false}, want: {cpu: 2, memory: 2Gi, storage: 2Gi}}
OpenSearch:
  values: {replicas: 2, resourcesPreset: c1.small, size: 4Gi, external: true, dashboards: {enabled: false, resourcesPreset: none}}
  cases:
    - want: {cpu: 2, memory: 2Gi, storage: 8Gi, services.loadbalancers: 1}
    - with: {dashboards: {enabled: true, replicas: 0, resourcesPreset: u1.small, resources: {cpu: 500m}}}
      want: {cpu: 2500m, memory: 6Gi, storage: 8Gi, services.loadbalancers: 2}
    - {with: {dashboards: {enabled: true, replicas: -2}}, fails: dashboards.replicas is negative}
ClickHouse:
  values: {replicas: 2, shards: 3, resourcesPreset: c1.small, size: 4Gi, logStorageSize: 1Gi, clickhouseKeeper: {enabled: false}}
  cases:
    - want: {cpu: 6, memory: 6Gi, storage: 30Gi}
    - with: {resources: {memory: 2Gi}, clickhouseKeeper: {enabled: true, replicas: 3, resourcesPreset: t1.nano, size: 2Gi}}
      want: {cpu: 6750m, memory: 18Gi, storage: 36Gi}
    - {with: {replicas: -2, shards: -3}, fails: replicas is negative}
Kafka:
  values: {kafka: {replicas: 4, resourcesPreset: c1.small, size: 3Gi}, zookeeper: {replicas: 3}, external: true}
  cases:
    - want: {cpu: 4, memory: 4Gi, storage: 12Gi, services.loadbalancers: 5}
MongoDB:
  values:
    {replicas: 3, resourcesPreset: c1.small, size: 2Gi, external: true, sharding: false,
     shardingConfig: {shards: [{replicas: 1, size: 5Gi}, {replicas: 3, size: 1Gi}]}}
  cases:
    - want: {cpu: 3, memory: 3Gi, storage: 6Gi, services.loadbalancers: 3}
    - {with: {sharding: true}, want: {cpu: 4, memory: 4Gi, storage: 8Gi, services.loadbalancers: 1}}
    - {with: {sharding: true, shardingConfig: {shards: []}, external: false}, want: {}}
    - {with: {sharding: true, shardingConfig: {shards: [{replicas: 3, size: 1Gi}, {replicas: -1, size: 0}]}}, fails: negative}
FoundationDB:
  values: {resourcesPreset: c1.small, storage: {size: 2Gi}, cluster: {processCounts: {storage: 4, stateless: -1, cluster_controller: 1}}}
  cases:
    - want: {cpu: 5, memory: 5Gi, storage: 8Gi}
    - {with: {cluster: {processCounts: {storage: -1, stateless: 2, cluster_controller: -1}}}, want: {cpu: 2, memory: 2Gi}}
Harbor:
  values:
    {core: {resourcesPreset: c1.small}, registry: {resourcesPreset: s1.small}, jobservice: {resourcesPreset: u1.nano},
     trivy: {enabled: false, resourcesPreset: none}, database: {replicas: 2, size: 3Gi}, redis: {replicas: 3, size: 1Gi}}
  cases:
    - want: {cpu: 3250m, memory: 6Gi, storage: 9Gi}
    - {with: {trivy: {enabled: true, resourcesPreset: c1.small, size: 4Gi}}, want: {cpu: 4250m, memory: 7Gi, storage: 13Gi}}
HTTPCache:
  values: {haproxy: {replicas: 1, resourcesPreset: c1.small}, nginx: {replicas: 3, resourcesPreset: s1.small}, size: 2Gi, external: true}
  cases:
    - want: {cpu: 4, memory: 7Gi, storage: 6Gi, services.loadbalancers: 1}
TCPBalancer:
  values: {replicas: 2, resourcesPreset: c1.small, external: true}
  cases:
    - want: {cpu: 2, memory: 2Gi, services.loadbalancers: 1}
VPN:
  values: {replicas: 2, resourcesPreset: c1.small, external: false, externalIPs: []}
  cases:
    - want: {cpu: 2, memory: 2Gi, services.loadbalancers: 1}
    - {with: {external: true, externalIPs: [192.0.2.1]}, want: {cpu: 2, memory: 2Gi}}
ExternalDNS:
  values: {resourcesPreset: c1.small, resources: {memory: 64Mi}}
  cases:
    - want: {cpu: 1, memory: 64Mi}
Monitoring:
  values: {metricsStorages: [{storage: 1Gi}, {storage: 2Gi}], logsStorages: [{storage: 4Gi}], alerta: {storage: 8Gi}, grafana: {db: {size: 16Gi}}}
  cases:
    - want: {storage: 31Gi}
    - {with: {logsStorages: [{storage: -1Gi}]}, fails: is negative}
VMDisk:
  values: {storage: 9Gi}
  cases:
    - want: {storage: 9Gi}
    - {with: {storage: 4GB}, fails: '"4GB" is not a quantity'}
VMInstance:
  values: {instanceType: shared, external: false}
  cases:
    - want: {cpu: 2, memory: 8Gi}
    - {with: {instanceType: pinned, external: true}, want: {dedicated-cpu: 3, hugepages-1Gi: 4Gi, services.loadbalancers: 1}}
    - {with: {instanceType: thin, resources: {cpu: 4, memory: null}}, want: {cpu: 1, overcommitted-memory: 2Gi}}
    - {with: {instanceType: "", resources: {cpu: "+2", sockets: "1e1", memory: 1M}}, want: {cpu: 20, memory: 1M}}
    - {with: {resources: {cpu: "2.0", sockets: 1, memory: 1Gi}}, want: {cpu: 2, memory: 1Gi}}
    - {with: {resources: {cpu: 4294967295, sockets: 4294967295, memory: 1Gi}}, want: {cpu: "18446744065119617025", memory: 1Gi}}
    - {with: {resources: {cpu: 4294967296}}, fails: not a whole number}
    - {with: {resources: {cpu: "010"}}, fails: not a whole number}
    - {with: {resources: {cpu: ""}}, fails: 'resources.cpu is "", not a whole number'}
    - {with: {resources: {cpu: 2000m}}, fails: not a whole number}
    - {with: {resources: {sockets: "1.5"}}, fails: not a whole number}
    - {with: {resources: {sockets: 0}}, fails: not a whole number}
    - {with: {resources: {cpu: 1, sockets: 1, memory: 999k}}, fails: below 1M}
    - {with: {resources: {cpu: 1, sockets: 1}}, fails: needs all of}
    - {with: {resources: {memory: 1Gi}}, fails: needs all of}
    - {with: {instanceType: ""}, fails: no instance type ""}
    - {with: {instanceType: oddpages}, fails: hugepage size}
KubernetesNodes:
  values: {minReplicas: 0, maxReplicas: 3, instanceType: shared, diskSize: 10Gi}
  cases:
    - want: {cpu: 6, memory: 24Gi, storage: 30Gi}
    - {with: {minReplicas: 4, instanceType: pinned, diskSize: ""}, want: {dedicated-cpu: 12, hugepages-1Gi: 16Gi, storage: 80Gi}}
    - {with: {resources: {cpu: 0, memory: 0}, diskSize: 0}, want: {cpu: 6, memory: 24Gi, storage: 60Gi}}
    - {with: {resources: {cpu: "4", memory: 1Gi}, instanceType: none}, want: {cpu: 12, memory: 3Gi, storage: 30Gi}}
    - {with: {maxReplicas: 0, instanceType: none}, want: {}}
    - {with: {substrate: proxmox, resources: {cpu: 1}}, want: {}}
    - {with: {maxReplicas: 0, resources: {cpu: 1}}, fails: both cpu and memory}
    - {with: {resources: {cpu: "0", memory: 1Gi}}, fails: not a whole number}
    - {with: {maxReplicas: -1}, fails: is negative}
    - {with: {instanceType: oddpages}, fails: hugepage size}
ComputePlane:
  values: {nodeGroups: {}}
  cases:
    - want: {cpu: 10, memory: 40Gi, storage: 200Gi}
    - with:
        nodeGroups:
          a: {minReplicas: 0, maxReplicas: 2, instanceType: thin, diskSize: 1Gi}
          b: {minReplicas: 1, maxReplicas: 1, instanceType: shared}
      want: {cpu: 4, memory: 8Gi, overcommitted-memory: 4Gi, storage: 22Gi}
    - {with: {nodeGroups: {gpu: {minReplicas: 0, maxReplicas: 1, resources: {cpu: 1}}}}, fails: nodeGroups.gpu.resources needs}
Kubernetes:
  values:
    addons: {ingressNginx: {enabled: true, exposeMethod: Proxied}}
    controlPlane:
      replicas: 2
      apiServer: {resourcesPreset: c1.small, resources: {cpu: 2}}
      controllerManager: {resourcesPreset: c1.small}
      scheduler: {resourcesPreset: s1.small}
      konnectivity: {server: {resourcesPreset: u1.small}}
  cases:
    - want: {cpu: 10, memory: 16Gi}
    - {with: {nodeGroups: {}}, want: {cpu: 20, memory: 56Gi, storage: 200Gi}}
    - {with: {substrate: proxmox}, want: {cpu: 10, memory: 16Gi, services.loadbalancers: 1}}
    - with: {addons: {ingressNginx: {enabled: true, exposeMethod: LoadBalancer}}}
      want: {cpu: 10, memory: 16Gi, services.loadbalancers: 1}
    - {with: {addons: {ingressNginx: {enabled: false, exposeMethod: LoadBalancer}}}, want: {cpu: 10, memory: 16Gi}}
BootBox: &exempt
  values: {replicas: 5, size: 100Gi, resourcesPreset: none}
  cases:
    - want: {}
Bucket: *exempt
Etcd: *exempt
Gateway: *exempt
Info: *exempt
Ingress: *exempt
SeaweedFS: *exempt
Tenant: *exempt
VirtualPrivateCloud: *exempt
