package servers

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
)

// Registry is an OCI registry that wants a bearer token, which it gives at /token. It lists two tags a page.
// https://github.com/opencontainers/distribution-spec/blob/v1.1.0/spec.md#endpoints
type Registry struct {
	*Server

	mu sync.Mutex
	// blobs holds manifests and layers by digest, and tags the digest of each tag of each repository.
	blobs map[string][]byte
	tags  map[string]map[string]string
	login login
	realm string
}

// TokenMarker starts every token of a Registry. No message may quote it.
const TokenMarker = "token-for-"

// The media types of a chart's archive, and of the layer that `flux push artifact` makes.
const (
	ChartLayer = "application/vnd.cncf.helm.chart.content.v1.tar+gzip"
	FluxLayer  = "application/vnd.cncf.flux.content.v1.tar+gzip"
)

const manifestType = "application/vnd.oci.image.manifest.v1+json"

// Layer is a part of an artifact.
type Layer struct {
	MediaType string
	Content   []byte
}

// NewRegistry starts an empty registry.
func NewRegistry(tb testing.TB, scheme Scheme) *Registry {
	tb.Helper()
	g := &Registry{blobs: map[string][]byte{}, tags: map[string]map[string]string{}}
	g.Server = Start(tb, scheme, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { g.answer(r)(w, r) }))
	g.SetRealm(g.URL + "/token")
	return g
}

// Reference returns oci://HOST/REPOSITORY.
func (g *Registry) Reference(repository string) string { return "oci://" + g.Host + "/" + repository }

// PushChart is Push for a chart's archive.
func (g *Registry) PushChart(repository, tag string, archive []byte) string {
	return g.Push(repository, tag, Layer{ChartLayer, archive})
}

// Push stores an artifact, points a tag at it, and returns the digest of its manifest.
func (g *Registry) Push(repository, tag string, layers ...Layer) string {
	g.mu.Lock()
	defer g.mu.Unlock()
	describe := func(layer Layer) string {
		g.blobs[Digest(layer.Content)] = layer.Content
		return fmt.Sprintf(`{"mediaType":%q,"digest":%q,"size":%d}`, layer.MediaType, Digest(layer.Content), len(layer.Content))
	}
	var descriptors []string
	for _, layer := range layers {
		descriptors = append(descriptors, describe(layer))
	}
	config := describe(Layer{"application/vnd.oci.empty.v1+json", []byte("{}")})
	manifest := fmt.Appendf(nil, `{"schemaVersion":2,"mediaType":%q,"config":%s,"layers":[%s]}`, manifestType, config, strings.Join(descriptors, ","))
	return g.putManifest(repository, tag, manifest)
}

// PushIndex stores an index of the manifests with these digests, points a tag at it, and returns its digest.
func (g *Registry) PushIndex(repository, tag string, digests ...string) string {
	g.mu.Lock()
	defer g.mu.Unlock()
	var descriptors []string
	for _, digest := range digests {
		descriptors = append(descriptors, fmt.Sprintf(`{"mediaType":%q,"digest":%q,"size":%d}`, manifestType, digest, len(g.blobs[digest])))
	}
	const indexType = "application/vnd.oci.image.index.v1+json"
	return g.putManifest(repository, tag, fmt.Appendf(nil, `{"schemaVersion":2,"mediaType":%q,"manifests":[%s]}`, indexType, strings.Join(descriptors, ",")))
}

func (g *Registry) putManifest(repository, tag string, manifest []byte) string {
	digest := Digest(manifest)
	g.blobs[digest] = manifest
	if g.tags[repository] == nil {
		g.tags[repository] = map[string]string{}
	}
	g.tags[repository][tag] = digest
	return digest
}

// RequireLogin gives tokens from now on only to that user and password.
func (g *Registry) RequireLogin(user, password string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.login = login{user, password}
}

// SetRealm sends clients to that URL for their tokens. The /token of another Registry will do.
func (g *Registry) SetRealm(url string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.realm = url
}

func (g *Registry) answer(r *http.Request) http.HandlerFunc {
	g.mu.Lock()
	defer g.mu.Unlock()
	if r.URL.Path == "/token" {
		if !g.login.admits(r) {
			return Status(http.StatusUnauthorized)
		}
		return Body(fmt.Appendf(nil, `{"token": %q}`, TokenMarker+r.FormValue("scope")))
	}
	repository, endpoint, reference := splitEndpoint(r.URL.Path)
	scope := ""
	if repository != "" {
		scope = "repository:" + repository + ":pull"
	}
	if r.Header.Get("Authorization") != "Bearer "+TokenMarker+scope {
		return Status(http.StatusUnauthorized, "WWW-Authenticate", fmt.Sprintf(`Bearer realm=%q,service="registry",scope=%q`, g.realm, scope))
	}
	tags, exists := g.tags[repository]
	if digest, isTag := tags[reference]; isTag && endpoint == "manifests" {
		reference = digest
	}
	switch {
	case r.URL.Path == "/v2/":
		return Body([]byte("{}"))
	case exists && endpoint == "tags":
		return tagsPage(slices.Sorted(maps.Keys(tags)), r.FormValue("last"))
	case !exists || g.blobs[reference] == nil:
		return Status(http.StatusNotFound)
	}
	content := g.blobs[reference]
	return func(w http.ResponseWriter, r *http.Request) {
		if endpoint == "manifests" {
			w.Header().Set("Content-Type", manifestType)
		}
		w.Header().Set("Docker-Content-Digest", reference)
		Body(content)(w, r)
	}
}

// splitEndpoint takes /v2/REPOSITORY/ENDPOINT/REFERENCE apart.
func splitEndpoint(path string) (repository, endpoint, reference string) {
	segments := strings.Split(strings.TrimPrefix(path, "/v2/"), "/")
	last := len(segments) - 1
	if last < 2 {
		return "", "", ""
	}
	return strings.Join(segments[:last-1], "/"), segments[last-1], segments[last]
}

func tagsPage(tags []string, last string) http.HandlerFunc {
	const pageSize = 2
	tags = slices.DeleteFunc(tags, func(tag string) bool { return tag <= last })
	return func(w http.ResponseWriter, r *http.Request) {
		if len(tags) > pageSize {
			tags = tags[:pageSize]
			w.Header().Set("Link", fmt.Sprintf(`<%s?last=%s>; rel="next"`, r.URL.Path, tags[pageSize-1]))
		}
		_ = json.NewEncoder(w).Encode(map[string]any{"tags": tags}) // The client may have left.
	}
}
