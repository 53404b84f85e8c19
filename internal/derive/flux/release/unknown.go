package release

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/derive"
	"github.com/manifest-audit/audit/internal/derive/flux/kustomization"
	"github.com/manifest-audit/audit/internal/derive/flux/toolkit"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/walker/helm"
)

// An unknown is a value that holds a variable which was not replaced, or that is encrypted.
type unknown struct {
	text  string
	path  manifest.Path
	place helm.Place
}

var (
	// variable leaves out what a shell knows and Flux does not, such as ${1} and ${a.b}.
	variable      = regexp.MustCompile(`\$\{[_A-Za-z]\w*(\}|[:=/#%^,-])`)
	wholeVariable = regexp.MustCompile(`^\$\{[^{}]*\}$`)
)

// isWhole reports whether nothing is known of the value, not even its type.
func (u unknown) isWhole() bool {
	return wholeVariable.MatchString(u.text) || strings.HasPrefix(u.text, "ENC[")
}

func (u unknown) locate() manifest.Location {
	at := u.place.Origin.Locate(manifest.Spot{Path: u.path})
	at.Excerpt = "" // The line may set other values too.
	return at
}

// mayHoldVariables reports whether an object has a ${...} that may be something else in the cluster.
func (r *release) mayHoldVariables(o *manifest.Object) bool {
	// That of a Secret may be encoded.
	return (o.Kind == "Secret" || o.Value.MayContain("${")) && (!r.IsWhole || !kustomization.IsSettled(o, r.seen))
}

// unknowns returns those that the chart is given.
func (v *values) unknowns() []unknown {
	merged, _ := manifest.ValueOf(v.merged) // It holds only what JSON and strvals give.
	var found []unknown
	var search func(value manifest.Value, path manifest.Path)
	search = func(value manifest.Value, path manifest.Path) {
		if !value.MayContain("${") && !value.MayContain("ENC[") {
			return
		}
		for key, entry := range value.Entries() {
			search(entry, path.With(key))
		}
		for i, item := range value.Items() {
			search(item, path.With(i))
		}
		u := unknown{text: value.Str(), path: path}
		isUnknown := strings.HasPrefix(u.text, "ENC[") || v.hasVariables && (u.isWhole() || variable.MatchString(u.text))
		if i := slices.IndexFunc(v.places, func(p helm.Place) bool { return p.Values.At(path).Str() == u.text }); i >= 0 && isUnknown {
			u.place = v.places[i]
			found = append(found, u)
		}
	}
	search(merged, nil)
	return found
}

// gapsOfValues says why a rendered chart may give other objects in the cluster. An unknown value that shows nowhere in the
// output may have decided something.
func (r *release) gapsOfValues(objects []*manifest.Object) []manifest.Gap {
	if len(r.values.unseen) > 0 {
		item := r.values.unseen[0]
		return []manifest.Gap{r.unseenValues(item.Field("name").Locate(), "without the values of %s, which cannot be seen", labelOf(item))}
	}
	for _, u := range r.values.unknowns() {
		shows := func(o *manifest.Object) bool {
			return o.Value.MayContain(u.text) || slices.ContainsFunc(helm.SecretTexts(o), func(text string) bool { return strings.Contains(text, u.text) })
		}
		if u.isWhole() && !slices.ContainsFunc(objects, shows) {
			return []manifest.Gap{r.unseenValues(u.locate(), "without knowing the value %s, by which its chart may decide something", u.path)}
		}
	}
	return nil
}

func (r *release) unseenValues(at manifest.Location, format string, args ...any) manifest.Gap {
	return manifest.Gap{
		Namespace: r.namespace(), Reason: manifest.GapUnseenValues, Resource: r.owner.Label(), Location: at, Digest: r.digest(),
		Message: r.owner.Label() + " is rendered " + fmt.Sprintf(format, args...),
	}
}

// excuse returns the obstacle of a release that fails here with values that cannot be seen, or nil if all can. Failure
// starts its sentence.
func (r *release) excuse(failure, cause string) *derive.Obstacle {
	if len(r.values.unseen) > 0 {
		item := r.values.unseen[0]
		return toolkit.NotFollowed(item.Field("name"), fmt.Sprintf("%s without the values of %s, which cannot be seen: %s", failure, labelOf(item), cause))
	}
	unknowns := r.values.unknowns()
	if len(unknowns) == 0 {
		return nil
	}
	u := unknowns[max(slices.IndexFunc(unknowns, unknown.isWhole), 0)]
	obstacle := toolkit.NotFollowed(manifest.NameOf(r.owner), fmt.Sprintf("%s, and the value %s is not known: %s", failure, u.path, cause))
	obstacle.Problem.Location = u.locate()
	return obstacle
}
