package manifest

import "iter"

// Field is a value in an object, with the means to find its line.
type Field struct {
	Value
	Object *Object
	Path   Path
}

// FieldOf follows keys and indexes from the top of an object.
func FieldOf(o *Object, steps ...any) Field { return Field{o.Value.At(steps), o, steps} }

// NameOf returns an object's metadata.name.
func NameOf(o *Object) Field { return FieldOf(o, "metadata", "name") }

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
func (f Field) Locate() Location { return f.Object.Origin.Locate(Spot{Path: f.Path}) }

// Origin returns that of an object which nobody wrote, and which is located wholly at this field.
func (f Field) Origin() Origin { return fieldOrigin{f} }

type fieldOrigin struct{ field Field }

func (o fieldOrigin) Start() Location { return o.field.Object.Origin.Start() }

func (o fieldOrigin) Locate(Spot) Location { return o.field.Locate() }

// Within returns the origin of the field's value by itself, in which a path starts at the field.
func (f Field) Within() Origin { return withinOrigin{fieldOrigin{f}} }

type withinOrigin struct{ fieldOrigin }

func (o withinOrigin) Locate(spot Spot) Location {
	spot.Path = o.field.Path.With(spot.Path...)
	return o.field.Object.Origin.Locate(spot)
}

// IsRemote implements MixedOrigin.
func (o withinOrigin) IsRemote(spot Spot) bool {
	spot.Path = o.field.Path.With(spot.Path...)
	return o.field.Object.IsRemoteAt(spot)
}
