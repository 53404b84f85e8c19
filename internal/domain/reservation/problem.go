// Package reservation computes what an application claims from its tenant's budget: it checks the application's values
// against a schema, fills in the defaults and runs a declaration's CEL expressions over them, as Cozystack does.
//
// It knows no kind. Declarations, schemas, presets and instance types are all given to it as data.
package reservation

import (
	"fmt"
	"strconv"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/shorten"
)

// Code says what sort of thing a Problem is.
type Code string

// The codes. Unresolved is a value that the deployer fills in, such as ${SIZE}, and Pending one that only a live cluster
// knows. Those from UnknownField on do not stop an evaluation.
const (
	InvalidDeclaration  Code = "invalid-declaration"
	InvalidInstanceType Code = "invalid-instance-type"
	InvalidValues       Code = "invalid-values"
	UnknownInstanceType Code = "unknown-instance-type"
	UnknownPreset       Code = "unknown-preset"
	EvaluationFailed    Code = "evaluation-failed"
	Unresolved          Code = "unresolved"
	Pending             Code = "pending"
	UnknownField        Code = "unknown-field"
	LegacyPreset        Code = "legacy-preset"
)

// Problem is one thing wrong with a declaration, a schema, an instance type or an application's values.
type Problem struct {
	Code Code `json:"code"`
	// Detail is the cause, as a phrase.
	Detail string `json:"detail,omitempty"`
	// Spot is relative to what was given. Its path is empty when no written field is to blame.
	Spot manifest.Spot `json:"spot"`
	// Name is the field, preset or instance type concerned, and Suggestion the known name that is most like it.
	Name       string `json:"name,omitempty"`
	Suggestion string `json:"suggestion,omitempty"`
	// Step is the expression that was running.
	Step *Step `json:"step,omitempty"`
}

// Step identifies one expression of a declaration.
type Step struct {
	// Role is "binding", "key", or "field" for one of a workload.
	Role string `json:"role"`
	Name string `json:"name"`
	// Path leads from the declaration to the expression.
	Path manifest.Path `json:"path"`
}

func problemAt(code Code, path manifest.Path, format string, args ...any) Problem {
	return Problem{Code: code, Spot: manifest.Spot{Path: path}, Detail: fmt.Sprintf(format, args...)}
}

// Describe quotes a scalar and names anything else.
func Describe(v manifest.Value) string {
	switch v.Kind() {
	case manifest.String:
		return "the string " + quote(v.Text())
	case manifest.Number:
		return "the number " + brief(v.Written())
	case manifest.Bool:
		return "the boolean " + v.Written()
	default:
		return v.Kind().String()
	}
}

func quote(s string) string { return strconv.Quote(brief(s)) }

// maxQuoted is how many code points of the input a problem repeats.
const maxQuoted = 200

func brief(s string) string { return shorten.To(s, maxQuoted) }
