package diff

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
)

// An image is one that an object runs. Container is the name beside it, or else the path of its field.
type image struct{ container, reference string }

// imagesOf returns the images that differ between two values of an object.
func (c change) imagesOf(o *manifest.Object, before, after manifest.Value) []finding.ImageChange {
	// The images that an owner sets are listed with its workloads.
	if o.Followed || o.ResemblesSecret() || o.Type() == "ConfigMap" || o.Type() == manifest.CRDType {
		return nil
	}
	earlier, later := imagesIn(before), imagesIn(after)
	var changes []finding.ImageChange
	add := func(container, was, is string) {
		if was != is {
			changes = append(changes, finding.ImageChange{Targets: c.Targets, Resource: c.Resource, Container: container, Before: was, After: is})
		}
	}
	for _, is := range later {
		var was string
		if i := slices.IndexFunc(earlier, func(other image) bool { return other.container == is.container }); i >= 0 {
			was = earlier[i].reference
			earlier = slices.Delete(earlier, i, i+1)
		}
		add(is.container, was, is.reference)
	}
	for _, was := range earlier {
		add(was.container, was.reference, "")
	}
	return changes
}

// imagesIn finds the images of containers at any depth, and those that custom resources and charts' values name by custom.
func imagesIn(v manifest.Value) []image {
	var images []image
	rewrite(v, nil, func(path manifest.Path, field manifest.Value) (manifest.Value, bool) {
		if key := keyAt(path, 0); key == "metadata" || key == "status" {
			return field, true
		}
		for key, value := range field.Entries() {
			reference := referenceOf(value)
			if reference == "" || key != "image" && key != "imageName" && !strings.HasSuffix(key, "Image") {
				continue
			}
			container := path.With(key).String()
			if name := field.Get("name").Str(); name != "" && key == "image" {
				container = name
			}
			images = append(images, image{container, reference})
		}
		return field, false
	})
	return images
}

// referenceOf takes an image as one text, or in the parts that charts use. It returns "" for anything else.
func referenceOf(v manifest.Value) string {
	if v.Kind() == manifest.String {
		// A sidecar whose injector's configuration is not known has the image "injected".
		if _, err := strconv.ParseBool(v.Str()); err == nil || v.Str() == "injected" || strings.Contains(v.Str(), "\n") {
			return ""
		}
		return v.Str()
	}
	reference := cmp.Or(v.Get("repository").Str(), v.Get("reference").Str())
	if reference == "" {
		return ""
	}
	if registry := v.Get("registry").Str(); registry != "" {
		reference = registry + "/" + reference
	}
	if tag := v.Get("tag"); tag.IsSet() && tag.Written() != "" {
		reference += ":" + tag.Written()
	}
	if digest := v.Get("digest").Str(); digest != "" {
		reference += "@" + digest
	}
	return reference
}
