package document

import (
	"fmt"
	"strings"

	"github.com/manifest-audit/audit/internal/manifest"
)

// CheckMetadata returns the problems of names, labels and annotations that are not strings. Call it once the object has
// its final origin.
func CheckMetadata(o *manifest.Object) []manifest.Problem {
	c := metadataCheck{object: o}
	c.metadata(o.Value.Get("metadata"), "metadata")
	// The templates of workloads are decoded as strictly as the objects themselves.
	switch group, spec := o.Group(), o.Value.Get("spec"); {
	case group == "keda.sh":
		c.metadata(spec.Get("jobTargetRef", "template", "metadata"), "spec.jobTargetRef.template.metadata")
	case group == "apps", group == "batch", group == "apps.kruise.io",
		group == "argoproj.io" && o.Kind == "Rollout", group == "" && o.Kind == "ReplicationController":
		c.metadata(spec.Get("template", "metadata"), "spec.template.metadata")
		if job := spec.Get("jobTemplate"); job.IsSet() {
			c.metadata(job.Get("metadata"), "spec.jobTemplate.metadata")
			c.metadata(job.Get("spec", "template", "metadata"), "spec.jobTemplate.spec.template.metadata")
		}
	}
	return c.problems
}

type metadataCheck struct {
	object   *manifest.Object
	problems []manifest.Problem
}

func (c *metadataCheck) metadata(metadata manifest.Value, at string) {
	c.expect(metadata, manifest.Map, at)
	for field, value := range metadata.Entries() {
		switch field {
		case "name", "generateName", "namespace":
			c.expect(value, manifest.String, at, field)
		case "labels", "annotations":
			c.expect(value, manifest.Map, at, field)
			for key, entry := range value.Entries() {
				c.expect(entry, manifest.String, at, field, key)
			}
		}
	}
}

// expect adds a problem if value is set and of another kind. It stands at the dotted path at, followed by keys.
func (c *metadataCheck) expect(value manifest.Value, want manifest.Kind, at string, keys ...string) {
	// A variable may yet be replaced by a mapping.
	if !value.IsSet() || value.Kind() == want || strings.Contains(value.Str(), "${") {
		return
	}
	var path manifest.Path
	for _, key := range append(strings.Split(at, "."), keys...) {
		path = append(path, key)
	}
	p := manifest.Problem{
		Rule: RuleInvalidMetadata, Object: c.object, Subject: path.String(), Location: c.object.Origin.Locate(manifest.Spot{Path: path}),
		Help: fmt.Sprintf("Make it %s.", want),
	}
	got := value.Kind().String()
	if kind := value.Kind(); want == manifest.String && (kind == manifest.Number || kind == manifest.Bool) {
		got = fmt.Sprintf("%s, which YAML reads as %s", value.Written(), kind)
		p.Help = fmt.Sprintf("Put it in quotes: %q.", value.Written())
		if c.object.ResemblesSecret() && len(keys) > 1 {
			got = kind.String()
			p.Help = "Put it in quotes."
		}
	}
	p.Message = fmt.Sprintf("%s is refused: %s must be %s, but is %s", c.object.Label(), path, want, got)
	c.problems = append(c.problems, p)
}
