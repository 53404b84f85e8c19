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
	"github.com/manifest-audit/audit/internal/manifest/suggest"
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

// maxQuotedName is the same for a name or a key.
const maxQuotedName = 80

// maxSuspects is how many fields are tried as the cause of one failure, or as the source of one value.
const maxSuspects = 6

// maxRetryCost is what the search for causes may cost in one kind. After that only a stand-in is blamed, untried.
const maxRetryCost = 5_000_000

func gapAt(instance *manifest.Object, reason string, path manifest.Path, format string, args ...any) Gap {
	at := manifest.Ref{Object: instance.ID, Spot: manifest.Spot{Path: path}}
	return Gap{Instance: instance, Reason: reason, At: at, Message: fmt.Sprintf(format, args...)}
}

// gap says why an evaluation of value failed.
func (e *evaluation) gap(value manifest.Value) Gap {
	label := e.instance.Label()
	cause := e.cause(value)
	if text := cause.Str(); manifest.IsUnknown(text) {
		reason, shown := UnresolvedValue, fmt.Sprintf("%.60q", text)
		if manifest.IsPending(text) {
			reason = PendingValue
		}
		if strings.HasPrefix(text, "ENC[") {
			shown = "encrypted"
		}
		gap := gapAt(e.instance, reason, cause.path, "%s is not counted: %s is %s, which is not known until it is deployed", label, cause.path, shown)
		gap.At.Traced = true
		return gap
	}
	gap := gapAt(e.instance, EvaluationFailed, manifest.Path{"spec"}, "%s is not counted: %s", label, e.complaint(value, cause))
	if cause.path != nil {
		gap.At.Path, gap.At.Traced = cause.path, true
	}
	if e.document != nil && e.step != nil {
		gap.Expression = &manifest.Ref{Object: e.document.ID, Spot: manifest.Spot{Path: manifest.Path{"spec"}.With(e.step.Path...)}}
	}
	return gap
}

func (e *evaluation) complaint(value manifest.Value, cause field) string {
	detail := shorten.To(e.err.Error(), maxQuoted)
	key := e.missingKey()
	if key != "" {
		detail = fmt.Sprintf("no such key %q", shorten.To(key, maxQuotedName))
	}
	_, deliberate := errors.AsType[*cel.FailError](e.err)
	wrong, isWrong := errors.AsType[*typeError](e.err)
	switch {
	case isWrong && cause.IsSet() && wrong.found.Equal(cause.Value):
		return fmt.Sprintf("%s is %s, not %s", cause.path, reservation.Describe(cause.Value), wrong.want)
	case cause.IsSet() && key != "" && !cause.isCollection():
		return fmt.Sprintf("%s is %s, not a mapping", cause.path, reservation.Describe(cause.Value))
	case cause.isCollection():
		return fmt.Sprintf("%s cannot be %s", cause.path, reservation.Describe(cause.Value))
	case cause.IsSet():
		return fmt.Sprintf("%s cannot be %s (%s)", cause.path, reservation.Describe(cause.Value), detail)
	case cause.path != nil:
		return fmt.Sprintf("%s is missing%s", cause.path, lookAlike(value.At(cause.path[:len(cause.path)-1]), key))
	case deliberate || e.step == nil:
		return detail
	default:
		return fmt.Sprintf("%s %q of its declaration fails: %s", e.step.Role, e.step.Name, detail)
	}
}

// lookAlike names the key of a mapping that may have been meant for one that it lacks.
func lookAlike(mapping manifest.Value, key string) string {
	var written []string
	for other, value := range mapping.Entries() {
		if value.IsSet() {
			written = append(written, other)
		}
	}
	if closest := suggest.Closest(key, written); closest != "" {
		return fmt.Sprintf("; is %.80q meant for it?", closest)
	}
	return ""
}

// cause returns the field that made the evaluation fail, which has no path if none can be told. That is one that is
// missing, and so has no value, or one without which the evaluation gets further.
func (e *evaluation) cause(value manifest.Value) field {
	_, deliberate := errors.AsType[*cel.FailError](e.err)
	if deliberate || e.step == nil || e.passedLimit() || e.cost > freeCost {
		return field{}
	}
	suspects := e.suspects(value)
	if undecided, ok := errors.AsType[*cel.UndecidedError](e.err); ok {
		if i := slices.IndexFunc(suspects, func(s field) bool { return s.Str() == undecided.Text }); i >= 0 {
			return suspects[i]
		}
		return field{manifest.StringValue(undecided.Text), manifest.Path{"spec"}}
	}
	if e.retried > maxRetryCost {
		if len(suspects) > 0 && manifest.IsUnknown(suspects[0].Str()) {
			return suspects[0]
		}
		return field{}
	}
	if key := e.missingKey(); key != "" {
		if holder := e.lacking(value); holder != nil {
			return field{path: holder.With(key)}
		}
	}
	collections := slices.DeleteFunc(slices.Clone(suspects), func(s field) bool { return !s.isCollection() })
	suspects = scalars(suspects)
	for _, suspect := range slices.Concat(suspects[:min(len(suspects), maxSuspects)], collections[:min(len(collections), maxSuspects)]) {
		if e.isMendedAt(value, suspect) {
			return suspect
		}
	}
	// With two stand-ins in one expression, replacing either is not enough.
	if _, missing := errors.AsType[*cel.MissingError](e.err); !missing && len(suspects) > 1 && manifest.IsUnknown(suspects[0].Str()) && manifest.IsUnknown(suspects[1].Str()) {
		return suspects[0]
	}
	return field{}
}

// retry evaluates the instance as if it were value.
func (e *evaluation) retry(value manifest.Value) *evaluation {
	again := e.evaluate(e.instance, value, freeCost)
	e.retried += again.cost
	return again
}

// missingKey returns the key for want of which the evaluation failed, or "".
func (e *evaluation) missingKey() string {
	if missing, ok := errors.AsType[*cel.MissingError](e.err); ok {
		return missing.Key
	}
	return ""
}

// lacking returns the path of the instance's mapping for want of a key in which the evaluation of value failed, or nil.
func (e *evaluation) lacking(value manifest.Value) manifest.Path {
	key := e.missingKey()
	spec, _ := e.withDefaults(e.instance, value.Get("spec"))
	value = value.With(manifest.Path{"spec"}, orEmpty(spec))
	holder := e.lastLacking(value, key)
	equals := slices.DeleteFunc(fieldsOf(value), func(f field) bool { return !holder.IsSet() || !f.Equal(holder) })
	for _, f := range equals[:min(len(equals), maxSuspects)] {
		// A null tells this mapping from its equals, and is still absent to an expression.
		null, _ := manifest.ValueOf(nil) // Nil always converts.
		marked := value.With(f.path.With("?"), null)
		if !e.lastLacking(marked, key).Equal(marked.At(f.path)) {
			continue
		}
		// The key may only have been tested for here. If it is still missed, that must be in the next item of a list.
		given := value.With(f.path.With(key), empty(manifest.Map))
		again := e.retry(given)
		if again.missingKey() != key || again.getsBeyond(e) || slices.ContainsFunc(f.path, isIndex) && e.lastLacking(given, key).IsSet() {
			return f.path
		}
	}
	return nil
}

// lastLacking evaluates value, and returns the last mapping in which a key was sought in vain.
func (e *evaluation) lastLacking(value manifest.Value, key string) (holder manifest.Value) {
	e.state.Target.Missed = func(mapping manifest.Value, sought string) {
		if sought == key {
			holder = mapping
		}
	}
	e.retry(value)
	e.state.Target.Missed = nil
	return holder
}

// isMendedAt reports whether another type of value in a field lets the evaluation get further.
func (e *evaluation) isMendedAt(value manifest.Value, suspect field) bool {
	for _, repair := range e.repairs(suspect) {
		mended := value.With(suspect.path, repair)
		again := e.retry(mended)
		if again.getsBeyond(e) || again.missingKey() != "" && isWithin(again.lacking(mended), suspect.path) {
			return true
		}
	}
	return false
}

func isWithin(path, ancestor manifest.Path) bool {
	return len(path) >= len(ancestor) && slices.Equal(path[:len(ancestor)], ancestor)
}

// suspects returns the fields that the failing expression may have read, the likeliest first.
func (e *evaluation) suspects(value manifest.Value) []field {
	wrong, _ := errors.AsType[*typeError](e.err)
	likelihood := func(s field) int {
		key, score := s.key(), 0
		if strings.Contains(e.step.Source, key) {
			score = 2
		} else if slices.ContainsFunc(e.declaration.bindings, func(b *expression) bool { return strings.Contains(b.Source, key) }) {
			score = 1
		}
		switch text := s.Text(); {
		case wrong != nil && wrong.found.Equal(s.Value):
			return score + 8
		case len(s.path) == 1 && s.Kind() != manifest.Map:
			return 7
		case isWholeStandIn(text):
			return 2*score + 3
		case score > 0 && !isCount(s.Value) && strings.IndexAny(text, "-0123456789") == 0:
			return score + 2
		default:
			return score
		}
	}
	suspects := slices.DeleteFunc(fieldsOf(value), func(s field) bool { return likelihood(s) == 0 })
	slices.SortStableFunc(suspects, func(a, b field) int { return cmp.Compare(likelihood(b), likelihood(a)) })
	return suspects
}

// repairs returns values of the types that a field may have been meant to have.
func (e *evaluation) repairs(suspect field) []manifest.Value {
	wrong, _ := errors.AsType[*typeError](e.err)
	_, missing := errors.AsType[*cel.MissingError](e.err)
	// A dash may have been left out, or put in. To empty a collection would hide whatever is wrong inside it.
	switch {
	case wrong != nil && wrong.found.Equal(suspect.Value):
	case suspect.Kind() == manifest.Map:
		return []manifest.Value{listOf(suspect.Value)}
	case suspect.Kind() == manifest.List:
		if first := suspect.At(manifest.Path{0}); first.Kind() == manifest.Map {
			return []manifest.Value{first}
		}
		return nil
	case missing:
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
	name, _ := e.step.Path[len(e.step.Path)-1].(string)
	return []int{e.at.entry, e.at.item, slices.Index(entryFields(), name)}
}
