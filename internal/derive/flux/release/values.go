package release

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/v2/loader"

	"github.com/manifest-audit/audit/internal/derive"
	"github.com/manifest-audit/audit/internal/derive/flux/toolkit"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/document"
	"github.com/manifest-audit/audit/internal/walker/helm"
)

// values is what a release lays over its chart's.
type values struct {
	merged map[string]any
	// own is spec.values, which a targetPath can write to.
	own map[string]any
	// places are where they were written, the one that wins first. The first aboveOwn of them win over spec.values.
	places   []helm.Place
	aboveOwn int
	// unseen are the items of valuesFrom that they lack.
	unseen []manifest.Field
	// hasVariables says that a ${...} in them may stand for something else.
	hasVariables bool
}

// readValues merges valuesFrom and spec.values. The maps that only one side has are shared and not copied, which is
// how a targetPath can beat spec.values.
// https://github.com/fluxcd/pkg/blob/chartutil/v1.24.0/chartutil/values.go
func (r *release) readValues() *derive.Obstacle {
	own, v := r.spec.Field("values"), &r.values
	if own.IsSet() && own.Kind() != manifest.Map {
		return cmp.Or(unknownAmong(own), derive.Mistake(toolkit.RuleInvalidObject, own, "the values of %s are %s, not a mapping", r.owner.Label(), own.Kind()))
	}
	v.merged = map[string]any{}
	v.own = helm.ValuesOf(own.Value)
	v.hasVariables = r.mayHoldVariables(r.owner)
	for item := range r.spec.Field("valuesFrom").Elements() {
		if obstacle := r.readItem(item); obstacle != nil {
			return obstacle
		}
	}
	v.merged = loader.MergeMaps(v.merged, v.own)
	v.places = slices.Insert(v.places, v.aboveOwn, helm.PlaceIn(r.owner, own.Value, own.Within()))
	return nil
}

func (r *release) readItem(item manifest.Field) *derive.Obstacle {
	kind := item.Field("kind")
	if kind.Text() != "ConfigMap" && kind.Text() != "Secret" {
		return cmp.Or(unknownAmong(kind), derive.Mistake(toolkit.RuleInvalidObject, kind, "%s takes values from something that is no ConfigMap or Secret", r.owner.Label()))
	}
	key := cmp.Or(item.Get("valuesKey").Str(), helm.ValuesFile)
	data := toolkit.ReadData(r.seen, item)
	setting, found := data.Setting(key)
	isUnknown := data.IsUnseen || setting.IsEncrypted || manifest.IsPlaceholder(key)
	r.values.hasVariables = r.values.hasVariables || isUnknown || found && r.mayHoldVariables(data.Object)
	hasTarget := item.Get("targetPath").Str() != ""
	switch {
	case manifest.IsPlaceholder(item.Get("targetPath").Str()), isUnknown && !hasTarget:
		r.values.unseen = append(r.values.unseen, item)
		return nil
	case isUnknown:
		return r.set(item, toolkit.Setting{Key: key, Text: "${" + strings.Trim(key, "${}") + "}", At: item.Field("name")})
	case !found && item.Get("optional").IsTrue():
		return nil
	case !found:
		return r.invalid(item, "has no key %q", key)
	case hasTarget:
		return r.set(item, setting)
	}
	return r.merge(item, setting)
}

// invalid is the obstacle of an item whose ConfigMap or Secret Flux refuses.
func (r *release) invalid(item manifest.Field, format string, args ...any) *derive.Obstacle {
	return derive.Mistake(toolkit.RuleInvalidObject, item.Field("name"), "%s takes values from %s, which %s", r.owner.Label(), labelOf(item), fmt.Sprintf(format, args...))
}

// labelOf names the object of an item of valuesFrom.
func labelOf(item manifest.Field) string {
	return manifest.Label(item.Get("kind").Text(), item.Object.Namespace, item.Get("name").Text())
}

// merge lays the first document of a setting over the values so far.
func (r *release) merge(item manifest.Field, setting toolkit.Setting) *derive.Obstacle {
	documents, err := document.Inline(setting.Text, setting.At.Object.Origin, setting.At.Path)
	broken, isBroken := errors.AsType[*document.Error](err)
	switch isMapping := len(documents) > 0 && documents[0].Value.Kind() == manifest.Map; {
	case isMapping:
	case len(documents) == 0 && !isBroken:
		return nil
	case strings.Contains(setting.Text, "${") && r.mayHoldVariables(setting.At.Object):
		// It may be YAML once the variable is replaced.
		r.values.unseen = append(r.values.unseen, item)
		return nil
	case len(documents) > 0:
		return r.invalid(item, "has %s and no mapping under the key %q", documents[0].Value.Kind(), setting.Key)
	case setting.At.Object.Kind == "Secret":
		return r.invalid(item, "is not YAML at line %d of the key %q", broken.Location.Line, setting.Key)
	default:
		return r.invalid(item, "is not YAML at line %d of the key %q: %s", broken.Location.Line, setting.Key, broken.Message)
	}
	given := documents[0].Value
	// A file that SOPS encrypted value by value has its own data beside them, until Flux decrypts it.
	if given.Get("sops", "mac").IsSet() {
		given = given.With(manifest.Path{"sops"}, manifest.Value{})
	}
	v := &r.values
	v.merged = loader.MergeMaps(v.merged, helm.ValuesOf(given))
	v.places = slices.Insert(v.places, v.aboveOwn, helm.PlaceIn(setting.At.Object, given, documents[0].Origin))
	return nil
}

// set gives the value at an item's targetPath.
func (r *release) set(item manifest.Field, setting toolkit.Setting) *derive.Obstacle {
	v := &r.values
	v.merged = loader.MergeMaps(v.merged, v.own)
	ownBefore, _ := manifest.ValueOf(v.own) // It holds only what JSON and strvals give.
	alone := map[string]any{}
	if err := cmp.Or(assign(v.merged, item, setting.Text), assign(alone, item, setting.Text)); err != nil {
		// What strvals says quotes the value.
		return r.invalid(item, "has under the key %q what helm --set cannot put at %s; for text with commas or brackets, set literal", setting.Key, item.Get("targetPath").Text())
	}
	given, _ := manifest.ValueOf(alone)
	place := helm.PlaceIn(setting.At.Object, given, setting.At.Origin())
	if ownAfter, _ := manifest.ValueOf(v.own); ownAfter == ownBefore {
		v.places = slices.Insert(v.places, v.aboveOwn, place)
		return nil
	}
	v.places = slices.Insert(v.places, 0, place)
	v.aboveOwn++
	return nil
}

// assign does what helm --set does, or for a literal or quoted text --set-string.
func assign(values map[string]any, item manifest.Field, text string) error {
	isQuotedBy := func(quote string) bool { return strings.HasPrefix(text, quote) && strings.HasSuffix(text, quote) }
	flag := helm.SetString
	switch {
	case item.Get("literal").IsTrue():
		text = strings.NewReplacer(`\`, `\\`, `,`, `\,`, `[`, `\[`, `]`, `\]`, `{`, `\{`, `}`, `\}`).Replace(text)
	case isQuotedBy(`'`) || isQuotedBy(`"`):
		text = strings.Trim(text, `'"`)
	default:
		flag = helm.Set
	}
	return flag.Assign(values, item.Get("targetPath").Str(), text)
}
