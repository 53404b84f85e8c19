package shape

import "iter"

// Item returns the shape of a list's items, or nil if s is no list.
func (s *Shape) Item() *Shape { return s.item }

// Values returns the shape of the values of a mapping with any keys, or nil if s is none.
func (s *Shape) Values() *Shape { return s.value }

// Fields visits the fields of a mapping, in no fixed order. Any other shape has none.
func (s *Shape) Fields() iter.Seq2[string, *Shape] {
	return func(yield func(string, *Shape) bool) {
		for name, f := range s.fields {
			if !yield(name, f.shape) {
				return
			}
		}
	}
}
