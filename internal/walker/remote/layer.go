package remote

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
)

// ChartLayerType is the media type of a chart's archive in a registry.
// https://helm.sh/docs/topics/registries/#helm-chart-manifest
const ChartLayerType = "application/vnd.cncf.helm.chart.content.v1.tar+gzip"

// Layer is an entry of an OCI manifest's layers.
type Layer struct {
	MediaType string `json:"mediaType"`
	Digest    string `json:"digest"`
	Size      int64  `json:"size"`
}

// An ociManifest has layers, or if it is an index, manifests.
// https://github.com/opencontainers/image-spec/blob/v1.1.0/image-index.md
type ociManifest struct {
	Layers    []Layer `json:"layers"`
	Manifests []struct {
		Digest string `json:"digest"`
	} `json:"manifests"`
}

const maxIndexedManifests = 100

// ChooseLayer returns the layer of a manifest with that media type. For "" it is a chart's archive, or else the first.
// An index, as of a chart and its images under one tag, has the layers of the manifests that it lists, which open gives.
func ChooseLayer(manifest []byte, mediaType string, open func(digest string) ([]byte, error)) (Layer, error) {
	layers, err := layersOf(manifest, open)
	if err != nil {
		return Layer{}, err
	}
	i := slices.IndexFunc(layers, func(l Layer) bool { return l.MediaType == mediaType })
	if mediaType == "" {
		i = max(slices.IndexFunc(layers, func(l Layer) bool { return l.MediaType == ChartLayerType }), 0)
	}
	isAnotherChart := func(l Layer) bool { return l.MediaType == ChartLayerType && l.Digest != layers[i].Digest }
	switch {
	case len(layers) == 0:
		return Layer{}, errors.New("its manifest lists no layers")
	case i < 0:
		return Layer{}, fmt.Errorf("it has no layer of the media type %q", mediaType)
	case !IsDigest(layers[i].Digest):
		return Layer{}, errors.New("its layer has no SHA-256 digest")
	case mediaType == "" && slices.ContainsFunc(layers, isAnotherChart):
		return Layer{}, errors.New("it holds several charts, of which Helm takes any; ask for the digest of one")
	}
	return layers[i], nil
}

// layersOf finds none in a text that is no manifest.
func layersOf(manifest []byte, open func(digest string) ([]byte, error)) ([]Layer, error) {
	top := parseManifest(manifest)
	if len(top.Manifests) > maxIndexedManifests {
		return nil, fmt.Errorf("its index lists more than the limit of %d manifests", maxIndexedManifests)
	}
	layers := top.Layers
	for _, listed := range top.Manifests {
		if !IsDigest(listed.Digest) {
			return nil, errors.New("its index lists a manifest with no SHA-256 digest")
		}
		text, err := open(listed.Digest)
		if err != nil {
			return nil, err
		}
		layers = append(layers, parseManifest(text).Layers...)
	}
	return layers, nil
}

func parseManifest(text []byte) ociManifest {
	var parsed ociManifest
	if json.Unmarshal(text, &parsed) != nil {
		return ociManifest{}
	}
	return parsed
}

// Limits returns how large the layer may be as it is downloaded, and unpacked.
func (l Layer) Limits() (packed, unpacked int64) {
	if l.MediaType == ChartLayerType {
		return MaxChartSize, MaxUnpackedChart
	}
	return MaxUnpacked, MaxUnpacked
}
