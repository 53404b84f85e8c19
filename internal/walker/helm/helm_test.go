package helm

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/document"
	"github.com/manifest-audit/audit/internal/parallel/worker"
	"github.com/manifest-audit/audit/internal/walker/remote"
	"github.com/manifest-audit/audit/internal/walker/source"
)

const shop = `
-- Chart.yaml --
{apiVersion: v2, name: shop, version: 1.0.0}
-- templates/a.yaml --
apiVersion: v1
kind: ConfigMap
metadata: {name: a}
`

func unpack(t *testing.T, archive string) (dir string, name func(string) string) {
	t.Helper()
	dir = t.TempDir()
	if err := txtar.Write(txtar.Parse([]byte(archive)), dir); err != nil {
		t.Fatal(err)
	}
	return dir, func(path string) string {
		relative, _ := filepath.Rel(dir, path)
		return filepath.ToSlash(relative)
	}
}

func TestTrace(t *testing.T) {
	dir, name := unpack(t, shop+"-- crds/two.yaml --\n")
	const object = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n"
	rendered := strings.Join([]string{
		"# Source: shop/crds/two.yaml\n" + object,
		object,
		"# Source: shop/templates/a.yaml\n" + object,
		object + "data:\n  a: |\n    # Source: shop/templates/a.yaml\n",
		"# Source: shop/charts/packed/templates/a.yaml\n" + object,
		"# Source: shop/../" + filepath.Base(dir) + "/Chart.yaml\n" + object,
	}, "---\n")
	in := document.Read("stdin", []byte(rendered))
	rest := Trace(source.New(source.Options{Root: "/"}), in.Objects, dir, false, name)
	var got []string
	for _, o := range in.Objects {
		got = append(got, o.Origin.Start().File)
	}
	if diff := cmp.Diff([]string{"crds/two.yaml", "crds/two.yaml", "templates/a.yaml", "stdin", "stdin", "stdin"}, got); diff != "" || len(rest) != 3 {
		t.Errorf("%d are left (-want +got)\n%s", len(rest), diff)
	}
	other := document.Read("stdin", []byte("# Source: other/templates/a.yaml\n"+object))
	if rest := Trace(source.New(source.Options{Root: "/"}), other.Objects, dir, true, name); len(rest) != 1 {
		t.Error("another chart's output was traced to a guessed directory")
	}
}

func TestMain(m *testing.M) {
	worker.Serve(Task())
	m.Run()
}

func chartIn(t *testing.T, archive string) Chart {
	t.Helper()
	dir, _ := unpack(t, archive)
	return Chart{Tree: source.New(source.Options{Root: dir}), Path: dir}
}

func render(t *testing.T, c Chart) manifest.Input {
	t.Helper()
	in, err := c.Render(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return in
}

// evaluate returns what a template's text renders as.
func evaluate(t *testing.T, text, more string, adjust func(*Chart)) string {
	t.Helper()
	c := chartIn(t, shop+"data: {a: {{ "+text+" | toString | quote }}}\n"+more)
	if adjust != nil {
		adjust(&c)
	}
	in := render(t, c)
	if len(in.Problems) > 0 {
		t.Fatalf("%s: %+v", text, in.Problems)
	}
	return in.Objects[len(in.Objects)-1].Value.Get("data", "a").Str()
}

func TestWhatATemplateSees(t *testing.T) {
	t.Setenv("PATH", "")
	for text, want := range map[string]string{
		`list .Release.Revision .Release.IsInstall .Release.Service .Release.Name .Release.Namespace`: "[1 true Helm shop default]",
		`.Capabilities.KubeVersion.Version`:                                                   DefaultKubeVersion,
		`.Capabilities.APIVersions.Has "policy/v1"`:                                           "true",
		`.Capabilities.APIVersions.Has "apps/v1/Deployment"`:                                  "true",
		`.Capabilities.APIVersions.Has "policy/v1beta1"`:                                      "false",
		`list (lookup "v1" "Secret" "a" "b") (getHostByName "localhost")`:                     "[map[] ]",
		`list (now | date "2006-01-02 15h") (ago now) (date "2006" "junk")`:                   "[2000-01-01 00h 0s 2000]",
		`list (keys (dict "c" 1 "a" 2 "b" 3)) (values (dict "c" 1 "a" 2 "b" 3))`:              "[[a b c] [2 3 1]]",
		`now | dateModify "-49h" | durationRound`:                                             "2d",
		`list (encryptAES "key" "sixteen letters." | decryptAES "key") (encryptAES "key" "")`: "[sixteen letters. ]",
		`(genSignedCert "a" nil nil 1 (genCA "a" 1)).Cert | trunc 27`:                         "-----BEGIN CERTIFICATE-----",
	} {
		if got := evaluate(t, text, "", nil); got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func TestRandomTextDependsOnlyOnTheRelease(t *testing.T) {
	const text = `list (randAlphaNum 9) (randAlpha 9) (randAscii 9) (randNumeric 9) (randBytes 9) (randInt 1 999) (shuffle "abcdefg") uuidv4` +
		` (genPrivateKey "rsa") (bcrypt "a") (htpasswd "a" "b") (encryptAES "a" "b") (genSelfSignedCert "a" nil nil 1)`
	first := evaluate(t, text, "", nil)
	// The comment keeps the cache from answering.
	if again := evaluate(t, text, "# again\n", nil); again != first {
		t.Errorf("got %q, and then %q", first, again)
	}
	if other := evaluate(t, text, "", func(c *Chart) { c.Release = "other" }); other == first {
		t.Error("two releases got the same text")
	}
}

const crd = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: as.a.io},
  spec: {group: a.io, names: {kind: A}, versions: [{name: v1, served: true}, {name: v2, served: false}]}}
`

func TestAChartSeesTheCRDsOfItsClusterAndItsOwn(t *testing.T) {
	const text = `list (.Capabilities.APIVersions.Has "a.io/v1/A") (.Capabilities.APIVersions.Has "a.io/v2")`
	inCluster := func(c *Chart) { c.CustomAPIs = APIsOf(document.Read("", []byte(crd)).Objects) }
	got := []string{evaluate(t, text, "", nil), evaluate(t, text, "", inCluster), evaluate(t, text, "-- crds/a.yaml --\n"+crd, nil)}
	if diff := cmp.Diff([]string{"[false false]", "[true false]", "[true false]"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestTextThatIsPassedToTplSeesWhatATemplateSees(t *testing.T) {
	withValues := func(c *Chart) { c.Values = ReadLayers(c.Tree, filepath.Join(c.Path, "prod.yaml")) }
	const values = "-- prod.yaml --\na: '{{ .Files.Get \"size.txt\" | trim }}'\n-- size.txt --\n7\n"
	if got := evaluate(t, "tpl .Values.a .", values, withValues); got != "7" {
		t.Errorf("a value read %q from a file", got)
	}
	inCluster := func(c *Chart) { c.CustomAPIs = []string{"a.io/v1"} }
	const asks = "-- asks.txt --\n{{ .Capabilities.APIVersions.Has \"a.io/v1\" -}}\n"
	if got := evaluate(t, `tpl (.Files.Get "asks.txt") .`, asks, inCluster); got != "true" {
		t.Errorf("a file that asks for an API got %q", got)
	}
}

func TestBuildMetadataEndsTheVersion(t *testing.T) {
	if got := evaluate(t, ".Chart.Version", "", func(c *Chart) { c.BuildMetadata = "0123456789ab" }); got != "1.0.0+0123456789ab" {
		t.Errorf("got %q", got)
	}
}

func TestOnlyAPublishedChartMayLackWhatItsLicenseLinksTo(t *testing.T) {
	c := chartIn(t, shop+"{{/* .Files */}}\n")
	if err := os.Symlink("../../LICENSE", filepath.Join(c.Path, "LICENSE")); err != nil {
		t.Skip(err)
	}
	if in := render(t, c); len(in.Problems) != 1 {
		t.Errorf("the repository's own chart gave %+v", in)
	}
	c.Content = new(remote.Content)
	if in := render(t, c); len(in.Objects) != 1 {
		t.Errorf("a stand-in gave %+v", in)
	}
}

func TestAChartOfAnotherAPIVersionIsRefused(t *testing.T) {
	in := render(t, chartIn(t, strings.Replace(shop, "apiVersion: v2", "apiVersion: v3", 1)))
	if len(in.Problems) != 1 || !strings.Contains(in.Problems[0].Message, `apiVersion is "v3"`) {
		t.Errorf("%+v", in)
	}
}

func TestAnAssumedVersionRefusesNothing(t *testing.T) {
	in := render(t, chartIn(t, strings.Replace(shop, "1.0.0}", "1.0.0, kubeVersion: '<1.20'}", 1)))
	if len(in.Problems) > 0 || len(in.Objects) != 2 || in.Objects[1].Kindless != manifest.HelmChart {
		t.Errorf("%+v", in)
	}
}

func TestASchemaThatRefersOutsideItselfIsSkipped(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the schema was fetched") }))
	defer server.Close()
	outside := filepath.Join(t.TempDir(), "schema.json")
	if err := os.WriteFile(outside, []byte(`{"required": ["size"]}`), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, ref := range []string{server.URL + "/schema.json", "file://" + filepath.ToSlash(outside), "other.json"} {
		if in := render(t, chartIn(t, shop+"-- values.schema.json --\n"+`{"$ref": "`+ref+`"}`)); len(in.Objects) != 1 {
			t.Errorf("%s: %+v", ref, in.Problems)
		}
	}
}

func TestRenderFailures(t *testing.T) {
	const subchart = "-- charts/sub/Chart.yaml --\n{apiVersion: v2, name: sub, version: 1.0.0}\n"
	for files, want := range map[string]string{
		"-- values.schema.json --\n" + `{"required": ["size"]}`:                       "size",
		subchart + "-- charts/sub/values.schema.json --\n" + `{"required": ["size"]}`: "sub: - at '': missing property 'size'",
		"-- templates/b.yaml --\nkind: Secret\ndata: {a: *hunter2}":                   "templates/b.yaml",
		"-- templates/b.yaml --\nkind: Secret\ndata: {{`{{a: hunter2}: b}`}}":         "templates/b.yaml",
		"-- values.schema.json --\n":                                                  "values.schema.json is not JSON",
		"-- requirements.yaml --\ndependencies: [{name: db, version: 1.0.0}]":         "missing in charts/ directory: db",
		"-- templates/b.yaml --\n{{ repeat 70000000 \"#\" }}":                         "more than 64 MiB",
	} {
		in := render(t, chartIn(t, shop+files))
		if len(in.Problems) != 1 {
			t.Fatalf("%s: %+v", files, in)
		}
		if p := in.Problems[0]; p.Rule != manifest.RuleBuildFailed || !p.Lost || !strings.Contains(p.Message, want) || strings.Contains(p.Message, "hunter2") {
			t.Errorf("%s: %+v", files, p)
		}
	}
}

func TestAChartThatNeverEndsIsKilled(t *testing.T) {
	endless := chartIn(t, shop+"{{ $n := until 99999 }}{{ range $n }}{{ range $n }}{{ range $n }}{{ end }}{{ end }}{{ end }}")
	endless.MaxTime = 300 * time.Millisecond
	if in := render(t, endless); len(in.Problems) != 1 || !strings.Contains(in.Problems[0].Message, "takes more than 300ms") {
		t.Errorf("%+v", in)
	}
	if in := render(t, chartIn(t, shop+"# after\n")); len(in.Objects) != 1 {
		t.Errorf("the next chart gave %+v", in)
	}
}
