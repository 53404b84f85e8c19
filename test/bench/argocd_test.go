//go:build unix

package bench

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/test/testenv"
)

const (
	argoClusters = 20
	// Each of argoTeams has a kustomization and a chart in every cluster.
	argoTeams = 50
)

// What is built for a cluster is named by its label "variant".
const (
	argoRoot = `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: root, namespace: argocd}
spec:
  project: default
  source: {repoURL: "https://git.example.com/fleet", path: argocd}
  destination: {name: in-cluster, namespace: argocd}
`
	argoSecret = `apiVersion: v1
kind: Secret
metadata: {name: <cluster>, labels: {argocd.argoproj.io/secret-type: cluster, variant: <variant>}}
stringData: {name: <cluster>, server: "https://<cluster>.example.com"}
`
	argoSet = `apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: %[1]s}
spec:
  goTemplate: true
  generators:
    - matrix:
        generators:
          - clusters: {selector: {matchExpressions: [{key: variant, operator: Exists}]}}
          - git: {repoURL: "https://git.example.com/fleet", revision: HEAD, directories: [{path: teams/*}]}
  template:
    metadata: {name: "%[1]s-{{ .path.basename }}-{{ .name }}"}
    spec:
      project: default
      destination: {name: "{{ .name }}", namespace: "{{ .path.basename }}"}
      source: {repoURL: "https://git.example.com/fleet", %[2]s}
`
	argoKustomizeSource = `path: "{{ .path.path }}/{{ .metadata.labels.variant }}"`
	argoChartSource     = `path: charts/service, helm: {releaseName: web, valueFiles: ["/values/{{ .path.basename }}/{{ .metadata.labels.variant }}.yaml"]}`

	argoBase = `apiVersion: v1
kind: ResourceQuota
metadata: {name: compute}
spec: {hard: {requests.cpu: "10", pods: "100"}}
---
apiVersion: v1
kind: Service
metadata: {name: <team>}
spec: {selector: {app: <team>}, ports: [{port: 80}]}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: <team>}
spec:
  selector: {matchLabels: {app: <team>}}
  template:
    metadata: {labels: {app: <team>}}
    spec:
      containers: [{name: worker, image: example.com/<team>, resources: {requests: {cpu: 100m, memory: 128Mi}}}]
`
	argoOverlay = `resources: [../base]
replicas: [{name: <team>, count: <replicas>}]
images: [{name: example.com/<team>, newTag: <variant>}]
`
	argoValues = `replicaCount: <replicas>
image: {repository: example.com/<team>, tag: <variant>}
ingress: {host: <team>.<variant>.example.com}
resources:
  requests: {cpu: 100m, memory: 128Mi}
`
	// argoByHand is spared the generators.
	argoByHand = `for overlay in teams/*/variant-*; do
  "$0" build "$overlay" || exit 2
  team=${overlay#teams/}
  "$1" template web charts/service --namespace "${team%/*}" --values "values/$team.yaml" --include-crds || exit 2
done`
)

// BenchmarkArgoCD audits 20 clusters with 100 applications each, beside kustomize or helm for each application in turn.
// No two builds are equal. In a second repository those of all clusters are.
func BenchmarkArgoCD(b *testing.B) {
	distinct, equal := auditArgoCD(b, "audit", argoClusters), auditArgoCD(b, "equal-builds", 1)
	programs := command{name: "by-hand", dir: distinct.dir, args: []string{"sh", "-c", argoByHand, testenv.Tool(b, "kustomize"), testenv.Tool(b, "helm")}}
	times := compareOver(b, 3, distinct, equal)
	byHand := compareOver(b, 1, programs)[0]
	reportRatio(b, "by-hand/audit", byHand, times[0])
	megabytes := memoryWithWorkers(b, distinct)
	b.ReportMetric(megabytes, "with-workers-MB")
	if byHand.wall < 5*times[0].wall || max(megabytes, times[0].megabytes) >= 600 {
		b.Errorf("want 5 times faster than by hand, and under 600 MB; got %+v, %+v and %.0f MB", byHand, times, megabytes)
	}
}

// auditArgoCD generates a repository whose clusters have some number of variants. Variant N runs N+1 replicas.
func auditArgoCD(b *testing.B, name string, variants int) command {
	b.Helper()
	dir := b.TempDir()
	if err := os.CopyFS(filepath.Join(dir, "charts", "service"), os.DirFS("testdata/service")); err != nil {
		b.Fatal(err)
	}
	writeFile(b, filepath.Join(dir, "bootstrap", "root.yaml"), argoRoot)
	writeFile(b, filepath.Join(dir, "argocd", "workers.yaml"), fmt.Sprintf(argoSet, "worker", argoKustomizeSource))
	writeFile(b, filepath.Join(dir, "argocd", "web.yaml"), fmt.Sprintf(argoSet, "web", argoChartSource))
	for c := range argoClusters {
		for team := range argoTeams {
			fill := strings.NewReplacer(
				"<cluster>", fmt.Sprint("cluster-", c), "<team>", fmt.Sprint("team-", team),
				"<variant>", fmt.Sprint("variant-", c%variants), "<replicas>", strconv.Itoa(c%variants+1),
			).Replace
			for file, text := range map[string]string{
				"argocd/<cluster>.yaml":                     argoSecret,
				"teams/<team>/base/kustomization.yaml":      "resources: [all.yaml]\n",
				"teams/<team>/base/all.yaml":                argoBase,
				"teams/<team>/<variant>/kustomization.yaml": argoOverlay,
				"values/<team>/<variant>.yaml":              argoValues,
			} {
				writeFile(b, filepath.Join(dir, fill(file)), fill(text))
			}
		}
	}
	check := func(b *testing.B, stdout []byte) { b.Helper(); checkArgoCD(b, stdout, variants) }
	return command{name: name, dir: dir, args: []string{testenv.Binary(b), "--format", "json", "."}, check: check}
}

func checkArgoCD(b *testing.B, stdout []byte, variants int) {
	b.Helper()
	var got finding.Report
	if err := json.Unmarshal(stdout, &got); err != nil {
		b.Fatal(err)
	}
	rows := 0
	for _, row := range got.Reservations {
		var cluster int
		if _, err := fmt.Sscanf(row.Target, "cluster-%d", &cluster); err != nil {
			continue
		}
		rows++
		if pods, want := row.Total["pods"], strconv.Itoa(2*(cluster%variants+1)); pods != want || !row.Complete {
			b.Fatalf("%s in %s has %s pods, want %s in all", row.Namespace, row.Target, pods, want)
		}
	}
	if rows != argoClusters*argoTeams || len(got.Targets) != argoClusters+1 || len(got.Findings) > 0 {
		b.Fatalf("%d rows in the targets %v, with %d findings", rows, got.Targets, len(got.Findings))
	}
}
