package helm

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/walker/remote"
	"github.com/manifest-audit/audit/internal/walker/source"
)

const repository = "https://charts.example.com"

// chartAt returns the files of a chart that renders one ConfigMap under its name. Its first dependency is on line 5.
func chartAt(dir string, dependencies ...string) string {
	text := fmt.Sprintf("-- %s/Chart.yaml --\napiVersion: v2\nname: %s\nversion: 1.0.0\ndependencies:\n", dir, filepath.Base(dir))
	var items strings.Builder
	for _, d := range dependencies {
		fmt.Fprintf(&items, "  - {%s}\n", strings.ReplaceAll(d, "URL", repository))
	}
	return text + items.String() + "-- " + dir + "/templates/a.yaml --\n{apiVersion: v1, kind: ConfigMap, metadata: {name: {{ .Chart.Name }}}}\n"
}

// webIn returns the chart at repo/web. Beside that repository, served/ stands in for the Helm repository and a registry.
func webIn(t *testing.T, archive string) Chart {
	t.Helper()
	dir, _ := unpack(t, archive)
	root := filepath.Join(dir, "repo")
	tree := source.New(source.Options{Root: root})
	remotes := &remote.Resolver{Tree: tree}
	for _, url := range []string{repository, "oci://registry.example.com/charts"} {
		standIn := remote.StandIn{URL: url, Tree: source.New(source.Options{Root: root, Allow: []string{dir}}), Path: filepath.Join(dir, "served")}
		remotes.StandIns = append(remotes.StandIns, standIn)
	}
	return Chart{Tree: tree, Path: filepath.Join(root, "web"), Remotes: remotes, Namespace: "shop"}
}

func outline(in manifest.Input) []string {
	var lines []string
	for _, o := range in.Objects {
		lines = append(lines, fmt.Sprintf("%s %s", o.Name, o.Origin.Start()))
	}
	for _, p := range in.Problems {
		lines = append(lines, fmt.Sprintf("%s %s:%d", p.Rule, p.Location.File, p.Location.Line))
	}
	for _, gap := range in.Gaps {
		lines = append(lines, "gap in "+gap.Namespace)
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}

// tgz packs an archive's files.
func tgz(t *testing.T, archive string) []byte {
	t.Helper()
	var packed bytes.Buffer
	compressed := gzip.NewWriter(&packed)
	entries := tar.NewWriter(compressed)
	for _, f := range txtar.Parse([]byte(archive)).Files {
		check(t, entries.WriteHeader(&tar.Header{Name: f.Name, Size: int64(len(f.Data)), Mode: 0o644}))
		_, err := entries.Write(f.Data)
		check(t, err)
	}
	check(t, entries.Close())
	check(t, compressed.Close())
	return packed.Bytes()
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestDependencies(t *testing.T) {
	const (
		own     = "web web/templates/a.yaml:1"
		gap     = "gap in shop"
		missing = "source/not-fetched web/Chart.yaml:5"
		failed  = "input/build-failed web/Chart.yaml:5"
	)
	web := func(dependencies ...string) string { return chartAt("repo/web", dependencies...) }
	values := func(text string) string { return "-- repo/web/values.yaml --\n" + text + "\n" }
	for name, c := range map[string]struct {
		archive string
		want    []string
	}{
		"a stand-in, whatever its version, under two aliases": {
			web("name: db, version: 7.x, repository: URL, alias: a", "name: db, repository: oci://registry.example.com/charts, alias: b") + chartAt("served/db"),
			[]string{"a web/Chart.yaml:5", "b web/Chart.yaml:6", own},
		},
		"vendored under another name": {web("name: db, repository: URL") + strings.ReplaceAll(chartAt("repo/web/charts/db"), "/db/", "/x/"),
			[]string{"db web/charts/x/templates/a.yaml:1", own}},
		"each that is missing": {web("name: a, repository: URL", "name: db, repository: URL", "name: b, repository: URL") + chartAt("served/db"),
			[]string{gap, missing, "source/not-fetched web/Chart.yaml:7"}},
		"off by a condition":  {web("name: db, repository: URL, condition: db.use") + values("db: {use: false}"), []string{own}},
		"off by a tag":        {web("name: db, repository: URL, tags: [data]") + values("tags: {data: false}"), []string{own}},
		"a condition not set": {web("name: db, repository: URL, condition: db.use"), []string{gap, missing}},
		"a condition beats a tag": {web("name: db, repository: URL, tags: [data], condition: db.use") + values("{tags: {data: false}, db: {use: true}}"),
			[]string{gap, missing}},
		"off under one alias only": {
			web("name: db, repository: URL, alias: a", "name: db, repository: URL, alias: b, condition: b.use") + values("b: {use: false}"),
			[]string{gap, missing},
		},
		"a repository's name": {web("name: db, repository: '@stable'", "name: b, repository: 'alias:stable'"), []string{gap, missing, "source/not-fetched web/Chart.yaml:6"}},
		"requirements.yaml":   {"-- repo/web/Chart.yaml --\n{apiVersion: v1, name: web, version: 1.0.0}\n-- repo/web/requirements.yaml --\ndependencies:\n- {name: db, repository: " + repository + "}\n", []string{gap, "source/not-fetched web/requirements.yaml:2"}},
		"neighbours of neighbours": {web("name: a, repository: file://../a") + chartAt("repo/a", "name: b, repository: file://../b") + chartAt("repo/b"),
			[]string{"a a/templates/a.yaml:1", "b b/templates/a.yaml:1", own}},
		"missing in a neighbour": {web("name: a, repository: file://../a") + chartAt("repo/a", "name: db, repository: URL"),
			[]string{gap, "source/not-fetched a/Chart.yaml:5"}},
		"off in a neighbour": {
			web("name: a, repository: file://../a, alias: x") + chartAt("repo/a", "name: db, repository: URL, condition: db.use") + values("x: {db: {use: false}}"),
			[]string{own, "x a/templates/a.yaml:1"},
		},
		"missing in a stand-in":  {web("name: db, repository: URL") + chartAt("served/db", "name: x, repository: URL", "name: z, repository: URL"), []string{gap, missing}},
		"a cycle":                {web("name: a, repository: file://../a") + chartAt("repo/a", "name: web, repository: file://../web"), []string{"input/build-failed a/Chart.yaml:5"}},
		"a cycle of stand-ins":   {web("name: db, repository: URL") + chartAt("served/db", "name: db, repository: URL"), []string{failed}},
		"no neighbour":           {web("name: a, repository: file://../a"), []string{failed}},
		"no neighbour, and off":  {web("name: a, repository: file://../a, condition: a.use") + values("a: {use: false}"), []string{own}},
		"another version":        {web("name: a, version: 2.x, repository: file://../a") + chartAt("repo/a"), []string{failed}},
		"outside the repository": {web("name: db, repository: file://../../served/db") + chartAt("served/db"), []string{failed}},
		"out of a stand-in":      {web("name: db, repository: URL") + chartAt("served/db", "name: a, repository: file://../../repo/a") + chartAt("repo/a"), []string{failed}},
		"no repository":          {web("name: db"), []string{"input/build-failed web/Chart.yaml:1"}},
	} {
		t.Run(name, func(t *testing.T) {
			in := render(t, webIn(t, c.archive))
			if diff := cmp.Diff(c.want, outline(in)); diff != "" {
				t.Errorf("(-want +got)\n%s%+v", diff, in.Problems)
			}
		})
	}
}

func TestDependenciesThatDoubleAreBounded(t *testing.T) {
	next := func(i int) string { return fmt.Sprintf("name: c%d, repository: file://../c%[1]d", i) }
	charts := []string{chartAt("repo/web", next(0)), chartAt("repo/c40")}
	for i := range 40 {
		charts = append(charts, chartAt(fmt.Sprint("repo/c", i), next(i+1)+", alias: a", next(i+1)+", alias: b"))
	}
	if in := render(t, webIn(t, strings.Join(charts, ""))); len(in.Problems) != 1 || !strings.Contains(in.Problems[0].Message, "more than 1000 dependencies") {
		t.Errorf("%+v", in.Problems)
	}
}

func TestAllThatIsOnIsAskedForAtOnceAndAtTheLockedVersions(t *testing.T) {
	c := webIn(t, chartAt("repo/web",
		"name: a, version: 1.x, repository: URL", "name: a, version: '>=1', repository: URL, alias: later",
		"name: bumped, version: 2.x, repository: URL", "name: near, repository: file://../near", "name: named, repository: '@stable'",
		"name: unused, repository: URL, condition: unused.use", "name: unsure, version: 1.x, repository: URL, condition: unsure.use, tags: [data]",
	)+chartAt("repo/near", "name: deep, version: 3.0.0, repository: oci://registry.example.com/other")+strings.ReplaceAll(`-- repo/web/values.yaml --
unused: {use: false}
tags: {data: false}
-- repo/web/Chart.lock --
dependencies:
- {name: a, repository: URL/, version: 1.2.0}
- {name: a, repository: URL, version: 4.0.0}
- {name: bumped, repository: URL, version: 1.0.0}
`, "URL", repository))
	render(t, c)
	var got []string
	for _, alternatives := range c.Remotes.Asked() {
		got = append(got, alternatives[0].ID().String())
	}
	want := []string{
		"chart charts.example.com a 1.2.0", "chart charts.example.com a 4.0.0", "chart charts.example.com bumped 2.x",
		"chart charts.example.com unsure 1.x", "oci registry.example.com/other/deep tag:3.0.0",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

func TestArchivesAreCompleteAsTheyAre(t *testing.T) {
	c := webIn(t, chartAt("repo/web",
		"name: vendored, repository: URL", "name: packed, repository: oci://registry.example.com/charts", "name: fetched, version: 1.0.0, repository: URL",
	)+"-- repo/web/charts/.keep --\n-- served/.keep --\n")
	pack := func(name string) []byte { return tgz(t, chartAt(name, "name: stripped, repository: URL")) }
	check(t, os.WriteFile(filepath.Join(c.Path, "charts", "any.tgz"), pack("vendored"), 0o600))
	check(t, os.WriteFile(filepath.Join(c.Remotes.StandIns[0].Path, "packed"), pack("packed"), 0o600))
	c.Remotes.Cache = remote.Cache{Dir: t.TempDir()}
	digest, err := c.Remotes.Cache.PutBlob(remote.Download{Body: bytes.NewReader(pack("fetched")), MaxSize: remote.MaxChartSize})
	check(t, err)
	c.Remotes.Pins = append(c.Remotes.Pins, func(remote.Request) (remote.Pin, bool) { return remote.Pin{Version: "1.0.0", Digest: digest}, true })
	in := render(t, c)
	want := []string{"fetched web/Chart.yaml:7", "packed web/Chart.yaml:6", "vendored web/Chart.yaml:1", "web web/templates/a.yaml:1"}
	if diff := cmp.Diff(want, outline(in)); diff != "" || len(c.Remotes.Asked()) != 1 {
		t.Errorf("%v was asked for (-want +got)\n%s%+v", c.Remotes.Asked(), diff, in.Problems)
	}
	for _, o := range in.Objects {
		if o.Remote != (o.Name == "fetched" || o.Name == "packed") {
			t.Errorf("%s is remote: %v", o.Name, o.Remote)
		}
	}
}

func TestAnEditBehindAMissingDependencyChangesItsDigest(t *testing.T) {
	archive := chartAt("repo/web", "name: a, repository: file://../a", "name: db, repository: URL") + chartAt("repo/a")
	digest := func(archive string) string { return render(t, webIn(t, archive)).Problems[0].Digest }
	if first := digest(archive); first != digest(archive) || first == digest(archive+"# An edit.\n") {
		t.Error("the digest does not follow the text alone")
	}
}
