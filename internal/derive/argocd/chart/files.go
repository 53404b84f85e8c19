package chart

import (
	"context"
	"errors"
	"io/fs"
	"strings"

	"github.com/manifest-audit/audit/internal/derive/argocd/repository"
	"github.com/manifest-audit/audit/internal/walker/helm"
	"github.com/manifest-audit/audit/internal/walker/remote"
	"github.com/manifest-audit/audit/internal/walker/source"
)

// readValuesFiles adds the layers of valueFiles. A file counts at its first place, and one that is listed by name only where
// it is so listed.
func (r *release) readValuesFiles(ctx context.Context) {
	var targets []target
	listed, taken := map[string]bool{}, map[string]bool{}
	for item := range r.options.Field("valueFiles").Elements() {
		if t, isResolved := r.resolve(ctx, item, "values file"); isResolved {
			targets = append(targets, t)
			listed[t.identity()] = !t.isGlob()
		}
	}
	mayBeMissing := r.options.Get("ignoreMissingValueFiles").IsTrue()
	for _, t := range targets {
		for _, file := range r.expand(t, mayBeMissing) {
			id := file.identity()
			if taken[id] || t.isGlob() && listed[id] {
				continue
			}
			taken[id] = true
			if layer, isRead := r.read(file, mayBeMissing); isRead {
				r.add(layer, t.at)
				r.noteEncrypted(layer, t.at)
			}
		}
	}
}

// identity is the same for all ways to name one file.
func (t target) identity() string {
	if t.files == nil {
		return t.url
	}
	return t.files.Tree.RealPath(t.files.Path(t.name))
}

// expand returns the matches of a glob, and any other target itself.
func (r *release) expand(t target, mayBeMissing bool) []target {
	if !t.isGlob() || strings.HasPrefix(t.name, "../") {
		return []target{t}
	}
	matches, err := t.files.Glob(t.name)
	// A submodule that is not checked out may hold matches.
	fixed := t.name[:strings.LastIndex(t.name[:strings.IndexAny(t.name, "*?[{")], "/")+1]
	switch unseen := t.files.Unseen(t.at, t.files.Path(fixed)); {
	case err != nil:
		r.stop(repository.PathNotFound(t.at, t.what, "is not a valid pattern"))
	case len(matches) > 0:
	case unseen != nil:
		r.stop(unseen)
	case !mayBeMissing:
		r.stop(repository.PathNotFound(t.at, t.what, "matches no file in "+t.files.Label()))
	}
	files := make([]target, len(matches))
	for i, match := range matches {
		files[i] = t
		files[i].name = t.files.Name(match)
	}
	return files
}

// read returns the text of one file. If it fails, the release has an obstacle or goes without the file.
func (r *release) read(t target, mayBeMissing bool) (_ helm.Layer, isRead bool) {
	if t.files == nil {
		return r.readURL(t)
	}
	file := t.files.Path(t.name)
	layer, err := r.library.ReadLayer(t.files.Tree, file)
	if err == nil || errors.Is(err, source.ErrTooLarge) {
		r.Reads = append(r.Reads, t.files.Own(layer.Path)...)
	}
	switch {
	case err == nil:
		layer.Content = t.files.Content
		return layer, true
	case mayBeMissing && errors.Is(err, fs.ErrNotExist):
		r.stop(t.files.Unseen(t.at, file))
	case t.files.Tree.IsFile(file) && t.files.Unseen(t.at, file) == nil:
		r.stop(repository.PathNotFound(t.at, t.what, source.Explain(err)))
	default:
		r.stop(t.files.NotFound(t.at, t.what, file))
	}
	return helm.Layer{}, false
}

// readURL goes without a file that only a plugin of Helm can read, such as secrets://values.yaml.
// https://argo-cd.readthedocs.io/en/stable/user-guide/helm/#helm-plugins
func (r *release) readURL(t target) (_ helm.Layer, isRead bool) {
	if !remote.IsFileReference(t.url) {
		r.cannotSee(t.at)
		return helm.Layer{}, false
	}
	content, obstacle := r.Repositories.Remote(r.seen, t.at, remote.Request{Kind: remote.File, URL: t.url})
	if obstacle != nil {
		r.stop(obstacle)
		return helm.Layer{}, false
	}
	layer, err := r.library.ReadLayer(content.Tree, content.Path)
	if err != nil {
		r.stop(repository.PathNotFound(t.at, t.what, source.Explain(err)))
		return helm.Layer{}, false
	}
	if !content.IsElsewhere {
		r.Reads = append(r.Reads, layer.Path)
	}
	layer.Content = content
	return layer, true
}
