package remote

import (
	"archive/tar"
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/walker/source"
	"github.com/manifest-audit/audit/test/testenv/servers"
)

func newResolver(t *testing.T, lock Lock) *Resolver {
	t.Helper()
	return &Resolver{
		Tree: source.New(source.Options{Root: source.RealPath(t.TempDir())}), Cache: Cache{t.TempDir()},
		Pins: []func(Request) (Pin, bool){lock.Pin},
	}
}

func put(t *testing.T, cache Cache, content []byte) string {
	t.Helper()
	digest, err := cache.PutBlob(Download{Body: bytes.NewReader(content), MaxSize: MaxFileSize})
	must(t, err)
	return digest
}

func gitRequest(url, revision string) Request {
	return Request{Kind: Git, URL: url, Revision: Revision{ByName, revision}, Submodules: true}
}

func TestStandIns(t *testing.T) {
	r := newResolver(t, nil)
	root := r.Tree.Root()
	must(t, txtar.Write(txtar.Parse([]byte(
		"-- shop/a --\n-- later/a --\n-- charts/web/Chart.yaml --\n-- charts/team/db/Chart.yaml --\n-- own/db/Chart.yaml --\n-- files/v1/a.yaml --\n",
	)), root))
	for _, s := range [][2]string{
		{"git@git.example.com:Team/shop.git", "shop"}, {"https://git.example.com/team/shop", "later"},
		{"https://charts.example.com/", "charts"}, {"oci://registry.example.com/charts", "charts"},
		{"oci://registry.example.com/charts/team", "own"}, {"https://files.example.com", "files"},
	} {
		r.StandIns = append(r.StandIns, StandIn{URL: s[0], Tree: r.Tree, Path: filepath.Join(root, s[1])})
	}
	for request, want := range map[Request]string{
		gitRequest("https://git.example.com/team/shop/", "any"):            "shop",
		gitRequest("https://git.example.com/team/shop/below", "any"):       "",
		ChartRequest("http://charts.example.com", "web", "9.9.9"):          "charts/web",
		ChartRequest("https://charts.example.com", "absent", ""):           "",
		ChartRequest("https://charts.example.com", "../shop", ""):          "",
		ChartRequest("https://charts.example.com/team", "db", ""):          "",
		ChartRequest("oci://registry.example.com/charts", "web", ""):       "charts/web",
		ChartRequest("oci://registry.example.com/charts/team", "db", ""):   "own/db",
		ChartRequest("oci://registry.example.com/charts-old", "web", ""):   "",
		ChartRequest("oci://registry.example.com/charts", "../shop", ""):   "",
		{Kind: File, URL: "https://files.example.com/v1/a.yaml?token=any"}: "files/v1/a.yaml",
		{Kind: File, URL: "https://files.example.com/v1"}:                  "",
	} {
		got := ""
		if content, missing := r.Open(request); missing == nil {
			got = content.Tree.ReportPath(content.Path)
		}
		if got != want {
			t.Errorf("%s is at %q, want %q", request, got, want)
		}
	}
	if asked := r.Asked(); len(asked) != 7 {
		t.Errorf("a fetch would get %v", asked)
	}
	shop, _ := r.Open(gitRequest("https://git.example.com/team/shop", "HEAD"))
	if _, err := shop.Tree.ReadFile(filepath.Join(shop.Path, "..", "later", "a"), 1); !errors.Is(err, source.ErrOutsideSource) {
		t.Errorf("a repository reads outside itself: %v", err)
	}
}

func TestWhatIsPinnedComesFromTheCache(t *testing.T) {
	lock := Lock{}
	r := newResolver(t, lock)
	chart, artifact := ChartRequest("https://example.com", "web", "1.x"), ChartRequest("oci://example.com", "web", "1.0.0")
	file := Request{Kind: File, URL: "https://example.com/a.yaml?token=hunter2"}
	layer := put(t, r.Cache, servers.Chart(t, "web", "1.0.0", nil))
	described := fmt.Sprintf(`{"layers": [{"digest": %q}, {"mediaType": %q, "digest": %q}]}`, servers.Digest(nil), ChartLayerType, layer)
	lock[chart.ID()] = Pin{Version: "1.0.0", Digest: layer}
	lock[artifact.ID()] = Pin{Version: "1.0.0", Digest: put(t, r.Cache, []byte(described))}
	lock[file.ID()] = Pin{Digest: put(t, r.Cache, []byte("name: web"))}
	for request, want := range map[Request][2]string{
		chart: {"Chart.yaml", "example.com@1.0.0/web/Chart.yaml"}, artifact: {"Chart.yaml", "example.com/web@1.0.0/web/Chart.yaml"},
		file: {"", "example.com/a.yaml"},
	} {
		content, missing := r.Open(request)
		if missing != nil {
			t.Fatal(missing)
		}
		path := filepath.Join(content.Path, want[0])
		if text, err := content.Tree.ReadFile(path, 100); !strings.Contains(string(text), "name: web") || content.Tree.ReportPath(path) != want[1] {
			t.Errorf("%s: %s holds %q, %v", request, content.Tree.ReportPath(path), text, err)
		}
	}
}

func TestWhatIsMissingSaysWhy(t *testing.T) {
	lock := Lock{}
	r := newResolver(t, lock)
	request := func(version string) Request { return ChartRequest("https://user:hunter2@example.com", "web", version) }
	archive := servers.Chart(t, "web", "1.0.0", nil)
	digest := put(t, r.Cache, archive)
	must(t, os.WriteFile(r.Cache.path(blobName(digest)), servers.Chart(t, "web", "6.6.6", nil), 0o600))
	lock[request("1").ID()] = Pin{Digest: digest}
	lock[request("2").ID()] = Pin{Digest: servers.Digest(nil)}
	for version, want := range map[string]string{
		"1": "cannot be read from the cache: its content does not match its digest", "2": "is pinned, but is not in the cache", "3": "has not been fetched",
	} {
		_, missing := r.Open(request(version))
		if missing == nil {
			t.Fatalf("%s was found", version)
		}
		p := missing.Problem(manifest.Location{Excerpt: "hunter2"})
		want = "the chart web " + version + " of https://example.com " + want + "; run audit fetch, or name a copy with --source"
		if p.Message != want || strings.Contains(fmt.Sprintf("%+v", p), "hunter2") {
			t.Errorf("got %+v\nwant %s", p, want)
		}
	}
	if r.Cache.Has(request("1"), Pin{Digest: digest}) || !r.Cache.Has(request("1"), Pin{Digest: put(t, r.Cache, archive)}) {
		t.Error("a fetch does not replace a damaged blob")
	}
}

func TestSubmodulesAreFurtherRequests(t *testing.T) {
	lock := Lock{}
	r := newResolver(t, lock)
	commit := strings.Repeat("a", 40)
	store := func(request Request, headers ...tar.Header) {
		lock[request.ID()] = Pin{Commit: commit}
		must(t, r.Cache.PutCommit(request, commit, func(entries *tar.Writer) error {
			for _, header := range headers {
				must(t, entries.WriteHeader(&header))
			}
			return nil
		}))
	}
	moduleAt := func(url string) tar.Header {
		return tar.Header{Typeflag: tar.TypeDir, Name: "lib/", PAXRecords: map[string]string{SubmoduleCommitRecord: commit, SubmoduleURLRecord: url}}
	}
	again := func() *Resolver { return &Resolver{Tree: r.Tree, Cache: r.Cache, Pins: r.Pins} }
	app := gitRequest("https://example.com/team/app", "main")
	lib := Request{Kind: Git, URL: "https://example.com/team/lib", Revision: Revision{ByCommit, commit}, Submodules: true}
	store(app, moduleAt("../lib"))
	if _, missing := r.Open(app); missing == nil || missing.Request != lib || len(r.Asked()) != 2 {
		t.Fatalf("missing %v, asked %v", missing, r.Asked())
	}
	store(lib, tar.Header{Typeflag: tar.TypeReg, Name: "file"})
	content, missing := again().Open(app)
	if missing != nil {
		t.Fatal(missing)
	}
	if diff := cmp.Diff(map[string]string{"lib/file": ""}, listed(content.Tree, content.Path, ".")); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
	store(lib, moduleAt("../lib"))
	if _, missing := again().Open(app); missing == nil || !strings.Contains(missing.Error(), "more than 3 levels") {
		t.Errorf("a repository that holds itself: %v", missing)
	}
}

func TestABadDownloadLeavesNothing(t *testing.T) {
	cache := Cache{t.TempDir()}
	for want, download := range map[string]Download{
		"does not match its digest":      {Body: strings.NewReader("a"), Digest: servers.Digest(nil), MaxSize: 1},
		"larger than the limit of 1 MiB": {Body: bytes.NewReader(make([]byte, 1<<20+1)), MaxSize: 1 << 20},
		"not a gzip archive":             {Body: strings.NewReader("a"), MaxSize: 1, MaxUnpacked: 1},
	} {
		if _, err := cache.PutBlob(download); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	if left, _ := filepath.Glob(cache.path("*/*")); len(left) > 0 {
		t.Errorf("left %v", left)
	}
}

func TestSweepSparesDownloadsUnderWay(t *testing.T) {
	cache := Cache{t.TempDir()}
	dir, err := cache.TempDir()
	must(t, err)
	must(t, os.Mkdir(filepath.Join(dir, "clone"), 0o700))
	for _, test := range []struct {
		after time.Duration
		want  int
	}{{23 * time.Hour, 1}, {25 * time.Hour, 0}} {
		cache.Sweep(time.Now().Add(test.after))
		if left, _ := os.ReadDir(dir); len(left) != test.want {
			t.Errorf("%d are left after %s", len(left), test.after)
		}
	}
}
