package download

import (
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/errcode"

	"github.com/manifest-audit/audit/internal/walker/remote"
)

// A sender is an http.Client, or what logs in to a registry with one.
type sender interface {
	Do(*http.Request) (*http.Response, error)
}

// A resource is something to GET.
type resource struct {
	sender sender
	url    *url.URL
	header http.Header
}

// get downloads a resource. It calls use for each attempt that is answered with 200.
func (t *transfer) get(ctx context.Context, r resource, use func(response *http.Response, body io.Reader) error) error {
	return t.download(ctx, r.url.Hostname(), func(ctx context.Context, alive func()) error {
		request := &http.Request{Method: http.MethodGet, URL: r.url, Header: http.Header{}}
		if r.header != nil {
			request.Header = r.header.Clone()
		}
		response, err := r.sender.Do(request.WithContext(ctx))
		if err != nil {
			return requestError(r.url.Host, err)
		}
		defer func() { _ = response.Body.Close() }() // It was only read.
		alive()
		host := response.Request.URL.Host
		if response.StatusCode != http.StatusOK {
			return &statusError{host, response.StatusCode}
		}
		return use(response, &meter{body: response.Body, host: host, transfer: t, alive: alive})
	})
}

// requestError keeps of a sender's error only what is fit to print.
func requestError(host string, err error) error {
	if own, ok := errors.AsType[*wordedError](err); ok {
		return own.error
	}
	if ofToken, ok := errors.AsType[*errcode.ErrorResponse](err); ok {
		return &statusError{"the token service of " + host, ofToken.StatusCode}
	}
	if errors.Is(err, auth.ErrBasicCredentialNotFound) {
		return &statusError{host, http.StatusUnauthorized}
	}
	return fmt.Errorf("%s answers with a redirect, a token service or a token that is malformed or unsafe", host)
}

// A meter counts the bytes of a response as they are read.
type meter struct {
	body     io.Reader
	host     string
	transfer *transfer
	alive    func()
}

func (m *meter) Read(buffer []byte) (int, error) {
	n, err := m.body.Read(buffer)
	m.alive()
	if overLimit := m.transfer.spend(int64(n)); overLimit != nil {
		return n, overLimit
	}
	if err != nil && err != io.EOF {
		return n, connectionError(m.host, err)
	}
	return n, err
}

// store downloads a resource into the cache, and returns its digest.
func (t *transfer) store(ctx context.Context, r resource, blob remote.Download) (digest string, err error) {
	err = t.get(ctx, r, func(response *http.Response, body io.Reader) error {
		blob.Body = body
		// A bucket sends a file as it was stored, asked or not. On an archive the header only describes the archive.
		if blob.MaxUnpacked == 0 && response.Header.Get("Content-Encoding") == "gzip" {
			if blob.Body, err = gzip.NewReader(body); err != nil {
				return gzipError(err)
			}
			digest, err = t.cache.PutBlob(blob)
			return gzipError(err)
		}
		digest, err = t.cache.PutBlob(blob)
		return err
	})
	return digest, err
}

// parseURL reads the URL of a file or a Helm repository.
func parseURL(text string) (*url.URL, error) {
	u, err := url.Parse(strings.TrimSpace(text))
	switch {
	case err != nil:
		return nil, errors.New("its URL is not valid")
	case u.Scheme != "https" && u.Scheme != "http" || u.Host == "":
		return nil, errors.New("its URL does not start with https:// or http:// and a host")
	}
	return u, nil
}
