package helm

import (
	"bytes"
	"cmp"
	_ "embed"
	"maps"
	"regexp"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	kubeversion "k8s.io/apimachinery/pkg/util/version"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/document"
)

// DefaultKubeVersion is the version that a chart sees if no snapshot tells the cluster's.
const DefaultKubeVersion = "v1.34.3"

// Cluster is what a chart can tell about the cluster that it is rendered for.
type Cluster struct {
	// KubeVersion is its version. The default is DefaultKubeVersion.
	KubeVersion string
	// CustomAPIs are those that it serves besides the built-in ones, in the form of APIsOf.
	CustomAPIs []string
}

// IsKubeVersion reports whether Helm takes a text for a version of Kubernetes.
func IsKubeVersion(text string) bool {
	_, err := common.ParseKubeVersion(text)
	return err == nil
}

// builtinAPIs is what the API server of that version serves by default. Helm's own list has every version that
// client-go ever knew. test/differential holds this one against the real server.
//
//go:embed apis.txt
var builtinAPIs string

// BuiltinAPIs returns each GROUP/VERSION and GROUP/VERSION/KIND that needs no CRD.
func BuiltinAPIs() []string { return strings.Fields(builtinAPIs) }

// APIsOf returns the GROUP/VERSION and GROUP/VERSION/KIND of each version that the CRDs among objects serve.
func APIsOf(objects []*manifest.Object) []string {
	var apis []string
	for _, o := range objects {
		if o.Type() != manifest.CRDType {
			continue
		}
		spec := o.Value.Get("spec")
		for _, version := range spec.Get("versions").Items() {
			if version.Get("served").IsTrue() {
				api := spec.Get("group").Str() + "/" + version.Get("name").Str()
				apis = append(apis, api, api+"/"+spec.Get("names", "kind").Str())
			}
		}
	}
	return apis
}

// ownAPIs returns those of the crds directories of a copy of the chart, which Helm installs before it renders.
func (l *loadedChart) ownAPIs(enabled *chart.Chart) []string {
	var apis []string
	for _, crd := range enabled.CRDObjects() {
		apis = append(apis, l.apis.Get(crd.File, func() []string { return APIsOf(document.Read(crd.Name, crd.File.Data).Objects) })...)
	}
	return apis
}

func (r request) capabilities(own []string) *common.Capabilities {
	version, err := common.ParseKubeVersion(r.KubeVersion)
	if err != nil {
		// A version that Helm cannot read is the snapshot's fault, and no reason to lose the chart.
		version, _ = common.ParseKubeVersion(DefaultKubeVersion)
	}
	capabilities := common.DefaultCapabilities.Copy()
	capabilities.KubeVersion = *version
	if r.Command.SkipCRDs {
		own = nil
	}
	served := r.Command.APIVersions
	if len(served) == 0 {
		served = slices.Concat(BuiltinAPIs(), r.CustomAPIs, own)
	}
	if r.Command.IsTemplate {
		// https://github.com/helm/helm/blob/v4.3.2/pkg/action/install.go
		served = slices.Concat(common.DefaultVersionSet, served)
	}
	capabilities.APIVersions = served
	return capabilities
}

// kubeVersion returns the one that Helm is given, or "".
func (c Chart) kubeVersion() string {
	text := cmp.Or(c.Command.KubeVersion, c.KubeVersion)
	if numbers, err := kubeversion.ParseGeneric(text); err == nil && c.Command.IsTemplate {
		return numbers.String()
	}
	return text
}

// Questions says which custom APIs could change what a chart renders.
type Questions struct{ chart, values mentions }

// mentions is what templates, or values that may be passed to tpl, have to do with the list of APIs.
type mentions struct {
	// Any says that they read .Capabilities.APIVersions, and All that they do more with it than to call Has.
	Any, All bool
	// Names are the dotted names in them, sorted. They are left out if nothing reads the list.
	Names []string
}

var dottedName = regexp.MustCompile(`[a-z0-9-]+(\.[a-z0-9-]+)+`)

// mentionsIn searches texts. The list of APIs may be read by others.
func mentionsIn(texts [][]byte, isReadElsewhere bool) mentions {
	whole := bytes.Join(texts, []byte("\n"))
	reads := bytes.Count(whole, []byte(".APIVersions"))
	if reads == 0 && !isReadElsewhere {
		return mentions{}
	}
	names := map[string]bool{}
	for _, name := range dottedName.FindAll(whole, -1) {
		names[string(name)] = true
	}
	return mentions{Any: reads > 0, All: reads > bytes.Count(whole, []byte(".APIVersions.Has")), Names: slices.Sorted(maps.Keys(names))}
}

func mentionsInValues(layers []Layer, ofChart mentions) mentions {
	texts := make([][]byte, len(layers))
	for i, layer := range layers {
		texts[i] = layer.Text
	}
	return mentionsIn(texts, ofChart.Any)
}

func (m mentions) include(api string) bool {
	_, isNamed := slices.BinarySearch(m.Names, manifest.GroupOf(api))
	return isNamed || m.All
}

func textsOf(loaded *chart.Chart) [][]byte {
	var texts [][]byte
	for _, f := range loaded.Raw {
		if f.Name == ValuesFile {
			texts = append(texts, f.Data)
		}
	}
	for _, f := range loaded.Templates {
		texts = append(texts, f.Data)
	}
	// Any other file can be passed to tpl.
	for _, f := range loaded.Files {
		if bytes.Contains(f.Data, []byte("{{")) {
			texts = append(texts, f.Data)
		}
	}
	for _, sub := range loaded.Dependencies() {
		texts = append(texts, textsOf(sub)...)
	}
	return texts
}

// among returns the APIs that the chart may ask for, sorted.
func (q Questions) among(apis []string) []string {
	if !q.chart.Any && !q.values.Any {
		return nil
	}
	var asked []string
	for _, api := range apis {
		if q.chart.include(api) || q.values.include(api) {
			asked = append(asked, api)
		}
	}
	slices.Sort(asked)
	return slices.Compact(asked)
}

// TellApart reports whether the chart could render differently for two clusters.
func (q Questions) TellApart(a, b Cluster) bool {
	return a.KubeVersion != b.KubeVersion || !slices.Equal(q.among(a.CustomAPIs), q.among(b.CustomAPIs))
}
