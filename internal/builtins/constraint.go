package builtins

import (
	"cmp"
	"slices"

	"github.com/open-policy-agent/opa/v1/topdown"

	"github.com/manifest-audit/audit/internal/domain/constraint"
	"github.com/manifest-audit/audit/internal/manifest"
)

func constraintBuiltins() []*topdown.Builtin {
	return []*topdown.Builtin{
		define2("constraint.match(expr, actual)",
			"Holds a reading against an AICR expression such as `>= 1.32.4`: `{\"passed\": true}` or `{\"error\": why}`.",
			judge(constraint.Match)),
		define2("constraint.in_range(range, actual)",
			"Holds a reading, less its suffix, against a semver range such as `^1.32`. The result is as for `constraint.match`.",
			judge(constraint.InRange)),
		define2("constraint.helm_accepts(kube_version, actual)",
			"Holds a server version, suffix and all, against a chart's `kubeVersion`. The result is as for `constraint.match`.",
			judge(constraint.HelmAccepts)),
		define1("constraint.is_range(value)", "Whether a value is written as a semver range and not as an AICR expression.",
			func(_ *Env, value string) (bool, error) { return constraint.IsRange(value), nil }),
		define1("constraint.parse_expression(expr)",
			"`{\"terms\": [{\"operator\", \"operand\", \"version\"}]}` or `{\"error\": why}`. A term has `version` if it compares its operand as one.",
			parseExpression),
		define1("constraint.parse_range(range)", "`{}` for a valid semver range, or `{\"error\": why}`.",
			func(_ *Env, text string) (validity, error) { return validityOf(constraint.ParseRange(text)), nil }),
		define1("constraint.parse_kube_version(kube_version)", "`{}` if Helm can read it, or `{\"error\": why}`.",
			func(_ *Env, text string) (validity, error) { return validityOf(constraint.ParseKubeVersion(text)), nil }),
		define1("constraint.parse_path(name)",
			"`{\"path\": {\"type\", \"subtype\", \"selector\", \"key\"}}` or `{\"error\": why}`.", parsePath),
		define2("constraint.nearest(name, paths)", "The path that is fewest edits from `name`; undefined if all are more than two away.",
			func(_ *Env, name string, paths []string) (*string, error) {
				if nearest := constraint.Nearest(name, paths); nearest != "" {
					return &nearest, nil
				}
				return nil, nil
			}),
		define0("constraint.documents()",
			"The target's recipes, `Constraints` and charts, with each field as it was typed and `faults` for those of the wrong shape.",
			func(env *Env) ([]constraint.Document, error) {
				return constraint.Documents(objectsOfTypes(env, constraint.DocumentTypes())), nil
			}),
		define1("constraint.chains(parents)",
			"From each id's parent, each id's `{\"members\", \"cycle\", \"cut\"}`. Members run from the id to its furthest ancestor.",
			func(_ *Env, parents map[int]int) (map[int]constraint.Chain, error) {
				return constraint.Chains(parents), nil
			}),
		define0("constraint.criteria()", "What `--criteria` states, as an object.",
			func(env *Env) (map[string]string, error) { return env.Criteria, nil }),
	}
}

// objectsOfTypes returns the objects of several types in input order.
func objectsOfTypes(env *Env, types []string) []*manifest.Object {
	var objects []*manifest.Object
	for _, typ := range types {
		objects = append(objects, env.Inventory.OfType(typ)...)
	}
	slices.SortFunc(objects, func(a, b *manifest.Object) int { return cmp.Compare(a.ID, b.ID) })
	return objects
}

// validity is the part of a result that says why a user's text was refused.
type validity struct {
	Error string `json:"error,omitempty"`
}

func validityOf[T any](_ T, err error) validity {
	if err != nil {
		return validity{Error: err.Error()}
	}
	return validity{}
}

type verdict struct {
	validity
	Passed *bool `json:"passed,omitempty"`
}

func judge(match func(want, actual string) (bool, error)) func(*Env, string, string) (verdict, error) {
	return func(_ *Env, want, actual string) (verdict, error) {
		passed, err := match(want, actual)
		result := verdict{validity: validityOf(passed, err)}
		if err == nil {
			result.Passed = &passed
		}
		return result, nil
	}
}

type parsedExpression struct {
	validity
	Terms []parsedTerm `json:"terms,omitempty"`
}

type parsedTerm struct {
	Operator constraint.Operator `json:"operator"`
	Operand  string              `json:"operand"`
	Version  *parsedVersion      `json:"version,omitempty"`
}

type parsedVersion struct {
	Precision int    `json:"precision"`
	Suffix    string `json:"suffix"`
	GKEBuild  bool   `json:"gke_build"`
}

func parseExpression(_ *Env, text string) (parsedExpression, error) {
	expression, err := constraint.ParseExpression(text)
	result := parsedExpression{validity: validityOf(expression, err)}
	for _, term := range slices.Concat(expression...) {
		parsed := parsedTerm{Operator: term.Operator, Operand: term.Operand}
		if v, ok := term.Version(); ok {
			parsed.Version = &parsedVersion{Precision: v.Precision, Suffix: v.Suffix, GKEBuild: v.HasBuild()}
		}
		result.Terms = append(result.Terms, parsed)
	}
	return result, nil
}

type parsedPath struct {
	validity
	Path *constraint.Path `json:"path,omitempty"`
}

func parsePath(_ *Env, name string) (parsedPath, error) {
	path, err := constraint.ParsePath(name)
	result := parsedPath{validity: validityOf(path, err)}
	if err == nil {
		result.Path = &path
	}
	return result, nil
}
