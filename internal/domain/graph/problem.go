package graph

import (
	"fmt"

	"github.com/manifest-audit/audit/internal/manifest"
)

// Code says what kind of problem something is. Each is claimed by the rule graph/<code>.
type Code string

// The problems that make a definition invalid.
const (
	InvalidStructure    Code = "invalid-structure"
	InvalidID           Code = "invalid-id"
	InvalidSchema       Code = "invalid-schema"
	DuplicateKind       Code = "duplicate-kind"
	NoSuchKind          Code = "no-such-kind"
	InvalidExpression   Code = "invalid-expression"
	UndeclaredReference Code = "undeclared-reference"
	UnknownField        Code = "unknown-field"
	TypeMismatch        Code = "type-mismatch"
	Cycle               Code = "cycle"
	IteratorNotInName   Code = "iterator-not-in-name"
)

// The problems of a definition that still compiles.
const (
	FeatureGate            Code = "feature-gate"
	VersionDependent       Code = "version-dependent"
	IgnoredKey             Code = "ignored-key"
	UnterminatedExpression Code = "unterminated-expression"
	UnsolvableTime         Code = "unsolvable-time"
	WeakRandom             Code = "weak-random"
	UnknownKind            Code = "unknown-kind"
	DynamicKind            Code = "dynamic-kind"
	TimeGate               Code = "time-gate"
)

// The problems of expansion.
const (
	InvalidInstance  Code = "invalid-instance"
	MissingValue     Code = "missing-value"
	EvaluationFailed Code = "evaluation-failed"
	DuplicateObject  Code = "duplicate-object"
	Pending          Code = "pending"
)

// Invalidates reports whether a controller would refuse a definition that has such a problem.
func (c Code) Invalidates() bool {
	switch c {
	case InvalidStructure, InvalidID, InvalidSchema, DuplicateKind, NoSuchKind, InvalidExpression, UndeclaredReference,
		UnknownField, TypeMismatch, Cycle, IteratorNotInName:
		return true
	default:
		return false
	}
}

// Place is a spot in an object. While a definition is being compiled, a nil Object means the definition.
type Place struct {
	Object *manifest.Object
	manifest.Spot
}

// Related is a second place that explains a problem.
type Related struct {
	Place
	Message string
}

// Problem is one mistake, or one thing worth knowing.
type Problem struct {
	Code Code
	Place
	Message string
	// Subject tells apart the problems of one code in one field.
	Subject string
	// Help replaces the rule's general remedy.
	Help    string
	Related []Related
}

// MaxProblems is how many problems of one definition are reported.
const MaxProblems = 500

// Problems collects what is found in one definition.
type Problems struct {
	List []Problem
	// Invalid says that some problem invalidates the definition.
	Invalid bool
}

// Full reports whether more problems would be dropped, so that wording them is wasted.
func (p *Problems) Full() bool { return p.Invalid && len(p.List) >= MaxProblems }

// Add records a problem, and returns it for the caller to add to at once.
func (p *Problems) Add(code Code, spot manifest.Spot, format string, args ...any) *Problem {
	return p.Append(Problem{Code: code, Place: Place{Spot: spot}, Message: fmt.Sprintf(format, args...)})
}

// Append is Add for a problem that is already made.
func (p *Problems) Append(problem Problem) *Problem {
	firstError := problem.Code.Invalidates() && !p.Invalid
	if len(p.List) >= MaxProblems && !firstError {
		return &problem
	}
	p.Invalid = p.Invalid || firstError
	p.List = append(p.List, problem)
	return &p.List[len(p.List)-1]
}

// Judge records a construct that a dialect may refuse. What is the subject of a sentence.
func (p *Problems) Judge(verdict Verdict, spot manifest.Spot, what string) *Problem {
	switch verdict {
	case Refused:
		return p.Add(InvalidStructure, spot, "%s is not allowed in this kind of graph", what)
	case Unsettled:
		return p.Add(VersionDependent, spot, "%s is refused by some versions of the controller", what)
	default:
		return &Problem{}
	}
}

// At returns the spot of a field's value.
func At(path manifest.Path, steps ...any) manifest.Spot {
	return manifest.Spot{Path: path.With(steps...)}
}

// KeyAt returns the spot of a field's key.
func KeyAt(path manifest.Path, steps ...any) manifest.Spot {
	return manifest.Spot{Path: path.With(steps...), Key: true}
}
