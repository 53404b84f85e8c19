package appset

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/manifest-audit/audit/internal/derive/traced"
	"github.com/manifest-audit/audit/internal/manifest"
)

// origin locates the fields of a generated Application in the template or the templatePatch that gave them.
type origin struct {
	manifest.Relayed
	spec        manifest.Field
	branch      branch
	application application
}

func newOrigin(spec manifest.Field, b branch, a application) manifest.Origin {
	return &origin{Relayed: manifest.Relayed{Origin: spec.Object.Origin}, spec: spec, branch: b, application: a}
}

// Locate implements manifest.Origin.
func (o *origin) Locate(spot manifest.Spot) manifest.Location { return o.Origin.Locate(o.inSet(spot)) }

// IsRemote implements manifest.MixedOrigin.
func (o *origin) IsRemote(spot manifest.Spot) bool { return o.Relayed.IsRemote(o.inSet(spot)) }

// inSet returns the spot in the ApplicationSet that gave one in the Application.
func (o *origin) inSet(spot manifest.Spot) manifest.Spot {
	if slices.Equal(spot.Path, manifest.Path{"metadata", "namespace"}) {
		return spot
	}
	layers := templateOf(o.spec, o.branch)
	if o.isPatched(spot.Path, layers) {
		at := o.spec.Field("templatePatch")
		if offset := offsetIn(o.application.Patch, spot); offset != traced.NoOffset {
			return traced.LineAt(at, offset)
		}
		return manifest.Spot{Path: at.Path}
	}
	field := layers.field(spot.Path)
	filled := o.application.Value.At(spot.Path)
	spot.Path = field.Path
	if field.Str() == filled.Str() {
		return spot
	}
	spot.Was = manifest.Value{}
	return beforeFilling(spot, field, filled.Str())
}

func (o *origin) isPatched(path manifest.Path, layers layered) bool {
	patch := o.application.Patched
	depth := depthIn(patch, path)
	if depth == 0 || slices.Equal(path, manifest.Path{"spec", "project"}) {
		return false
	}
	for i := range depth {
		if patch.At(path[:i+1]).Kind() != manifest.Map {
			return true
		}
	}
	return depth > depthIn(layers.value(), path)
}

// beforeFilling moves a spot within a string to the line of the template that most likely gave it.
func beforeFilling(spot manifest.Spot, template manifest.Field, filled string) manifest.Spot {
	whole := manifest.Spot{Path: spot.Path, Key: spot.Key}
	runes := []rune(filled)
	if spot.Length == 0 || spot.Offset > len(runes) || !strings.Contains(template.Str(), "\n") {
		return whole
	}
	before := string(runes[:spot.Offset])
	lines, written := strings.Split(filled, "\n"), strings.Split(template.Str(), "\n")
	number := strings.Count(before, "\n")
	found := number
	if len(lines) != len(written) {
		found = sourceOf(lines, number, written)
	}
	if found < 0 {
		return whole
	}
	start := len(strings.Join(written[:found], "")) + found
	line := traced.LineAt(template, start)
	if written[found] == lines[number] {
		line.Offset += utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:])
		line.Length = spot.Length
	}
	return line
}

// sourceOf returns the index of the written line that starts as a line of the output does, or -1. Of several it takes the
// one that agrees furthest, and then the one whose turn it is.
func sourceOf(lines []string, number int, written []string) int {
	var longest string
	var candidates []int
	for i, line := range written {
		start, _, _ := strings.Cut(line, "{{")
		if strings.TrimSpace(start) == "" || !strings.HasPrefix(lines[number], start) || len(start) < len(longest) {
			continue
		}
		if len(start) > len(longest) {
			longest, candidates = start, nil
		}
		candidates = append(candidates, i)
	}
	if len(candidates) == 0 {
		return -1
	}
	turn := 0
	for _, line := range lines[:number] {
		if strings.HasPrefix(line, longest) {
			turn++
		}
	}
	return candidates[min(turn, len(candidates)-1)]
}
