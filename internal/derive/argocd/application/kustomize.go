package application

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/manifest-audit/audit/internal/derive"
	"github.com/manifest-audit/audit/internal/derive/argocd/argo"
	"github.com/manifest-audit/audit/internal/derive/argocd/repository"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/walker/dirs"
	"github.com/manifest-audit/audit/internal/walker/helm"
	"github.com/manifest-audit/audit/internal/walker/kustomize"
	"github.com/manifest-audit/audit/internal/walker/remote"
)

// A job is the build of one source with kustomize. It can be run again after Derive has returned.
type job struct {
	refresh   *refresh
	source    *appSource
	workspace *kustomize.Workspace
	expand    func(string) string
}

// A build is what a job gave for one cluster.
type build struct {
	kustomize.Built
	cluster  helm.Cluster
	obstacle *derive.Obstacle
	reads    []string
	flags    []kustomize.Flag
	isEdited bool
}

// A buildKey holds all that a build depends on, but for what its charts ask about the cluster.
type buildKey struct {
	place
	options manifest.Value
	// expanded is what the variables make of the options.
	expanded string
}

// sharedBuilds are those of one key that are free of findings, and so hold for every Application.
type sharedBuilds struct {
	mu     sync.Mutex
	builds []*build
}

// kustomize builds a source that is a kustomization.
func (r *refresh) kustomize(ctx context.Context, s *appSource) (output, error) {
	detached := *r
	detached.seen = nil
	j := &job{refresh: &detached, source: s, workspace: r.workspace(s.files), expand: r.expander(s)}
	options := s.Get("kustomize")
	shared := r.builds.Get(buildKey{place{s.files, s.dir}, options, j.expandedOptions()}, func() *sharedBuilds { return new(sharedBuilds) })
	b, isShared, err := shared.get(ctx, j, asTold(options, r.seen.Capabilities(r.cluster)))
	if err != nil {
		return output{}, err
	}
	if b.HasCharts() {
		r.seen.Requires(r.cluster, func(later helm.Cluster) bool { return b.HoldsFor(asTold(options, later)) })
	}
	out := output{reads: b.reads, flags: b.flags}
	if b.obstacle != nil {
		out.obstacles = []*derive.Obstacle{b.obstacle}
		if !b.Failed {
			out.Input = copied(b.Input)
			out.Problems = slices.DeleteFunc(slices.Clone(out.Problems), isFailure)
		}
		return out, nil
	}
	out.Input = copied(b.Input)
	if isShared && b.isEdited {
		out.locateIn(j.again(ctx, b))
	}
	return out, nil
}

func (b *Builder) workspace(files *repository.Files) *kustomize.Workspace {
	return b.workspaces.Get(files, func() *kustomize.Workspace {
		contentOf := func(path string) *remote.Content {
			if dirs.Contains(files.Root, path) {
				return files.Content
			}
			return nil
		}
		argoCD := kustomize.Controller{Name: "Argo CD", TellsVersion: true, BuildsOutdated: true}
		return kustomize.NewWorkspace(argoCD, files.Tree, contentOf, b.Repositories.Remotes)
	})
}

// asTold returns what charts are told about a cluster, given a source's options.
func asTold(options manifest.Value, cluster helm.Cluster) helm.Cluster {
	cluster.KubeVersion = cmp.Or(options.Get("kubeVersion").Str(), cluster.KubeVersion)
	if apis := options.Get("apiVersions"); apis.Len() > 0 {
		cluster.CustomAPIs = nil
		for _, api := range apis.Items() {
			cluster.CustomAPIs = append(cluster.CustomAPIs, api.Text())
		}
	}
	return cluster
}

// get runs the job unless a build holds for it.
func (s *sharedBuilds) get(ctx context.Context, j *job, cluster helm.Cluster) (b *build, isShared bool, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if i := slices.IndexFunc(s.builds, func(b *build) bool { return b.HoldsFor(cluster) }); i >= 0 {
		return s.builds[i], true, nil
	}
	if b, err = j.run(ctx, cluster); err != nil || !j.canShare(b) {
		return b, false, err
	}
	s.builds = append(s.builds, b)
	return b, true, nil
}

// canShare reports whether the Application shows in a build only as the place of its edits.
func (j *job) canShare(b *build) bool {
	own := j.refresh.app.Origin.Start().File
	return b.obstacle == nil && len(b.Problems)+len(b.Gaps) == 0 && !j.source.files.IsElsewhere() &&
		!slices.ContainsFunc(b.Objects, func(o *manifest.Object) bool { return o.Origin.Start().File == own })
}

func (j *job) run(ctx context.Context, cluster helm.Cluster) (*build, error) {
	s, path := j.source, j.source.at()
	draft := j.workspace.Draft(s.dir, path)
	if draft == nil {
		return &build{obstacle: j.refresh.failure(path, "it has kustomize options, and %q has no kustomization file", path.Text())}, nil
	}
	b := &build{cluster: cluster, obstacle: j.edit(draft)}
	k := draft.Finish()
	if b.obstacle == nil {
		var err error
		if b.Built, err = k.BuildFor(ctx, cluster); err != nil {
			return nil, err
		}
		if b.obstacle, err = j.failure(ctx, k, b); err != nil {
			return nil, err
		}
	}
	b.isEdited = k.IsEdited()
	b.flags = k.Flags()
	reads := slices.Concat(k.Files(), k.Charts())
	if b.obstacle != nil {
		b.obstacle.Problem.Digest = manifest.Digest(k.Digest(), s.Get("kustomize").String())
		reads = append(reads, k.Dir)
	}
	b.reads = s.files.Own(reads...)
	return b, nil
}

func isFailure(p manifest.Problem) bool { return p.Rule == manifest.RuleBuildFailed }

// failure returns the obstacle among the problems of a build, if any.
func (j *job) failure(ctx context.Context, k *kustomize.Kustomization, b *build) (*derive.Obstacle, error) {
	i := slices.IndexFunc(b.Problems, isFailure)
	if i < 0 {
		return nil, nil
	}
	path := j.source.at()
	if unseen := j.source.files.Unseen(path, k.Named()...); unseen != nil {
		return unseen, nil
	}
	p := b.Problems[i]
	p.Object = j.refresh.app
	p.Help = failureHelp
	// Where no line explains the failure, the edits are to blame if the kustomization builds without them.
	if isUnexplained := p.Location.Line == 1 && p.Location.Column == 0; isUnexplained && k.IsEdited() {
		unedited, err := j.workspace.Draft(j.source.dir, path).Finish().BuildFor(ctx, b.cluster)
		if err != nil {
			return nil, err
		}
		if !unedited.Failed {
			p.Location = j.source.Field("kustomize").Locate()
			p.Location.Excerpt = "" // On one line, it may hold the patch of a Secret.
		}
	}
	return &derive.Obstacle{Problem: p, Reason: manifest.GapBuildFailed}, nil
}

// expandedOptions stands for each text of the options in which variables are filled in.
func (j *job) expandedOptions() string {
	options := j.source.Get("kustomize")
	if !options.MayContain("$") {
		return ""
	}
	var texts []string
	for _, image := range options.Get("images").Items() {
		texts = append(texts, j.expand(argo.TextOf(image)))
	}
	for _, key := range []string{"commonLabels", "commonAnnotations"} {
		for _, value := range options.Get(key).Entries() {
			texts = append(texts, j.expand(argo.TextOf(value)))
		}
	}
	return manifest.Digest(texts...)
}

// again returns a function that repeats a shared build with this Application's own edits, on first use. The workers have
// its answers already.
func (j *job) again(ctx context.Context, shared *build) func() *build {
	ctx = context.WithoutCancel(ctx)
	return sync.OnceValue(func() *build {
		own, err := j.run(ctx, shared.cluster)
		if err != nil || len(own.Objects) != len(shared.Objects) {
			return shared
		}
		return own
	})
}

// locateIn has an output that was shared take its places from the Application's own build, and only when one is wanted.
func (out *output) locateIn(own func() *build) {
	for i, o := range out.Objects {
		o.Origin = &deferredOrigin{manifest.Relayed{Origin: o.Origin}, own, i}
	}
	out.flags = slices.Clone(out.flags)
	for i := range out.flags {
		out.flags[i].Locate = func() manifest.Location { return own().flags[i].Locate() }
	}
}

// A deferredOrigin is that of one object of a build which has yet to run.
type deferredOrigin struct {
	manifest.Relayed
	build func() *build
	index int
}

func (o *deferredOrigin) Locate(spot manifest.Spot) manifest.Location {
	return o.build().Objects[o.index].Origin.Locate(spot)
}

func (o *deferredOrigin) IsRemote(spot manifest.Spot) bool {
	return o.build().Objects[o.index].IsRemoteAt(spot)
}
