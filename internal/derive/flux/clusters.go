package flux

import (
	"context"
	"slices"

	"github.com/manifest-audit/audit/internal/derive"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/walker"
)

// Cluster is a target, with the other clusters that a kubeConfig in it leads to.
type Cluster struct {
	walker.Cluster
	// Others are each named after the Secret or ConfigMap of the kubeConfig.
	Others []walker.Cluster
}

// Clusters returns that of each entry. Several are named by their directories.
func (r *Repository) Clusters() []Cluster {
	after := r.Common.Together()
	after.Objects = append(after.Objects, r.Context...)
	clusters := make([]Cluster, len(r.Entries))
	for i, e := range r.Entries {
		before := e.walked.Together()
		before.First = e.Name
		clusters[i] = assemble(before, e.outcome, after)
		clusters[i].Followed = true
		clusters[i].Entry = e.Name
		if len(r.Entries) > 1 {
			clusters[i].Part = e.Name
			clusters[i].Input.MayBeEmpty = true
		}
	}
	return clusters
}

// FollowPartial follows the Flux objects of paths that hold no entry. Divide makes clusters of what was found, and is
// called again after files that following reads were taken from that.
func (f *Follower) FollowPartial(ctx context.Context, found *walker.Found, divide func() []walker.Cluster) ([]Cluster, error) {
	for {
		var clusters []Cluster
		var outcomes []derive.Outcome
		read := walker.PathSet{}
		for _, walked := range divide() {
			objects := walked.Input.Objects
			if !slices.ContainsFunc(objects, isOwner) {
				clusters = append(clusters, Cluster{Cluster: walked})
				continue
			}
			s := setting{sources: f.sourcesFor(f.start(), askedPaths(objects)...)}
			outcome, err := f.follow(ctx, s, derive.Start{Objects: objects, Skips: IsDumpAmong(objects)}, nil)
			if err != nil {
				return nil, err
			}
			outcomes = append(outcomes, outcome)
			read.Add(outcome.Reads()...)
			cluster := assemble(walked.Input, outcome, manifest.Input{})
			cluster.Part = walked.Part
			clusters = append(clusters, cluster)
		}
		// A file that deploys itself is still where its target starts.
		isTaken := func(part walker.Part) bool { return read.HasPart(part) && !f.startsFollowing(part) }
		if len(read) == 0 || found.Take(isTaken).IsEmpty() {
			for _, outcome := range outcomes {
				outcome.AskFor(f.Remotes)
			}
			return clusters, nil
		}
	}
}

// startsFollowing reports whether a part is a named file with an owner in it.
func (f *Follower) startsFollowing(part walker.Part) bool {
	return slices.Contains(f.Listing.Named(), part.Path) && slices.ContainsFunc(part.Input.Objects, isOwner)
}

// start returns the real path of the first file or directory that the user gave, or else the working directory's.
func (f *Follower) start() string {
	for _, named := range f.Listing.Named() {
		if named != walker.StdinPath && (f.Tree.From(named).IsDir(named) || f.Tree.From(named).IsFile(named)) {
			return named
		}
	}
	return f.Tree.RealPath(".")
}

// assemble puts what a target deploys between the inputs that give way to it and those that replace it.
func assemble(before manifest.Input, outcome derive.Outcome, after manifest.Input) Cluster {
	var c Cluster
	c.Input.Append(before)
	files := c.Input.Files + len(outcome.Reads())
	byOwner := func(a, b derive.Result) int { return derive.CompareOwners(a.Parent, b.Parent) }
	for _, result := range slices.SortedStableFunc(slices.Values(outcome.Results), byOwner) {
		in := c.inputOf(result.Destination)
		in.Append(result.Input)
		in.Files = 0
	}
	c.Input.Files = files
	c.Input.Append(after)
	c.Input.Objects = outcome.MarkFollowed("", WithoutTwins(c.Input.Objects))
	c.Input.MayBeEmpty = c.Input.MayBeEmpty || len(c.Others)+len(c.Input.Gaps) > 0
	for i := range c.Others {
		other := &c.Others[i]
		other.Input.Objects = outcome.MarkFollowed(other.Part, WithoutTwins(other.Input.Objects))
	}
	return c
}

func (c *Cluster) inputOf(destination string) *manifest.Input {
	if destination == "" {
		return &c.Input
	}
	i := slices.IndexFunc(c.Others, func(other walker.Cluster) bool { return other.Part == destination })
	if i < 0 {
		i = len(c.Others)
		c.Others = append(c.Others, walker.Cluster{Part: destination, Followed: true, Input: manifest.Input{MayBeEmpty: true}})
	}
	return &c.Others[i].Input
}
