package resourceset

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/manifest"
)

// A templateField is an item of resources, or else a resourcesTemplate.
type templateField struct {
	manifest.Field
	isResource bool
	// step is the name of the step that holds it, if any.
	step string
}

// templatesOf returns a set's templates in the order in which they are run.
func templatesOf(owner *manifest.Object) ([]templateField, *failure) {
	spec := manifest.FieldOf(owner, "spec")
	if fault := checkTypes(spec); fault != nil {
		return nil, fault
	}
	templates := templatesIn(spec, "")
	if steps := spec.Field("steps"); len(templates) > 0 && steps.Len() > 0 {
		return nil, &failure{cause: "it has steps beside resources or resourcesTemplate", at: steps.Locate(), help: "Move those into a step."}
	}
	for step := range spec.Field("steps").Elements() {
		if fault := checkTypes(step); fault != nil {
			return nil, fault
		}
		name := step.Get("name").Text()
		own := templatesIn(step, name)
		if len(own) == 0 {
			cause := fmt.Sprintf("the step %q has neither resources nor resourcesTemplate", name)
			return nil, &failure{cause: cause, at: step.Locate(), help: "Give it one, or remove it."}
		}
		templates = append(templates, own...)
	}
	return templates, nil
}

// checkTypes finds a field of a spec or step that the API server would refuse, and that would else read as empty.
func checkTypes(holder manifest.Field) *failure {
	kinds := map[string]manifest.Kind{
		"inputs": manifest.List, "inputsFrom": manifest.List, "resources": manifest.List, "steps": manifest.List, "resourcesTemplate": manifest.String,
	}
	for key, value := range holder.Entries() {
		want, isKnown := kinds[key]
		if !isKnown || !value.IsSet() {
			continue
		}
		field := holder.Field(key)
		if value.Kind() != want {
			return wrongType(field, want)
		}
		for item := range field.Elements() {
			if item.Kind() != manifest.Map {
				return wrongType(item, manifest.Map)
			}
		}
	}
	return nil
}

func wrongType(field manifest.Field, want manifest.Kind) *failure {
	return &failure{cause: fmt.Sprintf("%s is %s, not %s", field.Path, field.Kind(), want), at: field.Locate(), help: "Correct the field."}
}

func templatesIn(holder manifest.Field, step string) []templateField {
	var templates []templateField
	for item := range holder.Field("resources").Elements() {
		templates = append(templates, templateField{Field: item, isResource: true, step: step})
	}
	if text := holder.Field("resourcesTemplate"); text.Str() != "" {
		templates = append(templates, templateField{Field: text, step: step})
	}
	return templates
}

var (
	// anyText is an action, or a variable whose value is not known.
	anyText = regexp.MustCompile(`(?s)<<.*?>>|\$\{[^}\n]*\}`)
	// namespaceField is the field in YAML or JSON, once anyText has become stars.
	namespaceField = regexp.MustCompile(`(?m)(?:^|[\s{,*])["']?(?:namespace|targetNamespace)["']?:\s*["']?([\w*-]+)`)
)

// namespacesIn returns the pattern of the namespaces that templates could name. If they name none, that is any.
func namespacesIn(templates []templateField) *regexp.Regexp {
	var names []string
	for _, t := range templates {
		text := t.Text()
		if t.isResource {
			text = yamlOf(t.Value)
		}
		for _, match := range namespaceField.FindAllStringSubmatch(anyText.ReplaceAllString(text, "*"), -1) {
			name := match[1]
			// What stands between actions may be the branch of a condition, and so need not be in the name.
			if first, last := strings.Index(name, "*"), strings.LastIndex(name, "*"); first >= 0 {
				name = name[:first] + ".*" + name[last+1:]
			}
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		names = []string{".*"}
	}
	slices.Sort(names)
	return regexp.MustCompile("^(?:" + strings.Join(slices.Compact(names), "|") + ")$")
}
