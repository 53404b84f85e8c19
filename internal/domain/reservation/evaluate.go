package reservation

import (
	"errors"
	"slices"
	"strings"

	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/interpreter"

	"github.com/manifest-audit/audit/internal/manifest"
)

// Outcome is what one application reserves.
type Outcome struct {
	// Amounts holds no zeroes. It is nil if there is a Failure: a partial figure would pass for a small one.
	Amounts Amounts `json:"amounts"`
	// Working shows, by key, how an amount that is a sum of products comes about: 3 x 4 cpu.
	Working map[string]string `json:"working,omitempty"`
	Failure *Problem          `json:"failure,omitempty"`
	// Remarks are the problems that leave the figure standing.
	Remarks []Problem `json:"remarks,omitempty"`
	// Unlisted counts the unknown fields beyond those in Remarks.
	Unlisted int `json:"unlisted,omitempty"`
}

// Evaluate checks values against schema, fills in its defaults and runs the declaration. Unset values count as {}.
func (p *Program) Evaluate(values manifest.Value, schema *Schema) *Outcome {
	return p.start(values, schema, fullBounds()).outcome()
}

// EvaluateCheap is Evaluate under limits so low that thousands of applications can pass them in little time. If this
// one does, ok is false, and the outcome is the failure that stands should EvaluateAll not reach it.
func (p *Program) EvaluateCheap(values manifest.Value, schema *Schema) (outcome *Outcome, ok bool) {
	r := p.start(values, schema, cheapBounds())
	outcome = r.outcome()
	return outcome, !r.overran
}

// EvaluateAll evaluates the applications of one kind in order, and reports whether it reached them all: it stops once
// they have cost maxKindCost. Equal values are charged once and share an outcome, which must not be changed.
func (p *Program) EvaluateAll(applications []manifest.Value, schema *Schema) (outcomes map[manifest.Value]*Outcome, all bool) {
	outcomes = map[manifest.Value]*Outcome{}
	var spent uint64
	for _, values := range applications {
		if outcomes[values] != nil {
			continue
		}
		if spent >= maxKindCost {
			return outcomes, false
		}
		r := p.start(values, schema, fullBounds())
		outcomes[values] = r.outcome()
		spent += max(r.cost+uint64(r.fields), freeCost) - freeCost
	}
	return outcomes, true
}

// run is the state of one evaluation, and the CEL activation that holds its variables.
type run struct {
	reader
	program *Program
	root    *field
	bound   []ref.Val
	presets []string
	// products are those of the key that is being evaluated, and working the result for the keys before it.
	products []product
	working  map[string]string
	cost     uint64
	limits   bounds
	// overran says that one of the limits was passed.
	overran bool
}

func (p *Program) start(values manifest.Value, schema *Schema, limits bounds) *run {
	return &run{
		reader: reader{maxFields: limits.values}, program: p, limits: limits,
		root: &field{value: values, schema: schema}, bound: make([]ref.Val, 0, len(p.bindings)),
	}
}

func (r *run) outcome() *Outcome {
	if r.program.exempt {
		return &Outcome{Amounts: Amounts{}}
	}
	checked := check(r.root.value, r.root.schema)
	outcome := &Outcome{Failure: checked.failure, Remarks: checked.unknown, Unlisted: checked.unlisted}
	if outcome.Failure != nil {
		return outcome
	}
	outcome.Amounts, outcome.Failure = r.amounts()
	if r.unknown != nil {
		outcome.Amounts, outcome.Failure = nil, notKnown(r.unknown)
	}
	if outcome.Failure == nil {
		outcome.Working = r.working
	}
	outcome.Remarks = append(outcome.Remarks, r.legacyPresets()...)
	return outcome
}

// runName is the variable under which a run finds itself. No expression can spell it.
const runName = "@run"

// ResolveName implements interpreter.Activation.
func (r *run) ResolveName(name string) (any, bool) {
	switch name {
	case valuesName:
		return r.NativeToValue(r.root), true
	case runName:
		return r, true
	}
	for i, value := range r.bound {
		if r.program.bindings[i].Name == name {
			return value, true
		}
	}
	return nil, false
}

// Parent implements interpreter.Activation.
func (*run) Parent() interpreter.Activation { return nil }

func (r *run) amounts() (Amounts, *Problem) {
	for _, binding := range r.program.bindings {
		value, err := r.evaluate(binding)
		if err != nil {
			return nil, r.failure(binding.Step, err)
		}
		r.bound = append(r.bound, value)
	}
	amounts := Amounts{}
	r.working = map[string]string{}
	for _, key := range r.program.keys {
		r.products = r.products[:0]
		value, err := r.evaluate(key)
		if err != nil {
			return nil, r.failure(key.Step, err)
		}
		q, err := amountOf(value)
		if err != nil {
			return nil, r.failure(key.Step, err)
		}
		if q.IsZero() {
			continue
		}
		amounts[key.Name] = q
		if text := working(key.Name, q, r.products); text != "" {
			r.working[key.Name] = text
		}
	}
	return amounts, nil
}

func (r *run) evaluate(c compiled) (ref.Val, error) {
	program := c.cheap
	if r.limits != cheapBounds() {
		var err error
		if program, err = c.full(); err != nil {
			return nil, err
		}
	}
	value, details, err := program.Eval(r)
	if _, cancelled := errors.AsType[interpreter.EvalCancelledError](err); cancelled {
		r.cost += r.limits.expression
		return nil, r.overrun(errCost)
	}
	if cost := details.ActualCost(); cost != nil {
		r.cost += *cost
	}
	switch {
	// An operator such as || can absorb the error of a field that was not opened.
	case r.fields > r.maxFields, errors.Is(err, errTooManyValues):
		return nil, r.overrun(errTooManyValues)
	case err == nil && r.cost > r.limits.application:
		return nil, r.overrun(errTotalCost)
	default:
		return value, err
	}
}

// overrun records that a limit was passed. The cheap ones are met in a report only where the kind's limit is spent.
func (r *run) overrun(err error) error {
	if r.overran = true; r.limits == cheapBounds() {
		return errKindCost
	}
	return err
}

func (r *run) failure(step Step, err error) *Problem {
	problem := &Problem{Code: EvaluationFailed, Detail: brief(err.Error()), Step: &step}
	if key, absent := strings.CutPrefix(problem.Detail, "no such key: "); absent {
		problem.Detail = "no such key " + quote(key)
	}
	if blamed, ok := errors.AsType[*nameError](err); ok {
		problem.Code, problem.Name, problem.Detail = blamed.code, brief(blamed.name), blamed.detail
		problem.Suggestion = r.program.catalog.closest(blamed.code, blamed.name)
		if paths := r.written(blamed.name); len(paths) > 0 {
			problem.Spot.Path = paths[len(paths)-1]
		}
	}
	return problem
}

// notKnown replaces whatever came of reading the field, since its real value could give any other result.
func notKnown(f *field) *Problem {
	problem := &Problem{Code: Unresolved, Name: brief(f.value.Str()), Spot: manifest.Spot{Path: f.path()}}
	if manifest.IsPending(f.value.Str()) {
		problem.Code = Pending
	}
	return problem
}

func (r *run) legacyPresets() []Problem {
	var remarks []Problem
	for _, name := range r.presets {
		preset := r.program.catalog.Presets[name]
		if !preset.Legacy {
			continue
		}
		paths := r.written(name)
		for _, path := range paths[:min(len(paths), maxRemarks)] {
			spot := manifest.Spot{Path: path}
			remarks = append(remarks, Problem{Code: LegacyPreset, Spot: spot, Name: name, Suggestion: preset.Replacement})
		}
	}
	return remarks
}

// presetCall is a call of preset() that tells the run which one it found.
type presetCall struct{ interpreter.InterpretableCall }

// Exec implements interpreter.InterpretableV2.
func (c presetCall) Exec(frame *interpreter.ExecutionFrame) ref.Val {
	value := c.InterpretableCall.Exec(frame)
	preset, found := value.(presetValue)
	variable, _ := frame.ResolveName(runName)
	if r, ok := variable.(*run); ok && found && !slices.Contains(r.presets, preset.name) {
		r.presets = append(r.presets, preset.name)
	}
	return value
}

// Eval implements interpreter.Interpretable.
func (c presetCall) Eval(activation interpreter.Activation) ref.Val {
	return c.Exec(interpreter.AsFrame(activation))
}
