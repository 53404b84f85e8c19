package fetch

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/manifest-audit/audit/internal/walker/remote"
)

// Summary says in one line what the fetch did.
func (r *Result) Summary() string {
	remotes := tallies(tally{r.Downloaded, "fetched"}, tally{r.Cached, "already in the cache"}, tally{r.Failed, "failed"})
	summary := "remotes: " + remotes
	if remotes == "" {
		summary = "no remote is needed"
	}
	if edits := tallies(tally{r.Added, "added"}, tally{r.Moved, "moved"}, tally{r.Dropped, "dropped"}); edits != "" {
		summary += fmt.Sprintf("; pins in %s: %s", r.lockName, edits)
	}
	if r.Needs.IsPartial {
		summary += "; some inputs could not be read and may ask for more, as an audit will show"
	}
	return summary
}

type tally struct {
	n    int
	what string
}

// tallies words those that are not zero.
func tallies(all ...tally) string {
	var parts []string
	for _, t := range all {
		if t.n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", t.n, t.what))
		}
	}
	return strings.Join(parts, ", ")
}

// brief names a pin by its version, and the start of its commit or digest.
func brief(pin remote.Pin) string {
	content := fmt.Sprintf("%.12s", cmp.Or(pin.Commit, strings.TrimPrefix(pin.Digest, "sha256:")))
	if pin.Version == "" {
		return content
	}
	return pin.Version + " (" + content + ")"
}
