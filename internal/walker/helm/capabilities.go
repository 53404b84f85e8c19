package helm

import (
	"bytes"
	_ "embed"
	"maps"
	"regexp"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	chart "helm.sh/helm/v4/pkg/chart/v2"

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

// ownAPIs returns those of the chart's crds directory, which Helm installs before it renders.
func (r response) ownAPIs() []string {
	var apis []string
	for _, out := range r.Documents {
		if out.InCRDs && r.Asks.Any {
			apis = append(apis, APIsOf(document.Read(out.Template, []byte(out.Text)).Objects)...)
		}
	}
	return apis
}

func (r request) capabilities() *common.Capabilities {
	version, err := common.ParseKubeVersion(r.KubeVersion)
	if err != nil {
		// A version that Helm cannot read is the snapshot's fault, and no reason to lose the chart.
		version, _ = common.ParseKubeVersion(DefaultKubeVersion)
	}
	capabilities := common.DefaultCapabilities.Copy()
	capabilities.KubeVersion = *version
	capabilities.APIVersions = slices.Concat(BuiltinAPIs(), r.CustomAPIs)
	return capabilities
}

// Questions says which custom APIs could change what a chart renders.
type Questions struct {
	// Any says that it reads .Capabilities.APIVersions, and All that it does more with it than to call Has.
	Any, All bool
	// Names are the dotted names in its templates and values.
	Names []string
}

func questionsOf(loaded *chart.Chart, values []file) Questions {
	texts := textsOf(loaded)
	for _, f := range values {
		texts = append(texts, f.Text)
	}
	whole := bytes.Join(texts, []byte("\n"))
	reads := bytes.Count(whole, []byte(".APIVersions"))
	if reads == 0 {
		return Questions{}
	}
	names := map[string]bool{}
	for _, name := range regexp.MustCompile(`[a-z0-9-]+(\.[a-z0-9-]+)+`).FindAll(whole, -1) {
		names[string(name)] = true
	}
	return Questions{Any: true, All: reads > bytes.Count(whole, []byte(".APIVersions.Has")), Names: slices.Sorted(maps.Keys(names))}
}

func textsOf(loaded *chart.Chart) [][]byte {
	var texts [][]byte
	for _, f := range loaded.Raw {
		if f.Name == valuesFile {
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
	asked := slices.DeleteFunc(apis, func(api string) bool {
		_, named := slices.BinarySearch(q.Names, manifest.GroupOf(api))
		return !named && !q.All
	})
	slices.Sort(asked)
	return slices.Compact(asked)
}

// TellApart reports whether the chart could render differently for two clusters.
func (q Questions) TellApart(a, b Cluster) bool {
	return a.KubeVersion != b.KubeVersion || !slices.Equal(q.among(slices.Clone(a.CustomAPIs)), q.among(slices.Clone(b.CustomAPIs)))
}
