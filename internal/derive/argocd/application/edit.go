package application

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/api/pkg/util"

	"github.com/manifest-audit/audit/internal/derive"
	"github.com/manifest-audit/audit/internal/derive/argocd/argo"
	"github.com/manifest-audit/audit/internal/derive/argocd/repository"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/walker/helm"
	"github.com/manifest-audit/audit/internal/walker/kustomize"
	"github.com/manifest-audit/audit/internal/walker/remote"
)

// An editor does to a kustomization what the `kustomize edit` commands of Argo CD do.
// https://github.com/argoproj/argo-cd/blob/master/util/kustomize/kustomize.go
// https://github.com/kubernetes-sigs/kustomize/tree/kustomize/v5.8.1/kustomize/commands/edit
type editor struct {
	*job
	draft   *kustomize.Draft
	options manifest.Field
}

// edit makes each edit that can be made, and returns the obstacle of the first other one, if any.
func (j *job) edit(draft *kustomize.Draft) *derive.Obstacle {
	e := editor{j, draft, j.source.Field("kustomize")}
	for _, name := range []string{"namePrefix", "nameSuffix", "namespace"} {
		if has(e.options, name) {
			draft.Set(manifest.Path{name}, e.options.Field(name))
		}
	}
	draft.Append("patches", slices.Collect(e.options.Field("patches").Elements())...)
	return cmp.Or(e.invalidVersion(), e.setImages(), e.setReplicas(), e.addLabels(), e.addAnnotations(), e.addComponents())
}

func (e editor) invalidVersion() *derive.Obstacle {
	if version := e.options.Field("kubeVersion"); version.Str() != "" && !helm.IsKubeVersion(version.Str()) {
		return e.refresh.failure(version, "%q is no version of Kubernetes", version.Str())
	}
	return nil
}

// madeFrom returns a value that is located wholly at the field that it was made from.
func madeFrom(field manifest.Field, value any) manifest.Field {
	return manifest.FieldOf(&manifest.Object{Value: valueOf(value), Origin: field.Origin()})
}

// byName returns the first entry of each name in some lists of the kustomization.
func (e editor) byName(lists ...string) map[string]manifest.Field {
	entries := map[string]manifest.Field{}
	for _, list := range lists {
		for entry := range e.draft.Field(list).Elements() {
			if name := entry.Get("name").Text(); !entries[name].IsSet() {
				entries[name] = entry
			}
		}
	}
	return entries
}

// replace writes a list anew, in the order of the names. Of images, one may rename what a later one matches.
func (e editor) replace(list string, entries map[string]manifest.Field) {
	e.remove(list)
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		e.draft.Append(list, entries[name])
	}
}

func (e editor) remove(list string) {
	none := e.options
	none.Value = manifest.Value{}
	e.draft.Set(manifest.Path{list}, none)
}

func (e editor) setImages() *derive.Obstacle {
	given := e.options.Field("images")
	if given.Len() == 0 {
		return nil
	}
	written := e.byName("images", "imageTags")
	entries := maps.Clone(written)
	for image := range given.Elements() {
		text := e.expand(argo.TextOf(image.Value))
		old, reference, renames := strings.Cut(text, "=")
		if !renames {
			old, reference = "", text
		}
		name, tag, digest := util.SplitImageName(reference)
		if name == text {
			return e.refresh.failure(image, "the image %q sets nothing; write NAME:TAG, NAME@DIGEST or OLD=NEW", text)
		}
		parts := map[string]string{"newTag": tag, "digest": digest}
		if old != "" {
			name, parts["newName"] = old, name
		}
		entry := map[string]any{"name": name}
		for key, part := range parts {
			// A star keeps what the kustomization has.
			if part == "*" {
				part = written[name].Get(key).Str()
			}
			if part != "" {
				entry[key] = part
			}
		}
		entries[name] = madeFrom(image, entry)
	}
	e.remove("imageTags")
	e.replace("images", entries)
	return nil
}

func (e editor) setReplicas() *derive.Obstacle {
	given := e.options.Field("replicas")
	if given.Len() == 0 {
		return nil
	}
	entries := e.byName("replicas")
	for replica := range given.Elements() {
		text := cmp.Or(argo.TextOf(replica.Get("count")), "0")
		count, err := strconv.Atoi(text)
		switch {
		case repository.IsUnknownAt(replica.Field("count")):
			return argo.NotFollowed(replica.Field("count"), "a count of its replicas is not known")
		case err != nil || replica.Get("count").Kind() >= manifest.String && text != replica.Get("count").Str():
			return e.refresh.failure(replica.Field("count"), "the count of replicas %s is no whole number", replica.Get("count"))
		}
		name := argo.TextOf(replica.Get("name"))
		replica.Value = valueOf(map[string]any{"name": name, "count": count})
		entries[name] = replica
	}
	e.replace("replicas", entries)
	return nil
}

func (e editor) addLabels() *derive.Obstacle {
	labels, inTemplates := e.options.Field("commonLabels"), e.options.Get("labelIncludeTemplates").IsTrue()
	switch withoutSelector := e.options.Get("labelWithoutSelector").IsTrue(); {
	case labels.Len() == 0:
		return nil
	case !withoutSelector && inTemplates:
		return e.refresh.failure(e.options.Field("labelIncludeTemplates"), "kustomize takes labelIncludeTemplates only with labelWithoutSelector")
	case !withoutSelector:
		return e.addPairs(manifest.Path{"commonLabels"}, labels, "forceCommonLabels", e.expand)
	}
	// They join the first entry that reaches as far.
	index := slices.IndexFunc(slices.Collect(e.draft.Field("labels").Elements()), func(entry manifest.Field) bool {
		return !entry.Get("includeSelectors").IsTrue() && entry.Get("includeTemplates").IsTrue() == inTemplates
	})
	if index < 0 {
		index = e.draft.Get("labels").Len()
		e.draft.Append("labels", madeFrom(labels, map[string]any{"includeTemplates": inTemplates}))
	}
	return e.addPairs(manifest.Path{"labels", index, "pairs"}, labels, "forceCommonLabels", e.expand)
}

func (e editor) addAnnotations() *derive.Obstacle {
	expand := func(text string) string { return text }
	if e.options.Get("commonAnnotationsEnvsubst").IsTrue() {
		expand = e.expand
	}
	return e.addPairs(manifest.Path{"commonAnnotations"}, e.options.Field("commonAnnotations"), "forceCommonAnnotations", expand)
}

// addPairs adds to a mapping of the kustomization. Force names the option that lets a pair replace one.
func (e editor) addPairs(to manifest.Path, pairs manifest.Field, force string, expand func(string) string) *derive.Obstacle {
	written := e.draft.Field(to[0].(string)).Field(to[1:]...)
	for key := range pairs.Entries() {
		pair := pairs.Field(key)
		if taken := written.Field(key); taken.IsSet() && !e.options.Get(force).IsTrue() {
			obstacle := e.refresh.failure(pair, "its kustomization has %q under %s already; set %s to replace it", key, to[0], force)
			obstacle.Problem.Related = []manifest.Related{{Message: "the kustomization's own", Location: e.source.inRepository(taken.Locate())}}
			return obstacle
		}
		text := expand(argo.TextOf(pair.Value))
		if len(text) >= 2 && strings.HasPrefix(text, `"`) && strings.HasSuffix(text, `"`) {
			text = text[1 : len(text)-1]
		}
		pair.Value = manifest.StringValue(text)
		e.draft.Set(to.With(key), pair)
	}
	return nil
}

func (e editor) addComponents() *derive.Obstacle {
	var obstacles []*derive.Obstacle
	for component := range e.options.Field("components").Elements() {
		names, obstacle := e.findComponents(component)
		obstacles = append(obstacles, obstacle)
		for _, name := range names {
			isListed := func(entry manifest.Field) bool { return entry.Text() == name }
			if !slices.ContainsFunc(slices.Collect(e.draft.Field("components").Elements()), isListed) {
				e.draft.Append("components", madeFrom(component, name))
			}
		}
	}
	return cmp.Or(obstacles...)
}

// findComponents returns the entries that an item of components stands for. With ignoreMissingComponents Argo CD looks
// for a file of its very name, and so drops a URL and a pattern too.
func (e editor) findComponents(component manifest.Field) ([]string, *derive.Obstacle) {
	files, name := e.source.files, argo.TextOf(component.Value)
	path := filepath.Join(e.source.dir, filepath.FromSlash(name))
	switch _, err := files.Tree.Stat(path); {
	case err == nil && !filepath.IsAbs(name):
		return []string{name}, nil
	case e.options.Get("ignoreMissingComponents").IsTrue() && !repository.IsUnknownAt(component):
		return nil, files.Unseen(component, path)
	case remote.IsReference(name):
		return []string{name}, nil
	case filepath.IsAbs(name):
		return nil, repository.PathNotFound(component, "component", "is absolute; write it from the source's path")
	}
	pattern, _ := filepath.Rel(files.Root, path)                         // Both are absolute.
	matches, _ := files.Tree.Glob(files.Root, filepath.ToSlash(pattern)) // What is no pattern matches nothing.
	if len(matches) == 0 {
		return nil, files.NotFound(component, "component", path)
	}
	for i, match := range matches {
		relative, _ := filepath.Rel(e.source.dir, match) // Both are absolute.
		matches[i] = filepath.ToSlash(relative)
	}
	return matches, nil
}
