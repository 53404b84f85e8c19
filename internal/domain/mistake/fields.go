package mistake

import (
	"fmt"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/suggest"
)

// unknownFields reports what strict field validation, the default of kubectl apply, refuses.
// https://kubernetes.io/docs/reference/using-api/api-concepts/#field-validation
func (c *checker) unknownFields(o *manifest.Object, t *objectType, walk *walker) []Mistake {
	var found []Mistake
	for _, key := range walk.walk(t, o.Value) {
		m := Mistake{Rule: RuleUnknownField, At: manifest.Spot{Path: key.path, Key: true}, Marks: c.marks(o, t, key)}
		m.HidesLimit = t.isQuota() && len(m.Marks) > 0
		start := fmt.Sprintf("%s: %s is not a field", label(o), pathText(key.path))
		switch {
		case key.slip == nil:
			name, _ := key.path[len(key.path)-1].(string)
			m.Message = fmt.Sprintf("%s of %s %s%s", start, t.apiVersion(), t.kind, suggest.Hint(name, key.in.FieldNames()))
		case t.partial:
			m.Message = fmt.Sprintf("%s that audit reads; %s", start, key.slip.hint)
			m.Help = "Correct the key if it is a slip. With the kind's CRD among the inputs, every field is checked against that."
		default:
			m.Message = start + "; " + key.slip.hint
			if len(m.Marks) > 0 || !o.IsRemoteAt(m.At) {
				m.Rule = RuleMisspeltField
			}
		}
		if key.slip != nil {
			m.Meant = key.slip.meant
			m.Hint = key.slip.hint
			m.Corrections = key.slip.corrections
		}
		found = append(found, m)
	}
	return found
}
