package run

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/run/config"
	"github.com/manifest-audit/audit/internal/walker"
	"github.com/manifest-audit/audit/internal/walker/remote"
)

// parseSnapshot reads a remote snapshot's URL. Unlike a kustomization's, it can name a file within a repository, so a glob
// or a mark of git counts for more than the extension. The error completes a sentence about the URL.
func parseSnapshot(url string) (remote.Reference, error) {
	parse := remote.ParseReference
	address, _, _ := strings.Cut(strings.Replace(url, "://", "", 1), "?")
	if slices.ContainsFunc([]string{"//", ".git/", "/_git/", "*"}, func(mark string) bool { return strings.Contains(address, mark) }) &&
		!strings.HasPrefix(strings.ToLower(url), "file:") {
		parse = remote.ParseRepository
	}
	reference, err := parse(url)
	if err == nil && !doublestar.ValidatePattern(reference.Within) {
		err = errors.New("has a malformed glob in its path")
	}
	return reference, err
}

// splitSnapshots parts the paths from the remotes.
func splitSnapshots(snapshots []config.Path) (local, remotes []config.Path) {
	for _, snapshot := range snapshots {
		if snapshot.IsRemote {
			remotes = append(remotes, snapshot)
		} else {
			local = append(local, snapshot)
		}
	}
	return local, remotes
}

// readRemoteSnapshot reports whatever is wrong with a remote snapshot at the line that names it.
func (j *Job) readRemoteSnapshot(ctx context.Context, snapshot config.Path) (manifest.Input, error) {
	name := remote.Printable(snapshot.Name)
	at := manifest.Location{File: name, Line: 1}
	if snapshot.IsConfigured() {
		at = snapshot.At.Location()
		at.Excerpt = "" // A URL may hold a token.
	}
	reference, err := parseSnapshot(snapshot.Name)
	if err != nil {
		// Only the base's configuration gets here: today's was refused by checkPaths.
		return lostSnapshot(name, err.Error(), at), nil
	}
	content, missing := j.remotes.Open(reference.Requests...)
	if missing != nil {
		problem := missing.Problem(at)
		problem.Lost = true
		problem.GapReason = manifest.GapNotFetched
		problem.HidesNoNode = true // A repository holds definitions, and the Nodes of another snapshot can still be judged.
		return manifest.Input{Problems: []manifest.Problem{problem}}, nil
	}
	return j.snapshots.Get(fmt.Sprintf("remote %q %v", snapshot.Name, at), func() (manifest.Input, error) {
		paths := matchesIn(content, reference.Within)
		if len(paths) == 0 {
			return lostSnapshot(name, "matches no file", at), nil
		}
		in, err := walker.Read(ctx, paths, walker.Options{Tree: content.Tree, Remotes: j.remotes})
		in = asSnapshot(in)
		if len(in.Objects)+len(in.Problems) == 0 && !in.HasList {
			return lostSnapshot(name, "holds no Kubernetes object", at), err
		}
		if content.IsElsewhere {
			for i := range in.Problems {
				in.Problems[i].Location = remote.Through(at, in.Problems[i].Location)
			}
		}
		return in, err
	})
}

// matchesIn returns the directories and the manifests that a glob matches in a remote.
func matchesIn(content *remote.Content, glob string) []string {
	if content.Request.Kind == remote.File || glob == "." {
		return []string{content.Path}
	}
	paths, _ := content.Tree.Glob(content.Path, glob) // parseSnapshot has checked the pattern.
	if !strings.ContainsAny(glob, "*[{") {
		return paths
	}
	return slices.DeleteFunc(paths, func(path string) bool {
		return !content.Tree.IsDir(path) && (!walker.Reads(path) || !content.Tree.IsFile(path))
	})
}

func lostSnapshot(name, why string, at manifest.Location) manifest.Input {
	problem := emptySnapshot(name)
	problem.Message = fmt.Sprintf("the snapshot %q %s", name, why)
	problem.Help = "Check its path against the repository, at the revision that it names."
	problem.Location = at
	return manifest.Input{Problems: []manifest.Problem{problem}}
}
