package manifest

import "encoding/binary"

// Builder writes one Value from left to right. The zero Builder is ready, and Finish makes it ready again.
// In a mapping, call Key before each value, and never repeat a key.
type Builder struct{ buf []byte }

// Mark identifies a collection that is still open.
type Mark int

// Scalar writes a null, boolean, number or string. Text is its JSON form without quotes ("null", "true", "1.3"), and
// written is what the author typed for it.
func (b *Builder) Scalar(kind Kind, text, written string) {
	if text == written {
		b.buf = append(b.buf, byte(kind))
		b.Key(text)
		return
	}
	b.buf = append(b.buf, byte(kind)|hasWritten)
	b.Key(text)
	b.Key(written)
}

// Str writes a string.
func (b *Builder) Str(s string) { b.Scalar(String, s, s) }

// Key writes the key of the next mapping entry.
func (b *Builder) Key(key string) {
	b.buf = append(binary.AppendUvarint(b.buf, uint64(len(key))), key...)
}

// Value writes a finished value. An absent one is written as null.
func (b *Builder) Value(v Value) {
	if v.Kind() == Absent {
		b.Scalar(Null, "null", "null")
		return
	}
	b.buf = append(b.buf, v.packed...)
}

// Open starts a List or a Map.
func (b *Builder) Open(kind Kind) Mark {
	b.buf = append(b.buf, byte(kind), 0, 0, 0, 0)
	return Mark(len(b.buf))
}

// Close ends the collection that Open started.
func (b *Builder) Close(m Mark) {
	binary.LittleEndian.PutUint32(b.buf[m-4:], uint32(len(b.buf)-int(m)))
}

// Size returns the bytes written so far.
func (b *Builder) Size() int { return len(b.buf) }

// Reset drops what was written and keeps the buffer.
func (b *Builder) Reset() { b.buf = b.buf[:0] }

// Finish returns the value written.
func (b *Builder) Finish() Value {
	v := Value{string(b.buf)}
	b.Reset()
	return v
}

// StringValue returns s as a Value.
func StringValue(s string) Value {
	var b Builder
	b.Str(s)
	return b.Finish()
}

// With returns a copy of v with the field at path replaced, or removed if value is absent. Missing mappings on the
// way are created; an index beyond the end of its list changes nothing.
func (v Value) With(path Path, value Value) Value {
	if len(path) == 0 {
		return value
	}
	var b Builder
	if index, ok := path[0].(int); ok {
		list := b.Open(List)
		for i, item := range v.Items() {
			if i == index {
				item = item.With(path[1:], value)
			}
			if item.Kind() != Absent {
				b.Value(item)
			}
		}
		b.Close(list)
		return b.Finish()
	}
	if value.Kind() == Absent && v.At(path).Kind() == Absent {
		return v
	}
	name, _ := path[0].(string)
	mapping, found := b.Open(Map), false
	for key, field := range v.Entries() {
		if key == name {
			field, found = field.With(path[1:], value), true
		}
		if field.Kind() != Absent {
			b.Key(key)
			b.Value(field)
		}
	}
	if !found {
		b.Key(name)
		b.Value(Value{}.With(path[1:], value))
	}
	b.Close(mapping)
	return b.Finish()
}
