package compare

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/manifest-audit/audit/internal/domain/quantity"
	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
	english "github.com/manifest-audit/audit/internal/manifest/plural"
)

// blame adds up, for each changed field, how much of an overrun would go if that field were put back.
type blame struct {
	*pair
	finding *finding.Finding
	key     string
	// namespace is the one whose contributors are being blamed.
	namespace string
	// suspects are in the order in which they were first blamed, and at finds one by its field.
	suspects []suspect
	at       map[string]int
}

type suspect struct {
	field  field
	weight float64
}

// edited returns the changed field that adds most to an overrun. It returns nil if that is the limit itself, where the
// finding is already, or if no field can be told.
func (p *pair) edited(f *finding.Finding) *manifest.Related {
	// It points at its workload already, and no line holds its limit.
	if f.IsOfPlacement() {
		return nil
	}
	b := &blame{pair: p, finding: f, key: f.Overrun.Key, at: map[string]int{}}
	var limit string
	if pool := p.after.pool(f.Overrun.Namespace); b.sum().OfPool() {
		limit = p.before.pool(pool.Namespace).Budget[b.key]
		b.blamePool(pool)
	} else {
		limit = hardOf(b.quota(p.before), b.key)
		b.blameQuota()
	}
	// A quota that only the later snapshot shows is not new to the cluster.
	if limit == "" && f.Object != nil && f.Object.Snapshot {
		limit = f.Overrun.Limit
	}
	if limit == "" || len(b.suspects) == 0 {
		return nil
	}
	worst := slices.MaxFunc(b.suspects, func(a, b suspect) int { return cmp.Compare(a.weight, b.weight) })
	if size(limit)-size(f.Overrun.Limit) >= worst.weight {
		return nil
	}
	return &manifest.Related{Message: worst.field.String(), Location: worst.field.locate()}
}

func (f field) locate() manifest.Location {
	null, _ := manifest.ValueOf(nil) // Null always converts.
	return f.object.Origin.Locate(manifest.Spot{Path: f.path, Was: cmp.Or(f.before, null)})
}

// line is the same for all fields that one edit changes, as a chart's value or a variable does in several workloads.
func (f field) line() string {
	if f.object.Derivation.How == manifest.Deployed || manifest.TemplateOf(f.object.Origin) != nil {
		if at := f.locate(); at.Note == "" {
			return at.String()
		}
	}
	return fmt.Sprintf("%p %v", f.object, f.path)
}

// String says what the edit was. It quotes only figures: other text may be long, or not meant for a report.
func (f field) String() string {
	where := f.path.String() + " of " + f.object.Label()
	if before, _, isFigure := f.figures(); isFigure && before != 0 {
		return fmt.Sprintf("%s went from %s to %s, which adds most", where, canonical(f.before), canonical(f.after))
	}
	return "the change to " + where + " adds most"
}

// canonical writes a field's figure as the rest of a report does: 1500m for 1.5. A count stays as it is.
func canonical(figure manifest.Value) string {
	text := figure.Text()
	if strings.Trim(text, "0123456789") == "" {
		return text
	}
	return quantity.Format(amount(text))
}

func (b *blame) sum() finding.Figure { return b.rules[b.finding.Rule].Figure }

func (b *blame) quota(s *side) finding.Quota {
	if b.finding.Resource.IsClusterQuota() {
		return s.clusterQuota(b.finding.Resource.Name).Quota
	}
	for _, quota := range s.namespace(b.finding.Overrun.Namespace).Quotas {
		if b.finding.Resource != nil && quota.Name == b.finding.Resource.Name {
			return quota
		}
	}
	return finding.Quota{}
}

// add blames the first of the fields that there is.
func (b *blame) add(weight float64, fields ...*field) {
	f := cmp.Or(fields...)
	if f == nil || weight <= 0 {
		return
	}
	if f = b.source(f); f == nil {
		return
	}
	id := f.line()
	if _, known := b.at[id]; !known {
		b.at[id], b.suspects = len(b.suspects), append(b.suspects, suspect{field: *f})
	}
	b.suspects[b.at[id]].weight += weight
}

// moves pairs a namespace's contributors, those that were renamed included: a new name adds nothing.
func (b *blame) moves(namespace string) []move {
	moves := movesOf(b.before.namespace(namespace), b.after.namespace(namespace))
	removed := map[string]finding.Contributor{}
	for _, m := range moves {
		if m.is.Resource == "" {
			removed[m.was.Resource] = m.was
		}
	}
	for i, m := range moves {
		if objects := b.after.labelled(m.is.Resource); m.was.Resource == "" && len(objects) > 0 {
			if earlier := b.earlierSelf(objects[0]); earlier != nil {
				moves[i].was = removed[earlier.Label()]
			}
		}
	}
	return moves
}

func (b *blame) blameQuota() {
	namespaces := b.after.summedFor(b.finding)
	for _, b.namespace = range namespaces {
		b.blameSelection()
		b.blameNamespace()
	}
	if len(b.suspects) == 0 {
		for _, b.namespace = range namespaces {
			b.blameCounted()
		}
	}
}

// blameSelection blames the edit by which a cluster quota came to select a namespace, for all that was in it already.
func (b *blame) blameSelection() {
	quota := b.finding.Resource
	if !quota.IsClusterQuota() || slices.Contains(b.before.clusterQuota(quota.Name).Namespaces, b.namespace) {
		return
	}
	row := b.before.namespace(b.namespace)
	figures := map[finding.Figure]finding.Amounts{finding.FigureTotal: row.Total, finding.FigureCeiling: row.Ceiling, finding.FigurePeak: row.Peak}
	selector := b.after.labelled(quota.String())
	read := slices.DeleteFunc(b.changed(b.after.labelled("Namespace/"+b.namespace)...), func(f field) bool {
		key, _ := f.path[len(f.path)-1].(string)
		return !slices.ContainsFunc(selector, func(o *manifest.Object) bool { return o.Value.Get("spec", "selector").MayContain(key) })
	})
	b.add(size(figures[b.sum()][b.key]), best(read, beneath("labels", "annotations")), best(b.changed(selector...), beneath("selector")))
}

func (b *blame) blameNamespace() {
	o := b.finding.Overrun
	quota := b.quota(b.after)
	scoped := len(quota.Scopes) > 0
	for _, m := range b.moves(b.namespace) {
		// A scoped quota sees only some of the contributors. Of a cluster quota, its shares are all that is known of which.
		share := slices.IndexFunc(o.Shares, func(s finding.Share) bool { return s.Resource == m.is.Resource })
		if m.is.Resource == "" || m.is.Declared || scoped && share < 0 && !slices.Contains(quota.Sees, m.is.Resource) {
			continue
		}
		b.blameContributor(m)
		if scoped && m.was.Resource != "" {
			seen := m.is.Total[b.key]
			if share >= 0 {
				seen = o.Shares[share].Amount
			}
			b.add(size(seen), best(b.changed(b.after.contributing(m.is.Resource)...), named("priorityClassName", "activeDeadlineSeconds")))
		}
	}
}

// blameCounted blames the new objects of the kind that a key counts, which are not listed as contributors.
func (b *blame) blameCounted() {
	plural, _, _ := strings.Cut(strings.TrimPrefix(b.key, "count/"), ".")
	b.after.index()
	var objects []*manifest.Object
	for kind, ofKind := range b.after.byKind {
		if kind[0] == b.namespace && english.Of(strings.ToLower(kind[1])) == plural {
			objects = ofKind
		}
	}
	for _, o := range objects {
		if b.before.objects != nil && len(b.before.labelled(o.Label())) == 0 {
			b.add(1, best(b.changed(o), named("name", "namespace")))
		}
	}
}

func (b *blame) blamePool(pool *finding.Pool) {
	for _, child := range b.after.pools {
		if child.Parent == pool.Namespace {
			growth := size(child.Budget[b.key]) - size(b.before.pool(child.Namespace).Budget[b.key])
			b.add(growth, best(b.changed(b.after.labelled(child.Tenant)...), named(b.key, "requests."+b.key, "limits."+b.key)))
		}
	}
	if b.sum() == finding.FigureCarved {
		return
	}
	declaration := sync.OnceValue(b.declaration)
	for _, name := range pool.Namespaces {
		for _, m := range b.moves(name) {
			if growth := size(m.is.Total[b.key]) - size(m.was.Total[b.key]); m.is.Declared && growth > 0 {
				f := best(b.changed(b.after.labelled(m.is.Resource)...), growing(b.key))
				if f == nil {
					f = declaration()
				}
				b.add(growth, f)
			}
		}
	}
}

// declaration returns the edit that made an unchanged application reserve more.
func (b *blame) declaration() *field {
	fields := b.changed(b.after.ofKind("", "ApplicationDefinition", "Reservation", "VirtualMachineClusterInstancetype")...)
	return cmp.Or(best(fields, named(b.key)), best(fields, beneath("consumption")), best(fields, growing(b.key)))
}

// figure returns a workload's pods in the figure that the finding is about, and the charge of one.
func (b *blame) figure(c finding.Contributor) (pods, each float64) {
	if c.Pods == nil {
		return 1, size(c.Total[b.key])
	}
	each = size(c.Pod[b.key])
	if c.Pods.Total > 0 {
		// A StatefulSet's claims are charged per pod without being part of it.
		each = size(c.Total[b.key]) / float64(c.Pods.Total)
	}
	switch b.sum() {
	case finding.FigurePeak:
		return float64(c.Pods.Peak), each
	case finding.FigureCeiling:
		return float64(c.Pods.Ceiling), each
	default:
		return float64(c.Pods.Total), each
	}
}

func (b *blame) blameContributor(m move) {
	podsBefore, eachBefore := b.figure(m.was)
	pods, each := b.figure(m.is)
	if pods <= podsBefore && each <= eachBefore {
		return
	}
	own := b.changed(b.after.contributing(m.is.Resource)...)
	amountField := best(own, sizing(b.key))
	if m.was.Resource == "" {
		b.add(pods*each, best(own, named("replicas", "parallelism")), amountField, best(own, named("namespace", "name")), best(own, beneath("spec")))
		return
	}
	if pods > podsBefore {
		b.add((pods-podsBefore)*each, b.countField(m.is.Resource, own))
	}
	// Rounding must not make a suspect of a part that did not move.
	const noise = 1e-9
	sidecars := size(m.is.Sidecars[b.key]) - size(m.was.Sidecars[b.key])
	defaults := best(b.changed(b.after.ofKind(b.namespace, "LimitRange")...), sizing(b.key))
	if growth := each - eachBefore - sidecars; growth > each*noise {
		b.add(pods*growth, amountField, defaults, b.sidecarClaim(m.is.Resource),
			best(own, beneath("resources")), best(own, named("name")), best(own, growing(b.key)))
	}
	if sidecars > 0 {
		b.blameSidecars(m.is.Resource, pods, own, cmp.Or(amountField, defaults), each-eachBefore-sidecars > each*noise)
	}
}

// countField returns the edit that gave a workload more pods.
func (b *blame) countField(workload string, own []field) *field {
	b.after.index()
	scalers, replicas := b.changed(b.after.scalers[manifest.WithoutPart(workload)]...), best(own, named("replicas", "parallelism", "completions", "suspend"))
	least, most := best(scalers, named("minReplicas", "minReplicaCount")), best(scalers, named("maxReplicas", "maxReplicaCount"))
	f := cmp.Or(replicas, least, most)
	if b.sum() == finding.FigurePeak || b.sum() == finding.FigureCeiling {
		f = cmp.Or(most, f)
	}
	f = cmp.Or(f, best(own, beneath("strategy", "updateStrategy", "nodeSelector", "tolerations", "affinity", "replicas", "maxReplicas", "surge", "perNode")))
	if f == nil && strings.Contains(workload, "DaemonSet/") {
		return b.newNode()
	}
	return f
}

// newNode returns the name of the first Node that the base does not have.
func (b *blame) newNode() *field {
	for _, node := range b.after.byKind[[2]string{"", "Node"}] {
		if !node.Snapshot && len(b.before.labelled(node.Label())) == 0 {
			return best(b.changed(node), named("name"))
		}
	}
	return nil
}
