// Package scenario draws random clusters and namespaces for tests. The same seed gives the same objects.
// Most of what it draws is valid, and a known share is what an API server refuses.
package scenario

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"strings"
)

// Map is a JSON object.
type Map = map[string]any

// Object is a Kubernetes object, with what a test needs in order to apply it.
type Object struct {
	APIVersion, Kind, Namespace, Name string
	// Fields is the whole object.
	Fields Map
	// Pod is a workload's pod template, and Claims are the templates of the claims that come with each pod.
	Pod    Map
	Claims []Map
	// Idle marks a workload that never has a pod, such as a suspended Job.
	Idle bool
	// Target is the workload that an autoscaler scales.
	Target *Object
}

// String returns Kind/name.
func (o *Object) String() string { return o.Kind + "/" + o.Name }

// New makes an object from its fields other than the type and name.
func New(apiVersion, kind, namespace, name string, fields Map) *Object {
	metadata := Map{"name": name}
	if given, ok := fields["metadata"].(Map); ok {
		metadata = with(given, metadata)
	}
	if namespace != "" {
		metadata["namespace"] = namespace
	}
	fields = with(fields, Map{"apiVersion": apiVersion, "kind": kind, "metadata": metadata})
	return &Object{APIVersion: apiVersion, Kind: kind, Namespace: namespace, Name: name, Fields: fields}
}

// Text writes objects as a YAML stream, each as one line of JSON.
func Text(objects []*Object) []byte {
	var b strings.Builder
	for _, o := range objects {
		line, err := json.Marshal(o.Fields)
		if err != nil {
			panic(err) // Fields holds nothing but JSON values.
		}
		fmt.Fprintf(&b, "---\n%s\n", line)
	}
	return []byte(b.String())
}

// dice draws the parts of one namespace, or of the cluster.
type dice struct {
	*rand.Rand
	namespace string
	// tidy namespaces set cpu and memory on every container, as they must to get past a quota.
	tidy bool
	// paged namespaces bound the huge pages of a pod, and most of their pods set those at both levels.
	paged bool
	names int
}

func (d *dice) percent(n int) bool { return d.IntN(100) < n }

func pick[T any](d *dice, choices ...T) T { return choices[d.IntN(len(choices))] }

// some returns from least to most of the choices.
func some[T any](d *dice, least, most int, choices ...T) []T {
	var picked []T
	for _, i := range d.Perm(len(choices))[:min(len(choices), least+d.IntN(most-least+1))] {
		picked = append(picked, choices[i])
	}
	return picked
}

// maybe sets a field in the given share of draws.
func (d *dice) maybe(percent int, m Map, key string, value any) {
	if d.percent(percent) {
		m[key] = value
	}
}

func (d *dice) name(stem string) string {
	d.names++
	return fmt.Sprint(stem, d.names)
}

func (d *dice) object(apiVersion, kind string, fields Map) *Object {
	return New(apiVersion, kind, d.namespace, d.name(strings.ToLower(kind[:3])), fields)
}

func with(parts ...Map) Map {
	merged := Map{}
	for _, part := range parts {
		maps.Copy(merged, part)
	}
	return merged
}

// put sets m[outer][key], making m[outer] if need be.
func put(m Map, outer, key string, value any) {
	if m[outer] == nil {
		m[outer] = Map{}
	}
	m[outer].(Map)[key] = value
}
