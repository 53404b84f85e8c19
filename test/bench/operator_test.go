//go:build unix

package bench

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/test/testenv"
)

// BenchmarkOperators gives 10,000 instances of built-in kinds their parts, beside the 10,000-object fleet. A pool looks up
// its Kafka, a Kafka its pools, and a Prometheus all Deployments. It fails unless that takes at most twice the fleet's time, in under 400 MB.
func BenchmarkOperators(b *testing.B) {
	const namespaces, setsPerNamespace = 500, 4
	dir := b.TempDir()
	writeFile(b, filepath.Join(dir, "operator.yaml"), prometheusOperator)
	for n := range namespaces {
		var text strings.Builder
		fmt.Fprintf(&text, teamOfOperators, n)
		for i := range setsPerNamespace {
			fmt.Fprintf(&text, fiveInstances, n, i)
		}
		writeFile(b, filepath.Join(dir, fmt.Sprintf("team-%d.yaml", n)), text.String())
	}
	instances := command{name: "instances", dir: dir, args: []string{testenv.Binary(b), "--format", "json", "."}}
	instances.check = func(b *testing.B, stdout []byte) {
		var got finding.Report
		if err := json.Unmarshal(stdout, &got); err != nil || len(got.Reservations) != namespaces || got.Summary.Errors > 0 {
			b.Fatalf("%d namespaces and %d errors: %v", len(got.Reservations), got.Summary.Errors, err)
		}
		for _, row := range got.Reservations {
			// The Deployment's 100m, and four times 3 x 500m + 2 x (200m + 10m) + 3 x 1 + 100m + 3 x 250m.
			if !row.Complete || row.Total["requests.cpu"] != "23180m" || row.Total["persistentvolumeclaims"] != "44" {
				b.Fatalf("%s: complete is %t, and the total %v", row.Namespace, row.Complete, row.Total)
			}
		}
	}
	results := compareOver(b, 31, instances, auditFleet(b, "fleet", fleet(b, 10_000)))
	reportRatio(b, "x-fleet", results[0], results[1])
	if ratio := results[0].wall.Seconds() / results[1].wall.Seconds(); ratio > 2 || results[0].megabytes >= 400 {
		b.Errorf("the instances take %.2f times the fleet's time and %.0f MB", ratio, results[0].megabytes)
	}
}

const prometheusOperator = `apiVersion: apps/v1
kind: Deployment
metadata: {name: prometheus-operator, namespace: team-0}
spec:
  replicas: 0
  template: {spec: {containers: [{name: operator, image: operator, args: [--prometheus-config-reloader=reloader]}]}}
`

const teamOfOperators = `apiVersion: v1
kind: ResourceQuota
metadata: {name: compute, namespace: team-%[1]d}
spec: {hard: {requests.cpu: "40", requests.storage: 2Ti}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: team-%[1]d}
spec:
  template: {spec: {containers: [{name: web, image: web, args: [--port=80], resources: {requests: {cpu: 100m}}}]}}
`

const fiveInstances = `---
apiVersion: postgresql.cnpg.io/v1
kind: Cluster
metadata: {name: db-%[2]d, namespace: team-%[1]d}
spec:
  instances: 3
  resources: {requests: {cpu: 500m, memory: 1Gi}, limits: {memory: 1Gi}}
  storage: {size: 20Gi}
---
apiVersion: monitoring.coreos.com/v1
kind: Prometheus
metadata: {name: metrics-%[2]d, namespace: team-%[1]d}
spec:
  replicas: 2
  resources: {requests: {cpu: 200m, memory: 2Gi}}
  storage: {volumeClaimTemplate: {spec: {resources: {requests: {storage: 50Gi}}}}}
---
apiVersion: kafka.strimzi.io/v1
kind: Kafka
metadata: {name: events-%[2]d, namespace: team-%[1]d}
spec:
  kafka: {resources: {requests: {cpu: "1", memory: 4Gi}}}
  entityOperator: {topicOperator: {resources: {requests: {cpu: 100m, memory: 256Mi}}}}
---
apiVersion: kafka.strimzi.io/v1
kind: KafkaNodePool
metadata: {name: brokers-%[2]d, namespace: team-%[1]d, labels: {strimzi.io/cluster: events-%[2]d}}
spec:
  replicas: 3
  roles: [broker, controller]
  storage: {type: persistent-claim, size: 100Gi}
---
apiVersion: elasticsearch.k8s.elastic.co/v1
kind: Elasticsearch
metadata: {name: search-%[2]d, namespace: team-%[1]d}
spec:
  version: 9.0.0
  nodeSets:
    - name: data
      count: 3
      podTemplate: {spec: {containers: [{name: elasticsearch, resources: {requests: {cpu: 250m, memory: 2Gi}}}]}}
`
