package download

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/walker/remote"
)

// A ref is what a name points at. The object is the commit, or an annotated tag that leads to it.
type ref struct{ object, commit string }

func refTo(commit string) ref { return ref{commit, commit} }

// refs are those of a repository, by their full names.
type refs map[string]ref

// A refsQuery asks a repository for one ref, or with no name for its branches and tags.
type refsQuery struct{ url, name string }

// resolve returns what the request's revision names. An abbreviated commit stays so if no branch or tag points at it.
func (g *git) resolve(ctx context.Context) (ref, error) {
	by, text := g.request.Revision.By, strings.TrimSpace(g.request.Revision.Text)
	id := strings.ToLower(text)
	switch {
	case by == remote.ByRange, by == remote.ByVersions:
		return g.resolveRange(ctx, text)
	case (by == remote.ByCommit || by == remote.ByName) && remote.IsCommit(id):
		return refTo(id), nil
	case by == remote.ByCommit && !isAbbreviation(id):
		return ref{}, errors.New("that is not the id of a commit")
	case by == remote.ByCommit:
		return g.resolveAbbreviation(ctx, id)
	}
	noun, names := refNames(by, cmp.Or(text, "HEAD"))
	for _, name := range names {
		if found, err := g.lookUp(ctx, name); err != nil || found != (ref{}) {
			return found, err
		}
	}
	if by == remote.ByName && isAbbreviation(id) {
		return g.resolveAbbreviation(ctx, id)
	}
	return ref{}, fmt.Errorf("the repository has no such %s", noun)
}

// refNames returns the full names that a revision may mean. As in git, a tag comes before a branch.
func refNames(by remote.By, text string) (noun string, names []string) {
	switch {
	case by == remote.ByBranch:
		return "branch", []string{"refs/heads/" + text}
	case by == remote.ByTag:
		return "tag", []string{"refs/tags/" + text}
	case text == "HEAD":
		return "ref: it is empty, or its default branch does not exist", []string{text}
	case by == remote.ByRef || strings.HasPrefix(text, "refs/"):
		return "ref", []string{text}
	}
	names = []string{"refs/tags/" + text, "refs/heads/" + text}
	if strings.Contains(text, "/") {
		names = append(names, "refs/"+text)
	}
	return "branch, tag or commit", names
}

func isAbbreviation(text string) bool {
	const shortest, longest = 4, 63
	return len(text) >= shortest && len(text) <= longest && strings.Trim(text, "0123456789abcdef") == ""
}

// isOtherRef reports whether a text is the full name of a ref that is neither a branch nor a tag.
func isOtherRef(name string) bool {
	isPlain := !strings.ContainsFunc(name, func(c rune) bool { return c <= ' ' || strings.ContainsRune(`*?[\:^~`, c) })
	return isPlain && strings.HasPrefix(name, "refs/") && !strings.HasPrefix(name, "refs/heads/") && !strings.HasPrefix(name, "refs/tags/")
}

// lookUp returns the zero ref if there is none of that full name.
func (g *git) lookUp(ctx context.Context, name string) (ref, error) {
	query := ""
	if name == "HEAD" || isOtherRef(name) {
		query = name
	}
	listed, err := g.listRefs(ctx, query)
	return listed[name], err
}

func (g *git) resolveRange(ctx context.Context, ask string) (ref, error) {
	listed, err := g.listRefs(ctx, "")
	if err != nil {
		return ref{}, err
	}
	var tags []string
	for name := range listed {
		if tag, isTag := strings.CutPrefix(name, "refs/tags/"); isTag {
			tags = append(tags, tag)
		}
	}
	slices.Sort(tags)
	tag, err := tagFor(g.request, tags, ask)
	return listed["refs/tags/"+tag], err
}

func (g *git) resolveAbbreviation(ctx context.Context, prefix string) (ref, error) {
	listed, err := g.listRefs(ctx, "")
	matches := map[string]ref{}
	for _, r := range listed {
		g.objectFormat = objectFormatOf(r.commit)
		if strings.HasPrefix(r.commit, prefix) {
			matches[r.commit] = r
		}
	}
	if len(matches) != 1 {
		return refTo(prefix), err
	}
	return slices.Collect(maps.Values(matches))[0], nil
}

// listRefs asks once in a run, so all requests see the repository in one state.
func (g *git) listRefs(ctx context.Context, name string) (refs, error) {
	args := []string{"ls-remote", "--heads", "--tags", "--", g.url}
	if name != "" {
		args = []string{"ls-remote", "--", g.url, name, name + "^{}"}
	}
	return g.gitRefs.Get(refsQuery{g.url, name}, func() (listed refs, err error) {
		err = g.download(ctx, g.server.host, func(ctx context.Context, alive func()) error {
			return g.explain(g.run(ctx, alive, gitCall{args: args, read: func(out io.Reader) (err error) {
				listed, err = parseRefs(out)
				return err
			}}))
		})
		return listed, err
	})
}

// parseRefs reads the lines of ls-remote, where NAME^{} follows an annotated tag and gives its commit.
func parseRefs(out io.Reader) (refs, error) {
	listed := refs{}
	lines := bufio.NewScanner(limitListing(out, "refs"))
	for lines.Scan() {
		id, name, _ := strings.Cut(lines.Text(), "\t")
		if !remote.IsCommit(id) {
			continue
		}
		if tag, isPeeled := strings.CutSuffix(name, "^{}"); isPeeled {
			listed[tag] = ref{cmp.Or(listed[tag].object, id), id}
		} else {
			listed[name] = refTo(id)
		}
	}
	return listed, lines.Err()
}
