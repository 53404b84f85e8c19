package policy

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/manifest-audit/audit/internal/builtins/term"
	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
)

const defaultNamespace = "main"

// conftestLevel returns the level of a rule that conftest would query, and "" for any other name.
func conftestLevel(name string) finding.Level {
	words := strings.Split(name, "_")
	switch {
	case slices.Contains(words, ""):
		return ""
	case words[0] == "deny" || words[0] == "violation":
		return finding.Error
	case words[0] == "warn":
		return finding.Warning
	}
	return ""
}

func matchesNamespace(pattern, pkg string) bool {
	matched, _ := path.Match(pattern, pkg) // A malformed pattern matches nothing, which is reported.
	return matched
}

func (s *Set) selects(pkg string) bool {
	return s.AllNamespaces || len(s.Namespaces) == 0 && pkg == defaultNamespace ||
		slices.ContainsFunc(s.Namespaces, func(pattern string) bool { return matchesNamespace(pattern, pkg) })
}

func (p *pack) conftestNames() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(p.rules)), func(name string) bool { return conftestLevel(name) == "" })
}

// conftestRules returns a package's rules, with its exception first.
func (s *Set) conftestRules(p *pack) ([]*Rule, error) {
	names := p.conftestNames()
	if len(names) == 0 || !s.selects(p.name) {
		return nil, nil
	}
	var rules []*Rule
	if definitions := p.rules[string(Exception)]; len(definitions) > 0 && len(definitions[0].Head.Args) == 0 {
		rules = append(rules, p.rule(string(Exception), Exception, finding.Rule{ID: "policy/" + p.name + "/exception"}))
	}
	for _, name := range names {
		for _, rule := range p.rules[name] {
			switch head := rule.Head; {
			case len(head.Args) > 0:
				return nil, errorAt(rule.Location, "rego_type_error: %s is a function, but has the name of a rule that yields findings", name)
			case len(head.Ref()) > 1 && head.Value != nil && head.Value.Equal(ast.BooleanTerm(true)):
				return nil, errorAt(rule.Location, "rule is using 'if' keyword without 'contains' keyword; write `%s contains msg if`", name)
			}
		}
		rules = append(rules, p.rule(name, Conftest, p.describe(name)))
	}
	return rules, nil
}

// describe uses the METADATA of a rule with one definition, since that of several speaks of different checks.
func (p *pack) describe(name string) finding.Rule {
	meta := &ast.Annotations{}
	if definitions := p.rules[name]; len(definitions) == 1 && len(definitions[0].Annotations) > 0 {
		meta = definitions[0].Annotations[0]
	}
	help, _ := meta.Custom["help"].(string)
	return finding.Rule{
		ID: "policy/" + p.name + "/" + name, Level: conftestLevel(name), Help: strings.TrimSpace(help),
		Title:       cmp.Or(meta.Title, fmt.Sprintf("The conftest rule %s of package %s", name, p.name)),
		Description: cmp.Or(strings.TrimSpace(meta.Description), "It is defined in "+p.rules[name][0].Location.File+"."),
	}
}

// ExceptionName is what an exception lists to silence the rule.
func (r *Rule) ExceptionName() string {
	if !strings.Contains(r.Name, "_") {
		return ""
	}
	name := r.Name
	for _, prefix := range []string{"violation_", "deny_", "warn_"} { // One after the other, as conftest takes them off.
		name = strings.TrimPrefix(name, prefix)
	}
	return name
}

// Exceptions returns the names in the value of an exception rule, and says what conftest would ignore in it.
func Exceptions(value *ast.Term) (names []string, ignored string) {
	lists, ok := members(value)
	if !ok {
		return nil, "is " + typeOf(value) + ", and not a set of lists of names"
	}
	for _, list := range lists {
		items, ok := members(list)
		if !ok {
			ignored = "holds " + typeOf(list) + ", and not a list of names"
		}
		for _, item := range items {
			if name, ok := item.Value.(ast.String); ok {
				names = append(names, string(name))
			}
		}
	}
	return names, ignored
}

// members returns what value[_] yields.
func members(value *ast.Term) ([]*ast.Term, bool) {
	object, ok := value.Value.(ast.Object)
	if !ok {
		return term.Items(value)
	}
	var values []*ast.Term
	object.Foreach(func(_, value *ast.Term) { values = append(values, value) })
	return values, true
}

// Result is one message of a conftest rule.
type Result struct {
	Message string
	// Location has a file only if the result has _loc.
	Location manifest.Location
	// Notes are its other keys.
	Notes []string
}

// Results reads the value of a conftest rule. Ignored says, without quoting it, what conftest would pass over.
func Results(value *ast.Term) (results []Result, ignored string, err error) {
	items, ok := term.Items(value)
	if object, isObject := value.Value.(ast.Object); isObject && object.Len() == 0 || value.Equal(ast.BooleanTerm(false)) {
		return nil, "", nil // Nothing was denied, so nothing is lost.
	}
	if !ok {
		return nil, "is " + typeOf(value) + ", and not a set of messages", nil
	}
	for _, item := range items {
		var result Result
		switch v := item.Value.(type) {
		case ast.String:
			result.Message = string(v)
		case ast.Object:
			if result, ok = structured(v); !ok {
				err = errors.New(`"msg" field must be present and a string`)
				continue
			}
		default:
			ignored = "holds " + typeOf(item) + `, and not a message or an object with "msg"`
			continue
		}
		if result.Message == "" {
			ignored = "holds an empty message"
			continue
		}
		results = append(results, result)
	}
	return results, ignored, err
}

func structured(object ast.Object) (result Result, ok bool) {
	object.Foreach(func(key, value *ast.Term) {
		switch name, _ := key.Value.(ast.String); name {
		case "msg":
			var text ast.String
			text, ok = value.Value.(ast.String)
			result.Message = string(text)
		case "_loc":
			var at struct {
				File string `json:"file"`
				Line int    `json:"line"`
			}
			if term.Decode(value, &at, nil) == nil {
				result.Location = manifest.Location{File: at.File, Line: max(at.Line, 1)}
			}
		default:
			result.Notes = append(result.Notes, fmt.Sprintf("%s: %.1000s", string(name), value))
		}
	})
	return result, ok
}

func typeOf(value *ast.Term) string {
	switch name := ast.ValueName(value.Value); name {
	case "null":
		return name
	case "array", "object":
		return "an " + name
	default:
		return "a " + name
	}
}
