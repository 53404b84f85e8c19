package toolkit

import (
	"cmp"
	"path"

	"github.com/manifest-audit/audit/internal/manifest"
)

// Reference names another object.
type Reference struct {
	manifest.Identity
	// At is the mapping that holds the name.
	At manifest.Field
}

// SourceReference reads a sourceRef or a chartRef. Its namespace defaults to the referrer's.
func SourceReference(at manifest.Field) Reference {
	return Reference{At: at, Identity: manifest.Identity{
		Type:      manifest.TypeOf(SourceGroup, at.Get("kind").Text()),
		Namespace: cmp.Or(at.Get("namespace").Text(), at.Object.Namespace),
		Name:      at.Get("name").Text(),
	}}
}

// Label names the object for people.
func (r Reference) Label() string { return manifest.Label(path.Base(r.Type), r.Namespace, r.Name) }
