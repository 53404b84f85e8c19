# The namespaced resources of the built-in API groups, which `count/<resource>.<group>` can limit.
"": [configmaps, endpoints, limitranges, persistentvolumeclaims, pods, podtemplates, replicationcontrollers,
     resourcequotas, secrets, serviceaccounts, services]
apps: [controllerrevisions, daemonsets, deployments, replicasets, statefulsets]
autoscaling: [horizontalpodautoscalers]
batch: [cronjobs, jobs]
coordination.k8s.io: [leases]
discovery.k8s.io: [endpointslices]
events.k8s.io: []
networking.k8s.io: [ingresses, networkpolicies]
policy: [poddisruptionbudgets]
rbac.authorization.k8s.io: [rolebindings, roles]
