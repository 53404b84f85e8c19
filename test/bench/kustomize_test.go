//go:build unix

package bench

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/test/testenv"
)

const (
	overlays = 20
	// apps of four objects each make an overlay of 200.
	apps = 50
)

const appTemplate = `apiVersion: apps/v1
kind: Deployment
metadata: {name: NAME}
spec:
  replicas: 2
  selector: {matchLabels: {app: NAME}}
  template:
    metadata: {labels: {app: NAME}}
    spec:
      serviceAccountName: NAME
      containers:
        - name: app
          image: example.com/app:1
          envFrom: [{configMapRef: {name: NAME}}]
          ports: [{containerPort: 8080}]
          resources: {requests: {cpu: 100m, memory: 128Mi}, limits: {memory: 256Mi}}
---
apiVersion: v1
kind: Service
metadata: {name: NAME}
spec: {selector: {app: NAME}, ports: [{port: 80, targetPort: 8080}]}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: NAME}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: NAME}
data: {LOG_LEVEL: info}
`

const overlayTemplate = `resources: [../../base]
namespace: shop
labels: [{pairs: {cluster: cluster-%[1]d}}]
images: [{name: example.com/app, newTag: v%[1]d}]
replicas: [{name: app-0, count: %[1]d}]
patches:
  - patch: |
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: app-1}
      spec: {template: {spec: {containers: [{name: app, resources: {requests: {cpu: 600m}}}]}}}
`

// BenchmarkOverlays audits a repository of overlays on one base, beside building each with kustomize in turn.
func BenchmarkOverlays(b *testing.B) {
	dir := b.TempDir()
	write := func(name, text string) { writeFile(b, filepath.Join(dir, name), text) }
	var files []string
	for i := range apps {
		name := fmt.Sprint("app-", i)
		files = append(files, name+".yaml")
		write("base/"+name+".yaml", strings.ReplaceAll(appTemplate, "NAME", name))
	}
	write("base/kustomization.yaml", "resources: ["+strings.Join(files, ", ")+"]\n")
	for i := range overlays {
		write(fmt.Sprintf("overlays/%d/kustomization.yaml", i), fmt.Sprintf(overlayTemplate, i))
	}
	times := compare(b,
		command{name: "audit", dir: dir, args: []string{testenv.Binary(b), "--format", "json", "."}, check: checkOverlays},
		command{name: "kustomize", dir: dir, args: []string{
			"sh", "-c", `for dir in overlays/*; do "$0" build "$dir" || exit 2; done`, testenv.Tool(b, "kustomize"),
		}},
	)
	reportRatio(b, "kustomize/audit", times[1], times[0])
}

func checkOverlays(b *testing.B, stdout []byte) {
	b.Helper()
	var got finding.Report
	if err := json.Unmarshal(stdout, &got); err != nil {
		b.Fatal(err)
	}
	if got.Summary.Objects != overlays*apps*4 || len(got.Reservations) != overlays {
		b.Fatalf("%d objects in %d rows", got.Summary.Objects, len(got.Reservations))
	}
	for _, row := range got.Reservations {
		var replicas int64
		if _, err := fmt.Sscanf(row.Target, "overlays/%d", &replicas); err != nil {
			b.Fatal(err)
		}
		want := resource.NewMilliQuantity(replicas*100+2*600+(apps-2)*2*100, resource.DecimalSI).String()
		if total := row.Total["requests.cpu"]; total != want {
			b.Fatalf("%s requests %s of CPU, want %s", row.Target, total, want)
		}
	}
}
