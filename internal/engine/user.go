package engine

import (
	"maps"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/topdown"

	"github.com/manifest-audit/audit/internal/engine/policy"
	"github.com/manifest-audit/audit/internal/parallel/once"
)

// userPolicies is the user's own Rego. It is compiled and evaluated apart from ours, so that nothing it does can change
// our findings or sums.
type userPolicies struct {
	*policy.Set
	library *library
	// mentions are the parts of data.audit that it refers to.
	mentions []string
	// whole has all of our modules that those lead to.
	whole *policy.Program
	// programs holds the program for each smaller set of our modules.
	programs once.Results[string, *policy.Program]
	// tracer, if set, measures coverage.
	tracer topdown.QueryTracer
}

// loadPolicies loads and compiles the user's policies. Of host, the caller sets only Tests and Own.
func (e *Engine) loadPolicies(opts policy.Options, host policy.Host) (*userPolicies, error) {
	host.Capabilities, host.Builtins, host.KindSets = capabilities(), ourBuiltins(), slices.Collect(maps.Keys(e.library.kindSets))
	if !host.Own {
		host.Reserved = []string{"audit.core", "audit.lib", "audit.phases", "audit.catalog"}
		for _, m := range e.library.modules {
			if m.ruleID() != "" {
				host.Reserved = append(host.Reserved, m.Name)
			}
		}
	}
	set, err := policy.Load(opts, host)
	if err != nil {
		return nil, err
	}
	u := &userPolicies{Set: set, library: e.library, mentions: set.Mentions()}
	if u.whole, err = u.compile(u.modules(e.library.modules), u.mentions, false); err != nil {
		return nil, err
	}
	u.whole.MarkBaseReaders()
	for _, rule := range set.Rules {
		if rule.Phase != policy.Exception {
			e.rules[rule.ID] = rule.Rule
		}
	}
	return u, nil
}

// modules returns those among some modules of ours that the policies use.
func (u *userPolicies) modules(among []*module) []*module {
	return closure([]*module{{outline: outline{Mentions: u.mentions}}}, among)
}

func (u *userPolicies) compile(modules []*module, mentions []string, checked bool) (*policy.Program, error) {
	parsed, err := parseAll(modules)
	if err != nil {
		return nil, err
	}
	catalogs, err := u.library.catalogsFor(slices.Concat(mentions, mentionsOf(modules)))
	if err != nil {
		return nil, err
	}
	return u.Compile(parsed, catalogs, checked)
}

// programFor leaves out, as our own program does, the modules whose needs the target does not meet.
func (u *userPolicies) programFor(present func(kinds []string) bool) (*policy.Program, error) {
	modules := u.modules(slices.DeleteFunc(slices.Clone(u.library.modules), func(m *module) bool { return !present(m.Custom.Needs) }))
	if len(modules) == len(u.modules(u.library.modules)) {
		return u.whole, nil
	}
	var key strings.Builder
	for _, m := range modules {
		key.WriteString(m.file + "\n")
	}
	return u.programs.Get(key.String(), func() (*policy.Program, error) { return u.compile(modules, u.mentions, true) })
}

// usesIndexes reports whether a native rule may read the indexes in input._audit. Those that do not are spared them,
// so that walk(input) meets the fields of one object only.
func (u *userPolicies) usesIndexes() bool {
	return slices.ContainsFunc(u.modules(u.library.modules), func(m *module) bool { return !strings.HasPrefix(m.Name, "audit.lib.") }) ||
		slices.ContainsFunc(u.Files, func(f *policy.File) bool {
			return strings.Contains(f.Text, "_audit.cluster") || strings.Contains(f.Text, "_audit.local")
		})
}
