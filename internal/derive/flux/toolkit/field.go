package toolkit

import (
	"cmp"
	"iter"
	"path"

	"github.com/manifest-audit/audit/internal/manifest"
)

// Field is a value in an object, with the means to find its line.
type Field struct {
	manifest.Value
	Object *manifest.Object
	Path   manifest.Path
}

// FieldOf follows keys and indexes from the top of an object.
func FieldOf(o *manifest.Object, steps ...any) Field { return Field{o.Value.At(steps), o, steps} }

// NameOf returns an object's metadata.name.
func NameOf(o *manifest.Object) Field { return FieldOf(o, "metadata", "name") }

// Field follows keys and indexes.
func (f Field) Field(steps ...any) Field { return Field{f.At(steps), f.Object, f.Path.With(steps...)} }

// Elements yields the items of a list.
func (f Field) Elements() iter.Seq[Field] {
	return func(yield func(Field) bool) {
		for i, item := range f.Items() {
			if !yield(Field{item, f.Object, f.Path.With(i)}) {
				return
			}
		}
	}
}

// Locate returns the place to edit. It may parse a file again, so it is for findings only.
func (f Field) Locate() manifest.Location { return f.Object.Origin.Locate(manifest.Spot{Path: f.Path}) }

// Origin returns that of an object which nobody wrote, and which is located wholly at this field.
func (f Field) Origin() manifest.Origin { return fieldOrigin{f} }

type fieldOrigin struct{ field Field }

func (o fieldOrigin) Start() manifest.Location { return o.field.Object.Origin.Start() }

func (o fieldOrigin) Locate(manifest.Spot) manifest.Location { return o.field.Locate() }

// Reference names another object.
type Reference struct {
	manifest.Identity
	// At is the mapping that holds the name.
	At Field
}

// SourceReference reads a sourceRef or a chartRef. Its namespace defaults to the referrer's.
func SourceReference(at Field) Reference {
	return Reference{At: at, Identity: manifest.Identity{
		Type:      manifest.TypeOf(SourceGroup, at.Get("kind").Text()),
		Namespace: cmp.Or(at.Get("namespace").Text(), at.Object.Namespace),
		Name:      at.Get("name").Text(),
	}}
}

// Label names the object for people.
func (r Reference) Label() string { return manifest.Label(path.Base(r.Type), r.Namespace, r.Name) }
