//go:build unix

package bench

import (
	"encoding/json"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/test/testenv"
)

// BenchmarkPlacement places 150,000 pods on 5,000 nodes, which is Kubernetes' own limit: once on declared pools, and once on
// the Nodes of a snapshot. It fails if either adds more than four times the 10,000-object fleet's time, or 300 MB, to the
// same run without nodes.
func BenchmarkPlacement(b *testing.B) {
	cluster := newLargeCluster()
	dir := cluster.write(b)
	withoutNodes := auditPlacement(b, "no-nodes", dir, func(b *testing.B, got *finding.Report) {
		if got.Summary.Objects != len(cluster.apps)+daemonSets || len(got.Placement) > 0 || got.Summary.Errors > 0 {
			b.Fatalf("%d rows, and %+v", len(got.Placement), got.Summary)
		}
	}, "apps")
	measured := []command{
		auditPlacement(b, "pools", dir, cluster.check, "--config", "pools.yaml", "apps"),
		auditPlacement(b, "snapshot", dir, cluster.check, "--snapshot", "nodes.yaml", "apps"),
	}
	results := compare(b, measured[0], measured[1], withoutNodes, auditFleet(b, "fleet", fleet(b, 10_000)))
	without, yardstick := results[2], results[3]
	for i, c := range measured {
		added := measurement{wall: results[i].wall - without.wall, megabytes: results[i].megabytes - without.megabytes}
		reportRatio(b, c.name+"-added-x-fleet", added, yardstick)
		if added.wall > 4*yardstick.wall || added.megabytes > 300 {
			b.Errorf("%s adds %v and %.0f MB, and the fleet takes %v", c.name, added.wall, added.megabytes, yardstick.wall)
		}
	}
}

// BenchmarkPlacementOfMostReplicas gives one Deployment 2147483647 replicas, alone and among the workloads of the large
// cluster. It fails if either takes over 1.5 times as long as with one replica.
func BenchmarkPlacementOfMostReplicas(b *testing.B) {
	dir := newLargeCluster().write(b)
	run := func(name string, replicas int, want finding.PlacementStatus, others ...string) command {
		file := fmt.Sprint(replicas, ".yaml")
		writeFile(b, filepath.Join(dir, file), app{namespace: "shop", name: "web", replicas: replicas, millicores: 100, mebibytes: 64}.manifest())
		return auditPlacement(b, name, dir, func(b *testing.B, got *finding.Report) {
			i := slices.IndexFunc(got.Placement, func(row finding.Placement) bool { return row.Workload == "Deployment/shop/web" })
			if i < 0 || got.Placement[i].Status != want || got.Placement[i].Pods != replicas {
				b.Fatalf("%s: no row says %s of %d pods", name, want, replicas)
			}
		}, slices.Concat([]string{"--config", "pools.yaml", file}, others)...)
	}
	commands := []command{
		run("alone", math.MaxInt32, finding.Unschedulable), run("alone-one", 1, finding.Fits),
		run("among", math.MaxInt32, finding.Unschedulable, "apps"), run("among-one", 1, finding.Fits, "apps"),
	}
	results := compare(b, commands...)
	for i := 0; i < len(commands); i += 2 {
		reportRatio(b, commands[i].name+"-x-one", results[i], results[i+1])
		if results[i].wall > results[i+1].wall*3/2 {
			b.Errorf("%s takes %v, and with one replica %v", commands[i].name, results[i].wall, results[i+1].wall)
		}
	}
}

func auditPlacement(b *testing.B, name, dir string, check func(*testing.B, *finding.Report), args ...string) command {
	b.Helper()
	return command{
		name: name, dir: dir, args: slices.Concat([]string{testenv.Binary(b), "--format", "json"}, args),
		check: func(b *testing.B, stdout []byte) {
			var got finding.Report
			if err := json.Unmarshal(stdout, &got); err != nil {
				b.Fatal(err)
			}
			check(b, &got)
		},
	}
}

// check requires that everything fits, and adds up the witness on each node.
func (c largeCluster) check(b *testing.B, got *finding.Report) {
	rows := map[string]finding.Placement{}
	pods := 0
	for _, row := range got.Placement {
		if row.Status != finding.Fits {
			b.Fatalf("%s is %s (%s)", row.Workload, row.Status, row.Reason)
		}
		rows[row.Workload] = row
		pods += row.Pods
	}
	if len(rows) != len(c.apps)+daemonSets || pods != 150_000 || len(got.NodePools) != nodePools || got.Summary.Errors > 0 {
		b.Fatalf("%d rows of %d pods, %d pools and %d errors", len(rows), pods, len(got.NodePools), got.Summary.Errors)
	}
	free := c.freeBesideDaemons()
	for _, a := range c.apps {
		witness := rows["Deployment/"+a.namespace+"/"+a.name].Nodes
		placed := 0
		for name, n := range witness {
			node := free[name]
			if node == nil || !a.runsOn(node.pool) || n > 1 && strings.Contains(a.constraint, "podAntiAffinity") {
				b.Fatalf("%s may not have %d pods on %s", a.name, n, name)
			}
			node.millicores -= n * a.millicores
			node.mebibytes -= n * a.mebibytes
			node.pods -= n
			if min(node.millicores, node.mebibytes, node.pods) < 0 {
				b.Fatalf("%s is overfull: %+v", name, *node)
			}
			placed += n
		}
		if placed != a.replicas {
			b.Fatalf("%s has %d pods, and its witness %d", a.name, a.replicas, placed)
		}
	}
}
