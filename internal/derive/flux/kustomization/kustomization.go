// Package kustomization builds a Flux Kustomization as kustomize-controller does.
// https://github.com/fluxcd/kustomize-controller/blob/main/internal/controller/kustomization_controller.go
package kustomization

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/manifest-audit/audit/internal/derive"
	"github.com/manifest-audit/audit/internal/derive/flux/artifact"
	"github.com/manifest-audit/audit/internal/derive/flux/toolkit"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/parallel/once"
	"github.com/manifest-audit/audit/internal/walker/kustomize"
)

// Deriver follows the Kustomizations of one target.
type Deriver struct {
	Sources *artifact.Sources
	// IsWhole says that the target is all of its cluster. The clusters that a kubeConfig leads to never are.
	IsWhole bool

	workspaces once.Map[workspaceKey, *kustomize.Workspace]
}

type workspaceKey struct {
	files    *artifact.Files
	decrypts bool
}

// Types implements derive.Deriver.
func (*Deriver) Types() []string { return []string{toolkit.Kustomization} }

// A reconciliation is the work on one Kustomization.
type reconciliation struct {
	owner   *manifest.Object
	spec    manifest.Field
	seen    *derive.Lookup
	isWhole bool
}

// Derive implements derive.Deriver.
func (d *Deriver) Derive(ctx context.Context, owner *manifest.Object, seen *derive.Lookup) (derive.Result, error) {
	r := &reconciliation{owner: owner, spec: manifest.FieldOf(owner, "spec"), seen: seen, isWhole: d.IsWhole && seen.Cluster() == ""}
	ref, path := r.spec.Field("sourceRef"), r.spec.Field("path")
	if !ref.IsSet() {
		return r.withoutSource(), nil
	}
	if unknown := firstUnknown(ref.Field("kind"), ref.Field("namespace"), ref.Field("name")); unknown != nil {
		return r.stopped(unknown), nil
	}
	files, obstacle := d.Sources.Open(ctx, seen, toolkit.SourceReference(ref), path.Text())
	if obstacle != nil {
		return r.stopped(obstacle), nil
	}
	dir := files.Path(path.Text())
	result, err := r.deploy(ctx, files, d.workspace(files, r.decrypts()), dir)
	if files.IsRepository {
		originals := files.Originals(files.Tree.RealPath(dir))
		result.Dirs = originals[:min(len(originals), 1)]
	}
	return result, err
}

func (d *Deriver) workspace(files *artifact.Files, decrypts bool) *kustomize.Workspace {
	return d.workspaces.Get(workspaceKey{files, decrypts}, func() *kustomize.Workspace {
		flux := kustomize.Controller{Name: "Flux", Generates: true, IsLenient: true, BuiltinsOnly: true, Decrypts: decrypts}
		return kustomize.NewWorkspace(flux, files.Tree, files.ContentOf, d.Sources.Remotes)
	})
}

// deploy returns what the Kustomization makes of a directory of its source.
func (r *reconciliation) deploy(ctx context.Context, files *artifact.Files, workspace *kustomize.Workspace, dir string) (derive.Result, error) {
	path := r.spec.Field("path")
	if unknown := firstUnknown(path); unknown != nil {
		return r.stopped(unknown), nil
	}
	if !files.Tree.IsDir(dir) {
		return r.stopped(files.NotFound(path, "path", dir)), nil
	}
	draft := workspace.Draft(dir, path)
	r.edit(draft)
	obstacle := r.addComponents(draft, files, dir)
	k := draft.Finish()
	if obstacle == nil {
		obstacle = firstUnknown(r.spec.Field("targetNamespace"))
	}
	var result derive.Result
	if obstacle == nil {
		var err error
		if result, obstacle, err = r.build(ctx, k); err != nil {
			return derive.Result{}, err
		}
	}
	if obstacle != nil && obstacle.Problem.Rule == manifest.RuleBuildFailed {
		obstacle = cmp.Or(files.Unseen(path, k.Named()...), obstacle)
	}
	reads := k.Files()
	if obstacle != nil {
		// A build that only moved hides the same.
		obstacle.Problem.Digest = manifest.Digest(k.Digest(), r.spec.With(manifest.Path{"path"}, manifest.Value{}).String())
		result = r.stopped(obstacle)
		reads = append(reads, k.Dir)
	}
	result.Reads = files.Originals(reads...)
	return result, nil
}

// stopped returns the result of a Kustomization that yields nothing.
func (r *reconciliation) stopped(obstacle *derive.Obstacle) derive.Result {
	// The gap stands for all that was looked up, so that a comparison notices an edit to a variable.
	for item := range r.spec.Field("postBuild", "substituteFrom").Elements() {
		r.seen.Get(item.Get("kind").Text(), r.owner.Namespace, item.Get("name").Text())
	}
	return toolkit.Stopped(obstacle, r.owner, r.spec.Get("targetNamespace").Str())
}

// withoutSource is a mistake only in a whole cluster. Elsewhere a parent may patch the source in.
func (r *reconciliation) withoutSource() derive.Result {
	result := r.stopped(derive.Mistake(toolkit.RuleInvalidObject, r.spec, "%s has no sourceRef", r.owner.Label()))
	if !r.isWhole {
		result.Problems = nil
		result.Gaps[0].Reason = manifest.GapNotFollowed
		result.Gaps[0].Reported = false
	}
	return result
}

// firstUnknown returns the obstacle of the first field that holds a variable or is encrypted, or nil.
func firstUnknown(fields ...manifest.Field) *derive.Obstacle {
	i := slices.IndexFunc(fields, func(f manifest.Field) bool { return manifest.IsPlaceholder(f.Str()) })
	if i < 0 {
		return nil
	}
	return unknownAt(fields[i])
}

func unknownAt(field manifest.Field) *derive.Obstacle {
	return toolkit.NotFollowed(field, fmt.Sprintf("%s holds a value that is not known", field.Path))
}
