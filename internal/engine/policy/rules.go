package policy

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/suggest"
)

// Phase says what a rule's input is. The phases of native rules are the names of their entry points.
type Phase string

// The phases.
const (
	Object    Phase = "object_findings"
	Namespace Phase = "namespace_findings"
	Target    Phase = "target_findings"
	// Conftest is a deny, violation or warn rule, and Exception the rule that silences those of its package.
	Conftest  Phase = "conftest"
	Exception Phase = "exception"
)

const rulePackages = "audit.rules."

// Rule is one entry point of a package. The native entry points of one package have the same metadata.
type Rule struct {
	finding.Rule
	Phase Phase
	// Package is dotted, without "data.", and Name is the Rego rule in it.
	Package, Name string
	// Kinds and Needs are as in the metadata of our own rules.
	Kinds, Needs []string

	ref     ast.Ref
	at      *ast.Location
	stopped atomic.Bool
}

// Location returns the rule's first definition.
func (r *Rule) Location() manifest.Location {
	return manifest.Location{File: r.at.File, Line: r.at.Row}
}

// pack is the files of one package, taken together.
type pack struct {
	name string
	path ast.Ref
	at   *ast.Location
	meta *ast.Annotations
	// rules holds the definitions under each name.
	rules map[string][]*ast.Rule
}

func (s *Set) packs() []*pack {
	byName := map[string]*pack{}
	for _, f := range s.Files {
		name := dotted(f.Module.Package.Path)
		if byName[name] == nil {
			byName[name] = &pack{name: name, path: f.Module.Package.Path, at: f.Module.Package.Location, rules: map[string][]*ast.Rule{}}
		}
		p := byName[name]
		for _, a := range f.Module.Annotations {
			if a.Scope == "package" {
				p.meta = a
			}
		}
		for _, rule := range f.Module.Rules {
			p.rules[nameOf(rule)] = append(p.rules[nameOf(rule)], rule)
		}
	}
	return slices.SortedFunc(maps.Values(byName), func(a, b *pack) int { return cmp.Compare(a.name, b.name) })
}

func nameOf(rule *ast.Rule) string { return rule.Head.Ref()[0].Value.String() }

func (p *pack) rule(name string, phase Phase, meta finding.Rule) *Rule {
	return &Rule{Rule: meta, Phase: phase, Package: p.name, Name: name, ref: p.path.Append(ast.StringTerm(name)), at: p.rules[name][0].Location}
}

// checkPackages refuses a file that would merge with a package of ours, by its package or by the head of a rule.
func (s *Set) checkPackages() error {
	var errs []error
	for _, f := range s.Files {
		pkg := f.Module.Package
		if !within(dotted(pkg.Path), "audit") {
			continue
		}
		for _, ours := range s.host.Reserved {
			if within(dotted(pkg.Path), ours) || slices.ContainsFunc(f.Module.Rules, func(rule *ast.Rule) bool {
				name := dotted(pkg.Path.Extend(rule.Head.Ref()))
				return within(name, ours) || within(ours, name)
			}) {
				errs = append(errs, errorAt(pkg.Location,
					"%s is built in, and a policy cannot redefine or add to it; use a package of your own, such as audit.rules.team.my_rule", ours))
				break
			}
		}
	}
	return errors.Join(errs...)
}

func (s *Set) findRules() error {
	var errs []error
	owners := map[string]string{}
	for _, name := range s.host.Reserved {
		owners[nativeID(name)] = name
	}
	for _, p := range s.packs() {
		native, err := s.nativeRules(p)
		conftest, conftestErr := s.conftestRules(p)
		errs = append(errs, err, conftestErr)
		for _, rule := range slices.Concat(native, conftest) {
			if owner, taken := owners[rule.ID]; taken && owner != p.name {
				errs = append(errs, errorAt(p.at, "the rule id %s belongs to the package %s already", rule.ID, owner))
			}
			owners[rule.ID] = p.name
			s.Rules = append(s.Rules, rule)
		}
	}
	return errors.Join(errs...)
}

// nativeID derives an id as ours are derived. A package outside audit.rules gets one under policy/.
func nativeID(pkg string) string {
	id, ok := strings.CutPrefix(pkg, rulePackages)
	if !ok {
		id = "policy." + pkg
	}
	return strings.ReplaceAll(strings.ReplaceAll(id, ".", "/"), "_", "-")
}

func (s *Set) nativeRules(p *pack) ([]*Rule, error) {
	meta := cmp.Or(p.meta, &ast.Annotations{Location: p.at})
	var rules []*Rule
	for _, phase := range []Phase{Object, Namespace, Target} {
		definitions := p.rules[string(phase)]
		for _, rule := range definitions {
			if len(rule.Head.Args) > 0 || len(rule.Head.Ref()) > 1 {
				return nil, errorAt(rule.Location, "%s must be a set: write `%s contains finding if { ... }`", phase, phase)
			}
			if slices.ContainsFunc(rule.Annotations, describesRule) {
				return nil, errorAt(rule.Location, "METADATA with a level, kinds or needs has no effect above %s; move it above the package line", phase)
			}
		}
		if len(definitions) > 0 {
			rules = append(rules, p.rule(string(phase), phase, finding.Rule{}))
		}
	}
	if len(rules) == 0 {
		if meta.Custom["level"] != nil && strings.HasPrefix(p.name, rulePackages) {
			return nil, errorAt(p.at, "%s has a rule's metadata, but none of %s, %s and %s", p.name, Object, Namespace, Target)
		}
		return nil, nil
	}
	c := custom{values: meta.Custom}
	described := finding.Rule{
		ID: nativeID(p.name), Level: finding.Level(cmp.Or(c.text("level"), string(finding.Error))), Title: cmp.Or(meta.Title, p.name),
		Description: strings.TrimSpace(meta.Description), Help: strings.TrimSpace(c.text("help")), Example: c.text("example"),
	}
	if described.Level.Rank() == 0 {
		c.fail("custom.level cannot be %q%s", described.Level, suggest.Hint(string(described.Level), []string{"error", "warning", "note"}))
	}
	kinds, needs := c.types("kinds", s.host.KindSets), c.types("needs", s.host.KindSets)
	if c.err != nil {
		return nil, errorAt(meta.Location, "%v", c.err)
	}
	for _, rule := range rules {
		rule.Rule, rule.Kinds, rule.Needs = described, kinds, needs
	}
	return rules, nil
}

func describesRule(a *ast.Annotations) bool {
	return a.Custom["level"] != nil || a.Custom["kinds"] != nil || a.Custom["needs"] != nil
}

// custom reads the custom part of METADATA, and keeps the first mistake.
type custom struct {
	values map[string]any
	err    error
}

func (c *custom) fail(format string, args ...any) { c.err = cmp.Or(c.err, fmt.Errorf(format, args...)) }

func (c *custom) text(key string) string {
	text, ok := c.values[key].(string)
	if !ok && c.values[key] != nil {
		c.fail("custom.%s must be a string", key)
	}
	return text
}

// types refuses a type that no object can have, since the rule would then pass everything.
func (c *custom) types(key string, kindSets []string) []string {
	const coreKinds = "Binding ComponentStatus ConfigMap Endpoints Event LimitRange Namespace Node PersistentVolume " +
		"PersistentVolumeClaim Pod PodTemplate ReplicationController ResourceQuota Secret Service ServiceAccount"
	items, ok := c.values[key].([]any)
	if !ok && c.values[key] != nil {
		c.fail("custom.%s must be a list", key)
	}
	var types []string
	for _, item := range items {
		typ := fmt.Sprint(item)
		group, kind, grouped := strings.Cut(typ, "/")
		valid := grouped && !slices.Contains([]string{"", "v1", "core", "*"}, group) && !strings.Contains(kind, "/") &&
			(kind == "*" || kind != strings.ToLower(kind))
		if !valid && !slices.Contains(kindSets, typ) && !slices.Contains(strings.Fields(coreKinds), typ) {
			c.fail("custom.%s has %q, which is no type: write group/Kind (apps/Deployment), a Kind of the core group (Pod), or workload", key, typ)
		}
		types = append(types, typ)
	}
	return types
}
