package artifact

import (
	"bytes"
	"strings"
	"testing"

	"github.com/manifest-audit/audit/internal/derive/flux/toolkit"
	"github.com/manifest-audit/audit/internal/walker/remote"
	"github.com/manifest-audit/audit/test/testenv/servers"
)

func TestWhichSourceIsThisRepository(t *testing.T) {
	f := newFixture(t, "apps/web.yaml")
	f.git("init -q", "remote add upstream git@git.example.com:team/mirror.git")
	f.EntryURL, f.EntryBranch = "https://git.example.com/team/as-written", "as-written"
	f.standIn("https://git.example.com/team/shop", "apps/shop.yaml")
	f.standIn("s3.example.com/copied", "apps/bucket.yaml")
	const (
		own      = "apps/web.yaml"
		fetch    = "source/not-fetched"
		fleetURL = "url: 'https://git.example.com/team/fleet', "
	)
	entry := object("GitRepository/fleet", "url: 'ssh://git@git.example.com/Team/fleet.git', ref: {branch: live}")
	for _, c := range []struct{ label, spec, asked, want string }{
		{"GitRepository/fleet", "", ".", own},
		{"GitRepository/a", "url: 'https://git.example.com/team/shop', ref: {tag: '${TAG}'}", "apps", "apps/shop.yaml<git.example.com/team/shop/apps/shop.yaml"},
		{"GitRepository/a", fleetURL, ".", own},
		{"GitRepository/a", fleetURL + "ref: {branch: live}", ".", own},
		{"GitRepository/a", fleetURL + "ref: {name: refs/heads/main}", ".", own},
		{"GitRepository/a", "url: 'https://git.example.com/team/mirror', ref: {branch: main}", ".", own},
		{"GitRepository/a", "url: 'https://git.example.com/team/as-written'", "apps", fetch},
		{"GitRepository/a", fleetURL + "ref: {branch: as-written}", "apps", fetch},
		{"GitRepository/a", fleetURL + "ref: {branch: main, commit: abc}", "apps", fetch},
		{"GitRepository/a", fleetURL + "ref: {name: refs/tags/main}", "apps", fetch},
		{"GitRepository/a", fleetURL + "ref: {tag: main}", "apps", fetch},
		{"OCIRepository/a", "url: 'oci://git.example.com/team/fleet'", "apps", fetch},
		{"GitRepository/absent", "", "./apps", own},
		{"GitRepository/absent", "", "./", "flux/not-followed: its source GitRepository/flux-system/absent is not in the target"},
		{"GitRepository/absent", "", "./other", "flux/not-followed"},
		{"OCIRepository/flux-system", "url: 'oci://registry.example.com/fleet'", "apps", own},
		{"OCIRepository/flux-system", "url: 'oci://registry.example.com/fleet'", "other", fetch},
		{"Bucket/a", "endpoint: s3.example.com, bucketName: other", "apps", "flux/not-followed: its source Bucket/flux-system/a is a bucket"},
		{"Bucket/a", "endpoint: s3.example.com, bucketName: copied", "apps", "apps/bucket.yaml<s3.example.com/copied/apps/bucket.yaml"},
		{"HelmRepository/a", "", "apps", "flux/not-followed"},
	} {
		objects := []string{entry}
		if c.spec != "" {
			objects = append(objects, object(c.label, c.spec))
		}
		files, got := f.try(c.label, c.asked, objects...)
		if files != nil {
			got = listing(files)
			equal(t, "IsRepository", files.IsRepository, c.want == own)
		}
		if !strings.HasPrefix(got, c.want) {
			t.Errorf("%s {%s} at %s: got %q, want %q", c.label, c.spec, c.asked, got, c.want)
		}
	}
	if files, problem := f.try("GitRepository/a", ".", object("GitRepository/a", "url: '"+f.EntryURL+"', ref: {branch: as-written}")); files == nil {
		t.Errorf("without a copy of the entry's source, what is declared must count: %s", problem)
	}
}

func TestWhatIsUnknownIsNeverFetched(t *testing.T) {
	f := newFixture(t, "apps/web.yaml")
	for _, spec := range []string{
		"url: 'https://${HOST}/shop'", "url: 'ENC[AES256_GCM,data:c2VjcmV0]'", "url: 'https://git.example.com/shop', ref: {tag: 'v${VERSION}'}",
	} {
		f.stops("flux/not-followed…is not known", "GitRepository/a", "apps", object("GitRepository/a", spec))
	}
	f.stops("flux/not-followed…is not known", "OCIRepository/a", "apps", object("OCIRepository/a", "url: 'oci://example.com/a', ref: {semver: '*', semverFilter: '${F}'}"))
	f.stops("flux/not-followed…is not known", "GitRepository/${NAME}", "apps")
	equal(t, "requests", len(f.Remotes.Asked()), 0)
}

func TestRequests(t *testing.T) {
	git := func(by remote.By, text string) remote.Request {
		return remote.Request{Kind: remote.Git, Revision: remote.Revision{By: by, Text: text}}
	}
	oci := func(by remote.By, text string) remote.Request {
		return remote.Request{Kind: remote.OCI, Revision: remote.Revision{By: by, Text: text}}
	}
	withAll := oci(remote.ByRange, "1.x")
	withAll.Filter, withAll.MediaType, withAll.PlainHTTP = "rc", "text/plain", true
	withSubmodules := git(remote.ByBranch, "master")
	withSubmodules.Submodules = true
	for spec, want := range map[string]remote.Request{
		"ref: {branch: b, tag: t, semver: s, name: r, commit: c}": git(remote.ByCommit, "c"),
		"ref: {branch: b, tag: t, semver: s, name: r}":            git(remote.ByRef, "r"),
		"ref: {branch: b, tag: t, semver: s}":                     git(remote.ByRange, "s"),
		"ref: {branch: b, tag: t}":                                git(remote.ByTag, "t"),
		"ref: {branch: b}":                                        git(remote.ByBranch, "b"),
		"recurseSubmodules: true":                                 withSubmodules,
		"ref: {tag: t, semver: s, semverFilter: f, digest: d}":    oci(remote.ByDigest, "d"),
		"ref: {tag: 1.0.0+a}":                                     oci(remote.ByTag, "1.0.0_a"),
		"ref: {}":                                                 oci(remote.ByTag, "latest"),

		"ref: {tag: t, semver: 1.x, semverFilter: rc}, insecure: true, layerSelector: {mediaType: text/plain}": withAll,
	} {
		f := newFixture(t)
		label := map[remote.Kind]string{remote.Git: "GitRepository/a", remote.OCI: "OCIRepository/a"}[want.Kind]
		want.URL = "example.com/a"
		f.stops("source/not-fetched", label, ".", object(label, "url: example.com/a, "+spec))
		equal(t, spec, f.Remotes.Asked(), [][]remote.Request{{want}})
	}
}

func TestTargetsShareFiles(t *testing.T) {
	f := newFixture(t, "apps/web.yaml")
	other := fixtureOf(t, f.Tree)
	other.Cache = f.Cache
	if f.open("GitRepository/fleet") != other.open("GitRepository/fleet", object("GitRepository/fleet", "url: example.com/fleet")) {
		t.Error("one source has two Files")
	}
	equal(t, "top", f.open("GitRepository/fleet", object("GitRepository/fleet", "ignore: apps")).Top, f.Root)
}

func TestLacking(t *testing.T) {
	f := newFixture(t, "apps/web.yaml")
	objects := []string{
		object("GitRepository/outer", "include: [{repository: {name: gone}}, {repository: {name: outer}}, {repository: {name: here}, fromPath: apps}]"),
		object("ArtifactGenerator/g", "sources: [{alias: a, kind: Bucket, name: lost}], artifacts: [{name: made, copy: [{from: '@a/**', to: '@artifact/'}]}]"),
		object("ArtifactGenerator/h", "pathPattern: '@a/{app}', artifacts: [{name: 'app-{app}'}]"),
		object("ExternalArtifact/foreign", ""),
	}
	for _, c := range []struct{ label, asked, want string }{
		{"GitRepository/fleet", ".", ""}, {"GitRepository/a", "apps", ""}, {"GitRepository/a", ".", "a"}, {"GitRepository/${A}", ".", ""},
		{"GitRepository/outer", ".", "gone"}, {"HelmRepository/a", "apps", "a"},
		{"ExternalArtifact/made", ".", "lost"}, {"ExternalArtifact/app-web", ".", ""}, {"ExternalArtifact/foreign", ".", ""}, {"ExternalArtifact/a", "apps", "a"},
	} {
		spec, seen := f.target(c.label, c.asked, objects...)
		var got []string
		for _, r := range f.Lacking(seen, toolkit.SourceReference(spec.Field("sourceRef")), c.asked) {
			got = append(got, r.At.Get("name").Text())
		}
		equal(t, c.label, strings.Join(got, " "), c.want)
	}
}

func TestFetchedArtifact(t *testing.T) {
	f := newFixture(t)
	f.Remotes.Cache = remote.Cache{Dir: t.TempDir()}
	put := func(content []byte) string {
		digest, err := f.Remotes.Cache.PutBlob(remote.Download{Body: bytes.NewReader(content), MaxSize: remote.MaxFileSize})
		must(t, err)
		return digest
	}
	layer := put(servers.Archive(t, servers.Entry{Name: "apps/web.yaml"}, servers.Entry{Name: "apps/.sops.yaml"}))
	pin := remote.Pin{Version: "v1", Digest: put([]byte(`{"layers": [{"digest": "` + layer + `"}]}`))}
	f.Remotes.Pins = append(f.Remotes.Pins, func(remote.Request) (remote.Pin, bool) { return pin, true })
	const label, spec = "OCIRepository/a", "url: 'oci://example.com/a', ref: {tag: v1}"

	files := f.open(label, object(label, spec))
	equal(t, "files", listing(files), "apps/web.yaml<example.com/a@v1/apps/web.yaml")
	equal(t, "originals", len(files.Originals(files.Path("apps/web.yaml"))), 0)
	equal(t, "fetched", files.Content.IsFetched && !files.IsRepository, true)
	copied := f.open(label, object(label, spec+", layerSelector: {operation: copy}"))
	equal(t, "a copied layer is not filtered", copied.Tree.IsFile(copied.Path("apps/.sops.yaml")), true)
	f.stops(`is not in the artifact oci://example.com/a at v1; did you mean "apps"?`, label, "app", object(label, spec))
}
