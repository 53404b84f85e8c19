// Package manifest is the vocabulary of inputs: values, objects and the places they came from.
package manifest

import (
	"iter"
	"maps"
	"strconv"
	"strings"
)

// Kind is the JSON type of a Value.
type Kind byte

// The kinds of Value. Absent is the zero Value: what a lookup returns for a field that is not there.
const (
	Absent Kind = iota
	Null
	Bool
	Number
	String
	List
	Map
)

// String names the kind as a message would: "a list", "null".
func (k Kind) String() string {
	return [...]string{"nothing", "null", "a boolean", "a number", "a string", "a list", "a mapping"}[k]
}

// Value is an immutable JSON value, as kubectl would send it, with mapping keys in the order they were written.
//
// It is packed into one string, so a whole repository can stay in memory at less than the size of its text and the
// garbage collector has nothing to trace. The layout is a tag byte (a Kind, perhaps with hasWritten), then:
//
//	scalar   length-prefixed text, then the length-prefixed written form if the tag says so
//	list     4-byte size, then the items
//	mapping  4-byte size, then a length-prefixed key and a value per entry
//
// Get and Index scan, so visit a large collection with Entries or Items.
type Value struct{ packed string }

const (
	hasWritten = 0x10
	headerSize = 5
)

// Kind returns the value's JSON type.
func (v Value) Kind() Kind {
	if v.packed == "" {
		return Absent
	}
	return Kind(v.packed[0] &^ hasWritten)
}

// IsSet reports whether the value is present and not null.
func (v Value) IsSet() bool { return v.Kind() > Null }

// Size returns the bytes that the value occupies, a fair measure of how much there is in it.
func (v Value) Size() int { return len(v.packed) }

// Text returns a scalar's JSON text, without quotes for a string, and "" for anything else. A null gives "null", so
// check IsSet where that could pass for a name.
func (v Value) Text() string {
	if k := v.Kind(); k == Absent || k >= List {
		return ""
	}
	text, _ := cutText(v.packed[1:])
	return text
}

// Written returns a scalar as its author typed it: "1.30" for the number 1.3, "yes" for true.
func (v Value) Written() string {
	if v.packed == "" || v.packed[0]&hasWritten == 0 {
		return v.Text()
	}
	_, rest := cutText(v.packed[1:])
	written, _ := cutText(rest)
	return written
}

// Str returns the value if it is a string, and "" otherwise.
func (v Value) Str() string {
	if v.Kind() != String {
		return ""
	}
	return v.Text()
}

// IsTrue reports whether the value is the boolean true.
func (v Value) IsTrue() bool { return v.Kind() == Bool && v.Text() == "true" }

// Int returns the value if it is a whole number that fits an int64.
func (v Value) Int() (int64, bool) {
	if v.Kind() != Number {
		return 0, false
	}
	n, err := strconv.ParseInt(v.Text(), 10, 64)
	return n, err == nil
}

// Entries visits a mapping in written order. Any other value has no entries.
func (v Value) Entries() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		for rest := v.body(Map); rest != ""; {
			var key string
			var value Value
			key, rest = cutText(rest)
			value, rest = cutValue(rest)
			if !yield(key, value) {
				return
			}
		}
	}
}

// Items visits a list. Any other value has no items.
func (v Value) Items() iter.Seq2[int, Value] {
	return func(yield func(int, Value) bool) {
		for i, rest := 0, v.body(List); rest != ""; i++ {
			var item Value
			item, rest = cutValue(rest)
			if !yield(i, item) {
				return
			}
		}
	}
}

// Len counts the entries of a mapping or the items of a list.
func (v Value) Len() int {
	n := 0
	for range v.Entries() {
		n++
	}
	for range v.Items() {
		n++
	}
	return n
}

// Get follows mapping keys. The result is absent as soon as one is missing.
func (v Value) Get(keys ...string) Value {
	for _, key := range keys {
		v = v.field(key)
	}
	return v
}

func (v Value) field(name string) Value {
	for key, value := range v.Entries() {
		if key == name {
			return value
		}
	}
	return Value{}
}

// Index returns one item of a list.
func (v Value) Index(n int) Value {
	for i, item := range v.Items() {
		if i == n {
			return item
		}
	}
	return Value{}
}

// At follows a path of keys and indexes.
func (v Value) At(path Path) Value {
	for _, step := range path {
		switch step := step.(type) {
		case string:
			v = v.field(step)
		case int:
			v = v.Index(step)
		}
	}
	return v
}

// Equal reports whether two values are the same JSON, whatever their key order and written forms.
func (v Value) Equal(w Value) bool {
	switch {
	case v.packed == w.packed:
		return true
	case v.Kind() != w.Kind() || v.Len() != w.Len():
		return false
	}
	theirs := maps.Collect(w.Entries())
	for key, value := range v.Entries() {
		if !value.Equal(theirs[key]) {
			return false
		}
	}
	rest := w.body(List)
	for _, item := range v.Items() {
		var other Value
		if other, rest = cutValue(rest); !item.Equal(other) {
			return false
		}
	}
	return v.Text() == w.Text()
}

// MayContain is a quick test for text in any key or string. It can be wrong only by saying yes.
func (v Value) MayContain(text string) bool { return strings.Contains(v.packed, text) }

func (v Value) body(kind Kind) string {
	if v.Kind() != kind {
		return ""
	}
	return v.packed[headerSize:]
}

// cutText splits off a text with a varint length before it.
func cutText(s string) (text, rest string) {
	n, i := 0, 0
	for shift := 0; ; shift += 7 {
		b := s[i]
		i++
		n |= int(b&0x7f) << shift
		if b < 0x80 {
			return s[i : i+n], s[i+n:]
		}
	}
}

func cutValue(s string) (Value, string) {
	if kind := Kind(s[0]); kind == List || kind == Map {
		end := headerSize + (int(s[1]) | int(s[2])<<8 | int(s[3])<<16 | int(s[4])<<24)
		return Value{s[:end]}, s[end:]
	}
	_, rest := cutText(s[1:])
	if s[0]&hasWritten != 0 {
		_, rest = cutText(rest)
	}
	return Value{s[:len(s)-len(rest)]}, rest
}
