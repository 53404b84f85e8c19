package chart

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/derive"
	"github.com/manifest-audit/audit/internal/derive/argocd/argo"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/document"
	"github.com/manifest-audit/audit/internal/walker/helm"
)

// add lays what a field gives over the values so far.
func (r *release) add(layer helm.Layer, at manifest.Field) {
	r.chart.Values = append(r.chart.Values, layer)
	r.givenAt = append(r.givenAt, at)
}

// readOwnValues adds the layer of valuesObject or, only if there is none, of values.
// https://github.com/argoproj/argo-cd/blob/master/pkg/apis/application/v1alpha1/values.go
func (r *release) readOwnValues() {
	switch object, text := r.options.Field("valuesObject"), r.options.Field("values"); {
	case object.Kind() == manifest.Map:
		// It holds only what JSON gives.
		layer, _ := helm.LayerOf(helm.ValuesOf(object.Value), []helm.Place{helm.PlaceIn(object.Object, object.Value, object.Within())})
		r.add(layer, object)
		r.noteEncrypted(layer, object)
	case object.IsSet():
		r.stop(r.mistyped(object, "a mapping"))
	case text.Str() != "":
		layer := helm.Layer{Name: "values", Text: []byte(text.Str()), Written: []helm.Place{}}
		documents, _ := document.Inline(text.Str(), text.Object.Origin, text.Path) // The render reports what Helm cannot read.
		for _, d := range slices.Backward(documents) {
			layer.Written = append(layer.Written, helm.PlaceIn(text.Object, d.Value, d.Origin))
		}
		r.add(layer, text)
		r.noteEncrypted(layer, text)
	case text.IsSet() && text.Kind() != manifest.String:
		r.stop(r.mistyped(text, "a string; write values: | or use valuesObject"))
	}
}

// mistyped is the obstacle of a field that the API server refuses.
func (r *release) mistyped(field manifest.Field, wanted string) *derive.Obstacle {
	key := field.Path[len(field.Path)-1]
	obstacle := derive.Mistake(argo.RuleInvalidObject, field, "the %s of %s is %s, not %s", key, r.source.Application.Label(), field.Kind(), wanted)
	if manifest.IsPlaceholder(field.Str()) {
		obstacle = argo.NotFollowed(field, fmt.Sprintf("its %s is not known", key))
	}
	obstacle.Problem.Location.Excerpt = "" // Values may be secret.
	return obstacle
}

// readParameters adds a layer for each of parameters, those with forceString last.
func (r *release) readParameters() {
	var typed, forced []manifest.Field
	for item := range r.options.Field("parameters").Elements() {
		if item.Get("forceString").IsTrue() {
			forced = append(forced, item)
		} else {
			typed = append(typed, item)
		}
	}
	assignEach := func(flag helm.Flag, items []manifest.Field) {
		for _, item := range lastOfEachName(items) {
			value := item.Field("value")
			r.assign(flag, item, value, escapeCommas(r.source.Expand(argo.TextOf(value.Value))))
		}
	}
	assignEach(helm.Set, typed)
	assignEach(helm.SetString, forced)
}

// readFileParameters adds a layer for each of fileParameters. Their paths are no globs, and none may be missing.
func (r *release) readFileParameters(ctx context.Context) {
	for _, item := range lastOfEachName(slices.Collect(r.options.Field("fileParameters").Elements())) {
		t, isResolved := r.resolve(ctx, item.Field("path"), "file parameter")
		if !isResolved {
			continue
		}
		if file, isRead := r.read(t, false); isRead {
			r.assign(helm.SetFile, item, t.at, string(file.Text))
		}
	}
}

func lastOfEachName(items []manifest.Field) []manifest.Field {
	last := map[string]int{}
	for i, item := range items {
		last[argo.TextOf(item.Get("name"))] = i
	}
	var kept []manifest.Field
	for i, item := range items {
		if last[argo.TextOf(item.Get("name"))] == i {
			kept = append(kept, item)
		}
	}
	return kept
}

// assign adds the layer of one parameter, whose text comes from a field.
func (r *release) assign(flag helm.Flag, item, at manifest.Field, text string) {
	name := item.Field("name")
	layer, err := flag.Layer(argo.TextOf(name.Value), text, at)
	if err != nil {
		// What Helm says may quote the value.
		cause := fmt.Sprintf("helm %s cannot read the name or the value of the parameter %q", flag, argo.TextOf(name.Value))
		r.stop(r.failed(cause, relatedAt(name.Locate(), "the parameter")))
		return
	}
	r.add(layer, at)
}

// escapeCommas keeps Helm from splitting a value, unless it is a list in braces. A comma after a backslash stays as it is.
// https://github.com/argoproj/argo-cd/blob/master/util/helm/cmd.go
func escapeCommas(value string) string {
	if strings.HasPrefix(value, "{") && strings.HasSuffix(value, "}") {
		return value
	}
	return strings.ReplaceAll(strings.ReplaceAll(value, `\,`, ","), ",", `\,`)
}
