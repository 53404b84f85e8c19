package policy

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/manifest-audit/audit/internal/suggest"
)

// What follows refuses policies that compile, but would pass everything because Rego takes the undefined for false.

// checkReferences refuses a reference to a part of our library that does not exist.
func (p *Program) checkReferences() error {
	var errs []error
	seen := map[string]bool{}
	p.walkRefs(func(ref ast.Ref, name string, at *ast.Location) {
		if seen[name] || !within(name, "audit.lib") && !within(name, "audit.core") {
			return
		}
		if seen[name] = true; len(p.compiler.GetRulesDynamicWithOpts(ref, ast.RulesOptions{})) == 0 {
			errs = append(errs, errorAt(at, "data.%s is not defined%s", name, p.similar(name)))
		}
	})
	return errors.Join(errs...)
}

func (p *Program) similar(name string) string {
	parts := strings.Split(name, ".")
	if len(parts) < 4 {
		return ""
	}
	var names []string
	for _, module := range p.compiler.Modules {
		for _, rule := range module.Rules {
			if dotted(module.Package.Path) == strings.Join(parts[:3], ".") && !strings.HasPrefix(nameOf(rule), "_") {
				names = append(names, nameOf(rule))
			}
		}
	}
	if slices.Sort(names); len(names) == 0 {
		return ""
	}
	return suggest.Hint(parts[3], slices.Compact(names))
}

// checkPhases refuses the use of a part of our library in a phase whose input it cannot read.
func (p *Program) checkPhases() error {
	homes := map[string]Phase{"audit.lib.pod": Object, "audit.lib.namespace": Namespace, "audit.lib.quota": Namespace, "audit.lib.target": Target}
	var errs []error
	for _, entry := range p.set.Rules {
		var misused []string
		for _, rule := range p.reach(entry) {
			if pkg := dotted(rule.Module.Package.Path); homes[pkg] != "" && homes[pkg] != entry.Phase {
				misused = append(misused, pkg)
			}
		}
		if len(misused) > 0 {
			pkg := slices.Min(misused)
			errs = append(errs, errorAt(entry.at, "%s uses data.%s, which is defined only in %s", entry.Name, pkg, homes[pkg]))
		}
	}
	return errors.Join(errs...)
}

// CheckUse refuses policies of which no rule would run, and warns of the paths and packages that would go unused.
func (p *Program) CheckUse() error {
	s := p.set
	usedFiles, usedPackages := map[string]bool{}, map[string]bool{}
	for _, entry := range s.Rules {
		for _, rule := range p.reach(entry) {
			usedFiles[rule.Location.File], usedPackages[dotted(rule.Module.Package.Path)] = true, true
		}
	}
	var idle []string
	for _, each := range s.packs() {
		if len(each.conftestNames()) > 0 && !usedPackages[each.name] {
			idle = append(idle, each.name)
		}
	}
	advice := fmt.Sprintf("a rule defines %s, %s or %s, or in package main deny, violation or warn", Object, Namespace, Target)
	if len(idle) > 0 {
		advice = "--policy-namespace or --all-namespaces would run the conftest rules of " + strings.Join(idle, ", ")
	}
	for _, pattern := range s.Namespaces {
		if !slices.ContainsFunc(s.Rules, func(r *Rule) bool { return r.Phase == Conftest && matchesNamespace(pattern, r.Package) }) {
			return fmt.Errorf("the policy namespace %q has no deny, violation or warn rule\n%s", pattern, advice)
		}
	}
	if len(s.Rules) == 0 {
		return fmt.Errorf("no rule in %s would run\n%s", strings.Join(s.Paths, ", "), advice)
	}
	for _, named := range s.Paths {
		top, _ := realPath(named) // It has been read.
		if !slices.ContainsFunc(s.Files, func(f *File) bool { return usedFiles[f.Name] && inside(top, f.real) }) {
			return fmt.Errorf("no rule in %s would run, and no rule elsewhere uses it\n%s", named, advice)
		}
	}
	if len(idle) > 0 && len(s.Namespaces) == 0 && s.Warn != nil {
		s.Warn("only the conftest rules of package main run; " + advice)
	}
	return nil
}
