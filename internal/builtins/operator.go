package builtins

import (
	"github.com/open-policy-agent/opa/v1/topdown"

	"github.com/manifest-audit/audit/internal/manifest"
)

func operatorBuiltins() []*topdown.Builtin {
	return []*topdown.Builtin{
		define1("operator.gaps(namespace)",
			"Why custom resources that have a declaration of workloads are not counted, or not in full: "+
				"`[{\"reason\", \"message\", \"at\", \"label\", \"snapshot\", \"expressions\"}]`. "+
				"The last has the place of the expression that failed, unless that is built in.",
			operatorGaps),
	}
}

type operatorGap struct {
	Reason  string       `json:"reason"`
	Message string       `json:"message"`
	At      manifest.Ref `json:"at"`
	// Label and Snapshot are those of the instance.
	Label       string         `json:"label"`
	Snapshot    bool           `json:"snapshot"`
	Expressions []manifest.Ref `json:"expressions"`
}

func operatorGaps(env *Env, namespace string) ([]operatorGap, error) {
	var gaps []operatorGap
	for _, g := range env.Operators.Gaps[namespace] {
		gap := operatorGap{Reason: g.Reason, Message: g.Message, At: g.At, Label: g.Instance.Label(), Snapshot: g.Instance.Snapshot}
		if g.Expression != nil {
			gap.Expressions = []manifest.Ref{*g.Expression}
		}
		gaps = append(gaps, gap)
	}
	return gaps, nil
}
