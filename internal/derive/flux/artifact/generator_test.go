package artifact

import (
	"path/filepath"
	"testing"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/document"
)

const made = "ExternalArtifact/made"

func generator(copies string) string {
	return object("ArtifactGenerator/g", `sources: [{alias: r, kind: GitRepository, name: fleet}, {alias: chart, kind: OCIRepository, name: chart},
  {alias: hc, kind: HelmChart, name: chart}, {alias: self, kind: ExternalArtifact, name: made}], artifacts: [{name: made, copy: [`+copies+"]}]")
}

func TestCopies(t *testing.T) {
	f := newFixture(t, "apps/a.yaml", "apps/b.md", "apps/web/a.yaml", "apps/web/test/t.yaml", "base/a.yaml", "base/logo.png", ".sourceignore=.sourceignore")
	for copies, want := range map[string]string{
		`{from: "@r/apps/web/**", to: "@artifact/x/"}`:                  "x/a.yaml<apps/web/a.yaml x/test/t.yaml<apps/web/test/t.yaml",
		`{from: "@r/apps/web/test/", to: "@artifact/x"}`:                "x/test/t.yaml<apps/web/test/t.yaml",
		`{from: "@r/base", to: "@artifact/"}`:                           "base/a.yaml",
		`{from: "@r/base/a.yaml", to: "@artifact/x"}`:                   "x<base/a.yaml",
		`{from: "@r/base/a.yaml", to: "@artifact/x/"}`:                  "x/a.yaml<base/a.yaml",
		`{from: "@r/base/a.yaml", to: "@artifact/../../x"}`:             "x<base/a.yaml",
		`{from: "@r/*/a.yaml", to: "@artifact/x/"}`:                     "x/apps/a.yaml<apps/a.yaml x/base/a.yaml<base/a.yaml",
		`{from: "@r/apps/**/*.yaml", to: "@artifact/"}`:                 "apps/web/a.yaml",
		`{from: "@r/**", to: "@artifact/", exclude: [apps]}`:            "base/a.yaml",
		`{from: "@r/", to: "@artifact/", exclude: ["apps/**"]}`:         "base/a.yaml",
		`{from: "@r/apps/**", to: "@artifact/", exclude: ["*.yaml"]}`:   "b.md<apps/b.md",
		`{from: "@r/apps/", to: "@artifact/", exclude: ["web/*"]}`:      "apps/a.yaml apps/b.md",
		`{from: "@r/base/a.yaml", to: "@artifact/", exclude: [a.yaml]}`: "",

		`{from: "@r/apps/web/**", to: "@artifact/"}, {from: "@r/base/**", to: "@artifact/"}`:       "a.yaml<base/a.yaml test/t.yaml<apps/web/test/t.yaml",
		`{from: "@r/base/", to: "@artifact/"}, {from: "@r/apps/web/a.yaml", to: "@artifact/base"}`: "base/a.yaml<apps/web/a.yaml",
	} {
		equal(t, copies, listing(f.open(made, generator(copies))), want)
	}
	files := f.open(made, generator(`{from: "@r/apps/web/**", to: "@artifact/x/"}`))
	web := filepath.Join(f.Root, "apps", "web")
	equal(t, "originals", files.Originals(files.Path("x"), files.Path("x/a.yaml"), files.Top), []string{web, filepath.Join(web, "a.yaml")})
	equal(t, "IsRepository", files.IsRepository, true)
	equal(t, "top", files.Top, f.open(made, generator(`{from: "@r/base", to: "@artifact/"}`)).Top)
}

func TestWhatIsNotGenerated(t *testing.T) {
	f := newFixture(t, "apps/a.yaml=- a list", "base/a.yaml=a: 1")
	f.standIn("oci://example.com/chart", "Chart.yaml")
	for copies, want := range map[string]string{
		`{from: "@r/aps/**", to: "@artifact/"}`:                    `flux/path-not-found: the from "@r/aps/**" of ArtifactGenerator…did you mean "@r/apps/**"?`,
		`{from: "@r/apps/b.yaml", to: "@artifact/"}`:               "flux/path-not-found…is not in this repository",
		`{from: "@r/apps/*.yml", to: "@artifact/"}`:                "flux/path-not-found…matches nothing",
		`{from: "@r/apps/*", to: "@artifact/", exclude: ["*"]}`:    "flux/path-not-found…only what it excludes",
		`{from: "@other/apps", to: "@artifact/"}`:                  "flux/invalid-object",
		`{from: "@r/apps", to: "apps"}`:                            "flux/invalid-object",
		`{from: "@r/${ENV}", to: "@artifact/"}`:                    "flux/not-followed…not known",
		`{from: "@r/a.tgz", to: "@artifact/", strategy: Extract}`:  "flux/not-followed…archive",
		`{from: "@chart/", to: "@artifact/"}`:                      "flux/not-followed…chart",
		`{from: "@hc/", to: "@artifact/"}`:                         "flux/not-followed…HelmChart",
		`{from: "@self/", to: "@artifact/"}`:                       "flux/dependency-cycle",
		`{from: "@r/base/a.yaml", to: "@artifact/other/file.yml"}`: `flux/path-not-found: the path "apps"…is not in the generated artifact`,

		`{from: "@r/base/**", to: "@artifact/"}, {from: "@r/apps/**", to: "@artifact/", strategy: Merge}`: "input/build-failed…apps/a.yaml is not a YAML mapping",
	} {
		f.stops(want, made, "apps", generator(copies), object("OCIRepository/chart", "url: 'oci://example.com/chart'"))
	}
	f.stops("flux/not-followed…no ArtifactGenerator", made, "apps")
	f.stops("flux/not-followed…pathPattern", made, "apps", object("ArtifactGenerator/g", "pathPattern: '@r/{app}', artifacts: [{name: '{app}'}]"))
}

func TestMergeKeepsTheLinesOfTheLastFile(t *testing.T) {
	f := newFixture(t, "values.yaml=replicas: 1\nresources: {cpu: 1, memory: 1Gi}\nports: [1, 2]\nsize: 1000000\n",
		"prod.yaml=# Production\n\nresources:\n  cpu: '2'\nscript: |\n  a\n  b\nports:\n  - 3\n")
	files := f.open(made, generator(`{from: "@r/values.yaml", to: "@artifact/"}, {from: "@r/prod.yaml", to: "@artifact/values.yaml", strategy: Merge}`))
	path := files.Path("values.yaml")
	text, err := files.Tree.ReadFile(path, maxMergedSize)
	must(t, err)
	documents, err := new(document.Reader).Documents(document.File{Name: files.Tree.ReportPath(path), Text: string(text)})
	must(t, err)
	want, err := document.ParseValue("want", []byte(`{replicas: 1, size: 1000000, resources: {cpu: "2", memory: 1Gi}, script: "a\nb\n", ports: [3]}`))
	must(t, err)
	if !documents[0].Value.Equal(want) {
		t.Errorf("got %s", text)
	}
	for line, at := range map[int]manifest.Path{3: {"resources", "memory"}, 4: {"resources", "cpu"}, 9: {"ports", 0}} {
		location := documents[0].Origin.Locate(manifest.Spot{Path: at})
		equal(t, at.String(), []any{location.File, location.Line}, []any{"prod.yaml", line})
	}
	equal(t, "originals", files.Originals(path), []string{filepath.Join(f.Root, "prod.yaml"), filepath.Join(f.Root, "values.yaml")})
}
