package appset

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"sigs.k8s.io/yaml"

	"github.com/manifest-audit/audit/internal/derive/traced"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/document"
)

// patch applies the templatePatch, if there is one.
// https://github.com/argoproj/argo-cd/blob/master/applicationset/controllers/template/patch.go
func (g *generation) patch(a *application, p parameters) *fault {
	at := g.spec.Field("templatePatch")
	if at.Str() == "" {
		return nil
	}
	var failure *textFault
	if a.Patch, failure = g.text(at.Str(), p, g.options); failure != nil {
		return failure.at(at, p)
	}
	if a.Patch.Lines == nil {
		a.Patch.Lines = flatLines(at.Str(), p)
	}
	refused := func(offset int, cause string) *fault {
		f := invalid(at, "what the templatePatch gives for %s %s", p.from, cause)
		f.Offset = offset
		return f.doubtIf(p.isGuess)
	}
	var err error
	if a.Patched, err = readPatch(a.Patch.Text); err != nil {
		return refused(offsetOfError(a.Patch), "cannot be read: "+withoutValues(err))
	}
	if !a.Patched.IsSet() {
		return nil
	}
	if remark, found := g.shapes.firstMisfit("application", a.Patched); found {
		return refused(offsetIn(a.Patch, manifest.Spot{Path: remark.Path}), misfitInPatch(a.Patched.At(remark.Path), remark.Path, remark.Want))
	}
	patched, err := applyPatch(a.Value, a.Patched)
	if err != nil {
		// The error repeats the values.
		return refused(traced.NoOffset, "cannot be merged: it has a directive such as $patch that does not fit")
	}
	project := manifest.Path{"spec", "project"}
	a.Value = g.asApplication(patched.With(project, a.Value.At(project)))
	return nil
}

func misfitInPatch(value manifest.Value, path manifest.Path, want string) string {
	if len(path) == 0 {
		return fmt.Sprintf("is %s, not %s", value.Kind(), want)
	}
	return fmt.Sprintf("has %s as %s, not %s", value.Kind(), path, want)
}

// readPatch takes a text that starts with a brace for JSON, as the controller does.
func readPatch(text string) (manifest.Value, error) {
	encoded := []byte(text)
	var err error
	if !strings.HasPrefix(strings.TrimSpace(text), "{") {
		if encoded, err = yaml.YAMLToJSON(encoded); err != nil {
			return manifest.Value{}, err
		}
	}
	var value any
	if err := json.Unmarshal(encoded, &value); err != nil {
		return manifest.Value{}, fmt.Errorf("it starts with a brace, and is no JSON: %w", err)
	}
	return manifest.ValueOf(value)
}

func applyPatch(original, patch manifest.Value) (manifest.Value, error) {
	originalMap, _ := original.Any().(map[string]any)
	patchMap, _ := patch.Any().(map[string]any)
	merged, err := strategicpatch.StrategicMergeMapPatchUsingLookupPatchMeta(originalMap, patchMap, patchSchema(""))
	if err != nil {
		return manifest.Value{}, err
	}
	return manifest.ValueOf(map[string]any(merged))
}

// A patchSchema is the path of a field of an Application. Of all its lists, only the finalizers are merged.
type patchSchema string

func (s patchSchema) Name() string { return string(s) }

func (s patchSchema) LookupPatchMetadataForStruct(key string) (strategicpatch.LookupPatchMeta, strategicpatch.PatchMeta, error) {
	return s + patchSchema("."+key), strategicpatch.PatchMeta{}, nil
}

func (s patchSchema) LookupPatchMetadataForSlice(key string) (strategicpatch.LookupPatchMeta, strategicpatch.PatchMeta, error) {
	var meta strategicpatch.PatchMeta
	if s == ".metadata" && key == "finalizers" {
		meta.SetPatchStrategies([]string{"merge"})
	}
	return s + patchSchema("."+key), meta, nil
}

// flatLines returns the Lines of the output of a text that is no Go template.
func flatLines(text string, p parameters) []int32 {
	var lines []int32
	offset := 0
	for line := range strings.SplitSeq(text, "\n") {
		out, _ := flatText(line, p) // The whole text did not fail.
		for range strings.Count(out.Text, "\n") + 1 {
			lines = append(lines, int32(offset))
		}
		offset += len(line) + 1
	}
	return lines
}

// offsetIn returns that in the templatePatch of what wrote a spot of its output.
func offsetIn(patch traced.Output, spot manifest.Spot) int {
	documents, _ := new(document.Reader).Documents(document.File{Text: patch.Text}) // It is stricter than the controller.
	if len(documents) == 0 {
		return traced.NoOffset
	}
	return offsetOfLine(patch, documents[0].Origin.Locate(spot).Line)
}

func offsetOfError(patch traced.Output) int {
	_, err := document.ParseValue("", []byte(patch.Text))
	if unreadable, found := errors.AsType[*document.Error](err); found {
		return offsetOfLine(patch, unreadable.Location.Line)
	}
	return traced.NoOffset
}

func offsetOfLine(patch traced.Output, line int) int {
	if line < 1 || line > len(patch.Lines) {
		return traced.NoOffset
	}
	return int(patch.Lines[line-1])
}
