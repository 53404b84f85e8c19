package derive

import (
	"slices"

	"github.com/manifest-audit/audit/internal/manifest"
)

// digestGaps has each gap stand for all that the result was made from: the parent, the objects that it looked up, such as
// its source and its values, and the files behind its problems.
func (r *Result) digestGaps(parent *manifest.Object, answers []*manifest.Object) {
	if len(r.Gaps)+len(r.FarGaps) == 0 {
		return
	}
	texts := []string{inKeyOrder(parent.Value.Get("spec"))}
	for _, o := range answers {
		// A deriver asks for these to learn how far it can trust what it reads, and builds nothing from them.
		if o.Kind != "Kustomization" && o.Type() != manifest.CRDType {
			texts = append(texts, inKeyOrder(contentOf(o)))
		}
	}
	for _, p := range r.Problems {
		texts = append(texts, p.Digest)
	}
	slices.Sort(texts)
	texts = slices.DeleteFunc(slices.Compact(texts), func(text string) bool { return text == "" })
	digest := manifest.Digest(texts...)
	r.Gaps = slices.Clone(r.Gaps) // Parents may share a build.
	for i := range r.Gaps {
		r.Gaps[i].Digest = manifest.Digest(digest, r.Gaps[i].Digest)
	}
	for i := range r.FarGaps {
		r.FarGaps[i].Digest = digest
	}
}

// contentOf leaves out the fields of an object that change nothing for those that read it.
func contentOf(o *manifest.Object) manifest.Value {
	content := o.Value
	for _, path := range []manifest.Path{{"apiVersion"}, {"metadata"}, {"status"}, {"spec", "interval"}, {"spec", "timeout"}} {
		if content.At(path).IsSet() {
			content = content.With(path, manifest.Value{})
		}
	}
	return content
}

func inKeyOrder(value manifest.Value) string {
	sorted, _ := manifest.ValueOf(value.Any()) // What Any returns always converts.
	return sorted.String()
}
