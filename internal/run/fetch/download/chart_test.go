package download

import (
	"bytes"
	"compress/gzip"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/manifest-audit/audit/internal/walker/remote"
	"github.com/manifest-audit/audit/test/testenv/servers"
)

// helmLogin gives the user one entry of repositories.yaml, with these fields in flow style.
func (f *fixture) helmLogin(url, fields string) {
	f.Helper()
	f.write(os.Getenv("HELM_REPOSITORY_CONFIG"), fmt.Sprintf("repositories:\n- {name: bare, url: %q}\n- {name: own, url: %[1]q, %s}\n", url, fields))
}

// newCertificate returns the files of a certificate that signs itself, and of its key.
func (f *fixture) newCertificate() (certFile, keyFile string) {
	f.Helper()
	public, private, keyErr := ed25519.GenerateKey(nil)
	certificate, certificateErr := x509.CreateCertificate(rand.Reader, &x509.Certificate{}, &x509.Certificate{}, public, private)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	if err := errors.Join(keyErr, certificateErr, err); err != nil {
		f.Fatal(err)
	}
	write := func(kind string, content []byte) string {
		return f.write(filepath.Join(f.TempDir(), "file.pem"), string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: content})))
	}
	return write("CERTIFICATE", certificate), write("PRIVATE KEY", key)
}

func compress(text []byte) []byte {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, _ = writer.Write(text)
	_ = writer.Close()
	return packed.Bytes()
}

func TestAnIndexIsAskedForOnceInARun(t *testing.T) {
	f := newFixture(t)
	files := servers.NewFiles(t, servers.HTTPS)
	names := []string{"a", "b", "c"}
	for _, name := range names {
		for _, version := range []string{"1.9.0", "1.10.0", "2.0.0"} {
			files.Publish(name, version, servers.Chart(t, name, version, nil))
		}
	}
	client := f.client()
	var all sync.WaitGroup
	for i, name := range names {
		want := remote.Pin{Version: "1.10.0", Digest: servers.Digest(servers.Chart(t, name, "1.10.0", nil))}
		all.Go(func() {
			got, err := client.Get(t.Context(), remote.ChartRequest(files.URL+strings.Repeat("/", i), name, "1.x"), nil)
			equal(t, "the error", err, nil)
			equal(t, name, got, want)
		})
	}
	all.Wait()
	equal(t, "requests for the index", files.Count("index.yaml"), 1)

	client.Close()
	f.get(remote.ChartRequest(files.URL, "a", "1.10.0"), nil)
	equal(t, "requests for archives", files.Count(".tgz"), 3)
}

func TestAPinnedChartDoesNotMove(t *testing.T) {
	f := newFixture(t)
	files := servers.NewFiles(t, servers.HTTP)
	files.Publish("web", "1.0.0", servers.Chart(t, "web", "1.0.0", nil))
	request := remote.ChartRequest(files.URL, "web", "1.x")
	pin := f.get(request, nil)

	files.Publish("web", "1.1.0", servers.Chart(t, "web", "1.1.0", nil))
	f.emptyCache()
	equal(t, "the pin", f.get(request, &pin), pin)
	equal(t, "the version with no pin", f.get(request, nil).Version, "1.1.0")

	f.emptyCache()
	files.Publish("web", "1.0.0", servers.Chart(t, "web", "1.0.0", map[string]string{"values.yaml": "a: 1"}))
	f.fails(request, &pin, "has changed", "--update")
	f.fails(request, &remote.Pin{Version: "1.0.1", Digest: pin.Digest}, "version 1.0.1", "--update")
}

func TestChartsThatCannotBeHad(t *testing.T) {
	f := newFixture(t)
	files := servers.NewFiles(t, servers.HTTPS)
	plain := servers.NewFiles(t, servers.HTTP)
	good := servers.Chart(t, "web", "1.0.0", nil)
	files.List("wrong-digest", "1.0.0", files.Put("good.tgz", good), servers.Digest(nil))
	files.List("odd-digest", "1.0.0", "good.tgz", "../"+servers.BodyMarker)
	files.List("lost", "1.0.0", "lost.tgz", "")
	files.List("plain", "1.0.0", plain.Put("good.tgz", good), "")
	files.List("local", "1.0.0", "file:///good.tgz", "")
	files.List("endless", "1.0.0", "endless.tgz", "")
	files.Misbehave("endless", servers.Always, servers.Endless())
	files.Publish("old", "0.9.0", good)
	files.Publish("climbs", "1.0.0", servers.Archive(t, servers.Entry{Name: "../x"}))
	files.Publish("absolute", "1.0.0", servers.Archive(t, servers.Entry{Name: "/x"}))
	files.Publish("bomb", "1.0.0", servers.Bomb(t, remote.MaxUnpackedChart+1))
	files.Publish("page", "1.0.0", []byte(servers.BodyMarker))
	files.Publish("cut", "1.0.0", good[:len(good)-4])
	for name, says := range map[string]string{
		"wrong-digest": "does not match its digest in index.yaml", "odd-digest": "does not match its digest in index.yaml",
		"lost": "404", "plain": "from https to http", "local": "is not", "endless": "limit of 20 MiB",
		"old": "the highest is 0.9.0", "other": "no chart of that name",
		"climbs": "unsafe name", "absolute": "unsafe name", "bomb": "limit of 100 MiB", "page": "not a gzip archive", "cut": "cut off",
	} {
		f.fails(remote.ChartRequest(files.URL, name, "1.x"), nil, says)
	}
	equal(t, "entries of the cache", len(f.cached()), 0)
	equal(t, "requests without TLS", plain.Count(""), 0)
}

func TestIndexesAsServersSendThem(t *testing.T) {
	f := newFixture(t)
	f.Limits.IndexSize = 1 << 20
	files := servers.NewFiles(t, servers.HTTP)
	files.Put("web.tgz", servers.Chart(t, "web", "1.0.0", nil))
	request := remote.ChartRequest(files.URL, "web", "")
	f.fails(request, nil, "index.yaml", "404")

	packed := compress([]byte("entries:\n  web:\n  - version: 1.0.0\n    urls: [web.tgz]\n"))
	files.Put("index.yaml", packed)
	equal(t, "the version", f.get(request, nil).Version, "1.0.0")

	for text, says := range map[string]string{
		"":                                      "not the index of a Helm repository",
		"<html>" + servers.BodyMarker:           "not the index of a Helm repository",
		"entries: [" + servers.BodyMarker:       "not the index of a Helm repository",
		"apiVersion: v1\nentries: {}\n":         "no chart of that name",
		"entries: {web: [{version: 1.0}]}":      "no URL for version 1.0",
		string(packed[:20]):                     "damaged or cut off",
		string(compress(make([]byte, 1<<20+1))): "limit of 1 MiB",
	} {
		files.Put("index.yaml", []byte(text))
		f.fails(request, nil, says)
	}
	files.Misbehave("index.yaml", servers.Always, servers.Endless())
	f.fails(request, nil, "limit of 1 MiB")
}

func TestArchivesThatHelmTakes(t *testing.T) {
	f := newFixture(t)
	files := servers.NewFiles(t, servers.HTTP)
	archive := servers.Chart(t, "web", "1.0.0", nil)
	files.Publish("padded", "1.0.0", append(slices.Clone(archive), make([]byte, 10240-len(archive))...))
	f.get(remote.ChartRequest(files.URL, "padded", ""), nil)

	files.List("asset", "1.0.0", "assets/7", "")
	files.Misbehave("assets/7", servers.Always, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body := []byte(`{"id": 7}`)
		if strings.Contains(r.Header.Get("Accept"), "application/octet-stream") {
			body = archive
		}
		servers.Body(body)(w, r)
	}))
	f.get(remote.ChartRequest(files.URL, "asset", ""), nil)
}

func TestResolveChartURL(t *testing.T) {
	repository, _ := url.Parse("https://example.com/a%2Fb/charts/?token=1")
	for text, want := range map[string]string{
		"web.tgz":                     "https://example.com/a%2Fb/charts/web.tgz?token=1",
		"../files/web.tgz":            "https://example.com/a%2Fb/files/web.tgz?token=1",
		"/web.tgz":                    "https://example.com/web.tgz?token=1",
		"//b.example.com/web.tgz":     "https://b.example.com/web.tgz",
		"https://b.example.com/w?s=2": "https://b.example.com/w?s=2",
		"oci://example.com/web:1.0.0": "oci://example.com/web:1.0.0",
	} {
		got, err := resolveChartURL(repository, text)
		equal(t, text, fmt.Sprint(got, err), want+" <nil>")
	}
}

func TestHelmCredentialsStayWithTheirHost(t *testing.T) {
	const login = "username: me, password: " + password
	f := newFixture(t)
	files, other := servers.NewFiles(t, servers.HTTPS), servers.NewFiles(t, servers.HTTPS)
	archive := servers.Chart(t, "web", "1.0.0", nil)
	files.List("own", "1.0.0", files.Put("own.tgz", archive), "")
	files.List("elsewhere", "1.0.0", other.Put("web.tgz", archive), "")
	files.List("redirected", "1.0.0", "web.tgz", "")
	files.Misbehave("web.tgz", servers.Always, servers.Redirect(other.URL))
	files.RequireLogin("me", password)
	request := func(name string) remote.Request { return remote.ChartRequest(files.URL, name, "") }

	f.helmLogin(files.URL+"/another", login)
	f.fails(request("own"), nil, "401", "helm repo add NAME "+files.URL+" ")
	equal(t, "another repository's login was sent", files.SawCredentials(), false)
	f.get(remote.ChartRequest("https://me:"+password+"@"+files.Host, "own", ""), nil)

	f.helmLogin(files.URL+"/", login)
	for _, name := range []string{"own", "elsewhere", "redirected"} {
		f.get(request(name), nil)
	}
	equal(t, "the other host saw credentials", other.SawCredentials(), false)

	other.RequireLogin("me", password)
	f.fails(request("elsewhere"), nil, other.Host+" answers 401", "--pass-credentials")
	f.helmLogin(files.URL, login+", pass_credentials_all: true")
	f.get(request("elsewhere"), nil)

	f.helmLogin(files.URL, "password: *"+password)
	f.fails(request("own"), nil, "helm-repositories.yaml is not a valid list")
}

func TestHelmCertificates(t *testing.T) {
	f := newFixture(t)
	files := servers.NewFiles(t, servers.HTTP)
	// start serves the files with TLS, and notes whether a client has shown a certificate.
	start := func() (string, *atomic.Bool) {
		var sawCertificate atomic.Bool
		server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			sawCertificate.Store(len(r.TLS.PeerCertificates) > 0)
			files.ServeHTTP(w, r)
		}))
		server.TLS = &tls.Config{ClientAuth: tls.RequestClientCert}
		server.StartTLS()
		t.Cleanup(server.Close)
		return server.URL, &sawCertificate
	}
	own, ownSaw := start()
	other, otherSaw := start()
	files.Put("web.tgz", servers.Chart(t, "web", "1.0.0", nil))
	files.List("web", "1.0.0", other+"/web.tgz", "")
	request := remote.ChartRequest(own, "web", "")
	caFile := os.Getenv("SSL_CERT_FILE")
	certFile, keyFile := f.newCertificate()
	t.Setenv("SSL_CERT_FILE", certFile)
	fields := fmt.Sprintf("caFile: %q, certFile: %q, keyFile: %q", caFile, certFile, keyFile)

	f.helmLogin(own, fields)
	f.get(request, nil)
	equal(t, "the repository saw the certificate", ownSaw.Load(), true)
	equal(t, "the other host saw it", otherSaw.Load(), false)

	f.helmLogin(own, fields+", pass_credentials_all: true")
	f.get(request, nil)
	equal(t, "the other host saw it", otherSaw.Load(), true)

	f.helmLogin(own, fmt.Sprintf("caFile: %q", keyFile))
	f.fails(request, nil, "caFile", "holds no certificate")
	f.helmLogin(own, fmt.Sprintf("certFile: %q", certFile))
	f.fails(request, nil, "certFile and keyFile")
}

func TestAnIndexThatLeadsToARegistry(t *testing.T) {
	f := newFixture(t)
	files, registry := servers.NewFiles(t, servers.HTTPS), servers.NewRegistry(t, servers.HTTPS)
	archive := servers.Chart(t, "web", "1.0.0+7", nil)
	manifest := registry.PushChart("web", "1.0.0_7", archive)
	request := remote.ChartRequest(files.URL, "web", "")
	want := remote.Pin{Version: "1.0.0+7", Digest: servers.Digest(archive)}
	for suffix, digest := range map[string]string{":1.0.0_7": want.Digest, "": manifest, "@" + manifest: ""} {
		f.emptyCache()
		files.List("web", want.Version, registry.Reference("web")+suffix, digest)
		equal(t, "the pin", f.get(request, nil), want)
	}

	f.emptyCache()
	files.List("web", want.Version, registry.Reference("web"), want.Digest)
	registry.PushChart("web", "1.0.0_7", servers.Chart(t, "web", "2.0.0", nil))
	f.fails(request, nil, "does not match its digest")
	f.fails(request, &want, "has changed", "--update")
}

// BenchmarkLargeIndex fetches 50 charts of an index of 244 MiB. Its sys-MB is all that Go has taken from the system.
func BenchmarkLargeIndex(b *testing.B) {
	const charts, versions, asked = 100, 2000, 50
	servers.Isolate(b)
	files := servers.NewFiles(b, servers.HTTP)
	files.Put("chart.tgz", servers.Chart(b, "chart", "1.0.0", nil))
	files.Misbehave("index.yaml", servers.Always, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		keywords := strings.Repeat("    - one of many words\n", 50)
		fmt.Fprint(w, "apiVersion: v1\nentries:\n")
		for chart := range charts {
			fmt.Fprintf(w, "  chart%d:\n", chart)
			for version := range versions {
				fmt.Fprintf(w, "  - apiVersion: v2\n    keywords:\n%s    urls:\n    - chart.tgz\n    version: 1.%d.0\n", keywords, version)
			}
		}
	}))
	for b.Loop() {
		client, err := New(Options{Cache: remote.FindCache(b.TempDir()), AllowHosts: []string{files.Host}})
		if err != nil {
			b.Fatal(err)
		}
		var all sync.WaitGroup
		for chart := range asked {
			all.Go(func() {
				pin, err := client.Get(b.Context(), remote.ChartRequest(files.URL, fmt.Sprint("chart", chart), "1.x"), nil)
				equal(b, "the result", fmt.Sprint(pin.Version, err), "1.1999.0<nil>")
			})
		}
		all.Wait()
		client.Close()
		b.ReportMetric(float64(client.bytes.Load()>>20), "fetched-MiB")
	}
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	b.ReportMetric(float64(memory.Sys)/1e6, "sys-MB")
}
