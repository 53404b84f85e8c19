package operator

import (
	"context"
	"fmt"
	"slices"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/inventory"
	"github.com/manifest-audit/audit/internal/manifest/shorten"
	"github.com/manifest-audit/audit/internal/parallel"
)

// Target is one cluster, and what this package must be told about it.
type Target struct {
	Inventory *inventory.Inventory
	Workers   int
	// Uncounted has the objects that the cluster refuses for their kind or version.
	Uncounted map[*manifest.Object]bool
	// Workloads has the types that have a pod template.
	Workloads map[string]bool
	// Autoscale, if set, returns a range for each of the instances that has an autoscaler.
	Autoscale func([]Scalable) (map[*manifest.Object]Range, error)
}

// Scalable is an instance, and the replicas that it has without an autoscaler.
type Scalable struct {
	Instance *manifest.Object
	Replicas int64
}

// Range is what autoscalers make of an instance's replicas: Total at first, and Ceiling at most.
type Range struct {
	Instance   *manifest.Object `json:"instance"`
	Total      int64            `json:"total"`
	Ceiling    int64            `json:"ceiling"`
	Autoscaler *manifest.Object `json:"autoscaler"`
}

// Result is what Expand found beside the parts.
type Result struct {
	// Instances counts those for which a declaration was used.
	Instances int
	// Gaps are listed by namespace. A cluster-scoped instance has its under "".
	Gaps map[string][]Gap
}

// outcome is what the declaration makes of one instance.
type outcome struct {
	kind     *kind
	instance *manifest.Object
	parts    []part
	gaps     []Gap
	failed   bool
}

// Expand adds the parts of each instance to the inventory, and marks the instances and what their parts cover.
// An error is a fault of a built-in declaration; what is wrong with the input is in the result.
func (c *Catalog) Expand(ctx context.Context, target Target) (Result, error) {
	kinds, err := c.kindsIn(target.Inventory)
	if err != nil || len(kinds) == 0 {
		return Result{}, err
	}
	byKind := make([][]outcome, len(kinds))
	var scalables []Scalable
	for i, k := range kinds {
		for _, o := range sorted(target.Inventory.OfType(k.typ)) {
			if o.Declared = true; inventory.Applied(o) && !target.Uncounted[o] {
				byKind[i] = append(byKind[i], outcome{kind: k, instance: o})
				scalables = append(scalables, k.scalable(o)...)
			}
		}
	}
	var ranges map[*manifest.Object]Range
	if target.Autoscale != nil {
		if ranges, err = target.Autoscale(scalables); err != nil {
			return Result{}, err
		}
	}
	parallel.For(target.Workers, len(kinds), func(i int) {
		parallel.Leaf(func() {
			for n := 0; n < len(byKind[i]) && ctx.Err() == nil; n++ {
				byKind[i][n].evaluate(ranges[byKind[i][n].instance])
			}
		})
	})
	return settle(target, slices.Concat(byKind...)), ctx.Err()
}

// scalable returns nothing if the field that an autoscaler sets is no count, which the evaluation then reports.
func (k *kind) scalable(instance *manifest.Object) []Scalable {
	spec, _ := k.withDefaults(instance, instance.Value.Get("spec"))
	written := spec.Get(k.declaration.Scale)
	replicas, _ := written.Int()
	switch {
	case !written.IsSet():
		return []Scalable{{instance, 1}}
	case isCount(written):
		return []Scalable{{instance, replicas}}
	default:
		return nil
	}
}

func (out *outcome) evaluate(scaled Range) {
	k, o := out.kind, out.instance
	value := visible(o)
	scale := manifest.Path{"spec", k.declaration.Scale}
	switch {
	case k.invalid:
		out.fail(gapAt(o, InvalidDeclaration, manifest.Path{"kind"}, "%s is not counted: the declaration of its kind is invalid", o.Label()))
	case o.Namespace == "":
		out.fail(gapAt(o, EvaluationFailed, manifest.Path{"kind"}, "%s is cluster-scoped, so no namespace can be charged for its parts", o.Label()))
	case scaled.Autoscaler == nil:
		out.parts = out.partsFor(value)
	case k.declaration.Scale == "":
		out.parts = out.partsFor(value)
		gap := gapAt(scaled.Autoscaler, MissingReference, manifest.Path{"spec", "scaleTargetRef"},
			"%s scales %s, but the declaration of that kind has no scale", scaled.Autoscaler.Label(), o.Label())
		out.gaps = append(out.gaps, gap)
	default:
		atTotal := out.partsFor(value.With(scale, number(scaled.Total)))
		out.parts = combine(atTotal, out.partsFor(value.With(scale, number(scaled.Ceiling))))
	}
	if out.failed {
		out.parts = nil
	}
	for _, p := range out.parts {
		if p.incomplete != "" {
			gap := gapAt(o, PodMakingKind, manifest.Path{"spec"}, "%s is not counted in full: %s", o.Label(), shorten.To(p.incomplete, maxQuoted))
			out.gaps = append(out.gaps, gap)
		}
	}
}

func (out *outcome) fail(gap Gap) { out.failed, out.gaps = true, append(out.gaps, gap) }

func (out *outcome) partsFor(value manifest.Value) []part {
	if out.failed {
		return nil
	}
	e := out.kind.charged(out.instance, value)
	if e.err != nil {
		out.fail(e.gap(value))
	}
	return e.parts
}

// combine takes the total of an autoscaled instance from one evaluation, and all else from that at its ceiling.
func combine(atTotal, atCeiling []part) []part {
	var parts []part
	for _, p := range atCeiling {
		i := slices.IndexFunc(atTotal, func(other part) bool { return other.name == p.name })
		switch p.replicas = 0; {
		case i < 0:
		case atTotal[i].template.Equal(p.template) && atTotal[i].claims.Equal(p.claims):
			p.replicas = atTotal[i].replicas
			atTotal = slices.Delete(atTotal, i, i+1)
		default:
			// Its pods are others at the ceiling, and a part has only one sort.
			p.name += "@ceiling"
		}
		parts = append(parts, p)
	}
	for _, p := range atTotal {
		p.maxReplicas, p.surge = 0, manifest.Value{}
		parts = append(parts, p)
	}
	return parts
}

// settle decides for each instance whether its parts or its children are charged.
func settle(target Target, outcomes []outcome) Result {
	export := newExport(target.Inventory)
	outcomes = slices.DeleteFunc(outcomes, func(out outcome) bool {
		children := export.children(out.instance, out.parts)
		running := slices.DeleteFunc(slices.Clone(children), func(o *manifest.Object) bool {
			return !o.Declared && !target.Workloads[o.Type()] || hasFinished(o)
		})
		// A manifest is the change under review, and outranks what a snapshot shows of it.
		if slices.ContainsFunc(running, func(o *manifest.Object) bool { return out.instance.Snapshot || !o.Snapshot }) {
			return true
		}
		for _, child := range children {
			// With nothing else to stand for, a finished Pod is still an object that a quota counts.
			child.Covered = len(running) > 0 || !hasFinished(child)
		}
		return false
	})
	result := Result{Gaps: map[string][]Gap{}}
	concealer := manifest.Concealer(target.Inventory.Objects()...)
	for _, out := range outcomes {
		if out.instance.Covered {
			continue
		}
		result.Instances++
		if namespace := out.instance.Namespace; len(out.gaps) > 0 {
			result.Gaps[namespace] = append(result.Gaps[namespace], out.gaps...)
		}
		for i, p := range out.parts {
			if p.isWorkload() {
				from := &origin{kind: out.kind, instance: out.instance, slot: p.slot}
				target.Inventory.AddPart(manifest.NewPart(out.instance, shownName(p.name, i, concealer), p.spec(out.kind.assumedHelp), from))
			}
		}
	}
	return result
}

// shownName is a part's name without what a deployer filled in from a Secret. Its position then keeps it unique.
func shownName(name string, position int, concealer *manifest.Concealment) string {
	if concealer == nil {
		return name
	}
	if shown := concealer.Replace(name); shown != name {
		return fmt.Sprintf("%s#%d", shown, position+1)
	}
	return name
}

// spec returns the part as the policies read it; rego/shapes/pod.yaml lists its fields.
func (p part) spec(assumedHelp string) manifest.Value {
	var b manifest.Builder
	write := func(key string, value manifest.Value) {
		if value.IsSet() {
			b.Key(key)
			b.Value(value)
		}
	}
	spec := b.Open(manifest.Map)
	write(replicasField, number(p.replicas))
	write(maxReplicasField, number(p.maxReplicas))
	if p.perNode {
		b.Key(perNodeField)
		b.Scalar(manifest.Bool, "true", "true")
	}
	write(surgeField, p.surge)
	write(unavailableField, p.unavailable)
	write(templateField, p.template)
	write("volumeClaimTemplates", p.claims)
	if p.assumed.Len() > 0 {
		write(assumedField, p.assumed)
		write("assumedHelp", manifest.StringValue(assumedHelp))
	}
	b.Close(spec)
	return b.Finish()
}
