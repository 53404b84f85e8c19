package download

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/manifest-audit/audit/internal/walker/remote"
	"github.com/manifest-audit/audit/test/testenv/servers"
)

// password is that of every login in these tests. No error may hold it.
const password = "s3cret-of-the-test"

// A fixture is a cache, and the options of the runs that fill it.
type fixture struct {
	*testing.T
	Options
}

func newFixture(t *testing.T) *fixture {
	t.Helper()
	servers.Isolate(t)
	return &fixture{t, Options{Cache: remote.FindCache(""), AllowHosts: []string{"127.0.0.1"}, Limits: Limits{Backoff: time.Millisecond}}}
}

// within returns the fixture for a subtest.
func (f *fixture) within(t *testing.T) *fixture { return &fixture{t, f.Options} }

func (f *fixture) client() *Client {
	f.Helper()
	client, err := New(f.Options)
	if err != nil {
		f.Fatal(err)
	}
	f.Cleanup(client.Close)
	return client
}

// try is a run of one request. It also checks that the run leaves no temporary file.
func (f *fixture) try(request remote.Request, pin *remote.Pin) (remote.Pin, error) {
	f.Helper()
	client := f.client()
	got, err := client.Get(f.Context(), request, pin)
	client.Close()
	if left, _ := os.ReadDir(filepath.Join(f.Cache.Dir, "v1", "tmp")); len(left) > 0 {
		f.Errorf("%s is left in tmp", left[0].Name())
	}
	return got, err
}

func (f *fixture) get(request remote.Request, pin *remote.Pin) remote.Pin {
	f.Helper()
	got, err := f.try(request, pin)
	if err != nil {
		f.Fatalf("%s: %v", request, err)
	}
	if !f.Cache.Has(request, got) {
		f.Fatalf("%s is not in the cache as %+v", request, got)
	}
	return got
}

// fails wants an error that says all these things, and nothing secret.
func (f *fixture) fails(request remote.Request, pin *remote.Pin, says ...string) {
	f.Helper()
	got, err := f.try(request, pin)
	if err == nil {
		f.Fatalf("%s gives %+v, want an error with %q", request, got, says)
	}
	for _, part := range says {
		if !strings.Contains(err.Error(), part) {
			f.Errorf("the error %q lacks %q", err, part)
		}
	}
	for _, secret := range []string{password, servers.BodyMarker, servers.TokenMarker} {
		if strings.Contains(err.Error(), secret) {
			f.Errorf("the error %q holds %q", err, secret)
		}
	}
}

func (f *fixture) emptyCache() {
	f.Helper()
	if err := os.RemoveAll(f.Cache.Dir); err != nil {
		f.Fatal(err)
	}
}

// cached returns the paths of the cache's entries.
func (f *fixture) cached() (paths []string) {
	_ = filepath.WalkDir(f.Cache.Dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			paths = append(paths, path)
		}
		return nil
	})
	return paths
}

func (f *fixture) write(path, text string) string {
	f.Helper()
	if err := os.WriteFile(path, []byte(text), 0o700); err != nil {
		f.Fatal(err)
	}
	return path
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

func fileRequest(url string) remote.Request { return remote.Request{Kind: remote.File, URL: url} }

// A served is one remote on a server of its own. path is in the request for its content.
type served struct {
	*servers.Server
	request remote.Request
	path    string
}

// forEachKind runs a test on a remote of each kind.
func forEachKind(t *testing.T, test func(*fixture, served)) {
	for kind, serve := range map[remote.Kind]func(*testing.T) served{
		remote.File: func(t *testing.T) served {
			files := servers.NewFiles(t, servers.HTTPS)
			return served{files.Server, fileRequest(files.Put("a.yaml", []byte("a: 1\n")) + "?token=" + password), "a.yaml"}
		},
		remote.Chart: func(t *testing.T) served {
			files := servers.NewFiles(t, servers.HTTPS)
			files.Publish("web", "1.0.0", servers.Chart(t, "web", "1.0.0", nil))
			return served{files.Server, remote.ChartRequest(files.URL+"?token="+password, "web", "1.x"), ".tgz"}
		},
		remote.OCI: func(t *testing.T) served {
			registry := servers.NewRegistry(t, servers.HTTPS)
			registry.PushChart("charts/web", "1.0.0", servers.Chart(t, "web", "1.0.0", nil))
			return served{registry.Server, remote.ChartRequest(registry.Reference("charts"), "web", "1.x"), "/blobs/"}
		},
		remote.Git: func(t *testing.T) served {
			server := servers.NewGit(t, servers.HTTPS)
			shop := server.Repository("shop")
			shop.Commit("main", map[string]string{"a.yaml": "a: 1\n"})
			return served{server.Server, gitRequest(strings.Replace(shop.URL, "://", "://me:"+password+"@", 1), remote.ByBranch, "main"), "info/refs"}
		},
	} {
		t.Run(string(kind), func(t *testing.T) { test(newFixture(t), serve(t)) })
	}
}

func TestWhatIsPinnedAndCachedMakesNoRequest(t *testing.T) {
	forEachKind(t, func(f *fixture, s served) {
		pin := f.get(s.request, nil)
		before := s.Count("")
		equal(f, "the second pin", f.get(s.request, &pin), pin)
		equal(f, "requests", s.Count(""), before)
	})
}

func TestADamagedCacheIsMended(t *testing.T) {
	forEachKind(t, func(f *fixture, s served) {
		pin := f.get(s.request, nil)
		for _, path := range f.cached() {
			f.write(path, "damaged")
			equal(f, "the cache has it", f.Cache.Has(s.request, pin), false)
			equal(f, "the pin", f.get(s.request, &pin), pin)
		}
	})
}

func TestRunsShareACache(t *testing.T) {
	forEachKind(t, func(f *fixture, s served) {
		var runs sync.WaitGroup
		for range 3 {
			client := f.client()
			runs.Go(func() {
				if pin, err := client.Get(f.Context(), s.request, nil); err != nil || !f.Cache.Has(s.request, pin) {
					f.Errorf("got %+v, %v", pin, err)
				}
			})
		}
		runs.Wait()
	})
}

func TestPassingFailuresAreTriedAgain(t *testing.T) {
	forEachKind(t, func(f *fixture, s served) {
		for _, fault := range []http.Handler{servers.Status(429), servers.Status(503), servers.CutOff()} {
			f.emptyCache()
			s.Misbehave(s.path, 2, fault)
			f.get(s.request, nil)
		}
	})
}

func TestAttemptsEnd(t *testing.T) {
	forEachKind(t, func(f *fixture, s served) {
		s.Misbehave(s.path, servers.Always, servers.Status(500))
		f.fails(s.request, nil, "500 Internal Server Error", "tried 3 times")
		equal(f, "attempts after 500", s.Count(s.path), 3)

		s.Behave()
		s.Misbehave(s.path, servers.Always, servers.Status(410))
		f.fails(s.request, nil, "410 Gone")
		equal(f, "attempts after 410", s.Count(s.path)-3, 1)
	})
}

func TestARefusalNamesTheCure(t *testing.T) {
	cures := map[remote.Kind]string{
		remote.File: "--source", remote.Chart: "helm repo add NAME https://127.0.0.1:",
		remote.OCI: "helm registry login 127.0.0.1:", remote.Git: "credential helper",
	}
	forEachKind(t, func(f *fixture, s served) {
		for code, text := range map[int]string{401: "401 Unauthorized", 403: "403 Forbidden"} {
			s.Behave()
			s.Misbehave("", servers.Always, servers.Status(code, "WWW-Authenticate", `Basic realm="test"`))
			f.fails(s.request, nil, text, cures[s.request.Kind])
		}
	})
}

func TestAProxyThatRefusesIsNamed(t *testing.T) {
	forEachKind(t, func(f *fixture, s served) {
		for code, says := range map[int]string{403: "NO_PROXY", 407: "password in HTTPS_PROXY", 503: "tried 3 times"} {
			proxy := servers.Start(f, servers.HTTP, servers.Status(code))
			f.Setenv("https_proxy", proxy.URL)
			client := f.client()
			// Go sends nothing for loopback through the proxy of the environment.
			client.network.proxy = func(*url.URL) (*url.URL, error) { return url.Parse(proxy.URL) }
			_, err := client.Get(f.Context(), s.request, nil)
			got := fmt.Sprint(err)
			if !strings.Contains(got, "the proxy for 127.0.0.1") || !strings.Contains(got, says) || strings.Contains(got, "log in") {
				f.Errorf("after %d: %s", code, got)
			}
		}
	})
}

func TestLoopbackMustBeNamed(t *testing.T) {
	forEachKind(t, func(f *fixture, s served) {
		for _, allowed := range [][]string{nil, {"*"}, {"127.0.0.*"}} {
			f.AllowHosts = allowed
			f.fails(s.request, nil, "pass --allow-host 127.0.0.1")
		}
		f.AllowHosts = []string{"*.example.com"}
		f.fails(s.request, nil, "no --allow-host matches "+s.Host)
		equal(f, "requests", s.Count(""), 0)
	})
}

func TestARedirectObeysTheRuleOnHosts(t *testing.T) {
	forEachKind(t, func(f *fixture, s served) {
		other := servers.NewFiles(f, servers.HTTPS)
		s.Misbehave(s.path, servers.Always, servers.Redirect(other.URL))
		f.AllowHosts = []string{s.Host}
		f.fails(s.request, nil, "--allow-host")
		equal(f, "requests to the other host", other.Count(""), 0)
	})
}

func TestAnUnknownAuthorityIsRefused(t *testing.T) {
	forEachKind(t, func(f *fixture, s served) {
		certificate, _ := f.newCertificate()
		f.Setenv("SSL_CERT_FILE", certificate)
		f.Setenv("GIT_SSL_CAINFO", "")
		f.fails(s.request, nil, "certificate", "SSL_CERT_FILE")
		equal(f, "requests", s.Count(""), 0)
	})
}

func TestADownloadThatIsStoppedLeavesNothing(t *testing.T) {
	forEachKind(t, func(f *fixture, s served) {
		ctx, cancel := context.WithCancel(f.Context())
		s.Misbehave(s.path, 1, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			cancel()
			servers.Stall()(w, r)
		}))
		client := f.client()
		if _, err := client.Get(ctx, s.request, nil); !errors.Is(err, context.Canceled) {
			f.Errorf("got %v, want the context's error", err)
		}
		client.Close()
		f.get(s.request, nil)
	})
}

func TestTheBytesOfARunAreBounded(t *testing.T) {
	forEachKind(t, func(f *fixture, s served) {
		var reported atomic.Int64
		f.Progress = func(_ remote.Request, bytes int64) { reported.Store(bytes) }
		f.Limits.Bytes = 2
		f.fails(s.request, nil, "the run has downloaded more than its limit")
		equal(f, "progress was reported", reported.Load() > 2, true)
	})
}

func TestTheRequestsOfARunAreBounded(t *testing.T) {
	f := newFixture(t)
	request := fileRequest(servers.NewFiles(t, servers.HTTP).Put("a.yaml", nil))
	f.Limits.Requests = 1
	client := f.client()
	pin, err := client.Get(t.Context(), request, nil)
	equal(t, "the first error", err, nil)
	_, err = client.Get(t.Context(), request, &pin)
	equal(t, "the error for what is cached", err, nil)
	if _, err := client.Get(t.Context(), request, nil); err == nil || !strings.Contains(err.Error(), "limit of 1 requests") {
		t.Errorf("got %v", err)
	}
}

func TestOptionsAreRefused(t *testing.T) {
	forEachKind(t, func(f *fixture, s served) {
		asURL, asRevision := s.request, s.request
		asURL.URL = "--version"
		asRevision.Revision.Text = " --version"
		f.fails(asURL, nil, `starts with "-"`)
		f.fails(asRevision, nil, `starts with "-"`)
		equal(f, "requests", s.Count(""), 0)
	})
}
