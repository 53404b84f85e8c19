package appset

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"sigs.k8s.io/yaml"

	"github.com/manifest-audit/audit/internal/derive/argocd/argo"
	"github.com/manifest-audit/audit/internal/manifest"
)

// selected returns the sets of a generator that pass the selector beside it.
// https://github.com/argoproj/argo-cd/blob/master/applicationset/generators/generator_spec_processor.go
func (g *generation) selected(generator, selector manifest.Field) ([]parameters, *fault) {
	passes, f := parameterSelector(selector)
	if f != nil {
		return nil, f
	}
	sets, f := g.setsOf(generator)
	if f != nil {
		return nil, f
	}
	if len(sets) > maxSets {
		return nil, tooManySets(generator)
	}
	return slices.DeleteFunc(sets, func(p parameters) bool { return !passes(p) }), nil
}

func (g *generation) setsOf(generator manifest.Field) ([]parameters, *fault) {
	switch kindOf(generator) {
	case listKind:
		return g.list(generator)
	case clustersKind:
		return g.ofClusters(generator)
	case gitKind:
		return g.git(generator)
	case matrixKind:
		return g.matrix(generator)
	case mergeKind:
		return g.merge(generator)
	}
	return nil, invalid(generator, "a template gives a %s generator", kindOf(generator))
}

// https://github.com/argoproj/argo-cd/blob/master/applicationset/generators/list.go
func (g *generation) list(generator manifest.Field) ([]parameters, *fault) {
	var sets []parameters
	for element := range generator.Field("elements").Elements() {
		values, f := g.valuesOfElement(element)
		if f != nil {
			return nil, f
		}
		sets = append(sets, parameters{values: values, from: fmt.Sprintf("elements[%d]", len(sets))})
	}
	text := generator.Field("elementsYaml")
	var more []map[string]any
	if err := yaml.Unmarshal([]byte(text.Str()), &more); err != nil {
		return nil, invalid(text, "elementsYaml is not a list of mappings%s", syntaxErrorIn(text.Str()))
	}
	for i, values := range more {
		sets = append(sets, parameters{values: values, from: fmt.Sprintf("elementsYaml[%d]", i)})
	}
	return sets, nil
}

// syntaxErrorIn ends a sentence with why a text is no YAML, or returns "".
func syntaxErrorIn(text string) string {
	if _, err := yaml.YAMLToJSON([]byte(text)); err != nil {
		return ": " + withoutValues(err)
	}
	return ""
}

func (g *generation) valuesOfElement(element manifest.Field) (map[string]any, *fault) {
	values := map[string]any{}
	if err := json.Unmarshal([]byte(element.String()), &values); err != nil {
		return nil, invalid(element, "an element of a list is %s, not a mapping", element.Kind())
	}
	if g.isGo {
		return values, nil
	}
	var fields []manifest.Field
	for key, value := range element.Entries() {
		if key != "values" {
			fields = append(fields, element.Field(key))
		} else if value.Kind() != manifest.Map {
			return nil, invalid(element.Field(key), "the values of an element are %s, not a mapping", value.Kind())
		}
	}
	delete(values, "values")
	for key, value := range element.Get("values").Entries() {
		fields = append(fields, element.Field("values", key))
		values["values."+key] = value.Str()
	}
	for _, field := range fields {
		if field.Kind() != manifest.String {
			return nil, invalid(field, "%s is %s, and without goTemplate an element holds only strings", field.Path[len(element.Path):], field.Kind())
		}
	}
	return values, nil
}

// https://github.com/argoproj/argo-cd/blob/master/applicationset/generators/cluster.go
func (g *generation) ofClusters(generator manifest.Field) ([]parameters, *fault) {
	selector := generator.Field("selector")
	passes, f := clusterSelector(selector)
	if f != nil {
		return nil, f
	}
	var sets []parameters
	for _, c := range g.clusters {
		if passes(c) {
			sets = append(sets, g.withMetadata(parametersOf(c), c))
		}
	}
	if g.AddsInCluster && selector.Get("matchLabels").Len()+selector.Get("matchExpressions").Len() == 0 {
		p := parametersOf(argo.Cluster{Name: argo.InClusterName, Server: argo.InClusterServer})
		p.isGuess = len(g.clusters) == 0
		sets = append(sets, p)
	}
	if f := g.addValues(sets, generator.Field("values")); f != nil {
		return nil, f
	}
	if !generator.Get("flatList").IsTrue() {
		return sets, nil
	}
	var all []map[string]any
	for _, p := range sets {
		all = append(all, p.values)
	}
	return []parameters{{values: map[string]any{"clusters": all}, from: "the list of clusters", isGuess: len(sets) > 0 && sets[0].isGuess}}, nil
}

func parametersOf(c argo.Cluster) parameters {
	return parameters{
		values: map[string]any{"name": c.Name, "nameNormalized": normalize(c.Name), "server": c.Server, "project": c.Project},
		from:   "the cluster " + c.Name,
	}
}

func (g *generation) withMetadata(p parameters, c argo.Cluster) parameters {
	metadata := map[string]any{}
	for key, texts := range map[string]map[string]string{"labels": c.Labels, "annotations": c.Annotations} {
		if len(texts) > 0 {
			metadata[key] = maps.Clone(texts)
		}
	}
	g.add(p, "metadata", metadata)
	return p
}

// add sets a parameter that is a mapping, or if they are flat one for each of its scalars.
func (g *generation) add(p parameters, name string, mapping any) {
	if g.isGo {
		p.values[name] = mapping
	} else {
		maps.Copy(p.values, widened(flattened(map[string]any{name: mapping})))
	}
}

// addValues gives each set the values of its generator, templated with that set.
// https://github.com/argoproj/argo-cd/blob/master/applicationset/generators/value_interpolation.go
func (g *generation) addValues(sets []parameters, values manifest.Field) *fault {
	if values.Len() == 0 {
		return nil
	}
	for _, p := range sets {
		texts := map[string]string{}
		for key, value := range values.Entries() {
			out, f := g.text(value.Str(), p, g.options)
			if f != nil {
				return f.at(values.Field(key), p)
			}
			texts[key] = out.Text
		}
		g.add(p, "values", texts)
	}
	return nil
}
