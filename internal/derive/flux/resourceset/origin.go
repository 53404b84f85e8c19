package resourceset

import (
	"strings"
	"sync"

	"github.com/manifest-audit/audit/internal/derive/traced"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/document"
)

// An output is the text of one run, with the template that gave it.
type output struct {
	template  templateField
	lines     []int32
	documents func() []document.Document
}

func newOutput(t templateField, r run) *output {
	text := r.Text
	if t.isResource {
		return &output{template: t}
	}
	return &output{template: t, lines: r.Lines, documents: sync.OnceValue(func() []document.Document {
		documents, _ := documentsIn(text) // The worker has read the same text.
		return documents
	})}
}

func (out *output) originOf(y yielded) manifest.Origin {
	return origin{Relayed: manifest.Relayed{Origin: out.template.Object.Origin}, output: out, yielded: y}
}

// origin locates the fields of an object in the template that gave it.
type origin struct {
	manifest.Relayed
	output  *output
	yielded yielded
}

// Locate implements manifest.Origin.
func (o origin) Locate(spot manifest.Spot) manifest.Location {
	at := o.Origin.Locate(o.inOwner(spot))
	// A Secret's lines are not known as such within a template's text.
	if !o.output.template.isResource && o.yielded.Value.MayContain("Secret") {
		at.Excerpt = ""
	}
	return at
}

// IsRemote implements manifest.MixedOrigin.
func (o origin) IsRemote(spot manifest.Spot) bool { return o.Relayed.IsRemote(o.inOwner(spot)) }

// inOwner returns the spot in the ResourceSet that gave one in the object.
func (o origin) inOwner(spot manifest.Spot) manifest.Spot {
	t := o.output.template
	if t.isResource {
		if t.At(spot.Path).Text() != o.yielded.Value.At(spot.Path).Text() {
			spot.Length = 0
		}
		spot.Path = t.Path.With(spot.Path...)
		return spot
	}
	if o.yielded.Item != noItem {
		spot.Path = manifest.Path{"items", o.yielded.Item}.With(spot.Path...)
	}
	line := o.output.documents()[o.yielded.Document].Origin.Locate(spot).Line
	return t.lineOfOutput(o.output.lines, line)
}

// lineOfOutput returns the part of a resourcesTemplate that began a line of its output, or else the set's name.
func (t templateField) lineOfOutput(lines []int32, line int) manifest.Spot {
	if line < 1 || line > len(lines) {
		return manifest.Spot{Path: manifest.NameOf(t.Object).Path}
	}
	return traced.LineAt(t.Field, int(lines[line-1]))
}

// locateFault returns the line that a fault is on, or else the template's first.
func (t templateField) locateFault(f *fault) manifest.Location {
	if f.Offset == noOffset {
		return t.Locate()
	}
	if !t.isResource {
		return t.Object.Origin.Locate(traced.LineAt(t.Field, f.Offset))
	}
	// A resource was run with its keys sorted, so only the action's own text leads back to its field.
	text := yamlOf(t.Value)
	line, _, _ := strings.Cut(text[strings.LastIndexByte(text[:f.Offset], '\n')+1:], "\n")
	if start := strings.Index(line, "<<"); start >= 0 {
		if field, found := firstWith(t.Field, strings.TrimRight(line[start:], `'"`)); found {
			return field.Locate()
		}
	}
	return t.Locate()
}

// firstWith returns the first string at or below a field that holds a text.
func firstWith(at manifest.Field, text string) (manifest.Field, bool) {
	for key, value := range at.Entries() {
		if value.MayContain(text) {
			return firstWith(at.Field(key), text)
		}
	}
	for item := range at.Elements() {
		if item.MayContain(text) {
			return firstWith(item, text)
		}
	}
	return at, strings.Contains(at.Str(), text)
}
