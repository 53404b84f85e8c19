package placement

import (
	"encoding/binary"
	"iter"
	"math/bits"
	"slices"
)

// nodeSet has one bit for each node, by its index. Sets that are combined have the same length.
type nodeSet []uint64

func newSet(nodes int) nodeSet { return make(nodeSet, (nodes+63)/64) }

func (s nodeSet) has(node int) bool { return s[node/64]&(1<<(node%64)) != 0 }
func (s nodeSet) add(node int)      { s[node/64] |= 1 << (node % 64) }
func (s nodeSet) remove(node int)   { s[node/64] &^= 1 << (node % 64) }

func (s nodeSet) addAll(other nodeSet) {
	for i := range s {
		s[i] |= other[i]
	}
}

func (s nodeSet) and(other nodeSet) nodeSet {
	both := slices.Clone(s)
	for i := range both {
		both[i] &= other[i]
	}
	return both
}

func (s nodeSet) without(other nodeSet) nodeSet {
	rest := slices.Clone(s)
	for i := range rest {
		rest[i] &^= other[i]
	}
	return rest
}

func (s nodeSet) within(other nodeSet) bool {
	for i := range s {
		if s[i]&^other[i] != 0 {
			return false
		}
	}
	return true
}

func (s nodeSet) meets(other nodeSet) bool {
	for i := range s {
		if s[i]&other[i] != 0 {
			return true
		}
	}
	return false
}

func (s nodeSet) size() int {
	n := 0
	for _, word := range s {
		n += bits.OnesCount64(word)
	}
	return n
}

// next returns the first node of the set that is not before from, or -1.
func (s nodeSet) next(from int) int {
	mask := ^uint64(0) << (from % 64)
	for i := from / 64; i < len(s); i++ {
		if word := s[i] & mask; word != 0 {
			return i*64 + bits.TrailingZeros64(word)
		}
		mask = ^uint64(0)
	}
	return -1
}

func (s nodeSet) all() iter.Seq[int] {
	return func(yield func(int) bool) {
		for i, word := range s {
			for ; word != 0; word &= word - 1 {
				if !yield(i*64 + bits.TrailingZeros64(word)) {
					return
				}
			}
		}
	}
}

// key is equal for equal sets.
func (s nodeSet) key() string {
	text := make([]byte, 0, 8*len(s))
	for _, word := range s {
		text = binary.LittleEndian.AppendUint64(text, word)
	}
	return string(text)
}
