package policy

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/manifest-audit/audit/internal/manifest/suggest"
	"github.com/manifest-audit/audit/internal/walker/dirs"
)

// What follows refuses policies that compile, but would pass everything because Rego takes the undefined for false.

// checkReferences refuses a reference to a part of our library that does not exist.
func (p *Program) checkReferences() error {
	var errs []error
	seen := map[string]bool{}
	p.walkRefs(func(ref ast.Ref, name string, at *ast.Location) {
		if !within(name, "audit.lib") && !within(name, "audit.core") {
			return
		}
		written := ref.GroundPrefix().String() // The name cannot tell a.b from ["a.b"].
		if seen[written] {
			return
		}
		if seen[written] = true; len(p.compiler.GetRulesDynamicWithOpts(ref, ast.RulesOptions{})) == 0 {
			errs = append(errs, errorAt(at, "data.%s is not defined%s", name, p.similar(name)))
		} else if advice := misspelledKey(ref); advice != "" {
			errs = append(errs, errorAt(at, "data.%s is never defined: %s", name, advice))
		}
	})
	return errors.Join(append(errs, p.misspelledLookups()...)...)
}

// misspelledLookups refuses an amounts.get by a key that the library's amounts cannot have, which would always give zero.
func (p *Program) misspelledLookups() []error {
	var errs []error
	for _, f := range p.set.Files {
		// The compiler gives a reference to a variable of its own before it passes it to a function.
		refs := map[ast.Var]ast.Ref{}
		ast.WalkExprs(p.compiler.Modules["user:"+f.Name], func(expr *ast.Expr) bool {
			if !expr.IsCall() || len(expr.Operands()) < 2 {
				return false
			}
			variable, _ := expr.Operand(0).Value.(ast.Var)
			if ref, ok := expr.Operand(1).Value.(ast.Ref); ok && expr.IsEquality() && variable.IsGenerated() {
				refs[variable] = ref
			} else if amounts := refs[variable]; amounts != nil && expr.Operator().String() == "amounts.get" {
				if advice := misspelledKey(amounts.Append(expr.Operand(1))); advice != "" {
					errs = append(errs, errorAt(expr.Location, "data.%s never has the key %s: %s", dotted(amounts), expr.Operand(1), advice))
				}
			}
			return false
		})
	}
	return errs
}

// misspelledKey says what is wrong with a reference into the library's amounts by a key that they cannot have.
func misspelledKey(ref ast.Ref) string {
	const keyAt = 5 // data.audit.lib.pod.requests.KEY
	if len(ref) <= keyAt {
		return ""
	}
	key, _ := ref[keyAt].Value.(ast.String)
	section, resource, qualified := strings.Cut(string(key), ".")
	if section != "requests" && section != "limits" {
		return ""
	}
	owner, figure, _ := strings.Cut(strings.TrimPrefix(dotted(ref[:keyAt]), "audit.lib."), ".")
	switch {
	case owner == "pod" && qualified && (figure == "requests" || figure == "limits"):
		return fmt.Sprintf("a pod's amounts go by resource, as in pod.%s[%q]", section, resource)
	case (owner == "namespace" || owner == "target") && !qualified && slices.Contains([]string{"total", "ceiling", "peak", "sidecars"}, figure):
		return fmt.Sprintf(`a quota key is one string, as in %s.%s["%s.cpu"]`, owner, figure, section)
	}
	return ""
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

// checkInputs refuses an entry point that reads input as an object in a phase that has none. Helpers are left alone,
// since they may be called with another input.
func (p *Program) checkInputs() error {
	var errs []error
	for _, entry := range p.set.Rules {
		if entry.Phase != Namespace && entry.Phase != Target {
			continue
		}
		for _, rule := range p.compiler.GetRules(entry.ref) {
			if field := objectField(rule); field != "" {
				errs = append(errs, errorAt(rule.Location,
					"%s reads input.%s, but input is an object only in %s; use the library, or inventory.list", entry.Name, field, Object))
			}
		}
	}
	return errors.Join(errs...)
}

// objectField returns a field of a Kubernetes object that a rule reads from its own input, or "".
func objectField(rule *ast.Rule) (field string) {
	ast.NewGenericVisitor(func(node any) bool {
		switch node := node.(type) {
		case *ast.Expr:
			return len(node.With) > 0
		case ast.Ref:
			for _, name := range []string{"apiVersion", "kind", "metadata", "spec"} {
				if node.HasPrefix(ast.InputRootRef.Append(ast.StringTerm(name))) {
					field = name
				}
			}
		}
		return false
	}).Walk(rule)
	return field
}

// checkEntryNames refuses a rule that nothing uses and whose name is nearly that of an entry point.
func (p *Program) checkEntryNames() error {
	nearly := regexp.MustCompile(`(?i)^((object|namespace|target)s?_?)?findings?$`)
	entries := []string{string(Object), string(Namespace), string(Target)}
	var errs []error
	for _, each := range p.set.packs() {
		for _, name := range slices.Sorted(maps.Keys(each.rules)) {
			if !strings.HasPrefix(each.name, rulePackages) || strings.HasSuffix(each.name, "_test") ||
				!nearly.MatchString(name) || slices.Contains(entries, name) {
				continue
			}
			rules := p.compiler.GetRules(each.path.Append(ast.StringTerm(name)))
			if !slices.ContainsFunc(rules, func(rule *ast.Rule) bool { return len(p.compiler.Graph.Dependents(rule)) > 0 }) {
				errs = append(errs, errorAt(each.rules[name][0].Location, "%s would never run%s", name, suggest.Hint(name, entries)))
			}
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
		if !slices.ContainsFunc(s.Files, func(f *File) bool { return usedFiles[f.Name] && dirs.Contains(top, f.real) }) {
			return fmt.Errorf("no rule in %s would run, and no rule elsewhere uses it\n%s", named, advice)
		}
	}
	if len(idle) > 0 && len(s.Namespaces) == 0 && s.Warn != nil {
		s.Warn("only the conftest rules of package main run; " + advice)
	}
	return nil
}
