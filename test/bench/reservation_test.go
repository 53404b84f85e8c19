//go:build unix

package bench

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/test/testenv"
)

const (
	tenantCount           = 500
	applicationsPerTenant = 20
	// familySize is a top-level tenant and its sub-tenants.
	familySize = 10
)

// BenchmarkReservations audits 10,000 Cozystack applications in 500 tenants, beside the fleet of 10,000 objects.
func BenchmarkReservations(b *testing.B) {
	cloud := generateCloud(b)
	catalog := testenv.Shared(b, "data", "cozystack", "catalog")
	results := compare(b, auditFleet(b, "fleet", fleet(b, 10_000)), command{
		name:  "applications",
		dir:   cloud.dir,
		args:  []string{testenv.Binary(b), "--format", "json", "--snapshot", catalog, "."},
		check: cloud.check,
	})
	reportRatio(b, "x-fleet", results[1], results[0])
}

// size is in millicores, Mi of memory and Gi of storage.
type size struct{ cpu, memory, storage int }

func (s size) plus(t size) size {
	return size{s.cpu + t.cpu, s.memory + t.memory, s.storage + t.storage}
}

func (s size) amounts() finding.Amounts {
	return finding.Amounts{"cpu": fmt.Sprint(s.cpu, "m"), "memory": fmt.Sprint(s.memory, "Mi"), "storage": fmt.Sprint(s.storage, "Gi")}
}

// application returns the values of the i-th application, no two of them alike, and what they reserve.
func application(i int) (kind, values string, reserved size) {
	n, disk := 1+i%3, 1+i
	replicated := fmt.Sprintf("replicas: %d, size: %dGi, resourcesPreset: s1.small", n, disk)
	switch i % 10 {
	case 0, 1:
		return "Postgres", replicated + ", users: {app: {replication: false}}", size{n * 1000, n * 2048, n * disk}
	case 2:
		return "Redis", replicated + ", resources: {cpu: 300m}", size{n * 300, n * 2048, n * disk}
	case 3:
		return "Kafka", "kafka: {" + replicated + "}", size{n * 1000, n * 2048, n * disk}
	case 4:
		return "VMInstance", fmt.Sprintf("instanceType: u1.large, disks: [{name: app%d}]", i+2), size{2000, 8192, 0}
	case 5:
		return "VMInstance", fmt.Sprintf("instanceType: '', resources: {cpu: %d, sockets: 2, memory: %dMi}", n, 512+i), size{n * 2000, 512 + i, 0}
	case 6:
		return "VMDisk", fmt.Sprintf("storage: %dGi", disk), size{0, 0, disk}
	case 7:
		// The control plane reserves 7 cores and 5632Mi, and a u1.medium node 1 core and 4Gi.
		return "Kubernetes", fmt.Sprintf("nodeGroups: {md0: {maxReplicas: %d, diskSize: %dGi}}", n, disk), size{7000 + n*1000, 5632 + n*4096, n * disk}
	case 8:
		// Three keepers add 500m, 256Mi and 1Gi each, and a server has 2Gi of logs.
		return "ClickHouse", replicated, size{n*1000 + 1500, n*2048 + 768, n*(disk+2) + 3}
	default:
		return "MariaDB", replicated, size{n * 1000, n * 2048, n * disk}
	}
}

// cloud is a generated repository and the right answers for it.
type cloud struct {
	dir      string
	reserved map[string]size
	// over lists the namespaces whose budget is one millicore short.
	over []string
}

func generateCloud(b *testing.B) *cloud {
	b.Helper()
	c := &cloud{dir: b.TempDir(), reserved: map[string]size{}}
	for family := range tenantCount / familySize {
		name := fmt.Sprint("org", family)
		root := "tenant-" + name
		needed := c.writeApplications(b, root)
		for team := range familySize - 1 {
			namespace := fmt.Sprint(root, "-team", team)
			own := c.writeApplications(b, namespace)
			needed = needed.plus(own)
			// Every third team has no budget, and draws on its parent's.
			c.writeTenant(b, root, fmt.Sprint("team", team), own, team%3 != 0)
		}
		if family%5 == 0 {
			needed.cpu--
			c.over = append(c.over, root)
		}
		c.writeTenant(b, "tenant-root", name, needed, true)
	}
	slices.Sort(c.over)
	return c
}

const (
	objectForm = "apiVersion: apps.cozystack.io/v1alpha1\nkind: %s\nmetadata:\n  name: %s\n  namespace: %s\nspec: {%s}\n"
	// releaseForm is how the cluster stores an application.
	releaseForm = `apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: %[2]s
  namespace: %[3]s
  labels:
    apps.cozystack.io/application.group: apps.cozystack.io
    apps.cozystack.io/application.kind: %[1]s
spec:
  interval: 5m
  valuesFrom: [{kind: Secret, name: cozystack-values}]
  values: {%[4]s}
`
)

func (c *cloud) writeApplications(b *testing.B, namespace string) size {
	b.Helper()
	var total size
	var documents []string
	first := len(c.reserved) * applicationsPerTenant
	for i := first; i < first+applicationsPerTenant; i++ {
		kind, values, reserved := application(i)
		form := objectForm
		if i%7 == 0 {
			form = releaseForm
		}
		documents = append(documents, fmt.Sprintf(form, kind, fmt.Sprint("app", i), namespace, values))
		total = total.plus(reserved)
	}
	for i, group := range slices.Collect(slices.Chunk(documents, 3)) {
		c.write(b, namespace, fmt.Sprint("applications-", i), strings.Join(group, "---\n"))
	}
	c.reserved[namespace] = total
	return total
}

func (c *cloud) writeTenant(b *testing.B, parent, name string, budget size, bounded bool) {
	b.Helper()
	var values string
	if bounded {
		values = fmt.Sprintf("resourceQuotas: {cpu: %dm, memory: %dMi, storage: %dGi}", budget.cpu, budget.memory, budget.storage)
	}
	c.write(b, parent, "tenant-"+name, fmt.Sprintf(objectForm, "Tenant", name, parent, values))
}

func (c *cloud) write(b *testing.B, namespace, name, text string) {
	b.Helper()
	dir := filepath.Join(c.dir, namespace)
	if err := errors.Join(os.MkdirAll(dir, 0o750), os.WriteFile(filepath.Join(dir, name+".yaml"), []byte(text), 0o600)); err != nil {
		b.Fatal(err)
	}
}

func (c *cloud) check(b *testing.B, stdout []byte) {
	b.Helper()
	var got finding.Report
	if err := json.Unmarshal(stdout, &got); err != nil {
		b.Fatal(err)
	}
	// There is also a row for tenant-root, which holds only Tenants.
	if len(got.Reservations) != tenantCount+1 {
		b.Fatalf("%d namespaces, want %d", len(got.Reservations), tenantCount+1)
	}
	for _, row := range got.Reservations {
		for key, amount := range c.reserved[row.Namespace].amounts() {
			q, err := resource.ParseQuantity(cmp.Or(row.Reserved[key], "0"))
			if err != nil || !q.Equal(resource.MustParse(amount)) || !row.Complete {
				b.Fatalf("%s: %s is %q (complete: %t), want %s", row.Namespace, key, row.Reserved[key], row.Complete, amount)
			}
		}
	}
	var over []string
	for _, f := range got.Findings {
		if f.Rule != "reservation/over-budget" || f.Overrun.Excess != "1m" {
			b.Fatalf("unexpected finding: %s: %s", f.Rule, f.Message)
		}
		over = append(over, f.Overrun.Namespace)
	}
	if slices.Sort(over); !slices.Equal(over, c.over) {
		b.Fatalf("over budget: %v, want %v", over, c.over)
	}
}
