package operator

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/domain/cel"
	"github.com/manifest-audit/audit/internal/domain/reservation"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/shorten"
)

// The reasons of the gaps that instances leave.
const (
	EvaluationFailed   = "evaluation-failed"
	InvalidDeclaration = "invalid-declaration"
	UnresolvedValue    = "unresolved-value"
	PendingValue       = "pending-value"
	MissingReference   = "missing-reference"
	PodMakingKind      = "pod-making-kind"
)

// Gap is one reason why an instance is not counted, or not in full.
type Gap struct {
	Instance *manifest.Object
	Reason   string
	// Message is a clause that names the instance.
	Message string
	At      manifest.Ref
	// Expression is the one that failed, if it is the user's.
	Expression *manifest.Ref
}

// maxQuoted is how many code points of an error or of a declaration's own words a message repeats.
const maxQuoted = 300

// maxSuspects is how many fields are tried as the cause of one failure, or as the source of one value.
const maxSuspects = 6

func gapAt(instance *manifest.Object, reason string, path manifest.Path, format string, args ...any) Gap {
	at := manifest.Ref{Object: instance.ID, Spot: manifest.Spot{Path: path}}
	return Gap{Instance: instance, Reason: reason, At: at, Message: fmt.Sprintf(format, args...)}
}

// gap says why an evaluation of value failed.
func (e *evaluation) gap(value manifest.Value) Gap {
	label := e.instance.Label()
	cause := e.cause(value)
	if text := cause.Str(); standsIn(text) {
		reason, shown := UnresolvedValue, fmt.Sprintf("%.60q", text)
		if manifest.IsPending(text) {
			reason = PendingValue
		}
		if strings.HasPrefix(text, "ENC[") {
			shown = "encrypted"
		}
		return gapAt(e.instance, reason, cause.path, "%s is not counted: %s is %s, which is not known until it is deployed", label, cause.path, shown)
	}
	gap := gapAt(e.instance, EvaluationFailed, manifest.Path{"spec"}, "%s is not counted: %s", label, e.complaint(cause))
	if cause.IsSet() {
		gap.At.Path = cause.path
	}
	if e.document != nil && e.step != nil {
		gap.Expression = &manifest.Ref{Object: e.document.ID, Spot: manifest.Spot{Path: manifest.Path{"spec"}.With(e.step.Path...)}}
	}
	return gap
}

func (e *evaluation) complaint(cause scalar) string {
	detail := shorten.To(e.err.Error(), maxQuoted)
	if missing, ok := errors.AsType[*cel.MissingError](e.err); ok && missing.Key != "" {
		detail = fmt.Sprintf("no such key %.80q", missing.Key)
	}
	_, deliberate := errors.AsType[*cel.FailError](e.err)
	wrong, isWrong := errors.AsType[*typeError](e.err)
	switch {
	case isWrong && cause.IsSet() && wrong.found.Equal(cause.Value):
		return fmt.Sprintf("%s is %s, not %s", cause.path, reservation.Describe(cause.Value), wrong.want)
	case cause.IsSet():
		return fmt.Sprintf("%s cannot be %s (%s)", cause.path, reservation.Describe(cause.Value), detail)
	case deliberate || e.step == nil:
		return detail
	default:
		return fmt.Sprintf("%s %q of its declaration fails: %s", e.step.Role, e.step.Name, detail)
	}
}

// cause returns the field that made the evaluation fail, which is absent if none can be told. That is one without which
// the evaluation gets further.
func (e *evaluation) cause(value manifest.Value) scalar {
	_, deliberate := errors.AsType[*cel.FailError](e.err)
	if deliberate || e.step == nil || e.passedLimit() || e.cost > freeCost {
		return scalar{}
	}
	suspects := e.suspects(value)
	if undecided, ok := errors.AsType[*cel.UndecidedError](e.err); ok {
		if i := slices.IndexFunc(suspects, func(s scalar) bool { return s.Str() == undecided.Text }); i >= 0 {
			return suspects[i]
		}
		return scalar{manifest.StringValue(undecided.Text), manifest.Path{"spec"}}
	}
	for _, suspect := range suspects[:min(len(suspects), maxSuspects)] {
		for _, repair := range e.repairs(suspect) {
			if again := e.evaluate(e.instance, value.With(suspect.path, repair), freeCost); again.getsBeyond(e) {
				return suspect
			}
		}
	}
	// With two stand-ins in one expression, replacing either is not enough.
	if _, missing := errors.AsType[*cel.MissingError](e.err); !missing && len(suspects) > 1 && standsIn(suspects[0].Str()) && standsIn(suspects[1].Str()) {
		return suspects[0]
	}
	return scalar{}
}

// suspects returns the fields that the failing expression may have read, the likeliest first.
func (e *evaluation) suspects(value manifest.Value) []scalar {
	wrong, _ := errors.AsType[*typeError](e.err)
	likelihood := func(s scalar) int {
		key, score := s.key(), 0
		if strings.Contains(e.step.Source, key) {
			score = 2
		} else if slices.ContainsFunc(e.declaration.bindings, func(b *expression) bool { return strings.Contains(b.Source, key) }) {
			score = 1
		}
		switch text := s.Text(); {
		case wrong != nil && wrong.found.Equal(s.Value):
			return score + 8
		case isWholeStandIn(text):
			return 2*score + 3
		case score > 0 && !isCount(s.Value) && strings.IndexAny(text, "-0123456789") == 0:
			return score + 2
		default:
			return score
		}
	}
	suspects := slices.DeleteFunc(scalarsOf(value), func(s scalar) bool { return likelihood(s) == 0 })
	slices.SortStableFunc(suspects, func(a, b scalar) int { return cmp.Compare(likelihood(b), likelihood(a)) })
	return suspects
}

// repairs returns values of the types that a field may have been meant to have.
func (e *evaluation) repairs(suspect scalar) []manifest.Value {
	if _, missing := errors.AsType[*cel.MissingError](e.err); missing {
		return []manifest.Value{empty(manifest.Map)}
	}
	truth, _ := manifest.ValueOf(true) // A boolean always converts.
	repairs := []manifest.Value{number(1), manifest.StringValue("1"), truth, empty(manifest.List), empty(manifest.Map)}
	if isCount(suspect.Value) {
		return repairs[1:]
	}
	return repairs
}

// getsBeyond reports whether e succeeded, or failed only after the place at which another did.
func (e *evaluation) getsBeyond(other *evaluation) bool {
	return e.err == nil || e.step != nil && slices.Compare(e.progress(), other.progress()) > 0
}

func (e *evaluation) progress() []int {
	if i := slices.Index(e.declaration.bindings, e.step); i >= 0 {
		return []int{-1, i}
	}
	field, _ := e.step.Path[len(e.step.Path)-1].(string)
	return []int{e.at.entry, e.at.item, slices.Index(entryFields(), field)}
}
