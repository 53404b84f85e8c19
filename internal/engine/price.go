package engine

import (
	"context"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/manifest-audit/audit/internal/builtins/term"
	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
)

// quotaFact is the part of a workload's fact, in the quota phase, that a price is made from.
type quotaFact struct {
	Row struct {
		Pod finding.Amounts `json:"pod"`
	} `json:"row"`
	Rollout []struct {
		Headroom []struct {
			Pods int64 `json:"pods"`
		} `json:"headroom"`
	} `json:"rollout"`
}

// pricer runs the object phase on a variant of a workload, so that defaults and sidecars follow its requests as they
// would in an audit.
func (r *run) pricer(ctx context.Context) finding.Pricer {
	ctx = r.env.Attach(ctx)
	contexts := map[string][][2]*ast.Term{}
	return func(workload *manifest.Object, value manifest.Value) (finding.Price, bool) {
		shared, known := contexts[workload.Namespace]
		if !known {
			shared = r.namespaceContext(ctx, workload.Namespace, false, &results{})
			contexts[workload.Namespace] = shared
		}
		variant := r.env.Inventory.AddVariant(workload, value)
		var price finding.Price
		for _, out := range r.steps.objects[workload.Type()].run(ctx, r.env.Input(variant, value, shared)) {
			if out.err != nil || r.addToPrice(&price, out) != nil {
				return price, false
			}
		}
		return price, price.Pod != nil
	}
}

func (r *run) addToPrice(price *finding.Price, out output) error {
	switch {
	case out.value == nil:
	case out.kind == objectFindings && r.engine.rules[out.module.ruleID()].Level == finding.Error:
		errors, _ := term.Items(out.value) // The audit reports a value that is no set.
		price.Errors += len(errors)
	case out.kind == objectFact && out.phase() == "quota":
		var fact quotaFact
		if err := term.Decode(out.value, &fact, r.env); err != nil {
			return err
		}
		price.Pod = fact.Row.Pod
		for _, rollout := range fact.Rollout {
			for _, headroom := range rollout.Headroom {
				price.Headroom = max(price.Headroom, headroom.Pods)
			}
		}
	}
	return nil
}
