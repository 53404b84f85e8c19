package mistake

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/document"
)

const ruleUnresolvedValue = "input/unresolved-value"

// needsName reports whether the cluster refuses an object of a known kind that has no name.
func (c *checker) needsName(name groupKind) bool {
	switch name.group {
	case "authentication.k8s.io", "authorization.k8s.io":
		return false // These are questions to the API server, which stores none of them.
	case "template.openshift.io":
		return false // oc process reads the file itself.
	}
	return name.group != ownGroup && !manifest.IsAICR(name.group) && name.kind != listKind
}

// withMissingName adds the lack of a name to an object's mistakes. If a key was meant as the name, that is one mistake.
func withMissingName(found []Mistake, o *manifest.Object, t *objectType) []Mistake {
	if o.Name != "" || !t.needsName {
		return found
	}
	// Metadata that is no mapping is reported as such, or is a variable.
	metadata := o.Value.Get("metadata")
	if metadata.IsSet() && metadata.Kind() != manifest.Map {
		return found
	}
	if prefix := metadata.Get("generateName"); prefix.IsSet() && !prefix.Equal(manifest.StringValue("")) {
		return found
	}
	m := Mistake{
		Rule: document.RuleInvalidMetadata, At: manifest.Spot{Path: manifest.Path{"kind"}},
		Message: label(o) + " is refused: it has neither metadata.name nor metadata.generateName",
		Help:    "Give it a name.",
		Meant:   manifest.Path{"metadata", "name"},
	}
	cause := slices.IndexFunc(found, func(other Mistake) bool {
		return slices.Contains([]string{"metadata", "metadata.name", "metadata.generateName"}, other.Meant.String())
	})
	if cause < 0 {
		return append(found, m)
	}
	if slip := found[cause]; slip.Rule != RuleMisspeltField {
		m.Message += fmt.Sprintf("; for %s, %s", pathText(slip.At.Path), slip.Hint)
		m.Marks = slip.Marks
		m.Corrections = slip.Corrections
		found[cause] = m
	}
	return found
}

// invalidNamespace judges the name of a Namespace, and the namespace of any other object that has one.
func (c *checker) invalidNamespace(o *manifest.Object, t *objectType) []Mistake {
	field := "namespace"
	switch {
	case t.groupKind == groupKind{"", "Namespace"}:
		field = "name"
	case o.Namespace == "", !t.known && strings.HasPrefix(t.kind, "Cluster") && t.kind != "Cluster":
		// kubectl ignores the namespace of a cluster-scoped object. Without the CRD, only its kind suggests that it is one.
		return nil
	}
	name := o.Value.Get("metadata", field).Str()
	if name == "" || isDNSLabel(name) || manifest.IsPlaceholder(name) {
		return nil
	}
	m := Mistake{At: manifest.Spot{Path: manifest.Path{"metadata", field}}, Marks: []string{EveryNamespace}}
	if isPlainlyPlaceholder(name) {
		m.Rule = ruleUnresolvedValue
		m.Message = fmt.Sprintf("%s: metadata.%s is the placeholder %s, so it could be any namespace", label(o), field, quote(name))
		m.Help = "Audit the manifests after the value is filled in."
		return []Mistake{m}
	}
	m.Rule = document.RuleInvalidMetadata
	m.Message = fmt.Sprintf("%s is refused: no namespace can be named %s", label(o), quote(name))
	m.Help = `A namespace's name has at most 63 of a-z, 0-9 and "-", with no "-" at either end.`
	meant := strings.ToLower(strings.TrimSpace(name))
	if isDNSLabel(meant) {
		m.Message += fmt.Sprintf("; did you mean %q?", meant)
	}
	if isDNSLabel(meant) && c.hasRow(meant) {
		m.Marks = append(ownNamespace(o), meant)
	}
	return []Mistake{m}
}

// isDNSLabel is the API server's test of a namespace's name.
func isDNSLabel(name string) bool { return len(validation.IsDNS1123Label(name)) == 0 }

// isPlainlyPlaceholder recognises what templates, make, sed and people leave to be filled in.
func isPlainlyPlaceholder(name string) bool {
	hasMark := slices.ContainsFunc([]string{"{{", "$(", "<", "%", "@", "__"}, func(mark string) bool { return strings.Contains(name, mark) })
	return hasMark || strings.ToUpper(name) == name
}
