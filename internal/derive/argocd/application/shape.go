package application

import (
	_ "embed"

	"github.com/manifest-audit/audit/internal/derive"
	"github.com/manifest-audit/audit/internal/derive/argocd/argo"
	"github.com/manifest-audit/audit/internal/derive/argocd/repository"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/document"
	"github.com/manifest-audit/audit/internal/manifest/shape"
)

//go:embed shape.yaml
var shapeText []byte

func newSpecShape() *shape.Shape {
	written, err := document.ParseValue("shape.yaml", shapeText)
	if err != nil {
		panic(err)
	}
	parsed, err := shape.Parse(written)
	if err != nil {
		panic(err)
	}
	return parsed
}

// mistyped finds the first field of an Application that has the wrong type, and so would be read as if it were missing.
func (r *refresh) mistyped(app *manifest.Object) *derive.Obstacle {
	r.parseShape.Do(func() { r.specShape = newSpecShape() })
	spec := manifest.FieldOf(app, "spec")
	for _, remark := range r.specShape.Read(spec.Value).Problems {
		switch at := spec.Field(remark.Path...); {
		case !at.IsSet():
		case repository.IsUnknown(at.Str()):
			return argo.NotFollowed(at, "its "+at.Path.String()+" is not known")
		case remark.Code == shape.Invalid:
			obstacle := r.invalid(at, "has a %s that is %s, not %s", at.Path, at.Kind(), remark.Want)
			obstacle.Problem.Location.Excerpt = "" // It may be values.
			return obstacle
		}
	}
	return nil
}
