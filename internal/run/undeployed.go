package run

import (
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/document"
	"github.com/manifest-audit/audit/internal/walker"
)

// What no cluster deploys is audited all the same, so that no check is lost, and is summed with no cluster.

// withUndeployed adds the parts of the rest that have an object or a finding. What the others skip is listed with the
// first cluster.
func withUndeployed(clusters, rest []walker.Cluster, namespace string) []walker.Cluster {
	deployed := len(clusters)
	for _, part := range rest {
		in := withoutConfigs(part.Input)
		if len(in.Objects) == 0 && !slices.ContainsFunc(in.Problems, func(p manifest.Problem) bool { return !needsDeploying(p.Rule) }) {
			clusters[0].Input.Append(manifest.Input{Skipped: in.Skipped, Files: in.Files})
			continue
		}
		part.Part = strings.TrimSuffix(finding.Undeployed+":"+part.Part, ":")
		part.Followed = true
		part.IsUndeployed = true
		part.Input.MayBeEmpty = true
		clusters = append(clusters, part)
	}
	walker.IntroduceUndeployed(clusters[deployed:], clusters[:deployed], namespace)
	return clusters
}

// needsDeploying reports whether a rule only says that the files are not all there is to a cluster.
func needsDeploying(rule string) bool {
	return slices.Contains([]string{walker.RuleSeveralClusters, document.RuleUnrendered, "input/unresolved-value", "quota/incomplete"}, rule)
}

// isBetweenFiles reports whether a finding is about copies of one object in two files, which no cluster gets both of.
func isBetweenFiles(f finding.Finding) bool {
	return f.Rule == "input/duplicate-object" && slices.ContainsFunc(f.Related, func(r manifest.Related) bool { return r.Location.File != f.Location.File })
}

// quieten takes out of the report on what is not deployed all that would only matter if it were.
func quieten(r *finding.Report) {
	r.Findings = slices.DeleteFunc(r.Findings, func(f finding.Finding) bool { return needsDeploying(f.Rule) || isBetweenFiles(f) })
	r.Deployers = nil
	r.Owners = nil
}
