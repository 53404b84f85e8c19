package download

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/walker/remote"
)

func (t *transfer) getChart(ctx context.Context, pin *remote.Pin) (remote.Pin, error) {
	repository, err := t.helmRepository(t.request.URL)
	if err != nil {
		return remote.Pin{}, err
	}
	index, err := t.indexes.Get(repository.url.String(), func() (*index, error) { return t.getIndex(ctx, repository) })
	if err != nil {
		return remote.Pin{}, repository.explain(fmt.Errorf("for its index.yaml, %w", err))
	}
	releases, err := index.releases(t.request.Name)
	if err != nil {
		return remote.Pin{}, err
	}
	chosen, err := chooseRelease(releases, t.request.Revision.Text, pin)
	if err != nil {
		return remote.Pin{}, err
	}
	want := remote.Pin{Version: chosen.Version, Digest: chosen.digest()}
	if pin != nil {
		want.Digest = pin.Digest
	} else if t.cache.Has(t.request, want) {
		return want, nil
	}
	digest, err := t.getRelease(ctx, repository, chosen, want.Digest)
	switch {
	case errors.Is(err, remote.ErrWrongDigest) && pin != nil:
		return remote.Pin{}, errChanged
	case errors.Is(err, remote.ErrWrongDigest):
		return remote.Pin{}, fmt.Errorf("the archive of version %s does not match its digest in index.yaml", chosen.Version)
	case err != nil:
		return remote.Pin{}, err
	}
	return remote.Pin{Version: chosen.Version, Digest: digest}, nil
}

// chooseRelease returns the release that is pinned, or else the one that is asked for.
func chooseRelease(releases []release, ask string, pin *remote.Pin) (release, error) {
	var versions []string
	for _, r := range releases {
		versions = append(versions, r.Version)
	}
	if pin != nil && pin.Version != "" {
		if !slices.Contains(versions, pin.Version) {
			return release{}, pinnedIsGone("version " + pin.Version)
		}
		ask = pin.Version
	}
	version, err := chooseVersion(versions, cmp.Or(ask, "*"))
	if err != nil {
		return release{}, err
	}
	return releases[slices.Index(versions, version)], nil
}

// getRelease stores the archive of a release, which must have the digest if one is given, and returns its digest.
func (t *transfer) getRelease(ctx context.Context, repository *helmRepository, r release, digest string) (string, error) {
	if len(r.URLs) == 0 {
		return "", fmt.Errorf("index.yaml has no URL for version %s", r.Version)
	}
	address, err := resolveChartURL(repository.url, r.URLs[0])
	if err != nil {
		return "", fmt.Errorf("the URL of version %s in index.yaml is not valid", r.Version)
	}
	if address.Scheme == "oci" {
		return t.getReleaseFromRegistry(ctx, address.String(), r.Version, digest)
	}
	blob := remote.Download{Digest: digest, MaxSize: remote.MaxChartSize, MaxUnpacked: remote.MaxUnpackedChart}
	archive := repository.resource(address)
	// As Helm does. GitHub's API otherwise describes a release's asset in JSON.
	archive.header.Set("Accept", "application/gzip,application/octet-stream")
	digest, err = t.store(ctx, archive, blob)
	if err != nil {
		return "", repository.explain(fmt.Errorf("for the archive of version %s, %w", r.Version, err))
	}
	return digest, nil
}

// resolveChartURL reads a URL of an index. One that is relative keeps the query of the repository's, which may be a token.
// https://github.com/helm/helm/blob/v4.3.2/pkg/repo/v1/chartrepo.go
func resolveChartURL(repository *url.URL, text string) (*url.URL, error) {
	reference, err := url.Parse(strings.TrimSpace(text))
	if err != nil {
		return nil, err
	}
	resolved := repository.ResolveReference(reference)
	if reference.Host == "" {
		resolved.RawQuery = cmp.Or(repository.RawQuery, reference.RawQuery)
	}
	return resolved, nil
}

// getReleaseFromRegistry is getRelease for an index that lists oci://HOST/NAME:TAG. The digest may also be the manifest's.
func (t *transfer) getReleaseFromRegistry(ctx context.Context, address, version, digest string) (string, error) {
	repository, err := t.ociRepository(address, false)
	if err != nil {
		return "", err
	}
	manifestDigest, layer, err := repository.manifest(ctx, cmp.Or(repository.reference.Reference, tagOf(version)), "")
	if err != nil {
		return "", err
	}
	if digest != "" && digest != layer.Digest && digest != manifestDigest {
		return "", remote.ErrWrongDigest
	}
	// An audit reads it within the limits of a chart, whatever the manifest calls it.
	layer.MediaType = remote.ChartLayerType
	return layer.Digest, repository.storeLayer(ctx, layer)
}
