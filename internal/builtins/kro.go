package builtins

import (
	"maps"
	"slices"

	"github.com/open-policy-agent/opa/v1/topdown"

	"github.com/manifest-audit/audit/internal/domain/graph"
	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
)

func kroBuiltins() []*topdown.Builtin {
	return []*topdown.Builtin{
		define0("kro.codes()", "The codes of the problems that compiling and expanding the target's kro graphs found, sorted.",
			func(env *Env) ([]string, error) { return slices.Sorted(maps.Keys(kroProblems(env))), nil }),
		define1("kro.problems(code)",
			"The problems with that code: `[{\"at\", \"message\", \"subject\", \"help\", \"related\", \"always\"}]`.",
			func(env *Env, code string) ([]kroProblem, error) { return kroProblems(env)[code], nil }),
		define0("kro.definitions()", "Each definition among the inputs: `[{\"row\", \"at\"}]`, where `row` is as in the report's `graphs`.",
			kroDefinitions),
		define1("kro.gaps(namespace)",
			"Why expansion may have left objects of the namespace uncounted: "+
				"`[{\"reason\", \"message\", \"at\", \"label\", \"snapshot\", \"reported\", \"type\", \"counted_as\"}]`. "+
				"The last two are empty unless the objects are of one ordinary kind.",
			func(env *Env, namespace string) ([]kroGap, error) {
				return slices.Concat(kroGaps(env)[namespace], kroGaps(env)[""]), nil
			}),
	}
}

type kroProblem struct {
	At      manifest.Ref `json:"at"`
	Message string       `json:"message"`
	Subject string       `json:"subject"`
	Help    string       `json:"help"`
	Related []kroRelated `json:"related"`
	Always  bool         `json:"always"`
}

type kroRelated struct {
	Location manifest.Ref `json:"location"`
	Message  string       `json:"message"`
}

func kroRef(place graph.Place) manifest.Ref {
	return manifest.Ref{Object: place.Object.ID, Spot: place.Spot}
}

func kroProblems(env *Env) map[string][]kroProblem {
	type key struct{}
	return memo(env, key{}, func() map[string][]kroProblem {
		byCode := map[string][]kroProblem{}
		for _, p := range env.Graphs.Problems {
			problem := kroProblem{At: kroRef(p.Place), Message: p.Message, Subject: p.Subject, Help: p.Help, Always: p.Always}
			for _, related := range p.Related {
				problem.Related = append(problem.Related, kroRelated{kroRef(related.Place), related.Message})
			}
			byCode[string(p.Code)] = append(byCode[string(p.Code)], problem)
		}
		return byCode
	})
}

type kroDefinition struct {
	Row finding.Graph `json:"row"`
	At  manifest.Ref  `json:"at"`
}

func kroDefinitions(env *Env) ([]kroDefinition, error) {
	definitions := make([]kroDefinition, len(env.Graphs.Rows))
	for i, row := range env.Graphs.Rows {
		definitions[i] = kroDefinition{row.Graph, manifest.Ref{Object: row.Object.ID}}
	}
	return definitions, nil
}

type kroGap struct {
	Reason  string       `json:"reason"`
	Message string       `json:"message"`
	At      manifest.Ref `json:"at"`
	// Label and Snapshot are those of the instance or Graph among the inputs.
	Label    string `json:"label"`
	Snapshot bool   `json:"snapshot"`
	Reported bool   `json:"reported"`
	Type     string `json:"type"`
	// CountedAs is the kind as a quota's count/ key names it.
	CountedAs string `json:"counted_as"`
}

func kroGaps(env *Env) map[string][]kroGap {
	type key struct{}
	return memo(env, key{}, func() map[string][]kroGap {
		byNamespace := map[string][]kroGap{}
		for _, g := range env.Graphs.Gaps {
			gap := kroGap{
				Reason: string(g.Reason), Message: g.Message, At: kroRef(g.Place),
				Label: g.Root.Label(), Snapshot: g.Root.Snapshot, Reported: g.Reported,
			}
			if g.Kind != "" {
				gap.Type, gap.CountedAs = manifest.TypeOf(g.Group, g.Kind), env.Inventory.Plural(g.Group, g.Kind)
				if g.Group != "" {
					gap.CountedAs += "." + g.Group
				}
			}
			byNamespace[g.Namespace] = append(byNamespace[g.Namespace], gap)
		}
		return byNamespace
	})
}
