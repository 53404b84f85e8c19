package download

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"helm.sh/helm/v4/pkg/helmpath"

	"github.com/manifest-audit/audit/internal/walker/remote"
	"github.com/manifest-audit/audit/test/testenv"
	"github.com/manifest-audit/audit/test/testenv/servers"
)

func ociRequest(registry *servers.Registry, by remote.By, text string) remote.Request {
	return remote.Request{Kind: remote.OCI, URL: registry.Reference("team/apps"), Revision: remote.Revision{By: by, Text: text}}
}

func layerWith(t *testing.T, mediaType, text string) servers.Layer {
	return servers.Layer{MediaType: mediaType, Content: servers.Archive(t, servers.Entry{Name: "a.yaml", Text: text})}
}

// push stores an artifact whose content is its tag.
func push(t *testing.T, registry *servers.Registry, tag string) remote.Pin {
	return remote.Pin{Version: tag, Digest: registry.Push("team/apps", tag, layerWith(t, servers.FluxLayer, tag))}
}

func TestRevisionsOfAnArtifact(t *testing.T) {
	f := newFixture(t)
	registry := servers.NewRegistry(t, servers.HTTPS)
	pins := map[string]remote.Pin{}
	for _, tag := range []string{"1.0.0", "1.0.1_7", "1.2.0", "1.3.0-beta.1", "1.3.0-rc.1", "2.0.0", "latest"} {
		pins[tag] = push(t, registry, tag)
	}
	equal(t, "a tag", f.get(ociRequest(registry, remote.ByTag, "1.0.1+7"), nil), pins["1.0.1_7"])
	equal(t, "tokens for a manifest and a layer", registry.Count("/token"), 1)
	equal(t, "the default", f.get(ociRequest(registry, remote.ByTag, ""), nil), pins["latest"])
	equal(t, "a digest", f.get(ociRequest(registry, remote.ByDigest, pins["1.0.0"].Digest), nil), remote.Pin{Digest: pins["1.0.0"].Digest})
	equal(t, "lists of tags", registry.Count("/tags/"), 0)

	equal(t, "a range", f.get(ociRequest(registry, remote.ByRange, "1.x"), nil), pins["1.2.0"])
	equal(t, "a range on a later page", f.get(ociRequest(registry, remote.ByRange, "*"), nil), pins["2.0.0"])
	filtered := ociRequest(registry, remote.ByRange, ">=1.0.0-0")
	filtered.Filter = "-beta"
	equal(t, "a filter", f.get(filtered, nil), pins["1.3.0-beta.1"])

	f.fails(ociRequest(registry, remote.ByRange, "3.x"), nil, "the highest is 2.0.0")
	f.fails(ociRequest(registry, remote.ByTag, "none"), nil, "it has no none", "404")
	f.fails(ociRequest(registry, remote.ByTag, "../../other"), nil, "its tag is not")
	f.fails(ociRequest(registry, remote.ByDigest, "sha256:abc"), nil, "its digest is not")
}

func TestAPinnedArtifactDoesNotMoveWithItsTag(t *testing.T) {
	f := newFixture(t)
	registry := servers.NewRegistry(t, servers.HTTPS)
	pin := push(t, registry, "latest")
	moved := registry.Push("team/apps", "latest", layerWith(t, servers.FluxLayer, "moved"))
	request := ociRequest(registry, remote.ByTag, "latest")
	equal(t, "the pin", f.get(request, &pin), pin)
	equal(t, "the digest with no pin", f.get(request, nil).Digest, moved)
	f.get(request, nil)
	equal(t, "requests for layers", registry.Count("/blobs/"), 2)
	f.fails(request, &remote.Pin{Digest: servers.Digest(nil)}, "no longer there", "--update")
}

func TestOnlyOneLayerIsFetched(t *testing.T) {
	f := newFixture(t)
	registry := servers.NewRegistry(t, servers.HTTPS)
	first, chart, last := layerWith(t, "first", "1"), layerWith(t, servers.ChartLayer, "2"), layerWith(t, "last", "3")
	registry.Push("team/apps", "chart", first, chart, last)
	registry.Push("team/apps", "plain", first, last)
	for i, test := range []struct {
		tag, mediaType string
		want           servers.Layer
	}{{"chart", "", chart}, {"chart", "last", last}, {"plain", "", first}} {
		request := ociRequest(registry, remote.ByTag, test.tag)
		request.MediaType = test.mediaType
		f.get(request, nil)
		equal(t, "requests for "+test.want.MediaType, registry.Count(servers.Digest(test.want.Content)), 1)
		equal(t, "requests for layers", registry.Count("/blobs/"), i+1)
	}
	request := ociRequest(registry, remote.ByTag, "plain")
	request.MediaType = "other"
	f.fails(request, nil, `no layer of the media type "other"`)
}

func TestAnIndexHasTheLayersOfItsManifests(t *testing.T) {
	f := newFixture(t)
	registry := servers.NewRegistry(t, servers.HTTPS)
	chart := layerWith(t, servers.ChartLayer, "chart")
	ofImage, ofChart := push(t, registry, "image").Digest, registry.Push("team/apps", "chart", chart)
	pin := remote.Pin{Version: "1.0.0", Digest: registry.PushIndex("team/apps", "1.0.0", ofImage, ofChart)}
	request := ociRequest(registry, remote.ByTag, "1.0.0")
	equal(t, "the pin", f.get(request, nil), pin)
	equal(t, "requests for the chart", registry.Count(servers.Digest(chart.Content)), 1)
	equal(t, "requests for layers", registry.Count("/blobs/"), 1)
	f.emptyCache()
	f.get(request, &pin)

	for says, digests := range map[string][]string{
		"several charts":         {ofChart, registry.Push("team/apps", "other", layerWith(t, servers.ChartLayer, "other"))},
		"no SHA-256 digest":      {"latest"},
		"404":                    {servers.Digest(nil)},
		"lists no layers":        {pin.Digest},
		"limit of 100 manifests": slices.Repeat([]string{ofChart}, 101),
	} {
		registry.PushIndex("team/apps", "1.0.0", digests...)
		f.fails(request, nil, says)
	}
}

func TestADomainThatRedirectsToARegistry(t *testing.T) {
	f := newFixture(t)
	registry := servers.NewRegistry(t, servers.HTTPS)
	var highest remote.Pin
	for _, tag := range []string{"1.0.0", "1.1.0", "1.2.0"} {
		highest = push(t, registry, tag)
	}
	domain := servers.Start(t, servers.HTTPS, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		path, found := strings.CutPrefix(r.URL.RequestURI(), "/v2/apps/")
		if !found {
			http.NotFound(w, r)
			return
		}
		http.Redirect(w, r, registry.URL+"/v2/team/apps/"+path, http.StatusTemporaryRedirect)
	}))
	request := remote.ChartRequest("oci://"+domain.Host, "apps", "1.x")
	equal(t, "the pin", f.get(request, nil), highest)

	// Each host has only its own login.
	registry.RequireLogin("me", password)
	f.write(os.Getenv("HELM_REGISTRY_CONFIG"), registryLogin(domain.Host, "me"))
	f.fails(request, nil, "401", "helm registry login "+registry.Host)
	f.write(os.Getenv("HELM_REGISTRY_CONFIG"), registryLogin(registry.Host, "me"))
	f.get(request, nil)
	equal(t, "the domain saw credentials", domain.SawCredentials(), false)
}

func TestARegistryThatMisbehaves(t *testing.T) {
	f := newFixture(t)
	registry, other := servers.NewRegistry(t, servers.HTTPS), servers.NewRegistry(t, servers.HTTPS)
	pin := push(t, registry, "1.0.0")
	request := ociRequest(registry, remote.ByRange, "*")
	page := func(link string) http.HandlerFunc { return servers.Status(200, "Link", "<"+link+`>; rel="next"`) }
	junk := servers.Body([]byte(servers.BodyMarker))
	for _, test := range []struct {
		path    string
		handler http.Handler
		pin     *remote.Pin
		says    string
	}{
		{"/token", junk, nil, "malformed"},
		{"/token", servers.Status(503), nil, "tried 3 times"},
		{"/tags/", junk, nil, "does not answer as a registry"},
		{"/tags/", servers.Endless(), nil, "limit of 16 MiB"},
		{"/tags/", page("?again"), nil, "limit of 1000 pages"},
		{"/tags/", page(other.URL), nil, "not on the same server"},
		{"/manifests/", junk, nil, "lists no layers"},
		{"/manifests/", junk, &pin, "manifest that the registry sends does not match its digest"},
		{"/manifests/", servers.Endless(), nil, "limit of 4 MiB"},
		{"/blobs/", junk, nil, "layer that the registry sends does not match its digest"},
	} {
		registry.Behave()
		registry.Misbehave(test.path, servers.Always, test.handler)
		f.fails(request, test.pin, test.says)
	}
	equal(t, "requests to the other server", other.Count(""), 0)

	registry.Behave()
	for says, content := range map[string][]byte{
		"unsafe name": servers.Archive(t, servers.Entry{Name: "a/../../x"}), "limit of 512 MiB": servers.Bomb(t, remote.MaxUnpacked+1),
	} {
		registry.Push("team/apps", "1.0.0", servers.Layer{MediaType: servers.FluxLayer, Content: content})
		f.fails(request, nil, says)
	}
}

func TestPlainHTTPMustBeAskedFor(t *testing.T) {
	f := newFixture(t)
	registry := servers.NewRegistry(t, servers.HTTP)
	pin := push(t, registry, "latest")
	request := ociRequest(registry, remote.ByTag, "latest")
	f.fails(request, nil, "does not speak TLS")
	request.PlainHTTP = true
	equal(t, "the pin", f.get(request, nil), pin)
}

func registryLogin(host, user string) string {
	return fmt.Sprintf(`{"auths": {%q: {"auth": %q}}}`, host, base64.StdEncoding.EncodeToString([]byte(user+":"+password)))
}

func TestRegistryLogins(t *testing.T) {
	testenv.Tool(t, "sh")
	f := newFixture(t)
	registry := servers.NewRegistry(t, servers.HTTPS)
	push(t, registry, "latest")
	registry.RequireLogin("me", password)
	programs := t.TempDir()
	t.Setenv("PATH", programs+string(os.PathListSeparator)+os.Getenv("PATH"))
	f.write(filepath.Join(programs, "docker-credential-good"), "#!/bin/sh\necho '"+`{"Username": "me", "Secret": "`+password+`"}'`)
	f.write(filepath.Join(programs, "docker-credential-broken"), "#!/bin/sh\necho "+password+"; exit 1")
	good, wrong := registryLogin(registry.Host, "me"), registryLogin(registry.Host, "you")
	request := ociRequest(registry, remote.ByTag, "latest")
	for name, test := range map[string]struct{ helm, docker, says string }{
		"Helm's":              {good, wrong, ""},
		"Docker's":            {registryLogin("example.com", "you"), good, ""},
		"Helm's is damaged":   {"{" + password, good, ""},
		"a helper":            {"", fmt.Sprintf(`{"credHelpers": {%q: "good"}}`, registry.Host), ""},
		"Helm's comes first":  {wrong, good, "401"},
		"another host's":      {"", registryLogin("127.0.0.1", "me"), "401"},
		"a helper that fails": {"", `{"credsStore": "broken"}`, "credential helper in Docker's config.json does not work"},
		"no such helper":      {"", `{"credsStore": "absent"}`, "docker-credential-absent, which is not installed"},
	} {
		t.Run(name, func(t *testing.T) {
			f := f.within(t)
			f.write(os.Getenv("HELM_REGISTRY_CONFIG"), test.helm)
			f.write(filepath.Join(os.Getenv("DOCKER_CONFIG"), "config.json"), test.docker)
			if test.says == "" {
				f.get(request, nil)
			} else {
				f.fails(request, nil, test.says, "helm registry login "+registry.Host)
			}
		})
	}

	// What is public needs no helper.
	registry.RequireLogin("", "")
	f.write(os.Getenv("HELM_REGISTRY_CONFIG"), `{"credsStore": "absent"}`)
	f.get(request, nil)
}

func TestNoLoginIsLookedUpForPlainHTTP(t *testing.T) {
	f := newFixture(t)
	f.write(os.Getenv("HELM_REGISTRY_CONFIG"), registryLogin("example.com", "me"))
	for scheme, want := range map[string]string{"https": password, "http": ""} {
		login, _ := findRegistryLogin(t.Context(), &url.URL{Scheme: scheme, Host: "example.com"})
		equal(t, "the password for "+scheme, login.Password, want)
	}
}

func TestWithoutAHomeNoLoginIsReadFromTheWorkingDirectory(t *testing.T) {
	f := newFixture(t)
	t.Chdir(t.TempDir())
	for _, name := range []string{"HOME", "APPDATA", "XDG_CONFIG_HOME", "HELM_CONFIG_HOME", "HELM_REGISTRY_CONFIG", "HELM_REPOSITORY_CONFIG"} {
		t.Setenv(name, "")
	}
	if err := os.MkdirAll(helmpath.ConfigPath("registry"), 0o700); err != nil {
		t.Fatal(err)
	}
	f.write(helmpath.ConfigPath("registry", "config.json"), registryLogin("example.com", "me"))
	f.write(helmpath.ConfigPath("repositories.yaml"), "repositories: [{url: https://example.com, username: me}]")
	login, trouble := findRegistryLogin(t.Context(), &url.URL{Scheme: "https", Host: "example.com"})
	equal(t, "the registry's user", login.Username, "")
	equal(t, "the trouble", trouble, nil)
	logins, err := readHelmLogins()
	equal(t, "the repositories", len(logins), 0)
	equal(t, "the error", err, nil)
}

func TestFurtherHostsOfARegistry(t *testing.T) {
	f := newFixture(t)
	registry, realm, storage := servers.NewRegistry(t, servers.HTTPS), servers.NewRegistry(t, servers.HTTPS), servers.NewFiles(t, servers.HTTPS)
	layer := layerWith(t, servers.FluxLayer, "a")
	registry.Push("team/apps", "latest", layer)
	registry.SetRealm(realm.URL + "/token")
	registry.Misbehave("/blobs/", servers.Always, servers.Redirect(storage.URL))
	storage.Put("v2/team/apps/blobs/"+servers.Digest(layer.Content), layer.Content)
	realm.RequireLogin("me", password)
	f.write(os.Getenv("HELM_REGISTRY_CONFIG"), registryLogin(registry.Host, "me"))
	request := ociRequest(registry, remote.ByTag, "latest")

	f.AllowHosts = []string{registry.Host}
	f.fails(request, nil, "no --allow-host matches "+realm.Host)
	equal(t, "requests to the token service", realm.Count(""), 0)

	f.AllowHosts = []string{registry.Host, realm.Host, storage.Host}
	f.get(request, nil)
	equal(t, "the storage saw credentials", storage.SawCredentials(), false)

	plain := servers.NewRegistry(t, servers.HTTP)
	registry.SetRealm(plain.URL + "/token")
	f.AllowHosts = []string{"127.0.0.1"}
	f.fails(request, nil, "unsafe")
	equal(t, "requests without TLS", plain.Count(""), 0)
}

func TestParseOCIReference(t *testing.T) {
	for address, want := range map[string]string{
		"oci://Example.com:5000/a/b/":             "example.com:5000 a/b",
		"oci://me:" + password + "@example.com/a": "example.com a",
		"example.com/a":                           "example.com a",
		"oci://docker.io/web":                     "registry-1.docker.io library/web",
		"oci://index.docker.io/team/web":          "registry-1.docker.io team/web",
		"oci://example.com":                       " ",
		"oci://example.com/Web":                   " ",
		"oci://example.com/a/../b":                " ",
	} {
		reference, _ := parseOCIReference(address)
		equal(t, address, reference.Host()+" "+reference.Repository, want)
	}
}
