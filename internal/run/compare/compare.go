// Package compare tells what moved between two states of the same targets: which findings are new, worse or fixed,
// which sums, sidecars and constraints changed and why, and which edit adds most to an overrun. It does no I/O.
package compare

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/manifest-audit/audit/internal/domain/quantity"
	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
)

// Target is the identity of one cluster.
type Target struct {
	// Family is the target of the run that it is, or was split from.
	Family string
	// Part tells it from the others of its family.
	Part string
}

// State is one side of a comparison.
type State struct {
	// Report has its levels and waivers applied.
	Report *finding.Report
	// Objects holds each target's objects. It is nil for a baseline, of which only the report is known.
	Objects map[string][]*manifest.Object
	// Lost marks the targets of which some input could not be read.
	Lost map[string]bool
	// DeclaresPools marks the targets that have nodePools. Only the later state needs it.
	DeclaresPools map[string]bool
	// Beside is that of each target's input. Only the later state needs it.
	Beside map[string]manifest.Beside
	// Gaps holds the InputGaps of each target, and Owners the objects that deploy to it from another. A baseline has neither.
	Gaps   map[string][]manifest.Gap
	Owners map[string][]*manifest.Object
	// Exists reports whether this side has a file or directory, by its report path. It is nil for a baseline.
	Exists func(file string) bool
	// Unselected are the targets that the configuration has and the run did not audit.
	Unselected []string
	// Off holds the findings of the rules that are switched off.
	Off []finding.Finding
	// Identify returns what a target's name stands for.
	Identify func(name string) Target
	// Formerly gives, for the later state, the earlier name of each family that was renamed.
	Formerly map[string]string
	// Counterparts, if set, is for the later state what the function of that name returned.
	Counterparts map[string]string
	// Unaudited, if set, reports for the later state, whether a file still exists and is no longer read for a target.
	Unaudited func(target, file string) bool
}

// Compare sets the Comparison of after's report, and the Change and Edited of its findings, each of which must be of
// one target. Targets that only before has are just named: they were not audited, so nothing in them is fixed.
func Compare(name string, before, after State) {
	r := after.Report
	r.Comparison = &finding.Comparison{Base: name}
	was, is := before.byTarget(), after.byTarget()
	earlier := maps.Clone(after.Counterparts)
	if earlier == nil {
		earlier = counterparts(before, after, was, is)
	}
	r.RemovedTargets = removed(before, after, earlier)
	rules := map[string]finding.Rule{}
	for _, rule := range r.Rules {
		rules[rule.ID] = rule
	}
	// Findings about the configuration belong to no target.
	earlier[""] = ""
	for _, target := range append(slices.Clone(r.Targets), "") {
		p := newPair(target, before, after, was, is, earlier)
		p.rules = rules
		p.out = r.Comparison
		if p.isRegrouped {
			r.Regrouped = append(r.Regrouped, target)
		}
		p.findings()
		p.noteLiveUse()
		p.unknownChanges()
		p.workloads()
		p.removedLimits()
		p.sums()
		p.clusterQuotas()
		p.pools()
		p.nodePools()
		p.sidecars()
		p.constraints()
	}
	reportOutgrown(r)
}

// newPair returns a later target with the one that earlier maps it to, which is empty for a new target.
func newPair(target string, before, after State, was, is sides, earlier map[string]string) *pair {
	p := &pair{target: target, before: sides{}.of(target), after: is.of(target), diffs: map[*manifest.Object][]field{}}
	p.someTargets = len(after.Unselected) > 0
	p.unaudited = func(file string) bool { return after.Unaudited != nil && after.Unaudited(target, file) }
	p.existed = before.Exists
	p.exists = after.Exists
	p.isUndeployed = after.Report.IsUndeployed(target)
	if other, found := earlier[target]; found {
		p.before = was.of(other)
		p.partedFrom = newSiblings(before, after, target, is, earlier)
		p.unseen = NewlyUnseen(before, other, after, target)
	}
	p.meetRelatives(before, after, was, is)
	return p
}

// pair is one target, before and after.
type pair struct {
	target        string
	before, after *side
	out           *finding.Comparison
	rules         map[string]finding.Rule
	unaudited     func(file string) bool
	// existed and exists are the Exists of each state.
	existed, exists func(file string) bool
	isUndeployed    bool
	// someTargets says that the run left out some of the configuration's targets.
	someTargets bool
	// partedFrom are the targets that a new split of the walk has made beside this one.
	partedFrom []*side
	// cameFrom are the earlier targets, and wentTo the later ones, that may hold a finding of this one.
	cameFrom, wentTo []*side
	// isRegrouped says that only one side was divided by its entries, and lostEntries that it is the earlier.
	isRegrouped, lostEntries bool
	// unseen are the owners of which less is seen than before.
	unseen Owners
	// diffs remembers the changed fields of each object that was asked about.
	diffs map[*manifest.Object][]field
	// These are worked out when they are first needed.
	renamed       map[*manifest.Object]*manifest.Object
	newInputError *bool
	newOmission   *bool
	refusals      *[]*finding.Finding
	sizing        *lostSizing
	doubts        *placementDoubts
	// obscured says why less is seen of a namespace than before.
	obscured map[string]finding.Why
	// hiding are the new findings that hide something.
	hiding []*finding.Finding
}

// side is one state of one target, indexed.
type side struct {
	findings, off []*finding.Finding
	waived        []*finding.Waived
	namespaces    map[string]*finding.Reservation
	clusterQuotas map[string]*finding.ClusterQuota
	pools         []*finding.Pool
	// poolOf is by member namespace, and sidecars by workload.
	poolOf      map[string]*finding.Pool
	sidecars    map[string][]*finding.Sidecar
	constraints []*finding.Constraint
	lost        bool
	// placement is by workload, and partsOf gives the workloads among those that a custom resource has.
	placement     map[string]*finding.Placement
	partsOf       map[string][]string
	nodePools     map[string]*finding.NodePool
	declaresPools bool
	isElastic     bool

	objects   []*manifest.Object
	beside    manifest.Beside
	inputGaps []manifest.Gap
	owners    []*manifest.Object
	// These are built when they are first needed.
	blind     map[string]*blindSpot
	deployers map[string]*manifest.Object
	traits    map[string]bool
	byLabel   map[string][]*manifest.Object
	// byKind is by namespace and kind, and scalers by the workload that they scale.
	byKind      map[[2]string][]*manifest.Object
	scalers     map[string][]*manifest.Object
	byNamespace map[string][]*manifest.Object
}

type sides map[string]*side

func (all sides) of(target string) *side {
	if all[target] == nil {
		all[target] = &side{
			namespaces: map[string]*finding.Reservation{}, poolOf: map[string]*finding.Pool{}, sidecars: map[string][]*finding.Sidecar{},
			clusterQuotas: map[string]*finding.ClusterQuota{}, nodePools: map[string]*finding.NodePool{},
			placement: map[string]*finding.Placement{}, partsOf: map[string][]string{},
		}
	}
	return all[target]
}

func (s State) byTarget() sides {
	all, r := sides{}, s.Report
	for i := range r.Findings {
		for _, target := range r.Findings[i].AllTargets() {
			all.of(target).findings = append(all.of(target).findings, &r.Findings[i])
		}
	}
	for i := range r.Waived {
		for _, target := range r.Waived[i].AllTargets() {
			all.of(target).waived = append(all.of(target).waived, &r.Waived[i])
		}
	}
	for i := range s.Off {
		t := all.of(s.Off[i].Target)
		t.off = append(t.off, &s.Off[i])
	}
	for i := range r.Reservations {
		row := &r.Reservations[i]
		all.of(row.Target).namespaces[row.Namespace] = row
	}
	for i := range r.ClusterQuotas {
		row := &r.ClusterQuotas[i]
		all.of(row.Target).clusterQuotas[row.Name] = row
	}
	for i := range r.Pools {
		pool := &r.Pools[i]
		t := all.of(pool.Target)
		t.pools, t.poolOf[pool.Namespace] = append(t.pools, pool), pool
		for _, namespace := range pool.Namespaces {
			t.poolOf[namespace] = pool
		}
	}
	for i := range r.Placement {
		row := &r.Placement[i]
		t := all.of(row.Target)
		t.placement[row.Workload] = row
		if instance, _, isPart := strings.Cut(row.Workload, ":"); isPart {
			t.partsOf[instance] = append(t.partsOf[instance], row.Workload)
		}
	}
	for i := range r.NodePools {
		row := &r.NodePools[i]
		t := all.of(row.Target)
		t.nodePools[row.Name] = row
		t.isElastic = t.isElastic || row.Elastic
	}
	for i := range r.Sidecars {
		row := &r.Sidecars[i]
		t := all.of(row.Target)
		t.sidecars[row.Workload] = append(t.sidecars[row.Workload], row)
	}
	for i := range r.Constraints {
		t := all.of(r.Constraints[i].Target)
		t.constraints = append(t.constraints, &r.Constraints[i])
	}
	for _, target := range r.Targets {
		t := all.of(target)
		t.objects = s.Objects[target]
		t.lost = s.Lost[target]
		t.declaresPools = s.DeclaresPools[target]
		t.beside = s.Beside[target]
		t.inputGaps = s.Gaps[target]
		t.owners = s.Owners[target]
	}
	return all
}

// namespace returns a row, which is empty if the namespace holds nothing.
func (s *side) namespace(name string) *finding.Reservation {
	if row := s.namespaces[name]; row != nil {
		return row
	}
	return &finding.Reservation{Namespace: name, Complete: !s.lost}
}

func (s *side) pool(name string) *finding.Pool {
	if pool := s.poolOf[name]; pool != nil && pool.Namespace == name {
		return pool
	}
	return &finding.Pool{}
}

func (s *side) index() {
	if s.byLabel != nil {
		return
	}
	s.byLabel, s.byKind = make(map[string][]*manifest.Object, len(s.objects)), map[[2]string][]*manifest.Object{}
	s.scalers = map[string][]*manifest.Object{}
	s.byNamespace = map[string][]*manifest.Object{}
	for _, o := range s.objects {
		s.byNamespace[o.Namespace] = append(s.byNamespace[o.Namespace], o)
		label, kind := o.Label(), [2]string{o.Namespace, o.Kind}
		s.byLabel[label], s.byKind[kind] = append(s.byLabel[label], o), append(s.byKind[kind], o)
		for _, part := range o.Parts {
			if own := part.Label(); own != label {
				s.byLabel[own] = append(s.byLabel[own], part)
			}
		}
		if workload := o.Scaled(); workload != "" {
			s.scalers[workload] = append(s.scalers[workload], o)
		}
	}
}

// labelled returns the objects called Kind/namespace/name. There are several where groups share a kind.
func (s *side) labelled(label string) []*manifest.Object {
	s.index()
	return s.byLabel[label]
}

// contributing returns the objects behind a contributor. Where a part has its instance's label, that is the part.
func (s *side) contributing(label string) []*manifest.Object {
	for _, o := range s.labelled(label) {
		if i := slices.IndexFunc(o.Parts, func(part *manifest.Object) bool { return part.Name == o.Name }); i >= 0 {
			return o.Parts[i : i+1]
		}
	}
	return s.labelled(label)
}

func (s *side) in(namespace string) []*manifest.Object {
	s.index()
	return s.byNamespace[namespace]
}

func (s *side) ofKind(namespace string, kinds ...string) []*manifest.Object {
	s.index()
	var objects []*manifest.Object
	for _, kind := range kinds {
		objects = append(objects, s.byKind[[2]string{namespace, kind}]...)
	}
	return objects
}

// amount reads a figure of a report, in which an absent one is zero.
func amount(text string) resource.Quantity {
	if text == "" {
		return resource.Quantity{}
	}
	q, _ := quantity.ParseAmount(text) // The engine's figures are valid, and ParseBaseline checks those that decide.
	return q
}

// order compares two figures by value.
func order(a, b string) int {
	if a == b {
		return 0
	}
	x := amount(a)
	return x.Cmp(amount(b))
}

// size is a figure as a number that is good enough to rank by.
func size(text string) float64 {
	q := amount(text)
	return q.AsApproximateFloat64()
}

// keysOf returns the keys of two maps, sorted.
func keysOf[V any](a, b map[string]V) []string {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.Sort(keys)
	return slices.Compact(keys)
}
