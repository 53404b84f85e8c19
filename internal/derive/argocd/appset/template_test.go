package appset

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/document"
)

// layers starts on line 5.
const layers = `
  goTemplate: true
  generators:
    - list:
        elements: [{env: prod, notes: [a, b]}]
        template:
          metadata: {labels: {own: '{{ .env }}', both: ''}}
          spec:
            source:
              path: own
              repoURL: ''
              helm: {valuesObject: {own: 1, gone: null}}
  template:
    metadata:
      name: web-{{ .env }}
      namespace: elsewhere
      labels: {both: base, 'is-{{ .env }}': 'yes'}
      ownerReferences: [{name: apps}]
    spec:
      project: shop
      source:
        repoURL: https://git.example.com/fleet.git
        path: base
        helm:
          valueFiles: [a.yaml, b.yaml]
          valuesObject: {base: 1}
          values: |
            {{- range .notes }}
            # {{ . }}
            {{- end }}
            name: {{ .env }}
            replicas: 7
      destination: {name: in-cluster, namespace: shop}
  templatePatch: |
    metadata: {finalizers: [mine], namespace: other}
    spec:
      project: other
      {{- if eq .env "dev" }}
      info: []
      {{- end }}
      destination: {namespace: null}
      source:
        helm:
          valueFiles:
          {{- range .notes }}
            - {{ . }}-{{ $.env }}.yaml
          {{- end }}
          valuesObject:
            pods: 3000000`

func TestTheLayersOfATemplate(t *testing.T) {
	result := world{}.follow(t, layers)
	want, err := document.ParseValue("want", []byte(`
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: web-prod
  namespace: argocd
  labels: {both: base, is-prod: 'yes', own: prod}
  finalizers: [mine, resources-finalizer.argocd.argoproj.io]
spec:
  project: shop
  destination: {name: in-cluster}
  source:
    repoURL: https://git.example.com/fleet.git
    path: own
    helm:
      valueFiles: [a-prod.yaml, b-prod.yaml]
      valuesObject: {own: 1, pods: 3000000}
      values: "\n# a\n# b\nname: prod\nreplicas: 7\n"`))
	if err != nil || len(result.Objects) != 1 {
		t.Fatal(err, result.Problems)
	}
	if diff := cmp.Diff(want.Any(), result.Objects[0].Value.Any()); diff != "" {
		t.Error(diff)
	}
}

func TestWhereAFieldWasWritten(t *testing.T) {
	o := world{}.follow(t, layers).Objects[0]
	helm := manifest.Path{"spec", "source", "helm"}
	within := func(text string) manifest.Spot {
		path := helm.With("values")
		return manifest.Spot{Path: path, Offset: strings.Index(o.Value.At(path).Str(), text), Length: len(text)}
	}
	for want, spot := range map[string]manifest.Spot{
		"name: web-{{ .env }}":       {Path: manifest.Path{"metadata", "name"}},
		"namespace: argocd":          {Path: manifest.Path{"metadata", "namespace"}},
		"both: base":                 {Path: manifest.Path{"metadata", "labels", "both"}},
		"project: shop":              {Path: manifest.Path{"spec", "project"}},
		"path: own":                  {Path: manifest.Path{"spec", "source", "path"}},
		"repoURL: https":             {Path: manifest.Path{"spec", "source", "repoURL"}},
		"name: in-cluster":           {Path: manifest.Path{"spec", "destination", "name"}},
		"own: 1":                     {Path: helm.With("valuesObject", "own")},
		"pods: 3000000":              {Path: helm.With("valuesObject", "pods")},
		"- {{ . }}-{{ $.env }}.yaml": {Path: helm.With("valueFiles", 1)},
		"replicas: 7":                within("7"),
		"  name: {{ .env }}":         within("prod"),
	} {
		if at := o.Origin.Locate(spot); !strings.Contains(at.Excerpt, want) {
			t.Errorf("%s is at %s: %s", spot.Path, at, at.Excerpt)
		}
	}
}

func TestTheFinalizer(t *testing.T) {
	for spec, want := range map[string]string{
		flat(one, "a"): `["` + resourcesFinalizer + `"]`,
		flat(one, "a") + "\n  syncPolicy: {preserveResourcesOnDeletion: true}":                   "null",
		flat("{list: {elements: [{a: x}], template: {metadata: {finalizers: ['{{a}}']}}}}", "a"): `["x"]`,
	} {
		if got := (world{}).follow(t, spec).Objects[0].Value.Get("metadata", "finalizers").String(); got != want {
			t.Errorf("got %s for%s", got, spec)
		}
	}
}

func TestWhatASetLeavesIncomplete(t *testing.T) {
	for destination, want := range map[string]string{
		"{name: in-cluster, namespace: shop}":                     `"" shop`,
		"{server: 'https://lab.example.com/'}":                    `"lab" `,
		"{name: lab, namespace: 'pr-{{a}}.{{b}}-x'}":              `"lab" ^pr-.*-x$`,
		"{server: '{{server}}', namespace: shop}":                 `["" "East_1" "lab" "lab2" "api.example.org"] ^shop$`,
		"{server: 'https://{{a}}.example.com'}":                   `["East_1" "lab" "lab2"] ^.*$`,
		"{name: 'lab{{ if .a }}-a{{ end }}', namespace: '{{a}}'}": `["lab" "lab2"] ^.*$`,
		"{name: 'in-{{a}}', namespace: shop}":                     `[""] ^shop$`,
		"{namespace: shop}":                                       "",
		"{name: lab, namespace: shop}}}\n  templatePatch: 'spec: {destination: {namespace: {{a}} }}' #": `"lab" ^.*$`,
	} {
		result := fleet().follow(t, "\n  generators: [{pullRequest: {}}]\n  template: {spec: {destination: "+destination+"}}")
		var got strings.Builder
		for _, gap := range result.FarGaps {
			var clusters any = gap.Cluster
			if gap.Clusters != nil {
				var marked []string
				for _, key := range []string{"", "East_1", "lab", "lab2", "api.example.org"} {
					if gap.Clusters(key) {
						marked = append(marked, key)
					}
				}
				clusters = marked
			}
			fmt.Fprintf(&got, "%q %s", clusters, gap.Namespace)
			if gap.Pattern != nil {
				got.WriteString(gap.Pattern.String())
			}
		}
		if got.String() != want || len(result.Gaps) > 0 {
			t.Errorf("%s marks %s, want %s", destination, &got, want)
		}
	}
}
