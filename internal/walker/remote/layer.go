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

// ChooseLayer returns the layer of a manifest with that media type. For "" it is a chart's archive, or else the first.
func ChooseLayer(manifest []byte, mediaType string) (Layer, error) {
	var parsed struct {
		Layers []Layer `json:"layers"`
	}
	if json.Unmarshal(manifest, &parsed) != nil || len(parsed.Layers) == 0 {
		return Layer{}, errors.New("its manifest lists no layers")
	}
	i := slices.IndexFunc(parsed.Layers, func(l Layer) bool { return l.MediaType == mediaType })
	if mediaType == "" {
		i = max(slices.IndexFunc(parsed.Layers, func(l Layer) bool { return l.MediaType == ChartLayerType }), 0)
	}
	switch {
	case i < 0:
		return Layer{}, fmt.Errorf("it has no layer of the media type %q", mediaType)
	case !IsDigest(parsed.Layers[i].Digest):
		return Layer{}, errors.New("its layer has no SHA-256 digest")
	}
	return parsed.Layers[i], nil
}

// Limits returns how large the layer may be as it is downloaded, and unpacked.
func (l Layer) Limits() (packed, unpacked int64) {
	if l.MediaType == ChartLayerType {
		return MaxChartSize, MaxUnpackedChart
	}
	return MaxUnpacked, MaxUnpacked
}
