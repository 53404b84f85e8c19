package helm

import (
	"fmt"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/parallel"
	"github.com/manifest-audit/audit/internal/parallel/worker"
)

const traced = `
-- Chart.yaml --
{apiVersion: v2, name: shop, version: 1.0.0, dependencies: [{name: db, version: 1.0.0, alias: store}]}
-- values.yaml --
size: 1
floor: 100m
image: {name: shop, tag: a}
mode: fast
-- prod.yaml --
backup: {spec: {replicas: 3}}
size: 3
limits:
  cpu: 0.5
ports: [{number: 80}, {number: 81}]
global: {tier: gold}
fullname: front
image: {tag: v12}
pair: {user: reader, pin: "9876"}
-- templates/a.yaml --
{{- if ne .Values.mode "fast" }}{{ fail "no such mode" }}{{ end }}
apiVersion: example.com/v1
kind: Shop
metadata: {name: {{ .Values.fullname }}}
spec:
  replicas: {{ .Values.size }}
  fixed: 3
  cpu: 100m
  floor: {{ .Values.floor }}
  millis: {{ mulf .Values.limits.cpu 1000 }}m
  limits: {{ toJson .Values.limits }}
  port: {{ (index .Values.ports 1).number }}
  image: {{ .Values.image.name }}:{{ .Values.image.tag }}
  mode: {{ .Values.mode }}
  user: {{ .Values.pair.user }}
---
{apiVersion: v1, kind: Secret, metadata: {name: a}, data: {a: {{ b64enc .Values.pair.pin }}}}
-- charts/db/Chart.yaml --
{apiVersion: v2, name: db, version: 1.0.0}
-- charts/db/values.yaml --
# The size of the disk.
disk: 7Gi
-- charts/db/templates/a.yaml --
{apiVersion: example.com/v1, kind: Store, metadata: {name: a}, spec: {disk: {{ .Values.disk }}, tier: {{ .Values.global.tier }}}}
`

func originsOf(t *testing.T, c Chart) map[string]manifest.Origin {
	t.Helper()
	c.Values = ReadLayers(c.Tree, filepath.Join(c.Path, "prod.yaml"))
	rendering, err := c.Template(t.Context())
	if err != nil || rendering.Failure != nil {
		t.Fatal(err, rendering.Failure)
	}
	origins := map[string]manifest.Origin{}
	for _, d := range rendering.Documents {
		for _, o := range d.Read().Objects {
			origins[o.Kind] = o.Origin
		}
	}
	return origins
}

func spotAt(path string) (spot manifest.Spot) {
	for key := range strings.SplitSeq(path, ".") {
		spot.Path = append(spot.Path, key)
	}
	return spot
}

func TestAFieldIsTracedToTheValueThatMovesIt(t *testing.T) {
	origins := originsOf(t, chartIn(t, traced))
	for _, c := range []struct{ kind, field, was, want string }{
		{kind: "Shop", field: "spec.replicas", want: "prod.yaml:2"},
		{kind: "Shop", field: "spec.fixed", want: "templates/a.yaml:1"},
		{kind: "Shop", field: "spec.cpu", want: "templates/a.yaml:1"},
		{kind: "Shop", field: "spec.floor", want: "values.yaml:2"},
		{kind: "Shop", field: "spec.millis", want: "prod.yaml:4"},
		{kind: "Shop", field: "spec.limits.memory", want: "prod.yaml:3"},
		{kind: "Shop", field: "spec.port", want: "prod.yaml:5"},
		{kind: "Shop", field: "metadata.name", want: "prod.yaml:7"},
		{kind: "Shop", field: "spec.mode", want: "values.yaml:4"},
		{kind: "Shop", field: "spec.image", want: "templates/a.yaml:1"},
		{"Shop", "spec.image", "shop:v11", "prod.yaml:8"},
		{"Shop", "spec.image", "shop:v123", "prod.yaml:8"},
		{"Shop", "spec.image", "store:v12", "values.yaml:3"},
		{kind: "Store", field: "spec.disk", want: "charts/db/values.yaml:2"},
		{kind: "Store", field: "spec.tier", want: "prod.yaml:6"},
	} {
		spot := spotAt(c.field)
		if c.was != "" {
			spot.Was = manifest.StringValue(c.was)
		}
		if at := origins[c.kind].Locate(spot); fmt.Sprintf("%s:%d", at.File, at.Line) != c.want {
			t.Errorf("%s of the %s, which was %q, is at %s; want %s", c.field, c.kind, c.was, at, c.want)
		}
	}
	if at := origins["Shop"].Locate(spotAt("spec.user")); at.Line != 9 || at.Excerpt != "" {
		t.Errorf("a line that also sets a Secret's value gave %+v", at)
	}
	if at := origins["Shop"].Locate(spotAt("spec.replicas")); at.Excerpt != "size: 3" {
		t.Errorf("a harmless line gave %+v", at)
	}
}

func TestTracingIsLazyAndBounded(t *testing.T) {
	var decoys strings.Builder
	for i := range 20 {
		fmt.Fprintf(&decoys, "decoy%d: {fixed: 3}\n", i)
	}
	c := chartIn(t, strings.Replace(traced, "-- prod.yaml --\n", "-- prod.yaml --\n"+decoys.String(), 1)+"# A chart that no other test sends.\n")
	before := worker.JobsDone()
	origin := originsOf(t, c)["Shop"]
	if jobs := worker.JobsDone() - before; jobs != 2 {
		t.Errorf("to inspect and to render a chart took %d jobs", jobs)
	}
	// A policy is evaluated within the limiter, and its findings are located there.
	var all, entered sync.WaitGroup
	entered.Add(runtime.GOMAXPROCS(0))
	for range runtime.GOMAXPROCS(0) {
		all.Go(func() {
			parallel.Leaf(func() {
				entered.Done()
				entered.Wait()
				origin.Locate(spotAt("spec.fixed"))
			})
		})
	}
	all.Wait()
	if jobs := worker.JobsDone() - before; jobs != 2+1+maxTrials {
		t.Errorf("with the merged values and the trials for one field, it took %d jobs", jobs)
	}
}

func TestOneReleaseLeavesNothingToTheNext(t *testing.T) {
	c := chartIn(t, `
-- Chart.yaml --
{apiVersion: v2, name: shop, version: 1.0.0, dependencies: [{name: db, version: 1.0.0, alias: store, condition: store.enabled, import-values: [data]}]}
-- values.yaml --
seen: {}
-- templates/a.yaml --
{{- $_ := set .Values.seen .Release.Name 1 }}
{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {a: "{{ keys .Values.seen }} {{ .Values.shared }} {{ len .Subcharts }}"}}
-- charts/db/Chart.yaml --
{apiVersion: v2, name: db, version: 1.0.0}
-- charts/db/values.yaml --
exports: {data: {shared: x}}
`)
	c.Library = new(Library)
	for i := range 6 {
		c.Release = fmt.Sprint("r", i)
		c.Values = []Layer{{Text: fmt.Appendf(nil, "store: {enabled: %v}", i%2 == 0)}}
		want := fmt.Sprintf([]string{"[r%d] x 1", "[r%d]  0"}[i%2], i)
		if got := render(t, c).Objects[0].Value.Get("data", "a").Str(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
