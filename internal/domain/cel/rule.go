package cel

import (
	"errors"
	"fmt"
	"slices"

	"github.com/manifest-audit/audit/internal/domain/schema"
	"github.com/manifest-audit/audit/internal/manifest"
)

// CheckRule compiles a validation rule for a field of that type. The Env must have the Validation library.
func (env *Env) CheckRule(rule string, t *schema.Type) error {
	e := env.rule(rule, t)
	for _, use := range e.Uses {
		if use.Name != "self" && use.Name != "oldSelf" && !use.Doubtful && !env.IsTypeName(use.Name) {
			return fmt.Errorf("it reads %.80q, and a rule has only self and oldSelf", use.Name)
		}
	}
	switch {
	case len(e.Faults) > 0:
		return errors.New(e.Faults[0].Message)
	case !e.Result.Type.Is(schema.Bool, schema.Dyn):
		return fmt.Errorf("it gives %s, not bool", e.Result.Type)
	default:
		return nil
	}
}

func (env *Env) rule(rule string, t *schema.Type) *Expression {
	self := Typed{t, "self"}
	return env.Check(env.Parse(rule), []Var{{Name: "self", Typed: self}, {Name: "oldSelf", Typed: self}})
}

// Holds evaluates a validation rule as on a create, when a rule that reads oldSelf does not apply. What is pending holds.
func (s *State) Holds(env *Env, rule string, t *schema.Type, v manifest.Value) (bool, error) {
	e := env.rule(rule, t)
	if len(e.Faults) > 0 || slices.ContainsFunc(e.Uses, func(use Use) bool { return use.Name == "oldSelf" }) {
		return true, nil
	}
	result, err := s.Eval(e, self{s.Wrap(Document{Name: "self", Value: v, Type: t})})
	if err != nil {
		return false, err
	}
	_, pending := result.Pending()
	holds, _ := result.Bool()
	return holds || pending, nil
}

type self struct{ value Value }

// Variable implements Variables.
func (s self) Variable(name string) (Value, bool) { return s.value, name == "self" }

// Dependencies implements Variables.
func (self) Dependencies() []Value { return nil }
