package reservation

import (
	"fmt"
	"maps"
	"slices"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/suggest"
)

// Catalog holds the sizes that a declaration can look up by name.
type Catalog struct {
	Presets       map[string]Preset
	InstanceTypes map[string]Amounts
}

// Preset is a named size of a container.
type Preset struct {
	Amounts Amounts
	// Legacy marks a deprecated name. Replacement is the current name of the same size, if there is one.
	Legacy      bool
	Replacement string
}

// ReadPresets reads a mapping with two tables, current and legacy, of name to cpu and memory.
func ReadPresets(tables manifest.Value) (map[string]Preset, error) {
	presets := map[string]Preset{}
	for _, table := range []string{"current", "legacy"} {
		for name, entry := range tables.Get(table).Entries() {
			preset := Preset{Amounts: Amounts{}, Legacy: table == "legacy", Replacement: entry.Get("replacement").Str()}
			for _, key := range []string{keyCPU, keyMemory} {
				q, err := parse(entry.Get(key).Text())
				if err != nil {
					return nil, fmt.Errorf("%s of preset %s: %w", key, name, err)
				}
				preset.Amounts[key] = q
			}
			presets[name] = preset
		}
	}
	return presets, nil
}

// presetValue is what preset() returns: a map that still knows its name.
type presetValue struct {
	*sortedMap
	name string
}

func (c Catalog) preset(name ref.Val) ref.Val {
	preset, ok := c.Presets[textOf(name)]
	if !ok {
		return unknown(UnknownPreset, "preset", textOf(name))
	}
	return presetValue{sortedMap: sizesValue(preset.Amounts), name: textOf(name)}
}

func (c Catalog) instanceType(name ref.Val) ref.Val {
	amounts, ok := c.InstanceTypes[textOf(name)]
	if !ok {
		return unknown(UnknownInstanceType, "instance type", textOf(name))
	}
	return sizesValue(amounts, keyCPU, keyDedicatedCPU, keyMemory, keyOvercommitted, hugepages+"2Mi", hugepages+"1Gi")
}

func unknown(code Code, what, name string) ref.Val {
	return types.WrapErr(&nameError{code: code, name: name, detail: fmt.Sprintf("there is no %s %s", what, quote(name))})
}

// sizesValue returns amounts as a CEL map, with a zero for each of the keys that it lacks. The quantities are copies,
// since even comparing one can write to it.
func sizesValue(amounts Amounts, keys ...string) *sortedMap {
	entries := make(map[string]any, max(len(keys), len(amounts)))
	for key, q := range amounts {
		entries[key] = quantityValue(q.DeepCopy())
	}
	for _, key := range keys {
		if entries[key] == nil {
			entries[key] = quantityValue(resource.Quantity{Format: resource.DecimalSI})
		}
	}
	return newSortedMap(types.DefaultTypeAdapter, entries)
}

// closest returns the known name that is most like one that was not found.
func (c Catalog) closest(code Code, name string) string {
	switch code {
	case UnknownPreset:
		return suggest.Closest(name, slices.Sorted(maps.Keys(c.Presets)))
	case UnknownInstanceType:
		return suggest.Closest(name, slices.Sorted(maps.Keys(c.InstanceTypes)))
	default:
		return ""
	}
}
