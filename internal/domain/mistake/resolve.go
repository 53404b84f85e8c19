package mistake

import (
	"strings"

	"github.com/manifest-audit/audit/internal/domain/schema"
	"github.com/manifest-audit/audit/internal/manifest"
)

// objectType is what a target knows about an apiVersion and a kind.
type objectType struct {
	groupKind
	version string
	known   bool
	// unserved is nil unless the cluster is sure to have no such kind in that version.
	unserved *unserved
	// schema is nil if the fields are not judged. If it is partial, it has only those that audit reads.
	schema    *schema.Type
	partial   bool
	needsName bool
	marking   marking
}

func (c *checker) resolve(apiVersion, kind string) (*objectType, error) {
	t := &objectType{groupKind: groupKind{manifest.GroupOf(apiVersion), kind}}
	t.version = strings.TrimPrefix(apiVersion, t.group+"/")
	t.known = c.catalog.knows(t.groupKind)
	if !t.known {
		t.unserved = c.wrongKind(t)
		return t, nil
	}
	t.needsName = c.needsName(t.groupKind)
	t.marking = c.markingOf(t.groupKind)
	var err error
	switch crd := c.catalog.crds[t.groupKind]; {
	case c.catalog.versions[t.groupKind] != nil:
		if t.unserved = c.wrongBuiltinVersion(t); t.unserved == nil {
			t.schema, _ = schema.Builtin(t.apiVersion(), kind)
		}
	case c.catalog.ofKro[t.groupKind], t.group == kroGroup, t.group == "experimental.kro.run":
		// The graph rules judge these.
	case crd != nil && crd.APIVersion == "apiextensions.k8s.io/v1":
		if t.unserved = wrongCustomVersion(t, crd); t.unserved == nil {
			t.schema = customSchema(t, crd)
		}
	case t.group == ownGroup:
		t.schema = ownSchema(kind)
	case t.isQuota():
		t.schema = clusterQuotaSchema()
	default:
		t.partial = true
		t.schema, err = c.fieldsRead(t.groupKind)
	}
	return t, err
}

// apiVersion is as the API server names it: "/v1" is "v1".
func (t *objectType) apiVersion() string { return strings.TrimPrefix(t.group+"/"+t.version, "/") }

func customSchema(t *objectType, crd *manifest.Object) *schema.Type {
	for _, version := range crd.Value.Get("spec", "versions").Items() {
		if version.Get("name").Str() != t.version {
			continue
		}
		body := schema.FromOpenAPI(version.Get("schema", "openAPIV3Schema"))
		if !hasFields(body) || t.group == cozystackGroup {
			body = nil
		}
		return schema.Resource(body)
	}
	return nil
}

func hasFields(t *schema.Type) bool { return t.Is(schema.Struct) && len(t.Fields) > 0 }
