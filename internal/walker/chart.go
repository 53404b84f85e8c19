package walker

import (
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/document"
	"github.com/manifest-audit/audit/internal/walker/helm"
)

// chart notes that a Helm chart was given unrendered, and returns the entries that are plain YAML all the same.
func (l *Listing) chart(dir, given string, entries []fs.DirEntry) []fs.DirEntry {
	name := l.tree.ReportPathOf(filepath.Join(dir, helm.ChartFile), filepath.Join(given, helm.ChartFile))
	var notes manifest.Input
	notes.Problems = append(notes.Problems, manifest.Problem{
		Rule:     document.RuleUnrendered,
		Message:  fmt.Sprintf("the Helm chart in %s is not rendered, so its templates were not audited", path.Dir(name)),
		Help:     fmt.Sprintf("List it under a target's charts in .audit.yaml, or run: helm template %s | audit -", filepath.Clean(given)),
		Location: manifest.Location{File: name, Line: 1},
		Lost:     l.createsObjects(dir, entries), HidesNoNode: true, Digest: helm.Digest(l.tree, dir),
	})
	plain := slices.DeleteFunc(entries, func(e fs.DirEntry) bool {
		if e.Name() == helm.ChartFile || e.Name() == "crds" {
			return false
		}
		if e.Name()[0] != '.' && (e.IsDir() || hasManifestExtension(e.Name())) {
			notes.Skipped = append(notes.Skipped, manifest.Skip{File: path.Join(path.Dir(name), e.Name()), Reason: "part of a Helm chart that is not rendered"})
		}
		return true
	})
	l.charts = append(l.charts, Part{Path: dir, Input: notes})
	return plain
}

// claimCharts takes the charts at these real paths, which a build renders, off the listing.
func (l *Listing) claimCharts(paths []string) {
	l.charts = slices.DeleteFunc(l.charts, func(chart Part) bool { return slices.Contains(paths, chart.Path) })
}

// createsObjects reports whether installing a chart could create more than its CRDs.
func (l *Listing) createsObjects(dir string, entries []fs.DirEntry) bool {
	metadata := helm.Metadata(l.tree, dir)
	return metadata.Get("type").Str() != "library" && (metadata.Get("dependencies").Len() > 0 ||
		slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == "templates" || e.Name() == "charts" }))
}
