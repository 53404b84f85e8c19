package appset

import (
	_ "embed"
	"slices"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/document"
	"github.com/manifest-audit/audit/internal/manifest/shape"
	"github.com/manifest-audit/audit/internal/manifest/suggest"
)

//go:embed shapes.yaml
var shapesText []byte

// shapes holds those of shapes.yaml, by name.
type shapes map[string]*shape.Shape

func newShapes() shapes {
	written, err := document.ParseValue("shapes.yaml", shapesText)
	if err != nil {
		panic(err)
	}
	s := shapes{}
	for name, value := range written.Entries() {
		if s[name], err = shape.Parse(value); err != nil {
			panic(err)
		}
	}
	return s
}

// firstMisfit returns the first field of a mapping that lacks its shape.
func (s shapes) firstMisfit(name string, value manifest.Value) (shape.Remark, bool) {
	if value.IsSet() && value.Kind() != manifest.Map {
		return shape.Remark{Code: shape.Invalid, Want: manifest.Map.String()}, true
	}
	for _, remark := range s[name].Read(value).Problems {
		if remark.Code == shape.Invalid || remark.Code == shape.Missing {
			return remark, true
		}
	}
	return shape.Remark{}, false
}

func (s shapes) check(name string, at manifest.Field) *fault {
	remark, found := s.firstMisfit(name, at.Value)
	if !found {
		return nil
	}
	at = at.Field(remark.Path...)
	if remark.Code == shape.Missing {
		return invalid(at, "%s is missing", at.Path)
	}
	return invalid(at, "%s is %s, not %s", at.Path, at.Kind(), remark.Want)
}

// checkSet finds what is wrong with a spec whatever its parameters are.
func (s shapes) checkSet(spec manifest.Field) *fault {
	for _, required := range []manifest.Field{spec, spec.Field("generators"), spec.Field("template")} {
		if !required.IsSet() {
			return invalid(required, "%s is missing", required.Path)
		}
	}
	if f := s.check("spec", spec); f != nil {
		return f
	}
	options := []string{"missingkey=default", "missingkey=invalid", "missingkey=zero", "missingkey=error"}
	for option := range spec.Field("goTemplateOptions").Elements() {
		if spec.Get("goTemplate").IsTrue() && !slices.Contains(options, option.Str()) {
			return invalid(option, "%q is no option of a Go template%s", option.Str(), suggest.Hint(option.Str(), options))
		}
	}
	for item := range spec.Field("generators").Elements() {
		if f := s.checkItem(item, 0); f != nil {
			return f
		}
	}
	return nil
}

// checkItem checks an item of a list of generators that lies within some others.
func (s shapes) checkItem(item manifest.Field, depth int) *fault {
	const deepest = 2
	if f := s.check("item", item); f != nil {
		return f
	}
	generators := generatorsIn(item)
	if depth > 0 && len(generators) != 1 {
		return invalid(item, "an item of a matrix or merge needs exactly one generator, and this has %d", len(generators))
	}
	for _, generator := range slices.DeleteFunc(generators, func(g manifest.Field) bool { return !combines(g) }) {
		if depth == deepest {
			return invalid(generator, "a matrix or merge can be within only one other")
		}
		if f := checkCombination(generator); f != nil {
			return f
		}
		for child := range generator.Field("generators").Elements() {
			if f := s.checkItem(child, depth+1); f != nil {
				return f
			}
		}
	}
	return nil
}

func checkCombination(generator manifest.Field) *fault {
	children := generator.Field("generators")
	switch isMatrix := kindOf(generator) == matrixKind; {
	case isMatrix && children.Len() != 2:
		return invalid(children, "a matrix needs exactly two generators, and this has %d", children.Len())
	case children.Len() < 2:
		return invalid(children, "a merge needs two or more generators, and this has %d", children.Len())
	case !isMatrix && generator.Get("mergeKeys").Len() == 0:
		return invalid(generator.Field("mergeKeys"), "a merge needs mergeKeys")
	}
	return nil
}
