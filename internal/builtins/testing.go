package builtins

import (
	"errors"

	"github.com/open-policy-agent/opa/v1/topdown"

	"github.com/manifest-audit/audit/internal/finding"
)

// Harness is the engine, as Rego tests use it.
type Harness struct {
	// Check audits YAML text as one target, with more YAML text as its snapshot.
	Check func(manifests, snapshot string) (*finding.Report, error)
	// CheckChange is Check for the text after a change, with the text before it as the base.
	CheckChange func(before, after, snapshot string) (*finding.Report, error)
	Rules       func() []finding.Rule
}

var errNoHarness = errors.New("only tests and `audit eval` can use it")

func testingBuiltins() []*topdown.Builtin {
	return []*topdown.Builtin{
		define2("audit.check(manifests, snapshot)",
			"For tests: the JSON report of auditing the YAML text `manifests`, with the text `snapshot` as `--snapshot`.",
			func(env *Env, manifests, snapshot string) (*finding.Report, error) {
				if env.Harness == nil {
					return nil, errNoHarness
				}
				return env.Harness.Check(manifests, snapshot)
			}),
		define3("audit.check_change(before, after, snapshot)",
			"For tests: `audit.check` of the text `after`, with the findings of the rules that read `before` as the base.",
			func(env *Env, before, after, snapshot string) (*finding.Report, error) {
				if env.Harness == nil {
					return nil, errNoHarness
				}
				return env.Harness.CheckChange(before, after, snapshot)
			}),
		define0("audit.rules()", "For tests: the metadata of every rule.",
			func(env *Env) ([]finding.Rule, error) {
				if env.Harness == nil {
					return nil, errNoHarness
				}
				return env.Harness.Rules(), nil
			}),
	}
}
