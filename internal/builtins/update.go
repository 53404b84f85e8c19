package builtins

import (
	"github.com/open-policy-agent/opa/v1/topdown"

	"github.com/manifest-audit/audit/internal/domain/update"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/inventory"
)

// Base is what the builtins know of the state that a target is compared with.
type Base struct {
	*update.Change
	// Errors lists those of each object of the base.
	Errors map[manifest.Identity][]EarlierError
	// Gaps are the reasons why the target's sums are incomplete.
	Gaps []manifest.Gap
	// Moved reports whether a removed object is still in the repository, out of this target's sight.
	Moved func(*manifest.Object) bool
	// Rises are those of the quotas that a snapshot has.
	Rises []Rise
}

// Rise is how much a change adds to the total of one key of a ResourceQuota, in its scope.
type Rise struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	Key       string `json:"key"`
	// Total is the figure after the change. Complete is false if that is only a lower bound.
	Total    string `json:"total"`
	By       string `json:"by"`
	Complete bool   `json:"complete"`
}

// EarlierError is an error that an object had at the base.
type EarlierError struct {
	Rule  string `json:"rule"`
	Field string `json:"field"`
	// Related holds the messages of its related places.
	Related []string `json:"related"`
}

// CompareWith lets the builtins see an earlier inventory. It sets the Change of base. Owners are those of manifest.Input.
func (env *Env) CompareWith(earlier *inventory.Inventory, owners []*manifest.Object, base *Base) {
	base.Change = update.NewChange(earlier, env.Inventory, owners)
	env.Base = base
}

// provenance is where an object comes from, as far as that decides how it is updated.
type provenance struct {
	Lineage []update.Link `json:"lineage"`
	Created bool          `json:"created"`
	Varies  bool          `json:"varies"`
}

func updateBuiltins() []*topdown.Builtin {
	return []*topdown.Builtin{
		define3("inventory.earlier(type, namespace, name)",
			"The object as the target had it at `--base`, or undefined. A snapshot's copy is not that.",
			func(env *Env, typ, namespace, name string) (*manifest.Object, error) {
				return withBase(env, func(b *Base) *manifest.Object {
					return b.Earlier(manifest.Identity{Type: typ, Namespace: namespace, Name: name})
				})
			}),
		define1("update.earlier(id)", "`inventory.earlier` for an object of the target.",
			func(env *Env, o *manifest.Object) (*manifest.Object, error) {
				return withBase(env, func(b *Base) *manifest.Object { return b.Earlier(o.Identity()) })
			}),
		define0("update.compared()", "Whether the run has a `--base`.",
			func(env *Env) (bool, error) { return env.Base != nil, nil }),
		define0("update.removed()", "The objects that the target had at the base, and has no longer.",
			func(env *Env) ([]*manifest.Object, error) {
				return withBase(env, func(b *Base) []*manifest.Object { return b.Removed })
			}),
		define1("update.moved(id)", "Whether another target gained a removed object, or its file is still there and no longer audited.",
			func(env *Env, o *manifest.Object) (bool, error) {
				return withBase(env, func(b *Base) bool { return b.Moved != nil && b.Moved(o) })
			}),
		define1("update.known(type)", "The objects of one type in the target and its snapshots, and then those that only the base has.",
			func(env *Env, typ string) ([]*manifest.Object, error) {
				return withBase(env, func(b *Base) []*manifest.Object { return b.Known(typ) })
			}),
		define1("update.live(id)", "A snapshot's copy of the object, or undefined.",
			func(env *Env, o *manifest.Object) (*manifest.Object, error) {
				return withBase(env, func(b *Base) *manifest.Object { return b.Live(o.Identity()) })
			}),
		define0("update.rises()",
			"What the change adds to each key of the ResourceQuotas that a snapshot has: `[{\"namespace\", \"name\", \"key\", \"total\", \"by\", \"complete\"}]`.",
			func(env *Env) ([]Rise, error) { return withBase(env, func(b *Base) []Rise { return b.Rises }) }),
		define1("update.earlier_errors(id)", "The object's errors at the base: `[{\"rule\", \"field\", \"related\"}]`.",
			func(env *Env, o *manifest.Object) ([]EarlierError, error) {
				return withBase(env, func(b *Base) []EarlierError { return b.Errors[o.Identity()] })
			}),
		define0("update.gaps()",
			"In a comparison, why the target's sums are incomplete: `[{\"namespace\", \"reason\", \"resource\"}]`. The namespace `\"\"` is any.",
			func(env *Env) ([]updateGap, error) { return withBase(env, (*Base).gaps) }),
		define1("update.provenance(id)",
			"`{\"lineage\", \"created\", \"varies\"}`: the written object that it is or was created for and then its deployers, "+
				"whether a controller creates it, and whether its chart's template gives another text at each release. "+
				"For an object of the base, each of the lineage has its `later` copy, and the deployer that it `moved_to`.",
			func(env *Env, o *manifest.Object) (*provenance, error) {
				return withBase(env, func(b *Base) *provenance { return b.provenanceOf(o) })
			}),
		define1("update.rehomed(type)", "The objects of one type that had other deployers at the base, at any level.",
			func(env *Env, typ string) ([]*manifest.Object, error) {
				return withBase(env, func(b *Base) []*manifest.Object { return b.Rehomed(typ) })
			}),
		define1("update.compare(id)",
			"For a built-in kind, both copies with their defaults, and the values that differ: `{\"before\", \"after\", \"fields\": [{\"path\", \"at\", \"name\", \"was\", \"is\"}]}`. "+
				"Undefined if either does not decode.",
			func(env *Env, o *manifest.Object) (*update.Comparison, error) {
				if env.Base == nil {
					return nil, nil
				}
				return env.Base.Compare(o)
			}),
		define1("update.failed_rules(id)", "For a custom kind, the transition rules that the change makes false: `[{\"message\", \"fields\"}]`.",
			func(env *Env, o *manifest.Object) ([]update.FailedRule, error) {
				return withBase(env, func(b *Base) []update.FailedRule { return b.FailedRules(o) })
			}),
		define1("update.breaking_changes(id)",
			"For a ResourceGraphDefinition, what kro takes as breaking: `[{\"code\", \"name\", \"at\", \"keyword\", \"was\", \"is\"}]`.",
			func(env *Env, o *manifest.Object) ([]update.BreakingChange, error) {
				return withBase(env, func(b *Base) []update.BreakingChange { return b.BreakingChanges(o) })
			}),
	}
}

// withBase returns what ask does, or the zero value in a run without a base.
func withBase[T any](env *Env, ask func(*Base) T) (T, error) { //nolint:unparam // It has the results of a builtin.
	var result T
	if env.Base != nil {
		result = ask(env.Base)
	}
	return result, nil
}

func (b *Base) provenanceOf(o *manifest.Object) *provenance {
	template := manifest.TemplateOf(o.Origin)
	return &provenance{Lineage: b.Lineage(o), Created: o.Creator() != nil, Varies: template != nil && template.Varies}
}

type updateGap struct {
	Namespace string `json:"namespace"`
	Reason    string `json:"reason"`
	Resource  string `json:"resource"`
}

func (b *Base) gaps() []updateGap {
	gaps := make([]updateGap, len(b.Gaps))
	for i, gap := range b.Gaps {
		gaps[i] = updateGap{gap.Namespace, gap.Reason, gap.Resource}
	}
	return gaps
}
