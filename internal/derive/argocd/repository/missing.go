package repository

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/derive"
	"github.com/manifest-audit/audit/internal/derive/argocd/argo"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/suggest"
	"github.com/manifest-audit/audit/internal/walker/kustomize"
	"github.com/manifest-audit/audit/internal/walker/remote"
	"github.com/manifest-audit/audit/internal/walker/source"
)

// Directory returns the real path that a source's path names. See BlindSpot for what may be missing in it.
// https://github.com/argoproj/argo-cd/blob/master/util/app/path/path.go
func (f *Files) Directory(at manifest.Field) (string, *derive.Obstacle) {
	name := argo.TextOf(at.Value)
	if path.IsAbs(name) {
		return "", PathNotFound(at, "path", "is absolute; write it from the top of the repository, with no slash in front")
	}
	if !f.Tree.IsDir(f.Path(name)) {
		return "", f.NotFound(at, "path", f.Path(name))
	}
	if obstacle := f.Unseen(at, f.Path(name)); obstacle != nil {
		return "", obstacle
	}
	return f.Tree.RealPath(f.Path(name)), nil
}

// NotFound is the obstacle of a path of Tree that does not exist, or is not of the type that is wanted. At names it, and
// what says what it was to be, such as "values file". It is no mistake if only this checkout lacks it.
func (f *Files) NotFound(at manifest.Field, what, absolute string) *derive.Obstacle {
	if obstacle := f.Unseen(at, absolute); obstacle != nil {
		return obstacle
	}
	info, err := f.Tree.Stat(absolute)
	_, hasCause := errors.AsType[*source.Absent](err)
	switch {
	case err == nil && info.IsDir():
		return PathNotFound(at, what, "is a directory, not a file")
	case err == nil:
		return PathNotFound(at, what, "is a file, not a directory")
	case IsUnknownAt(at) && IsUnknown(absolute):
		return argo.NotFollowed(at, fmt.Sprintf("its %s is not known", what))
	case errors.Is(err, source.ErrOutsideSource):
		return PathNotFound(at, what, "leads outside "+f.Label())
	case hasCause || !errors.Is(err, fs.ErrNotExist):
		return PathNotFound(at, what, source.Explain(err))
	}
	return PathNotFound(at, what, "is not in "+f.Label()+f.hint(at.Text(), f.Tree.RealPath(absolute)))
}

// PathNotFound is the obstacle of a path that Argo CD refuses. The predicate completes a sentence about it.
func PathNotFound(at manifest.Field, what, predicate string) *derive.Obstacle {
	written := at.Text()
	if strings.Contains(written, "://") {
		written = remote.Printable(written)
	}
	return derive.Mistake(argo.RulePathNotFound, at, "the %s %q of %s %s", what, written, at.Object.Label(), predicate)
}

// hint suggests a path as it would be written, if the way exists but for a slip in one step.
func (f *Files) hint(written, resolved string) string {
	dir, rest := f.clone.root.descend(f.clone.nameOf(resolved))
	return suggest.Path(written, rest, dir.names(), func(name string) bool {
		e, rest := dir.descend(name)
		return rest == "" && e.absent() == ""
	})
}

// Unseen returns the obstacle of an owner that needs paths of Tree, if one of them is missing only from this checkout: it
// is in a submodule that is not checked out, or a sparse checkout leaves it out.
func (f *Files) Unseen(at manifest.Field, paths ...string) *derive.Obstacle {
	if f.clone.isWhole {
		return nil
	}
	for _, absolute := range paths {
		e, rest := f.clone.root.descend(f.clone.nameOf(f.Tree.RealPath(absolute)))
		if e.unseen != "" && (rest == "" || e.unseen == notCheckedOut) {
			return f.notFollowed(at, e)
		}
	}
	return nil
}

// BlindSpot is Unseen for all that is below a real directory which is read whole, so that nothing would miss a manifest.
// It does not look below a kustomization, which says what is read, if that is to be built.
func (f *Files) BlindSpot(at manifest.Field, dir string, buildsKustomizations bool) *derive.Obstacle {
	if f.clone.isWhole {
		return nil
	}
	top, rest := f.clone.root.descend(f.clone.nameOf(dir))
	if e := top.blindSpot(buildsKustomizations); e != nil && rest == "" {
		return f.notFollowed(at, e)
	}
	return nil
}

func (e *entry) blindSpot(buildsKustomizations bool) *entry {
	isManifest := slices.Contains([]string{".yaml", ".yml", ".json", ".tpl", ".tgz"}, path.Ext(e.path))
	if e.unseen == notCheckedOut || e.unseen != "" && isManifest {
		return e
	}
	names := e.names()
	if buildsKustomizations && slices.ContainsFunc(names, kustomize.IsFileName) {
		return nil
	}
	for _, name := range names {
		if found := e.entries()[name].blindSpot(buildsKustomizations); found != nil {
			return found
		}
	}
	return nil
}

func (f *Files) notFollowed(at manifest.Field, e *entry) *derive.Obstacle {
	return argo.NotFollowed(at, f.clone.nameOf(e.path)+" "+e.unseen)
}
