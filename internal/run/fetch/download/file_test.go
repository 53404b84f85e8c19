package download

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/manifest-audit/audit/internal/walker/remote"
	"github.com/manifest-audit/audit/test/testenv/servers"
)

func TestAPinnedFileThatChangedNamesUpdate(t *testing.T) {
	f := newFixture(t)
	files := servers.NewFiles(t, servers.HTTPS)
	request := fileRequest(files.Put("a.yaml", []byte("old")))
	pin := f.get(request, nil)
	equal(t, "the digest", pin.Digest, servers.Digest([]byte("old")))
	files.Put("a.yaml", []byte("new"))
	f.emptyCache()
	f.fails(request, &pin, "has changed", "--update")
	equal(t, "entries of the cache", len(f.cached()), 0)
}

func TestABodyIsBounded(t *testing.T) {
	f := newFixture(t)
	f.fails(fileRequest(servers.Start(t, servers.HTTP, servers.Endless()).URL), nil, "limit of 32 MiB")

	stalling := fileRequest(servers.Start(t, servers.HTTP, servers.Stall()).URL)
	f.Limits.Silence = 20 * time.Millisecond
	f.fails(stalling, nil, "sent nothing for 20ms", "tried 3 times")
	f.Limits = Limits{Download: 20 * time.Millisecond}
	f.fails(stalling, nil, "longer than the limit of 20ms")
}

func TestAFileThatIsSentCompressed(t *testing.T) {
	f := newFixture(t)
	serve := func(body []byte) remote.Request {
		return fileRequest(servers.Start(t, servers.HTTP, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Encoding", "gzip")
			servers.Body(body)(w, r)
		})).URL)
	}
	packed := compress([]byte("a: 1"))
	equal(t, "the digest", f.get(serve(packed), nil).Digest, servers.Digest([]byte("a: 1")))
	f.fails(serve(packed[:15]), nil, "damaged or cut off")
	f.fails(serve(compress(make([]byte, remote.MaxFileSize+1))), nil, "limit of 32 MiB")
}

func TestRedirects(t *testing.T) {
	f := newFixture(t)
	secure, plain := servers.NewFiles(t, servers.HTTPS), servers.NewFiles(t, servers.HTTP)
	secure.Put("a.yaml", nil)
	plain.Put("a.yaml", nil)
	redirect := func(scheme servers.Scheme, to string) string {
		return servers.Start(t, scheme, servers.Redirect(to)).URL
	}

	f.get(fileRequest(strings.Replace(redirect(servers.HTTP, secure.URL), "://", "://me:"+password+"@", 1)+"/a.yaml?token="+password), nil)
	equal(t, "the second server saw credentials", secure.SawCredentials(), false)
	equal(t, "the Referer", secure.Requests()[0].Header.Get("Referer"), "")

	f.fails(fileRequest(redirect(servers.HTTPS, plain.URL)+"/a.yaml"), nil, "from https to http, at "+plain.Host)
	f.fails(fileRequest(redirect(servers.HTTP, redirect(servers.HTTPS, plain.URL))+"/a.yaml"), nil, "from https to http")
	equal(t, "requests without TLS", plain.Count(""), 0)

	loop := servers.Start(t, servers.HTTP, servers.Redirect(""))
	f.fails(fileRequest(loop.URL+"/a.yaml"), nil, "more than 10 times")
	equal(t, "requests in a loop", loop.Count(""), 11)
}

func TestAFileNeedsAnHTTPURL(t *testing.T) {
	f := newFixture(t)
	for _, url := range []string{"file:///a.yaml", "a.yaml", "https://me:" + password + "@%/a.yaml", "https:///a.yaml"} {
		f.fails(fileRequest(url), nil, "its URL")
	}
}

func TestPausesBetweenAttempts(t *testing.T) {
	for _, test := range []struct {
		retryAfter string
		want       time.Duration
	}{
		{"", 1500 * time.Millisecond},
		{"soon", 1500 * time.Millisecond},
		{"7", 14 * time.Second},
		{"99999999999999999999", time.Minute},
		{"Sat, 01 Jan 2000 00:00:10 GMT", 11 * time.Second},
	} {
		synctest.Test(t, func(t *testing.T) {
			client := &Client{limits: Limits{}.withDefaults(), slots: newSlots()}
			start := time.Now()
			_ = (&transfer{Client: client}).download(t.Context(), "example.com", func(context.Context, func()) error {
				return &transientError{errors.New("busy"), retryAfter(http.Header{"Retry-After": {test.retryAfter}})}
			})
			equal(t, "Retry-After: "+test.retryAfter, time.Since(start), test.want)
		})
	}
}

func TestDownloadsAtOnce(t *testing.T) {
	for hosts, want := range map[int]int64{1: 4, 5: 8} {
		synctest.Test(t, func(t *testing.T) {
			client := &Client{limits: Limits{}.withDefaults(), slots: newSlots()}
			var started atomic.Int64
			var all sync.WaitGroup
			finish := make(chan struct{})
			for i := range 20 {
				all.Go(func() {
					_ = (&transfer{Client: client}).download(t.Context(), fmt.Sprint(i%hosts, ".example.com"), func(context.Context, func()) error {
						started.Add(1)
						<-finish
						return nil
					})
				})
			}
			synctest.Wait()
			equal(t, "downloads under way", started.Load(), want)
			close(finish)
			all.Wait()
			equal(t, "downloads in all", started.Load(), 20)
		})
	}
}
