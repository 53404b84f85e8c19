package term

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
)

// Resolver converts what only a target's inventory can.
type Resolver interface {
	// Object returns the object with that ID.
	Object(id int) (*manifest.Object, error)
	// ObjectTerm returns an object as Rego sees it.
	ObjectTerm(o *manifest.Object) *ast.Term
	// Locate returns the file and line of a place.
	Locate(place Place) manifest.Location
	// Amounts decodes an object of strings. The result may be shared, so it must not be changed.
	Amounts(entries ast.Object) (finding.Amounts, error)
}

type field struct {
	key       *ast.Term
	name      string
	index     []int
	omitEmpty bool
}

// fieldCache maps a struct type to its []field.
var fieldCache sync.Map //nolint:gochecknoglobals // Holds only what reflection would compute again.

func fieldsOf(t reflect.Type) []field {
	if cached, ok := fieldCache.Load(t); ok {
		return cached.([]field)
	}
	var fields []field
	for f := range t.Fields() {
		// A field that the JSON report leaves out has a rego tag, if Rego fills it.
		name, options, _ := strings.Cut(cmp.Or(f.Tag.Get("rego"), f.Tag.Get("json")), ",")
		switch {
		case f.Anonymous && name == "" && f.Type.Kind() == reflect.Struct:
			for _, inner := range fieldsOf(f.Type) {
				inner.index = slices.Concat(f.Index, inner.index)
				fields = append(fields, inner)
			}
		case name != "" && name != "-" && f.IsExported():
			fields = append(fields, field{ast.StringTerm(name), name, f.Index, strings.Contains(options, "omit")})
		}
	}
	fieldCache.Store(t, fields)
	return fields
}
