package update

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/shorten"
)

// maxRuleMessage is how many characters of a rule's message a report repeats.
const maxRuleMessage = 300

// FailedRule is a transition rule that an update makes false.
type FailedRule struct {
	// Message is the rule's. It is empty for an object that holds a Secret, since a message can quote values.
	Message string `json:"message"`
	// Fields are the values that changed where the rule applies. If none did, it is that place alone.
	Fields []Field `json:"fields"`
}

// FailedRules evaluates the transition rules of a custom object's kind, with the API server's evaluator.
// https://github.com/kubernetes/apiextensions-apiserver/blob/v0.37.2/pkg/registry/customresource/strategy.go
func (c *Change) FailedRules(later *manifest.Object) []FailedRule {
	earlier := c.Earlier(later.Identity())
	if earlier == nil || earlier.APIVersion != later.APIVersion || later.Group() == "" {
		return nil
	}
	schema := c.schemaOf(later)
	if schema == nil {
		return nil
	}
	before, after := schema.stored(earlier), schema.stored(later)
	failures := schema.falseRules(before, after)
	if live := c.Live(later.Identity()); live != nil && live.APIVersion == later.APIVersion {
		fromLive := schema.falseRules(schema.stored(live), after)
		failures = slices.DeleteFunc(failures, func(failure *field.Error) bool {
			return !slices.ContainsFunc(fromLive, func(other *field.Error) bool { return other.Field == failure.Field })
		})
	}
	var unknown unknowns
	unknown.mask(earlier.Value.Any(), nil)
	unknown.mask(later.Value.Any(), nil)
	var failed []FailedRule
	for _, failure := range failures {
		place := node{schema.structure, nil, before, after}.find(failure.Field)
		found := place.differences()
		if slices.ContainsFunc(found, func(d difference) bool { return unknown.cover(d.path) }) || unknown.cover(place.path) {
			continue
		}
		rule := FailedRule{Fields: c.fieldsOf(found, earlier, later)}
		if !holdsSecret(earlier, later) {
			rule.Message = shorten.To(c.Redact(failure.Detail), maxRuleMessage)
		}
		failed = append(failed, rule)
	}
	slices.SortStableFunc(failed, func(a, b FailedRule) int {
		return slices.Compare(position(later.Value, a.Fields[0].At), position(later.Value, b.Fields[0].At))
	})
	return failed
}

// stored returns an object as validation sees it: without the fields that the schema lacks, and with its defaults.
func (s *ruledSchema) stored(o *manifest.Object) map[string]any {
	fields, _ := o.Value.Any().(map[string]any) // An object is a mapping.
	pruning.Prune(fields, s.structure, true)
	defaulting.PruneNonNullableNullsWithoutDefaults(fields, s.structure)
	defaulting.Default(fields, s.structure)
	delete(fields, "status")
	return fields
}

// falseRules returns the rules that evaluate to false, sorted. The server's cost limits bound the time that takes.
func (s *ruledSchema) falseRules(before, after map[string]any) field.ErrorList {
	errs, _ := s.validator.Validate(context.Background(), nil, s.structure, after, before, celconfig.RuntimeCELCostBudget)
	errs = slices.DeleteFunc(errs, func(err *field.Error) bool { return err.Type != field.ErrorTypeForbidden })
	slices.SortFunc(errs, func(a, b *field.Error) int {
		return cmp.Or(strings.Compare(a.Field, b.Field), strings.Compare(a.Detail, b.Detail))
	})
	return errs
}

// node is one place in a custom object, with its value in each copy. The schema is nil where there is none.
type node struct {
	schema        *structural.Structural
	path          manifest.Path
	before, after any
}

// differences returns at least one, which is of the node itself if nothing in it changed.
func (n node) differences() []difference {
	found := diff(n.before, n.after, n.path)
	if len(n.path) == 0 {
		// A rule sees no metadata but the name.
		found = slices.DeleteFunc(found, func(d difference) bool { return d.path[0] == "metadata" })
	}
	if len(found) == 0 {
		return []difference{{path: n.path}}
	}
	return found
}

// find follows a path as the server writes it, such as spec.disks[0].labels[a.b/c], as far as it leads.
func (n node) find(written string) node {
	rest := strings.TrimPrefix(written, ".")
	var next node
	matched := 0
	for _, child := range n.children() {
		step := child.path[len(child.path)-1]
		name, isKey := step.(string)
		if !isKey {
			name = strconv.Itoa(step.(int))
		}
		for _, form := range []string{name, "[" + name + "]"} {
			tail, found := strings.CutPrefix(rest, form)
			if found && len(form) > matched && (tail == "" || tail[0] == '.' || tail[0] == '[') {
				next = child
				matched = len(form)
			}
		}
	}
	if matched == 0 {
		return n
	}
	return next.find(rest[matched:])
}

func (n node) children() []node {
	if n.schema == nil {
		return nil
	}
	var children []node
	items, _ := n.after.([]any)
	for i, item := range items {
		children = append(children, node{n.schema.Items, n.path.With(i), n.earlierItem(item), item})
	}
	before, _ := n.before.(map[string]any)
	after, _ := n.after.(map[string]any)
	for name, property := range n.schema.Properties {
		children = append(children, node{&property, n.path.With(name), before[name], after[name]})
	}
	if additional := n.schema.AdditionalProperties; additional != nil {
		for key, value := range after {
			children = append(children, node{additional.Structural, n.path.With(key), before[key], value})
		}
	}
	return children
}

// earlierItem returns the item of the earlier list that has the same keys, or nil.
func (n node) earlierItem(item any) any {
	later, _ := item.(map[string]any)
	candidates, _ := n.before.([]any)
	for _, candidate := range candidates {
		earlier, _ := candidate.(map[string]any)
		differs := func(key string) bool { return !equality.Semantic.DeepEqual(earlier[key], later[key]) }
		if len(n.schema.XListMapKeys) > 0 && !slices.ContainsFunc(n.schema.XListMapKeys, differs) {
			return candidate
		}
	}
	return nil
}
