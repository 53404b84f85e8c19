// Package finding is the vocabulary of results: rules, findings, and the report that holds them with its tables.
// The JSON names here are the public report format.
package finding

import (
	"cmp"
	"slices"

	"github.com/manifest-audit/audit/internal/manifest"
)

// Level is how much a finding matters.
type Level string

// The levels, most severe first.
const (
	Error   Level = "error"
	Warning Level = "warning"
	Note    Level = "note"
)

// Rank orders levels: 3 for an error, 2 for a warning, 1 for a note and 0 for anything else.
func (l Level) Rank() int { return slices.Index([]Level{Note, Warning, Error}, l) + 1 }

// Reaches reports whether l is at or above a threshold. Nothing reaches one that is no level, such as "never".
func (l Level) Reaches(threshold Level) bool {
	return threshold.Rank() > 0 && l.Rank() >= threshold.Rank()
}

// Rule is what a rule's metadata says about it.
type Rule struct {
	ID          string `json:"id"`
	Level       Level  `json:"level"`
	Title       string `json:"title"`
	Description string `json:"description"`
	// Help is the remedy.
	Help string `json:"help"`
	// Example is an input on which the rule fires.
	Example string `json:"example,omitempty"`
	Hides   Hides  `json:"-"`
	Figure  Figure `json:"-"`
	// RestsOnSizes says that its errors are only warnings where containers of an assumed size cause them.
	RestsOnSizes bool `json:"-"`
	// ReadsBase says that the rule looks at the earlier copies of objects, which only a run with a base has.
	ReadsBase bool `json:"-"`
}

// Figure says which sum a rule holds against a limit. It is empty for a rule that holds none.
type Figure string

// The figures of a namespace, which are held against its quotas, and those of a pool, which are held against its budget.
const (
	FigureTotal   Figure = "total"
	FigureCeiling Figure = "ceiling"
	FigurePeak    Figure = "peak"
	// FigureRollout is the total, with the pods that one workload needs before an old one may stop.
	FigureRollout Figure = "rollout"
	// FigurePool is all that a pool's members reserve and that is carved out of it, and FigureCarved only the latter.
	FigurePool   Figure = "pool"
	FigureCarved Figure = "carved"
)

// OfPool reports whether the figure is a pool's.
func (f Figure) OfPool() bool { return f == FigurePool || f == FigureCarved }

// Hides says what a rule's finding keeps out of the figures. It is empty for a rule that hides nothing.
type Hides string

// What a finding can hide.
const (
	// HidesObject is the object itself.
	HidesObject Hides = "object"
	// HidesLimit is the check of the object's namespace against it.
	HidesLimit Hides = "limit"
	// HidesYield is what the object creates or declares, in any namespace.
	HidesYield Hides = "yield"
)

// RuleLoosened reports a change to the configuration that switches a check off.
const RuleLoosened = "config/loosened"

// These report an update that the API server, or kro, will not apply.
const (
	RuleUpdateRefused  = "update/refused"
	RuleBreakingSchema = "update/breaking-schema"
)

// RuleSplitNamespace reports a quota whose pods are in another target. Only a run of all the targets is sure to see it.
const RuleSplitNamespace = "quota/split-namespace"

// RuleExceededInCluster reports a change that fits among the inputs, and not beside what the cluster has in use.
const RuleExceededInCluster = "quota/exceeded-in-cluster"

// RuleLimitExceeded reports a rule of the user's that was stopped, and so left input unchecked.
const RuleLimitExceeded = "policy/limit-exceeded"

// Finding is one thing wrong with the input.
type Finding struct {
	// ID hashes rule, target, object identity, field and subject, never lines or amounts.
	ID    string `json:"id"`
	Rule  string `json:"rule"`
	Level Level  `json:"level"`
	// Message stands alone in a log: it names the object and the figures.
	Message string `json:"message"`
	Target  string `json:"target"`
	// Targets lists every target that shares the finding, when there are several. Target is then the first.
	Targets  []string           `json:"targets,omitempty"`
	Resource *Resource          `json:"resource,omitempty"`
	Location manifest.Location  `json:"location"`
	Related  []manifest.Related `json:"related,omitempty"`
	// Field is the path in the resource that the finding is about.
	Field string `json:"field,omitempty"`
	// Subject tells apart the findings of one rule on one field: a container, a quota key, a workload.
	Subject string `json:"subject,omitempty"`
	// Label is a few words to show under the excerpt.
	Label string `json:"label,omitempty"`
	// Notes show the working.
	Notes []string `json:"notes,omitempty"`
	// Help is the remedy: the finding's own, or else its rule's.
	Help    string   `json:"help,omitempty"`
	Overrun *Overrun `json:"overrun,omitempty"`
	// Unmet is set for a constraint that fails on a reading.
	Unmet *Unmet `json:"-"`
	// Key is the quota key that the finding is about, if it has no Overrun to say so.
	Key string `json:"key,omitempty"`
	// NeverAnError says that it rests on an assumed size, so that raising its rule makes it a warning at most.
	NeverAnError bool `json:"-"`
	// HidesLimit says that a quota, of any namespace, is among what could not be read.
	HidesLimit bool `json:"-"`
	// Digest stands for the input that the finding keeps from being audited, if there is any.
	Digest string `json:"digest,omitempty"`
	// Change is set when the run was compared with an earlier one.
	Change Change `json:"change,omitempty"`
	// Edited is the changed field that adds most to a new or worse overrun.
	Edited *manifest.Related `json:"edited,omitempty"`
	// Fixes are set when the run was asked for them.
	Fixes []Fix `json:"fixes,omitempty"`
	// Remedies has one entry for each target of an overrun, and Corrections are what a misspelling stands for.
	Remedies    []Remedy  `json:"-"`
	Corrections []Setting `json:"-"`
	// Spot is the place in Object, if the finding has a Field.
	Spot manifest.Spot `json:"-"`
	// Object is the object that Resource names.
	Object *manifest.Object `json:"-"`
	// Evaluated is the object whose evaluation gave the finding, if one did. For a sidecar's, that is the workload.
	Evaluated *manifest.Object `json:"-"`
}

// AllTargets returns the targets that have the finding, be it one or several.
func (f *Finding) AllTargets() []string {
	if len(f.Targets) > 0 {
		return f.Targets
	}
	return []string{f.Target}
}

// Fails reports whether the finding fails a run: it reaches the failing level, and is not known to be old.
func (f *Finding) Fails(failOn Level) bool { return f.Level.Reaches(failOn) && f.Change != Unchanged }

// Resource identifies an object.
type Resource struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Namespace  string `json:"namespace,omitempty"`
	Name       string `json:"name"`
}

// String returns Kind/namespace/name.
func (r Resource) String() string { return manifest.Label(r.Kind, r.Namespace, r.Name) }

// IsClusterQuota reports whether the resource, which may be nil, is one of OpenShift's ClusterResourceQuotas.
func (r *Resource) IsClusterQuota() bool {
	return r != nil && r.Kind == manifest.ClusterQuotaKind && manifest.GroupOf(r.APIVersion) == manifest.ClusterQuotaGroup
}

// Overrun is the arithmetic of a finding about a sum that is over its limit.
type Overrun struct {
	// Namespace is the namespace that was summed, or the root of the tenant pool. It is empty for a cluster quota, and
	// for pods that do not fit the nodes.
	Namespace string `json:"namespace"`
	Key       string `json:"key"`
	Used      string `json:"used"`
	Limit     string `json:"limit"`
	Excess    string `json:"excess"`
	// Shares are the largest parts of Used, largest first. With Rest they add up to it.
	Shares []Share `json:"shares,omitempty"`
	// Rest is the sum of the RestCount parts that are not listed.
	Rest      string `json:"rest,omitempty"`
	RestCount int    `json:"restCount,omitempty"`
}

// Share is one object's part of a sum.
type Share struct {
	Resource string `json:"resource"`
	Amount   string `json:"amount"`
	// Working shows how the amount comes about: 8 x (500m + 100m sidecar "proxy").
	Working  string            `json:"working,omitempty"`
	Location manifest.Location `json:"location"`
}

// Waived is a finding that a waiver took out of the results.
type Waived struct {
	Finding
	Waiver
	// Standing says that every waiver which covers it has no size and was there before the change. Those cover an
	// overrun only as large as it was.
	Standing bool `json:"-"`
}

// Waiver is why a finding is accepted, and until when.
type Waiver struct {
	Reason  string `json:"reason"`
	Expires string `json:"expires,omitempty"`
}

// Compare gives findings their one order: by file, line, column, rule, message and target.
func Compare(a, b Finding) int {
	return cmp.Or(
		cmp.Compare(a.Location.File, b.Location.File),
		cmp.Compare(a.Location.Line, b.Location.Line),
		cmp.Compare(a.Location.Column, b.Location.Column),
		cmp.Compare(a.Rule, b.Rule),
		cmp.Compare(a.Message, b.Message),
		cmp.Compare(a.Target, b.Target),
		cmp.Compare(a.ID, b.ID),
	)
}
