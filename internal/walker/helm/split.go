package helm

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	release "helm.sh/helm/v4/pkg/release/v1"
	releaseutil "helm.sh/helm/v4/pkg/release/v1/util"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/document"
)

const maxOutputBytes = 64 << 20

// split cuts the text of each template into documents, and orders them as Helm does. Helm's own function takes about as
// long as the render, so it is given only the hooks and what it might refuse.
// https://github.com/helm/helm/blob/v4.3.2/pkg/release/v1/util/manifest_sorter.go
func split(texts map[string]string) ([]output, error) {
	size := 0
	for _, text := range texts {
		size += len(text)
	}
	if size > maxOutputBytes {
		return nil, fmt.Errorf("it renders more than %d MiB", maxOutputBytes>>20)
	}
	var manifests, hooks []output
	for _, template := range slices.Sorted(maps.Keys(texts)) {
		for _, text := range documentsIn(texts[template]) {
			if kind := plainKind(text); kind != "" {
				manifests = append(manifests, output{Template: template, Text: text, Kind: kind})
				continue
			}
			itsHooks, itsManifests, err := releaseutil.SortManifests(map[string]string{template: text}, nil, nil)
			if err != nil {
				return nil, err
			}
			for _, m := range itsManifests {
				manifests = append(manifests, output{Template: template, Text: m.Content, Kind: m.Head.Kind})
			}
			for _, hook := range itsHooks {
				hooks = append(hooks, output{Template: template, Text: hook.Manifest, Kind: hook.Kind, IsHook: true, IsTest: slices.Contains(hook.Events, release.HookTest)})
			}
		}
	}
	slices.SortStableFunc(manifests, inInstallOrder)
	slices.SortStableFunc(hooks, inInstallOrder)
	return append(manifests, hooks...), nil
}

// documentsIn cuts a text at the three dashes that start a line, whatever follows them.
func documentsIn(text string) []string {
	var documents []string
	for piece := range strings.SplitSeq("\n"+strings.TrimLeftFunc(text, unicode.IsSpace), "\n---") {
		documents = append(documents, piece+"\n")
	}
	last := &documents[len(documents)-1]
	*last = strings.TrimSuffix(*last, "\n")
	for i := range documents {
		documents[i] = strings.TrimLeftFunc(documents[i], unicode.IsSpace)
	}
	return slices.DeleteFunc(documents, func(text string) bool { return text == "" })
}

// plainKind returns the kind of an object that is no hook, and whose head Helm is certain to read. Otherwise it returns "".
func plainKind(text string) string {
	value, err := document.ParseValue("", []byte(text))
	metadata := value.Get("metadata")
	annotations := metadata.Get("annotations")
	if err != nil || value.Get("apiVersion").Kind() != manifest.String || metadata.Get("name").Kind() != manifest.String ||
		annotations.IsSet() && annotations.Kind() != manifest.Map {
		return ""
	}
	for key, annotation := range annotations.Entries() {
		if key == release.HookAnnotation || annotation.Kind() != manifest.String {
			return ""
		}
	}
	return value.Get("kind").Str()
}

// inInstallOrder puts the kinds that Helm knows first, and the others by name.
func inInstallOrder(a, b output) int {
	if a.Kind == b.Kind {
		return 0
	}
	position := func(kind string) int {
		if i := slices.Index(releaseutil.InstallOrder, kind); i >= 0 {
			return i
		}
		return len(releaseutil.InstallOrder)
	}
	return cmp.Or(cmp.Compare(position(a.Kind), position(b.Kind)), cmp.Compare(a.Kind, b.Kind))
}
