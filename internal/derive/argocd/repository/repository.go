// Package repository finds the files that a repoURL stands for: the work tree, a stand-in or a remote.
package repository

import (
	"cmp"
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/derive"
	"github.com/manifest-audit/audit/internal/derive/argocd/argo"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/parallel/once"
	"github.com/manifest-audit/audit/internal/walker/gitrev"
	"github.com/manifest-audit/audit/internal/walker/remote"
	"github.com/manifest-audit/audit/internal/walker/source"
)

// Repositories are those of the installations in one checkout. They are safe for concurrent use.
type Repositories struct {
	// Root is the real path of the checkout's top, in Tree.
	Tree *source.Tree
	Root string
	// Remotes and Checkouts may be nil.
	Remotes   *remote.Resolver
	Checkouts *gitrev.Checkouts

	ownCheckouts gitrev.Checkouts
	kinships     once.Map[remote.Request, kinship]
	files        once.Map[place, *Files]
}

// A place tells Files apart. All revisions of a stand-in have the same.
type place struct {
	root string
	// key is that of the URL, and empty for the work tree.
	key string
}

func (r *Repositories) git() *gitrev.Checkouts { return cmp.Or(r.Checkouts, &r.ownCheckouts) }

// Open returns the repository of a git or OCI source, or of a git generator. HasAsked reports whether some files hold what
// is asked for, and may be given the work tree. An obstacle points at the URL.
func (r *Repositories) Open(
	ctx context.Context, seen *derive.Lookup, url, revision manifest.Field, hasAsked func(*Files) bool,
) (*Files, *derive.Obstacle) {
	request := requestOf(url, revision)
	if request.Kind == remote.Git && r.Remotes.StandIn(request) == nil {
		switch r.kinships.Get(request, func() kinship { return r.kinshipOf(ctx, request) }) {
		case same:
			return r.workTree(ctx, r.Root), nil
		case likely:
			if files := r.workTree(ctx, r.Root); hasAsked != nil && hasAsked(files) {
				return files, nil
			}
		case unrelated:
		}
	}
	content, obstacle := r.Remote(seen, url, request)
	if obstacle != nil {
		return nil, obstacle
	}
	return r.FilesOf(ctx, content), nil
}

// Remote returns a stand-in, or what was fetched. At is the field that names it.
func (r *Repositories) Remote(seen *derive.Lookup, at manifest.Field, request remote.Request) (*remote.Content, *derive.Obstacle) {
	if content := r.Remotes.StandIn(request); content != nil {
		return content, nil
	}
	notFollowed := func(why string) *derive.Obstacle {
		obstacle := argo.NotFollowed(at, why)
		obstacle.Problem.Location.Excerpt = "" // A URL may hold a token.
		return obstacle
	}
	switch {
	case IsUnknown(request.URL):
		return nil, notFollowed("it names a URL that is not known")
	case IsUnknown(request.Name):
		return nil, notFollowed("it names a chart that is not known")
	case IsUnknown(request.TagPrefix + request.Revision.Text):
		return nil, notFollowed("it asks for a revision that is not known")
	case derive.HoldsSecret(request, at.Object):
		return nil, notFollowed("its source " + derive.SecretInRequest)
	}
	content, missing := seen.Open(r.Remotes, request)
	if missing != nil {
		return nil, derive.NotFetched(at, missing)
	}
	return content, nil
}

// inAngleBrackets matches what a script replaces, such as <REPO_URL>. The <no value> of a Go template is final.
var inAngleBrackets = regexp.MustCompile(`<[A-Za-z][\w-]*>`)

// IsUnknown reports whether a text holds a placeholder, or a template that nothing has filled in.
func IsUnknown(text string) bool {
	return manifest.IsPlaceholder(text) || strings.Contains(text, "{{") || inAngleBrackets.MatchString(text)
}

// IsUnknownAt is IsUnknown for a field. In what an ApplicationSet has generated, nothing is left to fill in a template,
// unless its cluster was guessed.
func IsUnknownAt(at manifest.Field) bool {
	if at.Object.Templated && !at.Object.Guessed {
		return manifest.IsPlaceholder(at.Text())
	}
	return IsUnknown(at.Text())
}

// A kinship is what a request's URL and revision alone say about whether it is for the work tree.
type kinship int

const (
	unrelated kinship = iota
	// likely holds for a fork or a mirror, and for any URL if the checkout does not tell where it came from.
	likely
	same
)

func (r *Repositories) kinshipOf(ctx context.Context, request remote.Request) kinship {
	if !r.isMoving(ctx, request.Revision.Text) {
		return unrelated
	}
	urls, key := r.git().RemoteURLs(ctx, r.Root), request.Key()
	isSame := func(url string) bool { return remote.Key(remote.Git, url) == key }
	isNamesake := func(url string) bool { return path.Base(remote.Key(remote.Git, url)) == path.Base(key) }
	switch {
	case slices.ContainsFunc(urls, isSame):
		return same
	case slices.ContainsFunc(urls, isNamesake), !slices.ContainsFunc(urls, isOnNetwork):
		return likely
	}
	return unrelated
}

// isMoving reports whether a revision is the branch that a change is merged into.
func (r *Repositories) isMoving(ctx context.Context, revision string) bool {
	branch := strings.TrimPrefix(revision, "refs/heads/")
	return slices.Contains([]string{"HEAD", "main", "master"}, branch) || branch != "" && branch == r.git().DefaultBranch(ctx, r.Root)
}

// isOnNetwork reports whether the URL of a git remote is more than a local path. One letter before a colon is a drive.
// https://git-scm.com/docs/git-clone/2.39.0#_git_urls
func isOnNetwork(url string) bool {
	before, _, hasColon := strings.Cut(url, ":")
	return hasColon && len(before) > 1 && before != "file" && !strings.Contains(before, "/")
}
