//go:build unix

package bench

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/test/testenv"
)

// BenchmarkGraph expands 1,000 instances of a five-resource definition, beside the 10,000-object fleet.
// The target is at most twice the fleet's time, in under 400 MB.
func BenchmarkGraph(b *testing.B) {
	const namespaces, perNamespace = 100, 10
	dir := b.TempDir()
	files := map[string]string{"definition.yaml": fiveResources}
	for n := range namespaces {
		var text strings.Builder
		fmt.Fprintf(&text, "apiVersion: v1\nkind: ResourceQuota\nmetadata: {name: compute, namespace: team-%d}\nspec: {hard: {requests.cpu: \"20\"}}\n", n)
		for i := range perNamespace {
			fmt.Fprintf(&text, "---\napiVersion: kro.run/v1\nkind: Site\nmetadata: {name: site-%d, namespace: team-%d}\n"+
				"spec: {image: \"registry.example/site:%[2]d.%[1]d\", replicas: %[3]d}\n", i, n, i+1)
		}
		files[fmt.Sprintf("team-%d.yaml", n)] = text.String()
	}
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			b.Fatal(err)
		}
	}
	instances := command{name: "instances", dir: dir, args: []string{testenv.Binary(b), "--format", "json", "."}}
	instances.check = func(b *testing.B, stdout []byte) {
		var got finding.Report
		if err := json.Unmarshal(stdout, &got); err != nil || len(got.Reservations) != namespaces || got.Summary.Errors > 0 {
			b.Fatalf("%d namespaces and %d errors: %v", len(got.Reservations), got.Summary.Errors, err)
		}
		for _, row := range got.Reservations {
			// 1 + 2 + ... + 10 replicas of 100m.
			if !row.Complete || row.Total["requests.cpu"] != "5500m" || row.Total["services"] != "10" {
				b.Fatalf("%s: complete is %t, and the total %v", row.Namespace, row.Complete, row.Total)
			}
		}
	}
	times := compare(b, instances, auditFleet(b, "fleet", fleet(b, 10_000)))
	reportRatio(b, "instances/fleet", times[0], times[1])
}

const fiveResources = `apiVersion: kro.run/v1alpha1
kind: ResourceGraphDefinition
metadata: {name: site}
spec:
  schema:
    apiVersion: v1
    kind: Site
    spec:
      image: string | required=true
      replicas: integer | default=1 maximum=20
      port: integer | default=8080
      cpu: string | default="100m"
  resources:
    - id: account
      template: {apiVersion: v1, kind: ServiceAccount, metadata: {name: "${schema.metadata.name}"}}
    - id: settings
      template:
        apiVersion: v1
        kind: ConfigMap
        metadata: {name: "${schema.metadata.name}"}
        data: {listen: ":${string(schema.spec.port)}"}
    - id: deployment
      template:
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: "${schema.metadata.name}"}
        spec:
          replicas: ${schema.spec.replicas}
          selector: {matchLabels: {app: "${schema.metadata.name}"}}
          template:
            metadata: {labels: {app: "${schema.metadata.name}"}}
            spec:
              serviceAccountName: ${account.metadata.name}
              containers:
                - name: main
                  image: ${schema.spec.image}
                  env: [{name: OWNER, value: "${schema.metadata.uid}"}]
                  envFrom: [{configMapRef: {name: "${settings.metadata.name}"}}]
                  resources: {requests: {cpu: "${schema.spec.cpu}", memory: 64Mi}}
    - id: service
      template:
        apiVersion: v1
        kind: Service
        metadata: {name: "${schema.metadata.name}"}
        spec:
          selector: ${deployment.spec.selector.matchLabels}
          ports: [{port: "${schema.spec.port}"}]
    - id: ingress
      template:
        apiVersion: networking.k8s.io/v1
        kind: Ingress
        metadata: {name: "${schema.metadata.name}"}
        spec:
          defaultBackend:
            service: {name: "${service.metadata.name}", port: {number: "${service.spec.ports[0].port}"}}
`
