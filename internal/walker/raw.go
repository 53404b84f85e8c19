package walker

import (
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/document"
	"github.com/manifest-audit/audit/internal/manifest"
)

// readRaw prepares the listing for kustomizations that are not built. The files that they use as patches or as
// settings are taken off it, and each kustomization that would change its resources is a problem.
func (l *listing) readRaw(kustomizations []*file) {
	parts := map[string]string{}
	buffer := make([]byte, bufferSize)
	for _, k := range kustomizations {
		content, err := k.load(nil, buffer)
		if err != nil {
			l.notes.Append(unreadable(k.name, err))
			continue
		}
		l.notes.Files++
		documents, err := l.reader.Documents(content)
		if broken, ok := errors.AsType[*document.Error](err); ok {
			l.notes.Problems = append(l.notes.Problems, manifest.Problem{
				Rule: document.RuleParseError, Message: broken.Message, Location: broken.Location, Lost: true,
			})
		}
		if len(documents) == 0 {
			continue
		}
		dir := filepath.Dir(k.path)
		for _, part := range partsOf(documents[0].Value) {
			parts[resolve(filepath.Join(dir, part))] = k.name
		}
		if field := transformingField(documents[0].Value, dir); field != "" {
			l.notes.Problems = append(l.notes.Problems, manifest.Problem{
				Rule:     document.RuleUnrendered,
				Message:  fmt.Sprintf("%s was not built, so its files were audited as they are, without the effect of %q", k.name, field),
				Help:     fmt.Sprintf("Audit the built output instead: kustomize build %s | audit -", path.Dir(k.name)),
				Location: documents[0].Origin.Locate(manifest.Spot{Path: manifest.Path{field}, Key: true}),
			})
		}
	}
	l.files = slices.DeleteFunc(l.files, func(f *file) bool {
		// A transformer or a generator may be a whole directory.
		for at := f.path; len(parts) > 0 && !f.named && at != filepath.Dir(at); at = filepath.Dir(at) {
			if user, isPart := parts[at]; isPart {
				l.skip(f.name, "a patch or settings file of "+user)
				return true
			}
		}
		return false
	})
}

// partsOf returns the paths that a kustomization names for anything but resources.
func partsOf(kustomization manifest.Value) []string {
	var parts []string
	for _, field := range []string{
		"patches", "patches.path", "patchesStrategicMerge", "patchesJson6902.path", "replacements.path",
		"transformers", "generators", "validators", "configurations", "crds", "openapi.path",
		"configMapGenerator.files", "configMapGenerator.envs", "configMapGenerator.env",
		"secretGenerator.files", "secretGenerator.envs", "secretGenerator.env",
		"helmCharts.valuesFile", "helmCharts.additionalValuesFiles", "helmChartInflationGenerator.values",
	} {
		for _, part := range stringsAt(kustomization, field) {
			if _, source, hasKey := strings.Cut(part, "="); hasKey && strings.HasSuffix(field, ".files") {
				part = source
			}
			// Several of these fields also take the YAML itself.
			if filepath.Clean(part) != "." && !strings.Contains(part, "\n") {
				parts = append(parts, part)
			}
		}
	}
	return parts
}

// stringsAt returns the strings at a dotted path, going through every list on the way.
func stringsAt(value manifest.Value, field string) []string {
	var found []string
	switch key, rest, _ := strings.Cut(field, "."); {
	case value.Kind() == manifest.List:
		for _, item := range value.Items() {
			found = append(found, stringsAt(item, field)...)
		}
	case field != "":
		return stringsAt(value.Get(key), rest)
	case value.Kind() == manifest.String:
		return []string{value.Str()}
	}
	return found
}

// transformingField returns the first field that makes a build differ from the files in dir, or "".
func transformingField(kustomization manifest.Value, dir string) string {
	isRemote := func(resource string) bool {
		_, err := os.Stat(filepath.Join(dir, resource))
		return err != nil
	}
	for field, value := range kustomization.Entries() {
		switch {
		case field == "apiVersion", field == "kind", field == "metadata", !value.IsSet():
		case value.Kind() == manifest.List && value.Len() == 0:
		case field != "resources" || slices.ContainsFunc(stringsAt(value, ""), isRemote):
			return field
		}
	}
	return ""
}
