package expand

import (
	"fmt"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/domain/cel"
	"github.com/manifest-audit/audit/internal/domain/graph"
	"github.com/manifest-audit/audit/internal/domain/graph/compile"
	"github.com/manifest-audit/audit/internal/domain/graph/scan"
	"github.com/manifest-audit/audit/internal/domain/schema"
	"github.com/manifest-audit/audit/internal/manifest"
)

// rendering is one body with its expressions evaluated.
type rendering struct {
	*evaluation
	out   manifest.Builder
	value manifest.Value
	// at is the path in out, which differs from the template's after an omitted list item.
	at      manifest.Path
	omitted []manifest.Path
	leaves  []markedLeaf
	// labels are the paths of the maps of labels or annotations that are computed as a whole.
	labels []manifest.Path
}

// markedLeaf is a result that carries marks.
type markedLeaf struct {
	field *compile.Field
	path  manifest.Path
	marks cel.Marks
}

func (e *evaluation) render() *rendering {
	r := &rendering{evaluation: e}
	if body := e.node.Fields; body.Text != nil {
		r.value = r.leaf(body)
	} else {
		r.write(body)
		r.value = r.out.Finish()
	}
	e.ChargeBytes(r.value.Size())
	return r
}

func (r *rendering) write(f *compile.Field) {
	if f.Children == nil {
		r.out.Value(f.Value)
		return
	}
	isList, index := f.Value.Kind() == manifest.List, 0
	collection := r.out.Open(f.Value.Kind())
	for _, child := range f.Children {
		if r.at = append(r.at, child.Within[len(child.Within)-1]); isList {
			r.at[len(r.at)-1] = index
		}
		if r.writeChild(child, isList) {
			index++
		} else if isList {
			r.omitted = append(r.omitted, child.Within)
		}
		r.at = r.at[:len(r.at)-1]
	}
	r.out.Close(collection)
}

// writeChild is false for a field that its expression leaves unset.
func (r *rendering) writeChild(f *compile.Field, inList bool) bool {
	var value manifest.Value
	if f.Text != nil {
		value = r.leaf(f)
		if value.Kind() == manifest.Absent || value.Kind() == manifest.Null && r.node.Body != graph.Def {
			return false
		}
	}
	if !inList {
		r.out.Key(f.Key)
	}
	if f.Text != nil {
		r.out.Value(value)
	} else {
		r.write(f)
	}
	return true
}

func (r *rendering) leaf(f *compile.Field) manifest.Value {
	if r.out.Size() > schema.MaxObjectSize {
		if !r.failed {
			r.failAt(f.Spot(), "the %s is larger than %d MiB", r.node.Body, schema.MaxObjectSize>>20)
		}
		return manifest.Value{}
	}
	value := r.text(f)
	if r.Marks != 0 {
		r.leaves = append(r.leaves, markedLeaf{f, slices.Clone(r.at), r.Marks})
	}
	if r.atLabels() {
		r.labels = append(r.labels, slices.Clone(r.at))
	}
	if source, pending := value.FirstPending(); pending {
		r.wait(f.Spot(), source)
	}
	r.check(f.Type, value, f.Within, r.Marks&cel.Secret != 0)
	return value
}

func (r *rendering) atLabels() bool {
	n := len(r.at)
	return n > 1 && r.at[n-2] == "metadata" && (r.at[n-1] == "labels" || r.at[n-1] == "annotations") ||
		slices.Equal(r.at, manifest.Path{"spec", "selector"}) && r.node.Content.Value.Get("kind").Str() == "Service"
}

// check holds what dyn let through against the type of the field at a path in the body.
func (r *rendering) check(t *schema.Type, value manifest.Value, within manifest.Path, secret bool) {
	if r.node.Body.Reads() && len(within) > 0 && within[len(within)-1] == "selector" {
		return // It may be flat or not; the lookup checks it.
	}
	validator := schema.Validator{ShapeOnly: true, Discreet: secret || r.node.Content.Value.ResemblesSecret()}
	for _, fault := range validator.Validate(t, value, within) {
		if fault.Spot.Path = r.node.Content.Path.With(fault.Spot.Path...); secret && fault.UnknownField {
			fault.Spot, fault.Message = graph.At(r.node.Content.Path, within...), "the result has a field that does not exist"
		}
		r.failAt(fault.Spot, "%s", fault.Message)
	}
}

// text evaluates a string, and leaves its marks in e.Marks. The result is absent if it is omitted, or failed.
func (e *evaluation) text(f *compile.Field) manifest.Value {
	e.Marks = 0
	if f.Text.Standalone() {
		part := &f.Text.Parts[0]
		result, ok := e.evaluate(part)
		if !ok {
			return manifest.Value{}
		}
		pack := e.Pack
		if e.node.Body == graph.Def {
			pack = e.PackExact
		}
		value, err := pack(result)
		if err != nil {
			e.fail(part, err)
		}
		return value
	}
	var joined strings.Builder
	for i := range f.Text.Parts {
		part := &f.Text.Parts[i]
		piece, ok := part.Content, true
		if part.Kind == scan.Expression {
			piece, ok = e.interpolate(part)
		}
		if joined.WriteString(piece); ok && joined.Len() > schema.MaxObjectSize {
			e.failAt(f.Spot(), "the string is longer than %d MiB", schema.MaxObjectSize>>20)
			ok = false
		}
		if !ok {
			return manifest.Value{}
		}
	}
	return manifest.StringValue(joined.String())
}

func (e *evaluation) interpolate(part *compile.Part) (string, bool) {
	value, ok := e.evaluate(part)
	if !ok {
		return "", false
	}
	if text, isString := value.Str(); isString {
		return text, true
	}
	if source, pending := value.Pending(); pending {
		return manifest.Pending(source), true
	}
	text, err := "", fmt.Errorf("it gives %s, and only strings can be joined with other text", value.TypeName())
	if e.definition.Dialect.Printing {
		text, err = e.Print(value)
	}
	if err != nil {
		e.fail(part, err)
	}
	return text, err == nil
}

// marked returns the marks of the rendered value. Those inside a list are put on the whole list.
func (r *rendering) marked() []cel.Marked {
	var marked []cel.Marked
	for _, leaf := range r.leaves {
		var keys []string
		for _, step := range leaf.path {
			key, isKey := step.(string)
			if !isKey {
				break
			}
			keys = append(keys, key)
		}
		marked = append(marked, cel.Marked{Path: keys, Marks: leaf.marks})
	}
	return marked
}
