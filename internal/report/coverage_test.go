package report

import (
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
)

// withGaps returns a report without findings, and with a namespace for each list of reasons.
func withGaps(reasons ...[]string) *finding.Report {
	r := &finding.Report{Summary: finding.Summary{Files: 1, Objects: 3}, Comparison: &finding.Comparison{Base: "main"}}
	for i, list := range reasons {
		row := finding.Reservation{Namespace: fmt.Sprint("team-", i), Complete: len(list) == 0}
		for _, reason := range list {
			row.Incomplete = append(row.Incomplete, manifest.Gap{Reason: reason})
		}
		r.Reservations = append(r.Reservations, row)
	}
	return r
}

func TestNoFormatIsGreenWhenBlind(t *testing.T) {
	noRow := withGaps()
	noRow.Uncounted = []finding.Uncounted{{Target: "prod", Gap: manifest.Gap{Reason: "not-fetched"}}}
	pool := withGaps(nil)
	pool.Pools = []finding.Pool{{Namespace: "tenant-a"}}
	notFollowed := withGaps(nil)
	notFollowed.Deployers = []finding.Deployers{{Target: "a", Kind: "Application", Followed: 2}, {Target: "b", Kind: "Application", NotFollowed: 1}}
	notFollowed.Recount()
	for want, r := range map[string]*finding.Report{
		"but 1 namespace not fully counted":   withGaps(nil, []string{"not-fetched"}),
		"but 1 target not fully counted":      noRow,
		"but 1 tenant pool not fully counted": pool,
		"2 of 3 Applications followed":        notFollowed,
	} {
		for _, format := range []string{"text", "markdown", "html", "github", "junit"} {
			text := render(t, format, r, Options{})
			contains(t, text, want)
			lacks(t, text, "✅", `<header class="good"`, "no findings", "Nothing to report.", "since main.", "since main\n", "constraint changed.")
		}
	}
	contains(t, render(t, "markdown", withGaps(nil), Options{}), "✅", "changed since main.")
	contains(t, render(t, "html", withGaps(nil), Options{}), `<header class="good"`, "Nothing to report.")
	contains(t, render(t, "junit", withGaps(nil), Options{}), "no findings", `skipped="0"`)
}

func TestTheCommonestCauseIsThatOfMostNamespaces(t *testing.T) {
	r := withGaps([]string{"mesh-injection", "mesh-injection", "mesh-injection"}, []string{"not-fetched"}, []string{"not-fetched"})
	for _, format := range []string{"text", "markdown", "html", "github", "junit"} {
		contains(t, render(t, format, r, Options{}),
			"The commonest cause is a remote that is not fetched: run audit fetch, or name a local copy with --source.")
	}
}

func TestUnreadInputWinsATie(t *testing.T) {
	contains(t, render(t, "text", withGaps([]string{"no-definition", "not-fetched"}), Options{}), "cause is a remote that is not fetched")
}

func TestEveryReasonHasACure(t *testing.T) {
	// The ways in which the code names the reason of a gap.
	reason := regexp.MustCompile(`(?:gap\.(?:new|reported)\(|"reason": |\bobstacle\(|\bReason = |\bGap[A-Z]\w+ += |\bReason: )"([a-z]+(?:-[a-z]+)+)"`)
	repository := os.DirFS("../..")
	seen := map[string]bool{}
	for _, dir := range []string{"internal", "rego/core"} {
		err := fs.WalkDir(repository, dir, func(path string, _ fs.DirEntry, err error) error {
			isCode := strings.HasSuffix(path, ".go") || strings.HasSuffix(path, ".rego")
			// The reasons there are those of verdicts, and leave no sum incomplete.
			isOfPlacement := strings.HasPrefix(path, "rego/core/placement/")
			if err != nil || !isCode || isOfPlacement || strings.Contains(path, "_test.") {
				return err
			}
			text, err := fs.ReadFile(repository, path)
			for _, match := range reason.FindAllSubmatch(text, -1) {
				seen[string(match[1])] = true
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	if len(seen) < 20 {
		t.Errorf("only these reasons were found: %v", seen)
	}
	for name := range seen {
		if _, ok := remedies()[name]; !ok {
			t.Errorf("the reason %q has no cure in cures.go", name)
		}
	}
}

func TestAnUnrenderedChartHasItsOwnCure(t *testing.T) {
	at := manifest.Location{File: "web/Chart.yaml", Line: 1}
	for rule, want := range map[string]string{
		"input/unrendered":       "The cause is a Helm chart that is not rendered: list it under a target's charts, as audit init does.",
		manifest.RuleBuildFailed: "The cause is input that could not be read",
	} {
		r := &finding.Report{Findings: []finding.Finding{{Rule: rule, Level: finding.Warning, Location: at}}}
		r.Reservations = []finding.Reservation{{Namespace: "shop", Incomplete: []manifest.Gap{{Reason: "unread-input", Location: at}}}}
		contains(t, render(t, "text", r, Options{}), want)
	}
}

func TestMissingRemotesAreOneWarning(t *testing.T) {
	missing := func(level finding.Level, n int) *finding.Report {
		r := &finding.Report{}
		for i := range n {
			r.Findings = append(r.Findings, finding.Finding{Rule: manifest.RuleNotFetched, Level: level, Message: fmt.Sprint("chart-", i)})
		}
		r.Findings = append(r.Findings, finding.Finding{Rule: "quota/incomplete", Level: finding.Warning, Message: "another"})
		return r
	}
	folded := render(t, "text", missing(finding.Warning, 3), Options{})
	contains(t, folded, "3 places ask for a remote that is not fetched (-v lists all); the first: chart-0", "another", "4 warnings")
	lacks(t, folded, "chart-1", "chart-2")
	lacks(t, render(t, "markdown", missing(finding.Warning, 3), Options{}), "chart-1", "chart-2")
	contains(t, render(t, "markdown", missing(finding.Warning, 3), Options{Verbose: true}), "chart-1", "chart-2")
	contains(t, render(t, "text", missing(finding.Warning, 3), Options{Verbose: true}), "]: chart-0", "chart-1", "chart-2")
	contains(t, render(t, "text", missing(finding.Error, 3), Options{}), "]: chart-0", "chart-1", "chart-2")
	contains(t, render(t, "text", missing(finding.Warning, 1), Options{}), "]: chart-0")
}

func TestApplicationsThatFailAlikeAreListedOnce(t *testing.T) {
	r := &finding.Report{}
	for i, cause := range []string{"no replicas", "no replicas", "no image", "no replicas"} {
		app := &finding.Resource{APIVersion: "argoproj.io/v1alpha1", Kind: "Application", Namespace: "argocd", Name: fmt.Sprint("web-", i)}
		r.Findings = append(r.Findings, finding.Finding{
			Rule: manifest.RuleBuildFailed, Level: finding.Error, Resource: app, Message: app.String() + " cannot be rendered: " + cause,
			Location: manifest.Location{File: "set.yaml", Line: 9},
		})
	}
	folded := render(t, "text", r, Options{})
	contains(t, folded, "3 Applications have this (-v lists all); the first: Application/argocd/web-0", "web-2 cannot be rendered: no image", "4 errors")
	lacks(t, folded, "web-1", "web-3")
	lacks(t, render(t, "markdown", r, Options{}), "web-1", "web-3")
	contains(t, render(t, "text", r, Options{Verbose: true}), "web-1", "web-3")
}
