package finding

import (
	"cmp"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/manifest"
)

// FormatVersion is the version field of the JSON report.
const FormatVersion = 1

// Report is the result of a run, over one target or several.
type Report struct {
	Version int     `json:"version"`
	Summary Summary `json:"summary"`
	// Targets names the targets that were audited.
	Targets []string `json:"targets"`
	// Entries gives the directory at which each cluster that was followed starts. Its name may change, and this does not.
	Entries    map[string]string  `json:"entries,omitempty"`
	Undeployed []UndeployedTarget `json:"undeployed,omitempty"`
	Findings   []Finding          `json:"findings"`
	Waived     []Waived           `json:"waived"`
	Tables
	Skipped []manifest.Skip `json:"skipped"`
	// Comparison is nil unless the run had a base or a baseline.
	*Comparison
	// Diff is nil unless the run had a base, and a format that shows the rendered change.
	Diff *Diff `json:"-"`
	// Rules are all the rules that were loaded, whether or not they fired.
	Rules []Rule `json:"-"`
	// Objects are those that one target holds, expansions included, and Lost says that it may hold more that could not
	// be read. Only the report of a single target has them, and one that is to get fixes.
	Objects []*manifest.Object `json:"-"`
	Lost    bool               `json:"-"`
	// Pricer is set as Objects is. It keeps the whole target in memory.
	Pricer Pricer `json:"-"`
	// InputGaps are those that one target had before anything was summed. A row shows only one of several that are alike.
	InputGaps []manifest.Gap `json:"-"`
}

// Summary counts what a run read and found.
type Summary struct {
	Files    int `json:"files"`
	Objects  int `json:"objects"`
	Skipped  int `json:"skipped"`
	Errors   int `json:"errors"`
	Warnings int `json:"warnings"`
	Notes    int `json:"notes"`
	// Followed and NotFollowed are the sums of Tables.Deployers.
	Followed    int `json:"followed"`
	NotFollowed int `json:"notFollowed"`
}

// Tables are the figures of a run. Each row names its target.
type Tables struct {
	Sidecars      []Sidecar      `json:"sidecars"`
	Constraints   []Constraint   `json:"constraints"`
	Recipes       []Recipe       `json:"recipes,omitempty"`
	Reservations  []Reservation  `json:"reservations"`
	ClusterQuotas []ClusterQuota `json:"clusterQuotas"`
	Pools         []Pool         `json:"pools"`
	Placement     []Placement    `json:"placement"`
	NodePools     []NodePool     `json:"nodePools"`
	Graphs        []Graph        `json:"graphs"`
	Deployers     []Deployers    `json:"deployers"`
	Owners        []Owner        `json:"owners,omitempty"`
	Uncounted     []Uncounted    `json:"uncounted"`
}

// Append adds the rows of other.
func (t *Tables) Append(other Tables) {
	t.Sidecars = append(t.Sidecars, other.Sidecars...)
	t.Constraints = append(t.Constraints, other.Constraints...)
	t.Recipes = append(t.Recipes, other.Recipes...)
	t.Reservations = append(t.Reservations, other.Reservations...)
	t.ClusterQuotas = append(t.ClusterQuotas, other.ClusterQuotas...)
	t.Pools = append(t.Pools, other.Pools...)
	t.Placement = append(t.Placement, other.Placement...)
	t.NodePools = append(t.NodePools, other.NodePools...)
	t.Graphs = append(t.Graphs, other.Graphs...)
	t.Deployers = append(t.Deployers, other.Deployers...)
	t.Owners = append(t.Owners, other.Owners...)
	t.Uncounted = append(t.Uncounted, other.Uncounted...)
}

// SortRows puts the rows about objects in the order of their names, so that the order of the input does not show.
func (t *Tables) SortRows() {
	slices.SortStableFunc(t.Sidecars, func(a, b Sidecar) int { return CompareLabels(a.Workload, b.Workload) })
	slices.SortStableFunc(t.Recipes, func(a, b Recipe) int {
		return cmp.Or(strings.Compare(a.Snapshot, b.Snapshot), strings.Compare(a.Document, b.Document), strings.Compare(a.Location.File, b.Location.File))
	})
	slices.SortStableFunc(t.Placement, func(a, b Placement) int { return CompareLabels(a.Workload, b.Workload) })
	for _, row := range t.Reservations {
		slices.SortStableFunc(row.Contributors, func(a, b Contributor) int { return CompareLabels(a.Resource, b.Resource) })
		slices.SortStableFunc(row.Incomplete, func(a, b manifest.Gap) int { return strings.Compare(a.Message, b.Message) })
	}
}

// CompareLabels orders Kind/namespace/name by namespace and name first.
func CompareLabels(a, b string) int {
	kindA, restA, _ := strings.Cut(a, "/")
	kindB, restB, _ := strings.Cut(b, "/")
	return cmp.Or(strings.Compare(restA, restB), strings.Compare(kindA, kindB))
}

// SetTarget names the target of every row.
func (t *Tables) SetTarget(name string) {
	for i := range t.Sidecars {
		t.Sidecars[i].Target = name
	}
	for i := range t.Constraints {
		t.Constraints[i].Target = name
	}
	for i := range t.Recipes {
		t.Recipes[i].Target = name
	}
	for i := range t.Reservations {
		t.Reservations[i].Target = name
	}
	for i := range t.ClusterQuotas {
		t.ClusterQuotas[i].Target = name
	}
	for i := range t.Pools {
		t.Pools[i].Target = name
	}
	for i := range t.Placement {
		t.Placement[i].Target = name
	}
	for i := range t.NodePools {
		t.NodePools[i].Target = name
	}
	for i := range t.Graphs {
		t.Graphs[i].Target = name
	}
	for i := range t.Deployers {
		t.Deployers[i].Target = name
	}
	for i := range t.Owners {
		t.Owners[i].Target = name
	}
	for i := range t.Uncounted {
		t.Uncounted[i].Target = name
	}
}

// Recount sets the summary's count of each level from the findings, and its counts of what was followed.
func (r *Report) Recount() {
	counts := map[Level]int{}
	for i := range r.Findings {
		counts[r.Findings[i].Level]++
	}
	r.Summary.Errors, r.Summary.Warnings, r.Summary.Notes = counts[Error], counts[Warning], counts[Note]
	var followed, notFollowed int
	for _, row := range r.Deployers {
		followed += row.Followed
		notFollowed += row.NotFollowed
	}
	r.Summary.Followed = followed
	r.Summary.NotFollowed = notFollowed
}
