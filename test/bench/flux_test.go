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

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/test/testenv"
)

const (
	fluxClusters = 3
	// fluxApps each have a Kustomization and a HelmRelease in every cluster.
	fluxApps         = 100
	appsPerNamespace = 10
)

// Every release differs from every other, so that no render is saved.
const (
	fluxSync = `apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata: {name: flux-system, namespace: flux-system}
spec: {interval: 1m, url: "https://git.example.com/fleet", ref: {branch: main}}
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: flux-system, namespace: flux-system}
spec: {interval: 10m, prune: true, path: ./clusters/<cluster>, sourceRef: {kind: GitRepository, name: flux-system}}
`
	fluxKustomization = `apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: <app>, namespace: flux-system}
spec:
  interval: 10m
  prune: true
  path: ./apps/<app>/<cluster>
  sourceRef: {kind: GitRepository, name: flux-system}
  targetNamespace: <namespace>
  postBuild:
    substitute: {CLUSTER: <cluster>}
`
	fluxValues = `    replicaCount: <replicas>
    image: {repository: example.com/<app>, tag: 1.0.0}
    ingress: {host: "<app>.${CLUSTER}.example.com"}
    env: {CLUSTER: "${CLUSTER}"}
    resources:
      requests: {cpu: 100m, memory: 128Mi}
`
	fluxRelease = `apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: <app>}
spec:
  interval: 10m
  chart:
    spec:
      chart: ./charts/service
      sourceRef: {kind: GitRepository, name: flux-system, namespace: flux-system}
  values:
`
	fluxOverlay = `resources: [../base]
patches:
  - target: {kind: HelmRelease}
    patch: |
      - {op: replace, path: /spec/values/replicaCount, value: <replicas>}
`
	fluxNamespace = `apiVersion: v1
kind: Namespace
metadata: {name: <namespace>}
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: compute, namespace: <namespace>}
spec: {hard: {requests.cpu: "10", pods: "100"}}
`
	// byHand is given its values ready made, which is less than a real script has to do.
	byHand = `for cluster in clusters/*; do
  "$0" build kustomization flux-system --dry-run --path "$cluster" --kustomization-file "$cluster/flux-system/gotk-sync.yaml" || exit 2
  for file in "$cluster"/apps/*.yaml; do
    app=${file##*/}; app=${app%.yaml}
    "$0" build kustomization "$app" --dry-run --path "apps/$app/${cluster##*/}" --kustomization-file "$file" || exit 2
    "$1" template "$app" charts/service --values "../values/$app-${cluster##*/}.yaml" || exit 2
  done
done`
)

// BenchmarkFlux audits three clusters, beside `flux build` and `helm template` for each of their objects in turn.
func BenchmarkFlux(b *testing.B) {
	small, large := auditFlux(b, "audit", fluxApps), auditFlux(b, "ten-times", 10*fluxApps)
	programs := command{name: "by-hand", dir: small.dir, args: []string{"sh", "-c", byHand, testenv.Tool(b, "flux"), testenv.Tool(b, "helm")}}
	times := compareOver(b, 3, small, programs, large)
	reportRatio(b, "by-hand/audit", times[1], times[0])
	reportRatio(b, "growth", times[2], times[0])
	megabytes := memoryWithWorkers(b, small)
	b.ReportMetric(megabytes, "with-workers-MB")
	if times[1].wall < 5*times[0].wall || times[2].wall > 12*times[0].wall || max(megabytes, times[0].megabytes) >= 500 {
		b.Errorf("want 5 times faster than by hand, a growth of at most 12, and under 500 MB; got %+v and %.0f MB", times, megabytes)
	}
}

// auditFlux generates a repository in which cluster N runs N+1 replicas of each application.
func auditFlux(b *testing.B, name string, apps int) command {
	b.Helper()
	dir := filepath.Join(b.TempDir(), "fleet")
	if err := os.CopyFS(filepath.Join(dir, "charts", "service"), os.DirFS("testdata/service")); err != nil {
		b.Fatal(err)
	}
	for c := range fluxClusters {
		cluster := fmt.Sprint("cluster-", c)
		for a := range apps {
			fill := strings.NewReplacer(
				"<cluster>", cluster, "<app>", fmt.Sprint("app-", a), "<namespace>", fmt.Sprint("team-", a/appsPerNamespace), "<replicas>", strconv.Itoa(c+1),
			).Replace
			for file, text := range map[string]string{
				"clusters/<cluster>/flux-system/gotk-sync.yaml": fluxSync,
				"clusters/<cluster>/teams/<namespace>.yaml":     fluxNamespace,
				"clusters/<cluster>/apps/<app>.yaml":            fluxKustomization,
				"apps/<app>/base/kustomization.yaml":            "resources: [release.yaml]\n",
				"apps/<app>/base/release.yaml":                  fluxRelease + strings.Replace(fluxValues, "<replicas>", "1", 1),
				"apps/<app>/<cluster>/kustomization.yaml":       fluxOverlay,
				"../values/<app>-<cluster>.yaml":                strings.ReplaceAll(fluxValues, "${CLUSTER}", cluster),
			} {
				writeFile(b, filepath.Join(dir, fill(file)), fill(text))
			}
		}
	}
	check := func(b *testing.B, stdout []byte) { b.Helper(); checkFlux(b, stdout, apps) }
	return command{name: name, dir: dir, args: []string{testenv.Binary(b), "--format", "json", "."}, check: check}
}

func checkFlux(b *testing.B, stdout []byte, apps int) {
	b.Helper()
	var got finding.Report
	if err := json.Unmarshal(stdout, &got); err != nil {
		b.Fatal(err)
	}
	rows := 0
	for _, row := range got.Reservations {
		var cluster int64
		if _, err := fmt.Sscanf(row.Target, "clusters/cluster-%d", &cluster); err != nil || row.Namespace == "flux-system" {
			continue
		}
		rows++
		want := resource.NewMilliQuantity((cluster+1)*appsPerNamespace*100, resource.DecimalSI).String()
		if total := row.Total["requests.cpu"]; total != want || !row.Complete {
			b.Fatalf("%s in %s requests %s of CPU, want %s in all", row.Namespace, row.Target, total, want)
		}
	}
	if rows != fluxClusters*apps/appsPerNamespace || len(got.Targets) != fluxClusters || len(got.Findings) > 0 {
		b.Fatalf("%d rows in the targets %v, with %d findings", rows, got.Targets, len(got.Findings))
	}
}
