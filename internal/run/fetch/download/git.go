package download

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"

	"github.com/manifest-audit/audit/internal/walker/remote"
)

func (t *transfer) getCommit(ctx context.Context, pin *remote.Pin) (remote.Pin, error) {
	if pin != nil && !remote.IsCommit(pin.Commit) {
		return remote.Pin{}, errors.New("its pin is not the full id of a commit")
	}
	url := strings.TrimPrefix(strings.TrimSpace(t.request.URL), "git::")
	got, err := t.getCommitFrom(ctx, url, pin)
	if !errors.Is(err, errRedirected) || strings.HasSuffix(url, ".git") {
		return got, err
	}
	// GitLab redirects a URL that lacks .git to the one that has it.
	got, errWithSuffix := t.getCommitFrom(ctx, strings.TrimRight(url, "/")+".git", pin)
	if errors.Is(errWithSuffix, errNoRepository) {
		return remote.Pin{}, err
	}
	return got, errWithSuffix
}

func (t *transfer) getCommitFrom(ctx context.Context, url string, pin *remote.Pin) (remote.Pin, error) {
	g, err := t.newGit(url)
	if err != nil {
		return remote.Pin{}, err
	}
	defer g.remove()
	if err := g.prepare(ctx); err != nil {
		return remote.Pin{}, err
	}
	var want ref
	if pin != nil {
		want = refTo(pin.Commit)
	} else if want, err = g.resolve(ctx); err != nil {
		return remote.Pin{}, err
	}
	if got := (remote.Pin{Commit: want.commit}); t.cache.Has(t.request, got) {
		return got, nil
	}
	commit, err := g.fetch(ctx, want)
	switch {
	case pin != nil && (errors.Is(err, errNoCommit) || err == nil && commit != pin.Commit):
		return remote.Pin{}, pinnedIsGone("the commit " + pin.Commit)
	case err != nil:
		return remote.Pin{}, err
	}
	if err := g.storeTree(ctx, commit); err != nil {
		return remote.Pin{}, err
	}
	return remote.Pin{Commit: commit}, nil
}

var errNoCommit = errors.New("the repository has no such commit")

// fetch brings a commit into the temporary repository, and returns its full id.
func (g *git) fetch(ctx context.Context, want ref) (string, error) {
	err := errNotOffered
	if remote.IsCommit(want.object) {
		g.objectFormat = objectFormatOf(want.object)
		err = g.fetchObjects(ctx, "--depth=1", "--", g.url, want.object)
	}
	// Only the history leads to an abbreviated commit, or to one that the server does not give by its id.
	if errors.Is(err, errNotOffered) {
		err = g.fetchObjects(ctx, append([]string{"--", g.url}, historyRefspecs(g.request.Revision)...)...)
	}
	if err != nil {
		return "", err
	}
	commit, err := g.output(ctx, "rev-parse", "--verify", want.commit+"^{commit}")
	failure, hasFailed := errors.AsType[*gitFailure](err)
	switch {
	case hasFailed && strings.Contains(failure.stderr, "is ambiguous"):
		return "", fmt.Errorf("several commits start with %s; give more digits", want.commit)
	case hasFailed:
		return "", errNoCommit
	}
	return strings.TrimSpace(commit), err
}

func objectFormatOf(id string) string {
	if len(id) == 2*sha256.Size {
		return "sha256"
	}
	return "sha1"
}

// historyRefspecs ask for every branch and tag, and for any other ref that the revision names. They are patterns, which
// may match nothing, and store no name that git could take an abbreviated commit for.
func historyRefspecs(revision remote.Revision) []string {
	refspecs := []string{"+refs/heads/*:refs/history/heads/*", "+refs/tags/*:refs/history/tags/*"}
	_, names := refNames(revision.By, revision.Text)
	if name := names[len(names)-1]; isOtherRef(name) {
		refspecs = append(refspecs, "+"+name+"*:refs/history/other*")
	}
	return refspecs
}

func (g *git) fetchObjects(ctx context.Context, args ...string) error {
	args = append([]string{"fetch", "--progress", "--no-tags", "--no-recurse-submodules"}, args...)
	return g.download(ctx, g.server.host, func(ctx context.Context, alive func()) error {
		// An attempt that was killed has left its locks.
		if err := g.init(ctx, alive); err != nil {
			return err
		}
		watched, stop := g.watchSize(ctx, alive)
		err := g.run(watched, alive, gitCall{args: args, read: discard})
		if overLimit := stop(); overLimit != nil {
			return overLimit
		}
		return g.explain(err)
	})
}
