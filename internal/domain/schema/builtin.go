package schema

import (
	_ "embed"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/manifest-audit/audit/internal/manifest"
)

// builtinText describes every kind of k8s.io/api. TestBuiltinTable writes it by reflection, so that the program
// neither links those packages nor registers their types when it starts. Each line is a name and then either, for
// "apiVersion Kind", the name of its struct and perhaps the release that removes it, or, for a struct, its fields as
// name:type.
//
//go:embed builtin.txt
var builtinText string

// removed stands in the table for the struct of a kind that the API server no longer serves.
const removed = "removed"

type builtinTable struct {
	// kinds maps an apiVersion and a kind to a struct's name, and versions a group to its apiVersions.
	kinds    map[string]map[string]string
	versions map[string][]string
	structs  map[string]string
	apis     []API

	mu    sync.Mutex
	built map[string]*Type
}

var builtins = sync.OnceValue(readBuiltins) //nolint:gochecknoglobals // A cache of embedded text.

func readBuiltins() *builtinTable {
	table := &builtinTable{
		kinds: map[string]map[string]string{}, versions: map[string][]string{},
		structs: map[string]string{}, built: map[string]*Type{},
	}
	for line := range strings.Lines(builtinText) {
		name, rest, _ := strings.Cut(strings.TrimSpace(line), "\t")
		apiVersion, kind, isKind := strings.Cut(name, " ")
		if !isKind {
			table.structs[name] = rest
			continue
		}
		if table.kinds[apiVersion] == nil {
			table.kinds[apiVersion] = map[string]string{}
			group := manifest.GroupOf(apiVersion)
			table.versions[group] = append(table.versions[group], apiVersion)
		}
		structName, release, _ := strings.Cut(rest, " 1.")
		api := API{APIVersion: apiVersion, Kind: kind}
		if release != "" {
			api.Removed, _ = strconv.Atoi(release) // TestBuiltinTable wrote it.
		}
		table.apis = append(table.apis, api)
		if structName != removed {
			table.kinds[apiVersion][kind] = structName
		}
	}
	return table
}

// Builtin returns the type of a kind that Kubernetes itself serves. The schemas in a CRD take any key.
func Builtin(apiVersion, kind string) (*Type, bool) {
	name, ok := builtins().kinds[apiVersion][kind]
	if !ok {
		return nil, false
	}
	return named(name), true
}

// API is one version of a built-in kind.
type API struct {
	APIVersion, Kind string
	// Removed is the first minor version of Kubernetes 1 that does not serve it, or 0 if none is planned.
	Removed int
}

// NewestMinor is the minor version of Kubernetes 1 that the table of built-in kinds describes.
const NewestMinor = 37

// BuiltinAPIs returns every version of every built-in kind, the removed ones too, sorted. Callers must not change it.
func BuiltinAPIs() []API { return builtins().apis }

// IsBuiltinGroup reports whether the apiVersion is of one of Kubernetes' own groups.
func IsBuiltinGroup(apiVersion string) bool {
	return builtins().versions[manifest.GroupOf(apiVersion)] != nil
}

// BuiltinKinds returns the kinds that an apiVersion has, sorted.
func BuiltinKinds(apiVersion string) []string {
	return slices.Sorted(maps.Keys(builtins().kinds[apiVersion]))
}

// BuiltinVersions returns the apiVersions that have a kind, sorted.
func BuiltinVersions(kind string) []string {
	var versions []string
	for apiVersion, kinds := range builtins().kinds {
		if kinds[kind] != "" {
			versions = append(versions, apiVersion)
		}
	}
	slices.Sort(versions)
	return versions
}

// ObjectMeta returns the type of every object's metadata.
func ObjectMeta() *Type { return named("meta/v1.ObjectMeta") }

// LabelSelector returns the type of a selector.
func LabelSelector() *Type { return named("meta/v1.LabelSelector") }

// Condition returns the type of an entry of status.conditions.
func Condition() *Type { return named("meta/v1.Condition") }

// Resource returns the type of a custom kind: a struct with the fields that every object has.
func Resource(body *Type) *Type {
	if !body.Is(Struct) {
		body = &Type{Kind: Struct, Open: true}
	}
	return body.With("apiVersion", Of(String)).With("kind", Of(String)).With("metadata", ObjectMeta())
}

func named(name string) *Type {
	table := builtins()
	table.mu.Lock()
	defer table.mu.Unlock()
	return table.build(name)
}

func (table *builtinTable) build(name string) *Type {
	if t, ok := table.built[name]; ok {
		return t
	}
	t := &Type{}
	table.built[name] = t
	fields, isStruct := table.structs[name]
	switch {
	case isStruct:
		t.Kind, t.Fields = Struct, map[string]*Type{}
		for field := range strings.FieldsSeq(fields) {
			key, fieldType, _ := strings.Cut(field, ":")
			t.Fields[key] = table.build(fieldType)
		}
	case strings.HasPrefix(name, "[]"):
		t.Kind, t.Elem = List, table.build(name[len("[]"):])
	case strings.HasPrefix(name, "{}"):
		t.Kind, t.Elem = Map, table.build(name[len("{}"):])
	case name == "object":
		t.Kind, t.Open = Struct, true
	default:
		for kind := Bool; kind <= Quantity; kind++ {
			if Of(kind).String() == name {
				t.Kind = kind
			}
		}
	}
	return t
}
