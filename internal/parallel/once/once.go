// Package once computes a value for each key once. Callers that ask at the same time share one computation, and those
// of other keys do not wait for it.
package once

import "sync"

// Map holds the values. The zero Map is ready, and safe for concurrent use.
type Map[K comparable, V any] struct{ entries sync.Map }

// Get returns the key's value, calling compute if this is the first time.
func (m *Map[K, V]) Get(key K, compute func() V) V {
	value, ok := m.entries.Load(key)
	if !ok {
		value, _ = m.entries.LoadOrStore(key, sync.OnceValue(compute))
	}
	return value.(func() V)()
}

// Results is Map for what can fail. An error is kept like a value.
type Results[K comparable, V any] struct{ results Map[K, result[V]] }

type result[V any] struct {
	value V
	err   error
}

// Get returns what compute returned for the key, calling it if this is the first time.
func (r *Results[K, V]) Get(key K, compute func() (V, error)) (V, error) {
	got := r.results.Get(key, func() result[V] {
		value, err := compute()
		return result[V]{value, err}
	})
	return got.value, got.err
}
