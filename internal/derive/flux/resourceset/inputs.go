package resourceset

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"hash/adler32"
	"maps"
	"slices"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/manifest-audit/audit/internal/derive"
	"github.com/manifest-audit/audit/internal/derive/flux/toolkit"
	"github.com/manifest-audit/audit/internal/manifest"
)

// An input is one input set. The zero input stands for the one run of a ResourceSet that asks for none.
type input struct {
	// values are what the function inputs returns, and at is where they were written.
	values manifest.Value
	at     manifest.Field
}

// inputsOf returns the inline input sets, and then those of the providers in the order of their names.
func inputsOf(owner *manifest.Object, seen *derive.Lookup, isWhole bool) ([]input, *derive.Obstacle) {
	spec := manifest.FieldOf(owner, "spec")
	if strategy := spec.Field("inputStrategy", "name"); strategy.IsSet() && strategy.Text() != "Flatten" {
		return nil, toolkit.NotFollowed(strategy, fmt.Sprintf("its inputStrategy is %q, and only Flatten is modelled", strategy.Text()))
	}
	if spec.Get("inputs").Len()+spec.Get("inputsFrom").Len() == 0 {
		return []input{{}}, nil
	}
	var inputs []input
	for item := range spec.Field("inputs").Elements() {
		inputs = append(inputs, newInput(item))
	}
	providers := map[string]*manifest.Object{}
	for item := range spec.Field("inputsFrom").Elements() {
		found, obstacle := providersOf(item, seen, isWhole)
		if obstacle != nil {
			return nil, obstacle
		}
		for _, provider := range found {
			providers[provider.Name] = provider
		}
	}
	for _, name := range slices.Sorted(maps.Keys(providers)) {
		inputs = append(inputs, newInput(manifest.FieldOf(providers[name], "spec", "defaultValues")))
	}
	return inputs, nil
}

// newInput adds the built-in fields. A provider's id comes from its UID in a cluster, so here it is only stable.
func newInput(at manifest.Field) input {
	o := at.Object
	provider, _ := manifest.ValueOf(map[string]any{ // It holds only strings.
		"apiVersion": o.APIVersion, "kind": o.Kind, "name": o.Name, "namespace": o.Namespace,
	})
	values := at.With(manifest.Path{"provider"}, provider)
	if o.Type() != toolkit.ResourceSet || !values.Get("id").IsSet() {
		id := adler32.Checksum([]byte(o.Label() + " " + at.Path.String()))
		values = values.With(manifest.Path{"id"}, manifest.StringValue(strconv.FormatUint(uint64(id), 10)))
	}
	return input{values: values, at: at}
}

// providersOf returns those that an item of inputsFrom names or selects, if all of them are Static.
func providersOf(item manifest.Field, seen *derive.Lookup, isWhole bool) ([]*manifest.Object, *derive.Obstacle) {
	namespace := item.Object.Namespace
	var providers []*manifest.Object
	at := item.Field("name")
	if at.Str() != "" {
		provider := seen.Get(toolkit.ResourceSetInputProvider, namespace, at.Text())
		if provider == nil {
			return nil, toolkit.NotFollowed(at, manifest.Label("ResourceSetInputProvider", namespace, at.Text())+" is not in the target")
		}
		providers = append(providers, provider)
	} else {
		at = item.Field("selector")
		selector, obstacle := selectorOf(at)
		if obstacle != nil {
			return nil, obstacle
		}
		providers = seen.Select(toolkit.ResourceSetInputProvider, func(o *manifest.Object) bool {
			return o.Namespace == namespace && selector.Matches(labelsOf(o))
		})
		if len(providers) == 0 && !isWhole {
			return nil, toolkit.NotFollowed(at, "no ResourceSetInputProvider in the target matches its selector")
		}
	}
	slices.SortFunc(providers, func(a, b *manifest.Object) int { return cmp.Compare(a.Name, b.Name) })
	for _, provider := range providers {
		if typ := provider.Value.Get("spec", "type").Text(); typ != "Static" {
			return nil, toolkit.NotFollowed(at, fmt.Sprintf("only the cluster knows the inputs of %s, whose type is %q", provider.Label(), typ))
		}
	}
	return providers, nil
}

func selectorOf(at manifest.Field) (labels.Selector, *derive.Obstacle) {
	if !at.IsSet() {
		return nil, derive.Mistake(toolkit.RuleInvalidObject, at, "an item of the inputsFrom of %s has neither a name nor a selector", at.Object.Label())
	}
	if manifest.IsPlaceholder(at.String()) {
		return nil, toolkit.NotFollowed(at, "its selector holds a variable whose value is not known")
	}
	var written metav1.LabelSelector
	unreadable := json.Unmarshal([]byte(at.String()), &written)
	selector, invalid := metav1.LabelSelectorAsSelector(&written)
	if err := cmp.Or(unreadable, invalid); err != nil {
		return nil, derive.Mistake(toolkit.RuleInvalidObject, at, "a selector in the inputsFrom of %s is not valid: %v", at.Object.Label(), err)
	}
	return selector, nil
}

func labelsOf(o *manifest.Object) labels.Set {
	all := labels.Set{}
	for key, value := range o.Value.Get("metadata", "labels").Entries() {
		all[key] = value.Text()
	}
	return all
}

// describe names the input for a message about its set.
func (in input) describe(owner *manifest.Object) string {
	if in.at.Object == owner {
		return in.at.Path.String()
	}
	return "the inputs of " + in.at.Object.Label()
}

// unknownsFor returns the values that are wholly a variable or encrypted, under the keys that the templates mention.
func (in input) unknownsFor(templates []templateField) []manifest.Field {
	if !in.at.MayContain("${") && !in.at.MayContain("ENC[") {
		return nil
	}
	var unknowns []manifest.Field
	for key := range in.at.Entries() {
		if slices.ContainsFunc(templates, func(t templateField) bool { return t.MayContain(key) }) {
			unknowns = appendUnknowns(unknowns, in.at.Field(key))
		}
	}
	return unknowns
}

func appendUnknowns(unknowns []manifest.Field, at manifest.Field) []manifest.Field {
	text := at.Str()
	if strings.HasPrefix(text, "ENC[") || strings.HasPrefix(text, "${") && strings.Index(text, "}") == len(text)-1 {
		return append(unknowns, at)
	}
	for key := range at.Entries() {
		unknowns = appendUnknowns(unknowns, at.Field(key))
	}
	for item := range at.Elements() {
		unknowns = appendUnknowns(unknowns, item)
	}
	return unknowns
}

// swallowedUnknown finds an unknown value that is nowhere in what its input gave. A template may have made a 0 of it, or
// taken a branch by it.
func (s *set) swallowedUnknown(runs []run) (manifest.Field, bool) {
	texts := make([][]string, len(s.inputs))
	for _, r := range runs {
		texts[r.Input] = append(texts[r.Input], r.Text)
	}
	for i, in := range s.inputs {
		for _, unknown := range in.unknownsFor(s.templates) {
			encoded := base64.StdEncoding.EncodeToString([]byte(unknown.Text()))
			shows := func(text string) bool {
				return strings.Contains(text, unknown.Text()) || strings.Contains(text, encoded)
			}
			if !slices.ContainsFunc(texts[i], shows) {
				return unknown, true
			}
		}
	}
	return manifest.Field{}, false
}
