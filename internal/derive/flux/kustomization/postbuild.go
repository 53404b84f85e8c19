package kustomization

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/manifest-audit/audit/internal/derive"
	"github.com/manifest-audit/audit/internal/derive/flux/toolkit"
	"github.com/manifest-audit/audit/internal/manifest"
)

// maxAddedBytes bounds what substitution adds to all the objects of one build.
const maxAddedBytes = 64 << 20

// postBuild returns the objects with their variables filled in, and the problems of those that have no definition.
func (r *reconciliation) postBuild(built []*manifest.Object) ([]*manifest.Object, []manifest.Problem, *derive.Obstacle) {
	vars, obstacle := r.settledVariables(built)
	if obstacle != nil || !r.substitutes(vars) {
		return built, nil, obstacle
	}
	if vars.misnamed != nil {
		return nil, nil, r.invalidName(*vars.misnamed)
	}
	objects := make([]*manifest.Object, len(built))
	// users holds the objects that use each variable with no definition.
	users := map[string][]*manifest.Object{}
	added := 0
	for i, o := range built {
		var undefined []string
		if objects[i], undefined, obstacle = r.substitute(o, vars); obstacle != nil {
			return nil, nil, obstacle
		}
		if added += objects[i].Value.Size() - o.Value.Size(); added > maxAddedBytes {
			return nil, nil, r.failedAt(o.Origin.Start(), fmt.Sprintf("with %s, substitution has added more than %d MiB", o.Label(), maxAddedBytes>>20))
		}
		if isOwnDefinition(o) {
			continue
		}
		for _, name := range slices.Compact(slices.Sorted(slices.Values(undefined))) {
			users[name] = append(users[name], o)
		}
	}
	var problems []manifest.Problem
	for _, name := range slices.Sorted(maps.Keys(users)) {
		first := slices.MinFunc(users[name], func(a, b *manifest.Object) int { return compareLines(a.Origin.Start(), b.Origin.Start()) })
		problems = append(problems, r.undefinedVariable(name, first, vars))
	}
	return objects, problems, r.twins(objects)
}

// isOwnDefinition reports whether an object is the CRD of Kustomizations, whose descriptions have ${var} as an example.
// That harms nothing before Flux 2.9, and from then on the CRD is annotated so that substitution skips it.
// https://github.com/fluxcd/kustomize-controller/blob/main/config/crd/bases/kustomize.toolkit.fluxcd.io_kustomizations.yaml
func isOwnDefinition(o *manifest.Object) bool {
	return o.Kind == "CustomResourceDefinition" && o.Name == "kustomizations."+toolkit.KustomizeGroup
}

// substitutes reports whether Flux substitutes at all. With no variable it does not even fill in a default.
func (r *reconciliation) substitutes(vars *variables) bool {
	return !vars.isEmpty() || r.spec.Get("postBuild", "substituteStrategy").Str() == "Always"
}

// maxOwnRounds bounds the times that the ConfigMaps and Secrets which a Kustomization makes from themselves may change.
const maxOwnRounds = 10

// settledVariables returns the variables once the sources that the Kustomization deploys itself have stopped changing. Those
// are taken from the build and not from the cluster, which lacks them again whenever the substitution fails.
func (r *reconciliation) settledVariables(built []*manifest.Object) (*variables, *derive.Obstacle) {
	// own holds the latest form of each such object, by its form in the build.
	own := map[*manifest.Object]*manifest.Object{}
	dataOf := func(item manifest.Field) toolkit.Data {
		switch o := r.ownSource(item, built); {
		case o == nil:
			return toolkit.ReadData(r.seen, item)
		case own[o] == nil && mayChange(o.Value):
			own[o] = nil
			return toolkit.Data{IsUnseen: true}
		default:
			return toolkit.DataOf(cmp.Or(own[o], o))
		}
	}
	for range maxOwnRounds {
		vars := r.variables(dataOf)
		isSettled := true
		for _, o := range built {
			earlier, isOwn := own[o]
			if !isOwn {
				continue
			}
			later, _, obstacle := r.substitute(o, vars)
			if obstacle != nil {
				return nil, obstacle
			}
			if earlier == nil || later.Value != earlier.Value {
				own[o] = later
				isSettled = false
			}
		}
		if isSettled {
			return vars, nil
		}
	}
	first := built[slices.IndexFunc(built, func(o *manifest.Object) bool { return own[o] != nil })]
	return nil, r.failedAt(first.Origin.Start(), first.Label()+" is made from its own values, and changes each time")
}

// ownSource returns the built object that an item of substituteFrom names, or nil. An input that nothing deploys may replace it.
func (r *reconciliation) ownSource(item manifest.Field, built []*manifest.Object) *manifest.Object {
	id := manifest.Identity{Type: item.Get("kind").Text(), Namespace: r.owner.Namespace, Name: item.Get("name").Text()}
	i := slices.IndexFunc(built, func(o *manifest.Object) bool { return o.Name == id.Name && o.Identity() == id })
	if i < 0 || toolkit.Destination(r.owner) != "" {
		return nil
	}
	label, _ := toolkit.OwnershipLabels(toolkit.KustomizeGroup)
	if held := r.seen.Get(id.Type, id.Namespace, id.Name); held != nil && !held.Snapshot && !held.Value.Get("metadata", "labels", label).IsSet() {
		return nil
	}
	return built[i]
}

// substitute returns an object with its variables filled in, and the names of those that have no definition.
func (r *reconciliation) substitute(o *manifest.Object, vars *variables) (*manifest.Object, []string, *derive.Obstacle) {
	if !mayChange(o.Value) || slices.Contains(toolkit.Markers(o, substituteKey), disabled) {
		return o, nil, nil
	}
	e := &expansion{vars: vars}
	value, err := e.value(o.Value)
	if err != nil {
		return nil, nil, r.failedSubstitution(o, vars, err)
	}
	origin := &substitutedOrigin{Relayed: manifest.Relayed{Origin: o.Origin}, before: o.Value, after: value, vars: vars, hasUnknown: e.hasUnknown}
	filled := manifest.NewObject(value, origin)
	filled.Remote = o.Remote
	filled.FilledSecrets = slices.Compact(slices.Sorted(slices.Values(append(e.secrets, o.FilledSecrets...))))
	return filled, e.undefined, nil
}

// failedSubstitution finds the value that fails by itself, if there is one.
func (r *reconciliation) failedSubstitution(o *manifest.Object, vars *variables, err error) *derive.Obstacle {
	cause := o.Origin.Start()
	for spot, text := range expandable(o.Value) {
		alone := manifest.Value{}.With(manifest.Path{"value"}, manifest.StringValue(text))
		if _, own := (&expansion{vars: vars}).value(alone); own != nil && own.Error() == err.Error() {
			cause = o.Origin.Locate(onLine(spot, text, "${", func(line string) bool { _, err := parseText(line); return err != nil }))
			break
		}
	}
	obstacle := r.failedAt(cause, fmt.Sprintf("in %s, %v", o.Label(), err))
	if _, isSyntax := errors.AsType[syntaxError](err); isSyntax {
		obstacle.Problem.Help = fmt.Sprintf("Write $${...} for what is no variable of Flux, or annotate the object with %s: %s.", substituteKey, disabled)
	}
	return obstacle
}

// undefinedVariable reports a variable at its first use in a built object.
func (r *reconciliation) undefinedVariable(name string, o *manifest.Object, vars *variables) manifest.Problem {
	lacksIt := func(text string) bool {
		e := &expansion{vars: vars}
		_, _ = e.text(text) // A line that does not parse by itself names no variable.
		return slices.Contains(e.undefined, name)
	}
	var uses []manifest.Location
	for spot, text := range expandable(o.Value) {
		if lacksIt(text) {
			uses = append(uses, o.Origin.Locate(onLine(spot, text, "${"+name, lacksIt)))
		}
	}
	first := o.Origin.Start()
	if len(uses) > 0 {
		first = slices.MinFunc(uses, compareLines)
	}
	p := manifest.Problem{
		Rule: toolkit.RuleUndefinedVariable, Object: r.owner, Subject: name, Location: first,
		Message: fmt.Sprintf("%s does not define ${%s}: Flux 2.9 refuses the build, and earlier versions deploy an empty text; in a script, write $${%s}",
			r.owner.Label(), name, name),
	}
	names := slices.Sorted(maps.Keys(vars.defined))
	if i := slices.IndexFunc(names, func(other string) bool { return manifest.Near(name, other) }); i >= 0 {
		p.Help = fmt.Sprintf("Did you mean ${%s}?", names[i])
	}
	return p
}

func compareLines(a, b manifest.Location) int {
	return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
}

// expandable yields the keys and strings of an object that substitution may change.
func expandable(v manifest.Value) iter.Seq2[manifest.Spot, string] {
	return func(yield func(manifest.Spot, string) bool) { visitExpandable(v, nil, yield) }
}

func visitExpandable(v manifest.Value, path manifest.Path, yield func(manifest.Spot, string) bool) bool {
	switch {
	case !mayChange(v):
		return true
	case v.Kind() == manifest.String:
		return yield(manifest.Spot{Path: path}, v.Str())
	}
	for key, field := range v.Entries() {
		if strings.Contains(key, "${") && !yield(manifest.Spot{Path: path.With(key), Key: true}, key) || !visitExpandable(field, path.With(key), yield) {
			return false
		}
	}
	for i, item := range v.Items() {
		if !visitExpandable(item, path.With(i), yield) {
			return false
		}
	}
	return true
}

// onLine narrows the spot of a text to an expression with a prefix, on the first line that passes a test, if any does.
func onLine(spot manifest.Spot, text, prefix string, test func(line string) bool) manifest.Spot {
	offset := 0
	for line := range strings.Lines(text) {
		if before, _, found := strings.Cut(line, prefix); found && !spot.Key && test(line) {
			expression := strings.SplitAfter(line[len(before):], "}")[0]
			spot.Offset = offset + utf8.RuneCountInString(before)
			spot.Length = utf8.RuneCountInString(strings.TrimSpace(expression))
			break
		}
		offset += utf8.RuneCountInString(line)
	}
	return spot
}

// twins returns the obstacle of two objects that substitution has given one identity, if any.
func (r *reconciliation) twins(objects []*manifest.Object) *derive.Obstacle {
	type identity struct{ apiVersion, label string }
	seen := make(map[identity]*manifest.Object, len(objects))
	for _, o := range objects {
		id := identity{o.APIVersion, o.Label()}
		if first := seen[id]; first != nil && !manifest.IsPlaceholder(id.label) {
			return r.failedAt(o.Origin.Start(), fmt.Sprintf("once its variables are filled in, %s is also defined at %s", id.label, first.Origin.Start()))
		}
		seen[id] = o
	}
	return nil
}
