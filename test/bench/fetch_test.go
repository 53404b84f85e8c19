//go:build unix

package bench

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/test/testenv"
	"github.com/manifest-audit/audit/test/testenv/servers"
)

// The Helm repository has 150 charts of 200 versions each, and the newest of 50 are asked for.
const (
	chartsListed  = 150
	versionsEach  = 200
	chartsFetched = 50
)

// BenchmarkFetch fetches 50 charts from loopback into an empty cache, and then again. The first must stay under 300 MB, and
// the second must make no request.
func BenchmarkFetch(b *testing.B) {
	const maxMegabytes = 300
	binary, dir := testenv.Binary(b), b.TempDir()
	servers.Isolate(b)
	charts := servers.NewFiles(b, servers.HTTPS)
	indexSize := publishCharts(b, charts)
	text := []byte("helmCharts:\n")
	for i := range chartsFetched {
		text = fmt.Appendf(text, "- {name: chart-%03d, repo: %q, version: 1.x, releaseName: app-%[1]d, namespace: shop}\n", i*chartsListed/chartsFetched, charts.URL)
	}
	if err := os.WriteFile(filepath.Join(dir, "kustomization.yaml"), text, 0o600); err != nil {
		b.Fatal(err)
	}
	fetch := command{name: "second", dir: dir, args: []string{binary, "fetch", "--allow-host=127.0.0.1"}}
	first := fetch
	first.name = "first"
	first.args = append([]string{"sh", "-c", `rm -rf .audit.lock "$AUDIT_CACHE" && exec "$@"`, "sh"}, fetch.args...)
	first.check = func(b *testing.B, _ []byte) { b.ReportMetric(float64(charts.Count("")), "first-requests") }
	if peak := compare(b, first)[0].megabytes; peak >= maxMegabytes {
		b.Errorf("the fetch took %.0f MB", peak)
	}
	before := charts.Count("")
	compare(b, fetch, command{name: "audit", dir: dir, args: []string{binary, "--format=json"}, check: checkCharts})
	later := charts.Count("") - before
	if later > 0 {
		b.Errorf("%d requests were made with a full cache", later)
	}
	b.ReportMetric(float64(indexSize)/(1<<20), "index-MiB")
	b.ReportMetric(float64(later), "second-requests")
}

func checkCharts(b *testing.B, stdout []byte) {
	var got finding.Report
	if err := json.Unmarshal(stdout, &got); err != nil || len(got.Findings) > 0 || len(got.Reservations) != 1 ||
		got.Reservations[0].Total["pods"] != fmt.Sprint(2*chartsFetched) {
		b.Fatalf("the charts do not give two pods each (%v):\n%.2000s", err, stdout)
	}
}

// publishCharts returns the size of the index, whose entries are laid out as `helm repo index` writes them.
func publishCharts(b *testing.B, charts *servers.Files) int {
	b.Helper()
	const entry = `  - annotations:
      category: Infrastructure
      images: |
        - name: %[1]s
          image: registry.example.com/apps/%[1]s:%[2]s-debian-12-r0
        - name: exporter
          image: registry.example.com/apps/%[1]s-exporter:%[2]s-debian-12-r0
      licenses: Apache-2.0
    apiVersion: v2
    appVersion: %[2]s
    created: "2025-01-01T00:00:00.000000000Z"
    dependencies:
    - name: common
      repository: oci://registry.example.com/charts
      tags:
      - common
      version: 2.x.x
    description: An application that is packaged for Kubernetes, with a description
      that is long enough to be folded, as those of most public charts are.
    digest: %[3]s
    home: https://example.com/%[1]s
    icon: https://example.com/assets/%[1]s/icon-220x234.png
    keywords:
    - %[1]s
    - database
    maintainers:
    - name: The maintainers
      url: https://example.com/charts
    name: %[1]s
    sources:
    - https://git.example.com/charts/tree/main/%[1]s
    urls:
    - %[1]s-%[2]s.tgz
    version: %[2]s
`
	index := []byte("apiVersion: v1\nentries:\n")
	for i := range chartsListed {
		name, newest := fmt.Sprintf("chart-%03d", i), fmt.Sprintf("1.%d.0", versionsEach-1)
		archive := servers.Chart(b, name, newest, chartFiles(uint64(i)))
		charts.Put(name+"-"+newest+".tgz", archive)
		index = fmt.Appendf(index, "  %s:\n", name)
		for minor := versionsEach - 1; minor >= 0; minor-- {
			index = fmt.Appendf(index, entry, name, fmt.Sprintf("1.%d.0", minor), strings.TrimPrefix(servers.Digest(archive), "sha256:"))
		}
	}
	charts.Put("index.yaml", index)
	return len(index)
}

// chartFiles has a Deployment, and some 200 KB of commented values and documentation.
func chartFiles(seed uint64) map[string]string {
	random := rand.New(rand.NewPCG(seed, 0))
	var values, readme strings.Builder
	values.WriteString("replicas: 2\n")
	for i := range 1000 {
		fmt.Fprintf(&values, "## @param setting%d A value that the chart passes on to the application\nsetting%[1]d: \"%x\"\n", i, random.Uint64())
		fmt.Fprintf(&readme, "| `setting%d` | A value that the chart passes on to the application | `%x` |\n", i, random.Uint64())
	}
	return map[string]string{"values.yaml": values.String(), "README.md": readme.String(), "templates/deployment.yaml": `apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
  namespace: {{ .Release.Namespace }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels: {app: {{ .Release.Name }}}
  template:
    metadata:
      labels: {app: {{ .Release.Name }}}
    spec:
      containers:
        - name: app
          image: registry.example.com/apps/{{ .Chart.Name }}:{{ .Chart.Version }}
          resources: {requests: {cpu: 100m, memory: 128Mi}}
`}
}
