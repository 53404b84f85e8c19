//go:build unix

package bench

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"
)

const (
	nodePools    = 20
	nodesPerPool = 250
	// The pools from firstDedicated on are tainted.
	firstDedicated = 16

	daemonSets       = 10
	daemonMillicores = 100
	daemonMebibytes  = 128
)

// largeCluster is 5,000 nodes, each with a pod of 10 DaemonSets, and 10,000 Deployments of 100,000 pods. Together they
// request about four fifths of the cpu.
type largeCluster struct {
	pools []nodePool
	apps  []app
}

type nodePool struct {
	name, disk string
	cores      int
	dedicated  bool
}

// app is a Deployment.
type app struct {
	namespace, name                 string
	replicas, millicores, mebibytes int
	// pool and disk are what it selects, if anything. It tolerates the taint of its pool.
	pool, disk string
	// constraint is its anti-affinity or spread, as a line of the pod spec.
	constraint string
}

// freeRoom is what a node has left.
type freeRoom struct {
	pool                        nodePool
	millicores, mebibytes, pods int
}

func newLargeCluster() largeCluster {
	var c largeCluster
	for i := range nodePools {
		pool := nodePool{name: fmt.Sprint("pool", i), disk: []string{"ssd", "hdd", "nvme"}[i%3], cores: []int{8, 12, 16, 32}[i%4]}
		if i >= firstDedicated {
			pool.cores, pool.dedicated = 16, true
		}
		c.pools = append(c.pools, pool)
	}
	dice := rand.New(rand.NewPCG(1, 1))
	for i := range 10_000 {
		a := app{namespace: fmt.Sprint("team-", i/20), name: fmt.Sprint("app-", i), replicas: []int{1, 2, 2, 3, 3, 4, 5, 10, 20, 50}[i%10]}
		a.millicores = []int{50, 100, 200, 250, 400, 500, 750, 2000}[dice.IntN(8)] + 10*dice.IntN(20)
		a.mebibytes = a.millicores * (1 + dice.IntN(4))
		switch share := dice.IntN(100); {
		case share < 17:
			a.pool = c.pools[firstDedicated+dice.IntN(nodePools-firstDedicated)].name
		case share < 22:
			a.pool = c.pools[dice.IntN(firstDedicated)].name
		case share < 42:
			a.disk = c.pools[dice.IntN(3)].disk
		}
		if i/10%10 == 0 {
			a.constraint = fmt.Sprintf([]string{apartByHost, spreadByZone, apartByHost, spreadByHost}[dice.IntN(4)], a.name)
		}
		c.apps = append(c.apps, a)
	}
	return c
}

const (
	apartByHost  = "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: %s}}}]}}"
	spreadByZone = "topologySpreadConstraints: [{topologyKey: topology.kubernetes.io/zone, maxSkew: 1, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: %s}}}]"
	spreadByHost = "topologySpreadConstraints: [{topologyKey: kubernetes.io/hostname, maxSkew: 2, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: %s}}}]"
)

func (a app) runsOn(pool nodePool) bool {
	return a.pool == pool.name || a.pool == "" && !pool.dedicated && (a.disk == "" || a.disk == pool.disk)
}

func (c largeCluster) freeBesideDaemons() map[string]*freeRoom {
	free := map[string]*freeRoom{}
	for _, pool := range c.pools {
		for i := range nodesPerPool {
			free[fmt.Sprint(pool.name, "-", i)] = &freeRoom{
				pool: pool, millicores: 1000*pool.cores - daemonSets*daemonMillicores, mebibytes: 4096*pool.cores - daemonSets*daemonMebibytes, pods: 110 - daemonSets,
			}
		}
	}
	return free
}

// write returns a directory with the workloads in apps, and the same nodes twice: as the configuration pools.yaml, and as
// the snapshot nodes.yaml.
func (c largeCluster) write(b *testing.B) string {
	b.Helper()
	files := map[string][]string{"pools.yaml": {"apiVersion: audit.k8s.local/v1alpha1\nkind: Audit\nspec:\n  nodePools:\n"}}
	add := func(file, text string) { files[file] = append(files[file], text) }
	for _, pool := range c.pools {
		taints := ""
		if pool.dedicated {
			taints = fmt.Sprintf("{key: dedicated, value: %s, effect: NoSchedule}", pool.name)
		}
		add("pools.yaml", fmt.Sprintf(declaredPool, pool.name, pool.disk, pool.cores, 4*pool.cores, taints, nodesPerPool))
		for i := range nodesPerPool {
			add("nodes.yaml", fmt.Sprintf(snapshotNode, pool.name, pool.disk, pool.cores, 4*pool.cores, taints, i, 'a'+i%3))
		}
	}
	for i := range daemonSets {
		add("apps/agents.yaml", fmt.Sprintf(agentOnEveryNode, i, daemonMillicores, daemonMebibytes, 9100+i))
	}
	for _, a := range c.apps {
		add("apps/"+a.namespace+".yaml", a.manifest())
	}
	dir := b.TempDir()
	for name, parts := range files {
		writeFile(b, filepath.Join(dir, name), strings.Join(parts, ""))
	}
	return dir
}

func (a app) manifest() string {
	lines := []string{a.constraint}
	if a.pool != "" {
		lines = append(lines, "nodeSelector: {pool: "+a.pool+"}", "tolerations: [{key: dedicated, value: "+a.pool+"}]")
	}
	if a.disk != "" {
		lines = append(lines, "nodeSelector: {disk: "+a.disk+"}")
	}
	return fmt.Sprintf(placedDeployment, a.name, a.namespace, a.replicas, a.millicores, a.mebibytes, strings.Join(lines, "\n      "))
}

const declaredPool = `    - name: %[1]s
      count: %[6]d
      allocatable: {cpu: %[3]d, memory: %[4]dGi}
      labels: {pool: %[1]s, disk: %[2]s}
      taints: [%[5]s]
      zones: [a, b, c]
`

const snapshotNode = `---
apiVersion: v1
kind: Node
metadata:
  name: %[1]s-%[6]d
  labels:
    pool: %[1]s
    disk: %[2]s
    eks.amazonaws.com/nodegroup: %[1]s
    kubernetes.io/hostname: %[1]s-%[6]d
    kubernetes.io/os: linux
    topology.kubernetes.io/zone: %[7]c
spec: {taints: [%[5]s]}
status:
  allocatable: {cpu: "%[3]d", memory: %[4]dGi, pods: "110"}
`

const agentOnEveryNode = `---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: agent-%[1]d, namespace: agents}
spec:
  selector: {matchLabels: {app: agent-%[1]d}}
  template:
    metadata: {labels: {app: agent-%[1]d}}
    spec:
      tolerations: [{operator: Exists}]
      containers:
        - {name: agent, image: agent, resources: {requests: {cpu: %[2]dm, memory: %[3]dMi}}, ports: [{containerPort: %[4]d, hostPort: %[4]d}]}
`

const placedDeployment = `---
apiVersion: apps/v1
kind: Deployment
metadata: {name: %[1]s, namespace: %[2]s}
spec:
  replicas: %[3]d
  selector: {matchLabels: {app: %[1]s}}
  template:
    metadata: {labels: {app: %[1]s}}
    spec:
      containers: [{name: app, image: app, resources: {requests: {cpu: %[4]dm, memory: %[5]dMi}}}]
      %[6]s
`
