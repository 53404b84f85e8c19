package kustomization

import (
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/fluxcd/pkg/envsubst/parse"

	"github.com/manifest-audit/audit/internal/derive"
	"github.com/manifest-audit/audit/internal/derive/flux/toolkit"
	"github.com/manifest-audit/audit/internal/manifest"
)

// substitutedOrigin locates a value that is one variable at the definition of that, and any other where it is written.
type substitutedOrigin struct {
	manifest.Relayed
	before, after manifest.Value
	vars          *variables
	// hasUnknown says that some expression could not be filled in.
	hasUnknown bool
}

// substitutionOf returns the substitution that an object has been through, or nil.
func substitutionOf(origin manifest.Origin) *substitutedOrigin {
	for {
		switch o := origin.(type) {
		case *substitutedOrigin:
			return o
		case interface{ Earlier() manifest.Origin }:
			origin = o.Earlier()
		default:
			return nil
		}
	}
}

// IsSettled reports whether a ${...} in an object of a whole cluster is only text: the Kustomization that deploys it is seen,
// and left no variable unfilled. Its patches may hold one that its own parent left.
func IsSettled(o *manifest.Object, seen *derive.Lookup) bool {
	if filled := substitutionOf(o.Origin); filled != nil && filled.hasUnknown {
		return false
	}
	name, namespace := toolkit.OwnershipLabels(toolkit.KustomizeGroup)
	labels := o.Value.Get("metadata", "labels")
	parent := seen.Get(toolkit.Kustomization, labels.Get(namespace).Str(), labels.Get(name).Str())
	return parent != nil && !parent.Implied && !parent.Value.Get("spec").MayContain("${")
}

// Locate implements manifest.Origin.
func (o *substitutedOrigin) Locate(spot manifest.Spot) manifest.Location {
	use, expression := o.use(spot)
	at := o.Origin.Locate(use)
	definition, found := o.definition(expression)
	if !found {
		return at
	}
	location := definition.Locate()
	// Nobody edits a snapshot, and no report can show one that is not in the repository.
	if definition.Object.Snapshot && !filepath.IsLocal(location.File) {
		return at
	}
	if definition.Object.ResemblesSecret() {
		location.Excerpt = ""
	}
	location.Use = manifest.Position{File: at.File, Line: at.Line, Column: at.Column}
	return location
}

// IsRemote implements manifest.MixedOrigin.
func (o *substitutedOrigin) IsRemote(spot manifest.Spot) bool {
	use, expression := o.use(spot)
	if definition, found := o.definition(expression); found {
		return definition.Object.IsRemoteAt(manifest.Spot{Path: definition.Path})
	}
	return o.Relayed.IsRemote(use)
}

// use returns what a spot was before substitution, and its text then if substitution changed that.
func (o *substitutedOrigin) use(spot manifest.Spot) (manifest.Spot, string) {
	before, after := o.before, o.after
	var path manifest.Path
	for i, step := range spot.Path {
		after = after.At(manifest.Path{step})
		switch {
		case before.Kind() != manifest.String:
			step = o.writtenStep(before, step)
		case after.Kind() == manifest.Absent || !mayChange(before):
			return manifest.Spot{Path: path.With(spot.Path[i:]...)}, ""
		default:
			// The string has become a list or a mapping.
			return manifest.Spot{Path: path}, before.Str()
		}
		before = before.At(manifest.Path{step})
		path = append(path, step)
	}
	spot.Path = path
	switch {
	case spot.Key || before.Kind() != manifest.String || before.Equal(after):
		return spot, ""
	case spot.Length == 0 || !strings.Contains(before.Str(), "\n"):
		return manifest.Spot{Path: path}, before.Str()
	}
	return spanBefore(spot, before.Str(), after.Str())
}

// writtenStep returns the key of a mapping that substitution made a step of.
func (o *substitutedOrigin) writtenStep(mapping manifest.Value, step any) any {
	if mapping.At(manifest.Path{step}).Kind() != manifest.Absent {
		return step
	}
	for key := range mapping.Entries() {
		if filled, err := (&expansion{vars: o.vars}).text(key); err == nil && filled == step {
			return key
		}
	}
	return step
}

// spanBefore is use for a span within a text of several lines, such as a patch. A value has no line break, so the line stays
// the same. Within it, the span grows to cover what has changed.
func spanBefore(spot manifest.Spot, before, after string) (manifest.Spot, string) {
	oldLines, newLines := strings.Split(before, "\n"), strings.Split(after, "\n")
	offset, column := 0, spot.Offset
	for i := range min(len(oldLines), len(newLines)) {
		if length := utf8.RuneCountInString(newLines[i]); column > length {
			column -= length + 1
			offset += utf8.RuneCountInString(oldLines[i]) + 1
			continue
		}
		was, is := []rune(oldLines[i]), []rune(newLines[i])
		rest := max(len(is)-column-spot.Length, 0)
		start, end := 0, len(was)
		for start < min(column, len(was)) && was[start] == is[start] {
			start++
		}
		for kept := 0; kept < rest && end > start && was[end-1] == is[len(is)-1-kept]; kept++ {
			end--
		}
		// The span may lie wholly before or after all that has changed.
		switch span := string(is[column : len(is)-rest]); {
		case start == column && strings.HasPrefix(string(was[start:]), span):
			end = start + utf8.RuneCountInString(span)
		case len(was)-end == rest && strings.HasSuffix(string(was[:end]), span):
			start = end - utf8.RuneCountInString(span)
		}
		spot.Offset = offset + start
		spot.Length = max(end-start, 1)
		return spot, strings.Trim(string(was[start:end]), `"'`)
	}
	return manifest.Spot{Path: spot.Path}, ""
}

// definition returns that of the variable whose value is all that a text became.
func (o *substitutedOrigin) definition(text string) (manifest.Field, bool) {
	root, _ := parseText(text) // A text that does not parse is no variable.
	n, isExpression := root.(*parse.FuncNode)
	if !isExpression {
		return manifest.Field{}, false
	}
	setting, isDefined := o.vars.defined[n.Param]
	return setting.At, isDefined && !setting.IsEncrypted && (n.Name == "" || hasDefault(n) && setting.Text != "")
}
