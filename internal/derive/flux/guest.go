package flux

import (
	"github.com/manifest-audit/audit/internal/derive"
	"github.com/manifest-audit/audit/internal/derive/flux/references"
	"github.com/manifest-audit/audit/internal/derive/flux/release"
	"github.com/manifest-audit/audit/internal/walker/remote"
)

// Guest follows the Flux objects that another deployer yields. It is safe for concurrent use.
type Guest struct {
	// Derivers come after the other deployer's.
	Derivers []derive.Deriver
	setting  setting
}

// Guest returns that of the repository which a real path is in.
func (f *Follower) Guest(start string, remotes *remote.Resolver) *Guest {
	s := setting{sources: f.sourcesFor(start)}
	s.sources.Remotes = remotes
	return &Guest{setting: s, Derivers: append(s.builders(), &release.Deriver{Sources: s.sources, Library: &f.library})}
}

// Check adds the problems that need all results.
func (g *Guest) Check(outcome derive.Outcome) { references.Check(outcome, g.setting.sources, false) }
