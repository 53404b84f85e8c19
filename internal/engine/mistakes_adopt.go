package engine

import (
	"fmt"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/domain/mistake"
	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
)

// One mistake gets one finding. Where a policy reports it already, that finding stands alone.

// adoptMistake gives a mistake's hint to the findings that report it already, and returns them.
func adoptMistake(findings []*finding.Finding, m mistake.Mistake) []*finding.Finding {
	var adopters []*finding.Finding
	for _, f := range findings {
		sameKey := reportsKey(f, m)
		if !sameKey && !reportsLack(f, m) && !reportsVersion(f, m) && !missesBindings(f, m) {
			continue
		}
		adopters = append(adopters, f)
		f.Corrections = append(f.Corrections, correctionsOf(m)...)
		hint := m.Hint
		if !sameKey {
			hint = "for " + m.At.Path.String() + ", " + hint
		}
		switch {
		case m.Hint == "":
		case !strings.Contains(f.Message, "did you mean"):
			f.Message += "; " + hint
		case !sameKey:
			f.Notes = append(f.Notes, hint)
		}
	}
	return adopters
}

// reportsKey reports whether f is about the unknown key of m.
func reportsKey(f *finding.Finding, m mistake.Mistake) bool {
	switch f.Rule {
	case "quota/unknown-field", "sidecar/unknown-field", "reservation/unknown-field",
		"constraint/invalid-document", "reservation/invalid-declaration":
		return m.At.Key && f.Field == m.At.Path.String()
	}
	return false
}

// reportsLack reports whether f refuses the object for want of the field that m meant, or of one above or below that.
func reportsLack(f *finding.Finding, m mistake.Mistake) bool {
	switch f.Rule {
	case "quota/invalid-resources", "quota/invalid-policy", "sidecar/invalid-sidecarset", "sidecar/invalid-policy",
		"constraint/invalid-document", "constraint/invalid-expression", "constraint/invalid-path",
		"reservation/invalid-declaration", "reservation/invalid-values":
	default:
		return false
	}
	if len(m.Meant) == 0 || m.Object.Value.At(m.Meant).IsSet() {
		return false
	}
	for n := 1; n <= len(m.Meant); n++ {
		if path := m.Meant[:n]; !m.Object.Value.At(path).IsSet() && f.Field == path.String() {
			return true
		}
	}
	return strings.HasPrefix(f.Field, m.Meant.String()+".") || missesFromParent(f, m)
}

// missesFromParent reports whether f stands at the mapping that lacks the field that m meant, and is about that lack.
// It is if it names the field or the mapping has nothing else. A quota's scope needs every one of its fields.
func missesFromParent(f *finding.Finding, m mistake.Mistake) bool {
	last := len(m.Meant) - 1
	parent := m.Meant[:last]
	if f.Field != parent.String() {
		return false
	}
	name, _ := m.Meant[last].(string)
	words := strings.FieldsFunc(f.Message, func(r rune) bool { return r == ' ' || r == ',' || r == '.' || r == ';' })
	namesField := slices.ContainsFunc(words, func(word string) bool { return manifest.Near(word, name) })
	return namesField || m.Object.Value.At(parent).Len() == 1 || slices.Contains(parent, "scopeSelector")
}

// reportsVersion reports whether f says, as m does, that the object's CRD lacks its version.
func reportsVersion(f *finding.Finding, m mistake.Mistake) bool {
	return f.Rule == "reservation/no-definition" && m.Rule == mistake.RuleNoSuchKind && !m.Uncounted
}

// missesBindings reports whether f is about a name that is undeclared because m hides a Reservation's let.
func missesBindings(f *finding.Finding, m mistake.Mistake) bool {
	return f.Rule == "reservation/invalid-declaration" && m.Meant.String() == "spec.let" &&
		strings.Contains(f.Message, "undeclared reference")
}

// adoptInApplications gives the hint of a slip that empties a Reservation to the findings that miss its declaration.
// Those are about the objects of its kind. It returns them.
func adoptInApplications(findings []finding.Finding, m mistake.Mistake) []*finding.Finding {
	if m.Object.Type() != "audit.k8s.local/Reservation" || !slices.Contains([]string{"spec.resources", "spec.exempt"}, m.Meant.String()) {
		return nil
	}
	spec := m.Object.Value.Get("spec")
	declared := manifest.TypeOf(spec.Get("group").Str(), spec.Get("kind").Str())
	var adopters []*finding.Finding
	for i := range findings {
		if f := &findings[i]; f.Rule == "reservation/no-declaration" && f.Object != nil && f.Object.Type() == declared {
			f.Message += fmt.Sprintf("; for %s of %s, %s", m.At.Path, m.Object.Label(), m.Hint)
			f.Corrections = append(f.Corrections, correctionsOf(m)...)
			adopters = append(adopters, f)
		}
	}
	return adopters
}
