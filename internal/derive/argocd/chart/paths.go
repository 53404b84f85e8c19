package chart

import (
	"context"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/derive/argocd/argo"
	"github.com/manifest-audit/audit/internal/derive/argocd/repository"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/suggest"
)

// A base is a directory that relative paths start at, by its name in a repository.
type base struct {
	files *repository.Files
	dir   string
}

// A target is what the path of a values file or a file parameter names: a URL, or a name in a repository.
type target struct {
	at manifest.Field
	// what is the noun for it.
	what  string
	url   string
	files *repository.Files
	// name is clean, and starts with .. if it leaves the repository.
	name string
}

func (t target) isGlob() bool { return t.files != nil && isGlob(t.name) }

func isGlob(name string) bool { return strings.ContainsAny(name, "*?[") }

var urlScheme = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9+.-]*://`)

// resolve fails if the repository that a path leads into is not at hand. The release then has an obstacle.
// https://github.com/argoproj/argo-cd/blob/master/util/io/path/resolved.go
func (r *release) resolve(ctx context.Context, at manifest.Field, what string) (_ target, isResolved bool) {
	t := target{at: at, what: what}
	written := argo.TextOf(at.Value)
	if ref, rest, hasRef := cutRef(written); hasRef && r.hasSourcesList() {
		t.files = r.openRef(ctx, ref, t)
		t.name = path.Join(".", r.source.Expand(rest))
		return t, t.files != nil
	}
	switch name := r.source.Expand(written); {
	case urlScheme.MatchString(name):
		t.url = name
		return t, true
	case path.IsAbs(name):
		t.name = path.Join(".", name)
	default:
		t.name = path.Join(".", r.home.dir, name)
	}
	t.files = r.home.files
	return t, t.files != nil
}

// cutRef splits $REF/REST.
func cutRef(written string) (ref, rest string, hasRef bool) {
	ref, rest, _ = strings.Cut(written, "/")
	ref, hasRef = strings.CutPrefix(ref, "$")
	return ref, rest, hasRef
}

// hasSourcesList reports whether the Application uses sources. Only then does a $ at the start of a path mean a ref, and then
// it means nothing else.
func (r *release) hasSourcesList() bool {
	spec := r.source.Application.Value.Get("spec")
	return spec.Get("sources").Len() > 0 && !spec.Get("sourceHydrator").IsSet()
}

// openRef returns the repository of the source with a ref, or nil.
func (r *release) openRef(ctx context.Context, ref string, asker target) *repository.Files {
	if files, wasOpened := r.refs[ref]; wasOpened {
		return files
	}
	var files *repository.Files
	if refusal := r.refusalOfRef(ref); refusal != "" {
		r.stop(repository.PathNotFound(asker.at, asker.what, refusal))
	} else {
		source := r.source.Refs[ref]
		hasAsked := func(files *repository.Files) bool { return r.hasAsked(files, ref) }
		opened, obstacle := r.Repositories.Open(ctx, r.seen, source.Field("repoURL"), source.Field("targetRevision"), hasAsked)
		r.stop(obstacle)
		files = opened
	}
	if r.refs == nil {
		r.refs = map[string]*repository.Files{}
	}
	r.refs[ref] = files
	return files
}

// refusalOfRef completes a sentence about a path that starts with a ref which Argo CD does not take, or is "".
func (r *release) refusalOfRef(ref string) string {
	source, exists := r.source.Refs[ref]
	if !exists {
		refusal := fmt.Sprintf("starts with $%s, and no source has that ref", ref)
		if nearest := suggest.Closest(ref, slices.Sorted(maps.Keys(r.source.Refs))); nearest != "" {
			refusal += fmt.Sprintf("; did you mean $%s?", nearest)
		}
		return refusal
	}
	if argo.TextOf(source.Get("chart")) != "" {
		return "is in a source with a chart, from which Argo CD takes no files"
	}
	for _, earlier := range slices.Sorted(maps.Keys(r.refs)) {
		differ := func(key string) bool {
			return argo.TextOf(r.source.Refs[earlier].Get(key)) != argo.TextOf(source.Get(key))
		}
		if !differ("repoURL") && differ("targetRevision") {
			return fmt.Sprintf("is in the repository of $%s at another revision, which Argo CD refuses", earlier)
		}
	}
	return ""
}

// hasAsked reports whether some files hold the path of the source with a ref, or a file that any source takes from it.
func (r *release) hasAsked(files *repository.Files, ref string) bool {
	if dir := files.Path(argo.TextOf(r.source.Refs[ref].Get("path"))); dir != files.Root && files.Tree.IsDir(dir) {
		return true
	}
	isThere := func(written manifest.Value) bool {
		first, rest, hasRef := cutRef(written.Str())
		name := path.Join(".", r.source.Expand(rest))
		if !hasRef || first != ref || !isGlob(name) {
			return hasRef && first == ref && files.Tree.IsFile(files.Path(name))
		}
		matches, _ := files.Glob(name) // A pattern that is not valid has none.
		return len(matches) > 0
	}
	for _, source := range append(argo.Sources(manifest.FieldOf(r.source.Application, "spec")), r.source.Field) {
		if slices.ContainsFunc(argo.HelmFiles(source), isThere) {
			return true
		}
	}
	return false
}
