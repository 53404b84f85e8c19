package helm

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/document"
	"github.com/manifest-audit/audit/internal/parallel/once"
)

// maxTrials bounds the renders that look for the source of one field.
const maxTrials = 8

// A tracer finds the value that a rendered field is a copy of. Equal values are common, so it renders again with one of them
// changed, and sees whether the field moves. It does nothing until it is asked, and is safe for concurrent use.
type tracer struct {
	// rendering has no documents, so that their text can be freed.
	rendering *Rendering
	// ask has a worker answer a variant of the rendering's request. The response is empty if that fails.
	ask func(request) response

	// values are the merged ones, which templates see.
	values  func() manifest.Value
	places  func() []Place
	objects func() []renderedObject
	secrets func() []string
	// trials holds what is rendered with the value at a path changed.
	trials once.Map[string, []renderedObject]
}

// A renderedObject is an object with Helm's name for its template.
type renderedObject struct {
	template string
	value    manifest.Value
}

func (r *Rendering) newTracer(ctx context.Context, documents []output) *tracer {
	t := &tracer{rendering: &Rendering{chart: r.chart, gathering: r.gathering, request: r.request}}
	r = t.rendering
	t.ask = func(variant request) response {
		task := Task()
		task.IsAside = true // A finding is located while its policy is being evaluated.
		if r.chart.MaxTime > 0 {
			task.MaxTime = r.chart.MaxTime
		}
		attachment, _ := r.gathering.attachment()      // It served for the render.
		answer, _ := task.Do(ctx, variant, attachment) // The template is then the place.
		return answer
	}
	t.values = sync.OnceValue(func() manifest.Value {
		variant := r.request
		variant.Wants = wantValues
		return t.ask(variant).Values
	})
	t.places = sync.OnceValue(r.places)
	t.objects = sync.OnceValue(func() []renderedObject { return t.renderWith() })
	var secrets []output
	for _, out := range documents {
		if out.Kind == "Secret" || strings.HasSuffix(out.Kind, "List") {
			secrets = append(secrets, out)
		}
	}
	t.secrets = sync.OnceValue(func() []string { return t.secretValues(objectsIn(secrets)) })
	return t
}

// renderWith returns the objects that the templates give with further values. There are none if they fail.
func (t *tracer) renderWith(more ...sentLayer) []renderedObject {
	variant := t.rendering.request
	variant.Wants = wantTemplates
	variant.SkipSchema = true
	variant.Values = slices.Concat(variant.Values, more)
	return objectsIn(t.ask(variant).Documents)
}

func objectsIn(documents []output) []renderedObject {
	var objects []renderedObject
	for _, out := range documents {
		for _, o := range document.Read(out.Template, []byte(out.Text+"\n")).Objects {
			objects = append(objects, renderedObject{out.Template, o.Value})
		}
	}
	return objects
}

// sourceOf returns the spot in the values that a spot of an object comes from.
func (t *tracer) sourceOf(object renderedObject, spot manifest.Spot) (manifest.Spot, bool) {
	// Where the field does not exist, its deepest existing ancestor stands in.
	for len(spot.Path) > 0 && object.value.At(spot.Path).Kind() == manifest.Absent {
		spot = manifest.Spot{Path: spot.Path[:len(spot.Path)-1], Key: true}
	}
	if len(spot.Path) == 0 || spot.Path[0] == "kind" || spot.Path[0] == "apiVersion" {
		return spot, false
	}
	candidates := t.candidatesFor(object, spot)
	for _, c := range candidates[:min(len(candidates), maxTrials)] {
		// A chart may refuse the changed value. Then only the lack of any other speaks for it.
		if trial := t.trial(c.path); t.moves(object, spot.Path, trial) || trial == nil && len(candidates) == 1 {
			return c.spotFor(spot), true
		}
	}
	return spot, false
}

// trial renders with the value at a path changed, or for a mapping or list the first value within it.
func (t *tracer) trial(path manifest.Path) []renderedObject {
	within, _ := firstLeaf(t.values().At(path))
	path = path.With(within...)
	return t.trials.Get(path.String(), func() []renderedObject {
		values := t.values().With(path, changed(t.values().At(path)))
		// A list cannot be merged into, and is given whole.
		if i := slices.IndexFunc(path, func(step any) bool { _, isIndex := step.(int); return isIndex }); i >= 0 {
			path = path[:i]
		}
		return t.renderWith(sentLayer{Text: []byte(manifest.Value{}.With(path, values.At(path)).String())})
	})
}

// firstLeaf returns the way to the first scalar in a value that is neither null nor empty.
func firstLeaf(value manifest.Value) (manifest.Path, bool) {
	for step, child := range children(value) {
		if path, found := firstLeaf(child); found {
			return manifest.Path{step}.With(path...), true
		}
	}
	return nil, value.IsSet() && value.Text() != ""
}

// changed returns another value of the same sort, so that a number or a quantity is still one.
func changed(value manifest.Value) manifest.Value {
	var other any
	switch text := value.Text(); {
	case value.Kind() == manifest.Bool:
		other = !value.IsTrue()
	case value.Kind() == manifest.Number:
		number, _ := strconv.ParseFloat(text, 64) // A Number is valid by construction.
		other = number + 1
	case strings.IndexAny(text, "0123456789.") == 0:
		other = "1" + text
	default:
		other = "x" + text
	}
	result, _ := manifest.ValueOf(other) // It is a JSON scalar.
	return result
}

// moves reports whether a trial gives the object another value at a path.
func (t *tracer) moves(object renderedObject, path manifest.Path, trial []renderedObject) bool {
	kin := object.kinAmong(trial)
	i := slices.IndexFunc(kin, object.isNamedLike)
	// The value may be part of the object's name.
	if i < 0 && len(kin) > 0 {
		if before := object.kinAmong(t.objects()); len(before) == len(kin) {
			i = slices.IndexFunc(before, object.isNamedLike)
		}
	}
	return i >= 0 && kin[i].value.At(path).IsSet() && !kin[i].value.At(path).Equal(object.value.At(path))
}

// kinAmong returns the objects of o's template and kind.
func (o renderedObject) kinAmong(all []renderedObject) []renderedObject {
	return slices.DeleteFunc(slices.Clone(all), func(other renderedObject) bool {
		return other.template != o.template || other.value.Get("kind") != o.value.Get("kind")
	})
}

func (o renderedObject) isNamedLike(other renderedObject) bool {
	ours, theirs := o.value.Get("metadata"), other.value.Get("metadata")
	return ours.Get("name").Equal(theirs.Get("name")) && ours.Get("namespace").Equal(theirs.Get("namespace"))
}

// placeOf returns the place that last set the merged value at a path. It is zero if that is in a packaged subchart, or was
// imported from one.
func (t *tracer) placeOf(path manifest.Path) Place {
	value := t.values().At(path)
	for _, place := range t.places() {
		if len(path) < len(place.under) || !slices.Equal(path[:len(place.under)], place.under) {
			continue
		}
		// Several places may add to a mapping.
		if own := place.Values.At(path[len(place.under):]); isCopy(own, value) || own.Kind() == manifest.Map && own.Len() > 0 {
			return place
		}
	}
	return Place{}
}

// secretValues returns the values that no excerpt may show, given the rendered Secrets. A line that sets one value may set
// others too.
func (t *tracer) secretValues(rendered []renderedObject) []string {
	var texts []string
	for _, o := range rendered {
		texts = append(texts, SecretTexts(manifest.NewObject(o.value, nil))...)
	}
	inSecrets := strings.Join(texts, "\n")
	secrets := credentialsIn(t.places())
	for _, value := range credentials(t.values(), true) {
		if strings.Contains(inSecrets, value) {
			secrets = append(secrets, value)
		}
	}
	return secrets
}
