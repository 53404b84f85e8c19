package download

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"oras.land/oras-go/v2/registry"
	"oras.land/oras-go/v2/registry/remote/auth"

	"github.com/manifest-audit/audit/internal/walker/remote"
)

func (t *transfer) getArtifact(ctx context.Context, pin *remote.Pin) (remote.Pin, error) {
	repository, err := t.ociRepository(t.request.URL, t.request.PlainHTTP)
	if err != nil {
		return remote.Pin{}, err
	}
	if repository.reference.Reference != "" {
		return remote.Pin{}, errors.New("its URL ends in a tag or a digest, which must be given apart from it")
	}
	var got remote.Pin
	if pin != nil {
		got = *pin
	} else if got, err = repository.resolve(ctx); err != nil {
		return remote.Pin{}, err
	}
	digest, layer, err := repository.manifest(ctx, cmp.Or(got.Digest, got.Version), t.request.MediaType)
	switch {
	case pin != nil && hasStatus(err, http.StatusNotFound):
		return remote.Pin{}, pinnedIsGone(pin.Digest)
	case err != nil:
		return remote.Pin{}, err
	}
	got.Digest = digest
	if t.cache.Has(t.request, got) {
		return got, nil
	}
	if err := repository.storeLayer(ctx, layer); err != nil {
		return remote.Pin{}, err
	}
	return got, nil
}

// An ociRepository is one repository of a registry. oras logs in; the requests are made here, so that each has the
// retries and limits of a download. https://github.com/opencontainers/distribution-spec/blob/v1.1.0/spec.md#pull
type ociRepository struct {
	*transfer
	reference registry.Reference
	// url is SCHEME://HOST/v2/REPOSITORY.
	url *url.URL
	// client is that of the registry which was asked last.
	client *registryClient
}

func (t *transfer) ociRepository(address string, plainHTTP bool) (*ociRepository, error) {
	reference, err := parseOCIReference(address)
	if err != nil {
		return nil, err
	}
	base := &url.URL{Scheme: "https", Host: reference.Host(), Path: "/v2/" + reference.Repository}
	if plainHTTP {
		base.Scheme = "http"
	}
	return &ociRepository{transfer: t, reference: reference, url: base, client: t.registryAt(base)}, nil
}

func (c *Client) registryAt(address *url.URL) *registryClient {
	return c.registries.Get(origin(address), func() *registryClient { return newRegistryClient(c.network, address) })
}

// Do sends a request with the login of its own host. A project's domain may redirect to the registry that holds its charts,
// which then wants a token. oras answers no such challenge, so that registry is asked anew.
func (r *ociRepository) Do(request *http.Request) (*http.Response, error) {
	r.client = r.registryAt(request.URL)
	response, err := r.client.Do(request)
	if err != nil || response.StatusCode != http.StatusUnauthorized || origin(response.Request.URL) == origin(request.URL) {
		return response, err
	}
	_ = response.Body.Close() // It was only read.
	request = request.Clone(request.Context())
	request.URL = response.Request.URL
	r.client = r.registryAt(request.URL)
	return r.client.Do(request)
}

func parseOCIReference(address string) (registry.Reference, error) {
	reference, err := registry.ParseReference(strings.TrimPrefix(remote.Printable(address), "oci://"))
	if err != nil {
		return registry.Reference{}, errors.New("its URL is not oci://HOST/REPOSITORY, with the repository in lower case")
	}
	if reference.Registry == "index.docker.io" {
		reference.Registry = "docker.io"
	}
	if reference.Registry == "docker.io" && !strings.Contains(reference.Repository, "/") {
		reference.Repository = "library/" + reference.Repository
	}
	return reference, nil
}

// resolve returns the digest that the request asks for, or else the tag.
func (r *ociRepository) resolve(ctx context.Context) (remote.Pin, error) {
	revision := r.request.Revision
	switch revision.By {
	case remote.ByDigest:
		if !remote.IsDigest(revision.Text) {
			return remote.Pin{}, errors.New("its digest is not sha256: and 64 hexadecimal digits")
		}
		return remote.Pin{Digest: revision.Text}, nil
	case remote.ByRange, remote.ByVersions:
		tags, err := r.tags(ctx)
		if err != nil {
			return remote.Pin{}, r.client.explain(fmt.Errorf("for its tags, %w", err))
		}
		tag, err := tagFor(r.request, tags, revision.Text)
		return remote.Pin{Version: tag}, err
	}
	return remote.Pin{Version: tagOf(cmp.Or(revision.Text, "latest"))}, nil
}

// scoped lets a token that the run already has for this repository go with the first request.
func (r *ociRepository) scoped(ctx context.Context) context.Context {
	return auth.AppendRepositoryScope(ctx, r.reference, auth.ActionPull)
}

const manifestTypes = "application/vnd.oci.image.manifest.v1+json, application/vnd.docker.distribution.manifest.v2+json, " +
	"application/vnd.oci.image.index.v1+json, application/vnd.docker.distribution.manifest.list.v2+json"

// manifest stores the manifest of a tag or a digest. It returns its digest, and its layer of that media type.
func (r *ociRepository) manifest(ctx context.Context, name, mediaType string) (digest string, layer remote.Layer, err error) {
	digest, text, err := r.storeManifest(ctx, name)
	if err != nil {
		return "", layer, err
	}
	layer, err = remote.ChooseLayer(text, mediaType, func(listed string) ([]byte, error) {
		_, text, err := r.storeManifest(ctx, listed)
		return text, err
	})
	return digest, layer, err
}

func (r *ociRepository) storeManifest(ctx context.Context, name string) (digest string, text []byte, err error) {
	blob := remote.Download{MaxSize: remote.MaxManifestSize}
	if remote.IsDigest(name) {
		blob.Digest = name
	} else if (registry.Reference{Reference: name}).ValidateReferenceAsTag() != nil {
		return "", nil, errors.New("its tag is not one that a registry can have")
	}
	address := resource{sender: r, url: r.url.JoinPath("manifests", name), header: http.Header{"Accept": {manifestTypes}}}
	digest, err = r.store(r.scoped(ctx), address, blob)
	switch {
	case errors.Is(err, remote.ErrWrongDigest):
		return "", nil, errors.New("the manifest that the registry sends does not match its digest")
	case hasStatus(err, http.StatusNotFound):
		return "", nil, fmt.Errorf("there is no such repository, or it has no %s: %w", name, err)
	case err != nil:
		return "", nil, r.client.explain(err)
	}
	text, err = r.cache.Blob(digest)
	return digest, text, err
}

func (r *ociRepository) storeLayer(ctx context.Context, layer remote.Layer) error {
	blob := remote.Download{Digest: layer.Digest}
	blob.MaxSize, blob.MaxUnpacked = layer.Limits()
	if layer.Size > blob.MaxSize {
		return fmt.Errorf("its layer is larger than the limit of %d MiB", blob.MaxSize>>20)
	}
	_, err := r.store(r.scoped(ctx), resource{sender: r, url: r.url.JoinPath("blobs", layer.Digest)}, blob)
	switch {
	case errors.Is(err, remote.ErrWrongDigest):
		return errors.New("the layer that the registry sends does not match its digest")
	case err != nil:
		return r.client.explain(fmt.Errorf("for its layer, %w", err))
	}
	return nil
}

// Limits on the list of a repository's tags.
const (
	maxTagPages = 1000
	maxTagsSize = 16 << 20
)

func (r *ociRepository) tags(ctx context.Context) ([]string, error) {
	next := r.url.JoinPath("tags", "list")
	next.RawQuery = "n=1000" // The most that Amazon's registry takes.
	var tags []string
	room := int64(maxTagsSize)
	for range maxTagPages {
		var text []byte
		var answer *http.Response
		err := r.get(r.scoped(ctx), resource{sender: r, url: next}, func(response *http.Response, body io.Reader) (err error) {
			answer = response
			text, err = io.ReadAll(io.LimitReader(body, room+1))
			return err
		})
		room -= int64(len(text))
		var page struct {
			Tags []string `json:"tags"`
		}
		switch {
		case err != nil:
			return nil, err
		case room < 0:
			return nil, fmt.Errorf("the list is larger than the limit of %d MiB", maxTagsSize>>20)
		case json.Unmarshal(text, &page) != nil:
			return nil, fmt.Errorf("%s does not answer as a registry", r.url.Host)
		}
		tags = append(tags, page.Tags...)
		if next, err = nextPage(answer.Request.URL, answer.Header.Get("Link")); next == nil {
			return tags, err
		}
	}
	return nil, fmt.Errorf("the list has more than the limit of %d pages", maxTagPages)
}

// nextPage reads a Link header. It returns nil after the last page.
func nextPage(current *url.URL, header string) (*url.URL, error) {
	for _, link := range strings.Split(header, "<")[1:] {
		target, parameters, _ := strings.Cut(link, ">")
		if strings.Contains(parameters, "rel=") && !strings.Contains(parameters, "next") {
			continue
		}
		next, err := current.Parse(target)
		if err != nil || origin(next) != origin(current) {
			return nil, errors.New("the next page is not on the same server")
		}
		return next, nil
	}
	return nil, nil
}
