package update

import (
	"bytes"
	"encoding/json"
	"math"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/shorten"
)

// maxShown is how many characters of a value a report repeats.
const maxShown = 80

// Field is a value that a change adds, removes or replaces.
type Field struct {
	// Path leads to it in the stored object, and At in the manifest. Name is At as text.
	Path manifest.Path `json:"path"`
	At   manifest.Path `json:"at"`
	Name string        `json:"name"`
	// Was and Is are short JSON texts. They are empty on a side that lacks the value, and Redacted for a Secret's.
	Was string `json:"was"`
	Is  string `json:"is"`
}

// holdsSecret reports whether any of the objects is a Secret or has one within it.
func holdsSecret(objects ...*manifest.Object) bool {
	return slices.ContainsFunc(objects, func(o *manifest.Object) bool { return o.ResemblesSecret() || len(o.SecretValues(false)) > 0 })
}

func (c *Change) fieldsOf(found []difference, earlier, later *manifest.Object) []Field {
	secret := holdsSecret(earlier, later)
	fields := make([]Field, len(found))
	for i, d := range found {
		fields[i] = c.fieldOf(d, earlier, later, secret)
	}
	slices.SortStableFunc(fields, func(a, b Field) int {
		return slices.Compare(position(later.Value, a.At), position(later.Value, b.At))
	})
	return fields
}

func (c *Change) fieldOf(d difference, earlier, later *manifest.Object, secret bool) Field {
	shown := d.oddItem()
	isItem := len(shown.path) > len(d.path)
	field := Field{Path: d.path, At: writtenPath(later, shown.path)}
	var writtenBefore, writtenAfter manifest.Value
	if !isItem && (d.before.IsValid() || d.after.IsValid()) {
		writtenBefore = earlier.Value.At(d.path)
		writtenAfter = later.Value.At(d.path)
	}
	was, is := show(shown.before, writtenBefore), show(shown.after, writtenAfter)
	if secret {
		field.At = withoutOddKeys(field.At)
		field.Was, field.Is = redacted(was), redacted(is)
	} else {
		field.Was, field.Is = excerpts(c.Redact(was), c.Redact(is))
	}
	field.Name = field.At.String()
	// The index of an item that is gone would lead to another.
	if isItem && !shown.after.IsValid() {
		field.At = field.At[:min(len(field.At), len(d.path))]
	}
	return field
}

// withoutOddKeys cuts a path before a key that no Secret can have. One such as password:hunter2 holds the value.
func withoutOddKeys(path manifest.Path) manifest.Path {
	for i, step := range path {
		if key, isKey := step.(string); isKey && len(validation.IsConfigMapKey(key)) > 0 {
			return path[:i]
		}
	}
	return path
}

// position returns a key that sorts paths as they are written. One that is not written comes last.
func position(v manifest.Value, path manifest.Path) []int {
	if v.At(path).Kind() == manifest.Absent {
		return []int{math.MaxInt}
	}
	indexes := make([]int, len(path))
	for i, step := range path {
		indexes[i], _ = step.(int)
		for key := range v.Entries() {
			if key == step {
				break
			}
			indexes[i]++
		}
		v = v.At(path[i : i+1])
	}
	return indexes
}

// show returns a value as JSON, or "" for one that is not set. A zero that is written, which the server takes for not
// set, is shown as written.
func show(v reflect.Value, written manifest.Value) string {
	if !v.IsValid() {
		if written.IsSet() {
			return written.String()
		}
		return ""
	}
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(v.Interface()) // What was decoded from JSON can be encoded.
	return strings.TrimSpace(text.String())
}

func redacted(text string) string {
	if text == "" {
		return ""
	}
	return manifest.Redacted
}

// excerpts shortens two texts so that the first place where they differ stays in sight.
func excerpts(a, b string) (string, string) {
	const lead = 20
	first, second := []rune(a), []rune(b)
	same := 0
	for same < min(len(first), len(second)) && first[same] == second[same] {
		same++
	}
	if same > maxShown-lead && max(len(first), len(second)) > maxShown {
		a = "..." + string(first[same-lead:])
		b = "..." + string(second[same-lead:])
	}
	return shorten.To(a, maxShown), shorten.To(b, maxShown)
}
