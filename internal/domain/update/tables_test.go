package update

import (
	"io/fs"
	"reflect"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/policies"
)

type fixedFields map[string][]struct{ Fields, Except []string }

func readFixedFields(t *testing.T) fixedFields {
	t.Helper()
	text, err := fs.ReadFile(policies.Files, "update/fixed_fields.yaml")
	if err != nil {
		t.Fatal(err)
	}
	var table fixedFields
	if err := yaml.Unmarshal(text, &table); err != nil || len(table) == 0 {
		t.Fatalf("%d types: %v", len(table), err)
	}
	return table
}

func goTypeOf(t *testing.T, typ string) reflect.Type {
	t.Helper()
	cut := strings.LastIndex(typ, "/") + 1
	for _, version := range []string{"v1", "v1alpha1"} {
		if typed := newTyped(&manifest.Object{APIVersion: typ[:cut] + version, Kind: typ[cut:]}); typed != nil {
			return reflect.TypeOf(typed).Elem()
		}
	}
	t.Fatalf("%s has no Go type", typ)
	return nil
}

// leadsTo reports whether a type has a field at the path.
func leadsTo(t reflect.Type, path []string) bool {
	switch {
	case len(path) == 0:
		return true
	case t.Kind() == reflect.Pointer:
		return leadsTo(t.Elem(), path)
	case t.Kind() == reflect.Slice || t.Kind() == reflect.Map:
		return (t.Kind() == reflect.Map || path[0] == "*") && leadsTo(t.Elem(), path[1:])
	case t.Kind() != reflect.Struct:
		return false
	}
	for name, field := range jsonFields(reflect.New(t).Elem()) {
		if name == path[0] && leadsTo(field.Type(), path[1:]) || name == "" && leadsTo(field.Type(), path) {
			return true
		}
	}
	return false
}

// A misspelt path would never match, and nothing else would show that.
func TestEveryFixedFieldExists(t *testing.T) {
	for typ, entries := range readFixedFields(t) {
		for _, entry := range entries {
			for _, path := range append(entry.Fields, entry.Except...) {
				if !leadsTo(goTypeOf(t, typ), strings.Split(path, ".")) {
					t.Errorf("%s has no field %s", typ, path)
				}
			}
		}
	}
}

func collectStructs(t reflect.Type, into map[string]reflect.Type) {
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice:
		collectStructs(t.Elem(), into)
	case reflect.Struct:
		if t.Name() != "" && into[t.Name()] == t {
			return
		}
		into[t.Name()] = t
		for _, field := range jsonFields(reflect.New(t).Elem()) {
			collectStructs(field.Type(), into)
		}
	}
}

func TestEveryDefaultFitsItsField(t *testing.T) {
	structs := map[string]reflect.Type{}
	for typ := range readFixedFields(t) {
		collectStructs(goTypeOf(t, typ), structs)
	}
	table, err := constantDefaults()
	if err != nil {
		t.Fatal(err)
	}
	for name := range table {
		if structs[name] == nil {
			t.Errorf("no kind with a fixed field holds a %s", name)
			continue
		}
		empty := reflect.New(structs[name]).Elem()
		if err := table.setConstants(empty); err != nil || empty.IsZero() {
			t.Errorf("%s gets no defaults: %v", name, err)
		}
	}
}

func TestPullPolicy(t *testing.T) {
	for image, want := range map[string]corev1.PullPolicy{
		"app":                     corev1.PullAlways,
		"app:latest":              corev1.PullAlways,
		"example.com:5000/app":    corev1.PullAlways,
		"app:latest@sha256:0123":  corev1.PullAlways,
		"app:1":                   corev1.PullIfNotPresent,
		"example.com:5000/app:v1": corev1.PullIfNotPresent,
		"app@sha256:0123":         corev1.PullIfNotPresent,
	} {
		if got := pullPolicyOf(image); got != want {
			t.Errorf("%s: got %s, want %s", image, got, want)
		}
	}
}
