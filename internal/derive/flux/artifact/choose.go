package artifact

import (
	"context"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/derive"
	"github.com/manifest-audit/audit/internal/derive/flux/toolkit"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/walker/remote"
)

// isStored reports whether a reference is to a source whose files are kept at an address.
func isStored(r toolkit.Reference) bool {
	return r.Type == toolkit.GitRepository || r.Type == toolkit.OCIRepository || r.Type == toolkit.Bucket
}

func isUnknown(r toolkit.Reference) bool {
	return slices.ContainsFunc([]string{r.Type, r.Namespace, r.Name}, manifest.IsPlaceholder)
}

// choose decides where a source's files are: in a stand-in, in this repository or in a remote. The object is nil unless it
// is in the target.
func (o *opening) choose(ctx context.Context, reference toolkit.Reference, object *manifest.Object, asked []string) (*layout, *derive.Obstacle) {
	request := o.requestFor(reference.Identity, object)
	isGit := reference.Type == toolkit.GitRepository
	if content := o.Remotes.StandIn(request); content != nil {
		return o.remote(ctx, content), nil
	}
	isSystem := reference.Namespace == toolkit.System && reference.Name == toolkit.System
	switch {
	case reference.Identity == o.Entry,
		(object == nil || isSystem) && o.hasAny(asked),
		object != nil && isGit && o.isCheckedOut(ctx, request):
		return o.repository(ctx, o.Root, isGit), nil
	case object == nil:
		return nil, o.notFollowed("is not in the target")
	case reference.Type == toolkit.Bucket:
		return nil, o.notFollowed("is a bucket, and none is fetched; name a copy with --source " + remote.Printable(request.URL) + "=PATH")
	case request.URL == "":
		return nil, o.notFollowed("has no URL")
	case manifest.IsPlaceholder(request.URL):
		return nil, o.notFollowed("has a URL that is not known")
	case slices.ContainsFunc([]string{request.Revision.Text, request.Filter, request.MediaType}, manifest.IsPlaceholder):
		return nil, o.notFollowed("asks for a revision that is not known")
	case derive.HoldsSecret(request, object):
		return nil, o.notFollowed(derive.SecretInRequest)
	}
	content, missing := o.seen.Open(o.Remotes, request)
	if missing != nil {
		return nil, derive.NotFetched(o.at, missing)
	}
	return o.remote(ctx, content), nil
}

// requestFor returns what a source asks for. Of one that is not in the target, only what an entry declares is known.
func (s *Sources) requestFor(identity manifest.Identity, object *manifest.Object) remote.Request {
	switch {
	case object != nil:
		return requestOf(identity.Type, object.Value.Get("spec"))
	case identity != s.Entry:
		return remote.Request{}
	}
	request := requestOf(identity.Type, manifest.Value{})
	request.URL = s.EntryURL
	if s.EntryBranch != "" {
		request.Revision = remote.Revision{By: remote.ByBranch, Text: s.EntryBranch}
	}
	return request
}

// hasAny reports whether this repository has one of the paths. Its root proves nothing, since every source has one.
func (s *Sources) hasAny(paths []string) bool {
	return slices.ContainsFunc(paths, func(name string) bool {
		_, err := s.Tree.Stat(Within(s.Root, name))
		return clean(name) != "." && err == nil
	})
}

// isCheckedOut reports whether a request is for this repository, on the branch that a change is merged into.
func (o *opening) isCheckedOut(ctx context.Context, request remote.Request) bool {
	var entry remote.Request
	if o.Entry.Type == toolkit.GitRepository {
		entry = o.requestFor(o.Entry, o.seen.Get(o.Entry.Type, o.Entry.Namespace, o.Entry.Name))
	}
	branch := branchOf(request.Revision)
	if request.URL == "" || branch == "" || !slices.Contains([]string{"main", "master", branchOf(entry.Revision)}, branch) {
		return false
	}
	isSame := func(url string) bool { return remote.Key(remote.Git, url) == request.Key() }
	return isSame(entry.URL) || slices.ContainsFunc(o.git().RemoteURLs(ctx, o.Root), isSame)
}

// branchOf returns "" for a revision that is no branch.
func branchOf(revision remote.Revision) string {
	if revision.By == remote.ByBranch {
		return revision.Text
	}
	if branch, isBranch := strings.CutPrefix(revision.Text, "refs/heads/"); isBranch && revision.By == remote.ByRef {
		return branch
	}
	return ""
}
